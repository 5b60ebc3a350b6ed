//! The floor that one scan has shown to be free.

use std::f64::consts::TAU;

use crate::geometry::{Planar, Point};

/// Dropouts that span up to this many radians are bridged by the beams on either side.
const BRIDGED: f64 = 0.09;

#[derive(Clone, Copy, Debug)]
struct Ray {
    bearing: f64,
    range: f64,
}

/// The valid beams of a scan, in order of bearing.
#[derive(Clone, Debug)]
pub struct View {
    origin: Point,
    rays: Vec<Ray>,
    /// Radians between neighbouring beams.
    increment: f64,
}

/// What a view has to say about a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coverage {
    /// The beams on both sides of it reach farther.
    pub is_free: bool,
    /// A beam between them gave no valid reading.
    pub is_bridged: bool,
}

impl View {
    pub fn new(origin: Point, ends: impl Iterator<Item = Point>, increment: f64) -> Self {
        let mut rays: Vec<Ray> = ends.map(|end| Ray::between(origin, end)).collect();
        rays.sort_by(|a, b| a.bearing.total_cmp(&b.bearing));
        Self { origin, rays, increment: increment.abs() }
    }

    /// `None` if `point` lies in a sector without valid readings.
    pub fn coverage(&self, point: Point) -> Option<Coverage> {
        let (ray, count) = (Ray::between(self.origin, point), self.rays.len());
        let next = self.rays.partition_point(|other| other.bearing <= ray.bearing);
        let (right, left) =
            (self.rays.get(next.checked_sub(1).or(count.checked_sub(1))?)?, self.rays[next % count]);
        let gap = left.bearing - right.bearing + if next % count == 0 { TAU } else { 0.0 };
        (gap <= (BRIDGED + self.increment).max(2.5 * self.increment)).then(|| Coverage {
            is_free: ray.range < left.range.min(right.range),
            is_bridged: gap > 1.5 * self.increment,
        })
    }
}

impl Ray {
    fn between(origin: Point, end: Point) -> Self {
        let offset = end - origin;
        Self { bearing: offset.heading(), range: offset.norm() }
    }
}
