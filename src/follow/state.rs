//! What a local planner knows of the robot.

use nalgebra::{Isometry2, Point2, Vector2};

use crate::Point;
use crate::control::Velocity;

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
    pub hits: Vec<Point2<f64>>,
}

impl State {
    /// `point`, which is in the map frame, in the base frame.
    pub fn to_local(&self, point: kurbo::Vec2) -> Point2<f64> {
        let pose = Isometry2::new(Vector2::new(self.position.x, self.position.y), self.yaw);
        pose.inverse_transform_point(&Point2::new(point.x, point.y))
    }
}
