//! How the robot moves, and what it knows.

use kurbo::{Affine, Vec2};

use super::stretch::vector;
use crate::Point;
use crate::config::RobotConfig;

/// The last command counts as the velocity while odometry is within this many m/s and rad/s of it.
const TRACKING: (f64, f64) = (0.25, 0.6);

/// Forward in m/s, and counter-clockwise in rad/s.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Velocity {
    pub linear: f64,
    pub angular: f64,
}

/// What the robot knows, in the map frame.
#[derive(Clone, Copy, Debug)]
pub struct State<'a> {
    /// Where its base is.
    pub position: Point,
    /// Which way it faces.
    pub yaw: f64,
    /// As its odometry measures it.
    pub velocity: Velocity,
    /// The hits of its newest scan.
    pub obstacles: &'a [Point],
}

impl Velocity {
    /// This command, brought near what is `measured`. Odometry lags, so by it alone the robot would
    /// never speed up at the full rate.
    pub(super) fn checked_by(self, measured: Self) -> Self {
        let near = |last: f64, measured: f64, within: f64| last.min(measured + within).max(measured - within);
        Self {
            linear: near(self.linear, measured.linear, TRACKING.0),
            angular: near(self.angular, measured.angular, TRACKING.1),
        }
    }

    /// Seconds to stop without leaving the arc.
    pub(super) fn braking_time(self, robot: &RobotConfig) -> f64 {
        (self.linear.abs() / robot.max_decel).max(self.angular.abs() / robot.max_yaw_accel)
    }
}

impl State<'_> {
    /// The obstacles in the robot's frame.
    pub(super) fn local_obstacles(&self) -> impl Iterator<Item = Vec2> {
        let to_robot = Affine::rotate(-self.yaw) * Affine::translate(-vector(self.position));
        self.obstacles.iter().map(move |&hit| (to_robot * vector(hit).to_point()).to_vec2())
    }
}
