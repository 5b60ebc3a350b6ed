//! A place that is entered and left along one straight.

use super::{Gear, Pose};
use crate::geometry::{Planar, Point, Vector, wrapped};

/// A goal within this many metres and radians of a dock is that dock, so that 1.57 does for a right angle.
const SAME_POSE: f64 = 2e-3;

/// The straight that leads to a place along its heading.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
pub struct Approach {
    /// In metres.
    pub length: f64,
    /// How it is entered. It is left the other way.
    pub gear: Gear,
    /// In m/s; `None` for `goal.approach_speed`.
    pub speed: Option<f64>,
    /// Metres that take the place of `robot.safety_margin` on it, if they are fewer.
    pub margin: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Dock {
    pub name: String,
    pub position: Point,
    pub yaw: f64,
    pub approach: Approach,
}

/// Where a robot is beside a dock's straight.
#[derive(Clone, Copy, Debug)]
pub struct Offset {
    /// Metres from the dock towards the entry.
    pub depth: f64,
    /// Metres from the nearest point of the straight.
    pub distance: f64,
    /// Radians from the dock's heading; 0 for a pose that has none.
    pub angle: f64,
}

impl Dock {
    /// The direction from the dock to the entry of its straight.
    pub fn outwards(&self) -> Vector {
        Vector::from_heading(self.yaw) * -f64::from(i8::from(self.approach.gear))
    }

    /// The pose on the straight that is `depth` metres from the dock.
    pub fn pose_at(&self, depth: f64) -> Pose {
        Pose { position: self.position + self.outwards() * depth, yaw: Some(self.yaw) }
    }

    pub fn offset_of(&self, Pose { position, yaw }: Pose) -> Offset {
        let depth = (position - self.position).dot(&self.outwards()).clamp(0.0, self.approach.length);
        let angle = yaw.map_or(0.0, |yaw| wrapped(yaw - self.yaw).abs());
        Offset { depth, distance: self.pose_at(depth).position.distance(position), angle }
    }

    pub fn is_at(&self, goal: Pose) -> bool {
        goal.position.distance(self.position) < SAME_POSE && self.offset_of(goal).angle < SAME_POSE
    }
}
