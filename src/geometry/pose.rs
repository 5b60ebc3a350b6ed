//! A position on a grid, with a heading.

use nalgebra::Isometry2;

use super::angle::{Planar, Vector, wrapped};
use super::position::GridPoint;

/// Where the base is and which way it faces, in the grid's frame. Unlike an isometry's angle, the
/// heading is not wrapped, so that a turn keeps its side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GridPose {
    pub point: GridPoint,
    pub heading: f64,
}

impl GridPose {
    pub fn facing(self) -> Vector {
        Vector::from_heading(self.heading)
    }

    /// The turn to `other`, the shorter way round.
    pub fn turn_to(self, other: Self) -> f64 {
        wrapped(other.heading - self.heading)
    }

    /// The pose this `share` of the way to `other`, as position and heading change evenly.
    pub fn lerp(self, other: Self, share: f64) -> Self {
        Self {
            point: self.point.lerp(other.point, share),
            heading: self.heading + self.turn_to(other) * share,
        }
    }

    /// From the base's frame to the grid's.
    pub fn isometry(self) -> Isometry2<f64> {
        Isometry2::new(self.point.coords, self.heading)
    }
}
