//! The arc that a robot drives at a constant velocity, in its own frame: from zero, along the x axis.

use std::f64::consts::TAU;

use crate::geometry::{Planar, Vector};

#[derive(Clone, Copy)]
pub struct Arc {
    /// In 1/m; never quite 0, so that one formula serves straights too.
    curvature: f64,
}

impl Arc {
    pub fn new(curvature: f64) -> Self {
        Self { curvature: curvature.abs().max(1e-5).copysign(curvature) }
    }

    pub fn curvature(self) -> f64 {
        self.curvature
    }

    /// The position after `length` metres.
    pub fn after(self, length: f64) -> Vector {
        let heading = self.curvature * length;
        Vector::new(heading.sin(), 1.0 - heading.cos()) / self.curvature
    }

    /// The least distance to the `points` that lie beside the first `length` metres, up to `enough`.
    pub fn clearance(self, points: &[Vector], length: f64, enough: f64) -> f64 {
        let beside = points
            .iter()
            .filter_map(|&point| self.project(point, enough))
            .filter(|&(along, _)| along <= length);
        beside.fold(enough, |least, (_, aside)| least.min(aside.abs()))
    }

    /// How far along the circle `point` lies and how far outside it, if that is `within` reach.
    fn project(self, point: Vector, within: f64) -> Option<(f64, f64)> {
        let turning = 1.0 / self.curvature.abs();
        let from_centre = Vector::new(turning - point.y * self.curvature.signum(), point.x);
        let aside = from_centre.norm() - turning;
        (aside.abs() < within).then(|| (from_centre.heading().rem_euclid(TAU) * turning, aside))
    }
}
