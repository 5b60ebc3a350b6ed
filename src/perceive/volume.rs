//! A hit whose heights are known, and how it is seen to be gone.

use super::column::Extent;
use super::observation::Observation;
use crate::geometry::{Point, Vector};

/// A part lies within this many metres of its trunk.
const ATTACHED: f64 = 0.25;
/// A trunk has gone if rays pass this many metres behind it and to either side, probed in this many steps. A single
/// ray may miss an edge or a thin leg that is still there.
const BERTH: f64 = 0.06;
const PROBES: i32 = 6;

#[derive(Clone, Copy, Debug)]
pub struct Volume {
    point: Point,
    pub extent: Extent,
    /// What it was first seen attached to. No ray may ever cross a foot or an arm again, but they go with their trunk.
    trunk: Option<(Point, Extent)>,
}

impl Volume {
    /// Its trunk is the nearest of the `others` that can be one.
    pub fn new(point: Point, extent: Extent, others: &[(Point, Extent)]) -> Self {
        let gap = |other: &(Point, Extent)| other.0.distance_squared(point);
        let trunks = others.iter().filter(|it| extent.may_be_part_of(&it.1) && gap(it) < ATTACHED * ATTACHED);
        Self { point, extent, trunk: trunks.min_by(|a, b| gap(a).total_cmp(&gap(b))).copied() }
    }

    pub fn point(&self) -> Point {
        self.point
    }

    pub fn is_gone(&self, seen: &Observation) -> bool {
        let has_left = |(point, extent): (Point, Extent)| {
            let away = (point - seen.sweep.origin).normalize() * BERTH;
            let aside = Vector::new(-away.y, away.x) / f64::from(PROBES);
            (-PROBES..=PROBES).all(|step| seen.sees_through(point + away + aside * f64::from(step), &extent))
        };
        seen.sees_through(self.point, &self.extent) || self.trunk.is_some_and(has_left)
    }

    /// Whether `seen` has a hit on it, from which it may learn more of its heights.
    pub fn confirm(&mut self, seen: &Observation) -> bool {
        if let Some((point, extent)) = &mut self.trunk {
            seen.confirms(*point, extent);
        }
        seen.confirms(self.point, &mut self.extent)
    }
}
