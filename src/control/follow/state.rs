//! What a local planner knows of the robot.

use nalgebra::Isometry2;

use crate::control::Velocity;
use crate::geometry::{Point, Vector};

/// The robot at one step of control.
#[derive(Clone, Debug)]
pub struct State {
    /// Where its base is, in the map frame.
    pub position: Point,
    pub yaw: f64,
    /// As its odometry measures it.
    pub velocity: Velocity,
    /// The last command. Odometry lags, so by it alone the robot would never speed up at the full rate.
    pub command: Velocity,
    /// The hits of its scans, in the base frame.
    pub hits: Vec<Point>,
}

impl State {
    /// `point`, which is in the map frame, in the base frame.
    pub fn to_local(&self, point: Vector) -> Point {
        (Point::ORIGIN + point).relative_to(&Isometry2::new(self.position.coords, self.yaw))
    }
}
