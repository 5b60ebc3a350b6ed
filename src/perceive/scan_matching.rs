//! How far two sweeps are turned against each other.
//!
//! Odometry's velocity is usually smoothed, and wheels slip. A heading that is 0.03 rad off moves a far wall by a
//! person's width, into what was seen to be floor.

use nalgebra::{Isometry2, UnitComplex};

use super::observation::Observation;
use crate::geometry::{Planar, Point};

/// So many hits are compared, at most.
const SAMPLES: usize = 180;
/// Fewer than this many may all be on one thing that moves.
const QUORUM: usize = 15;
/// A hit says nothing unless a radian moves it this many metres off its surface.
const LEAST_LEVER: f64 = 0.5;
/// One that needs more than this many radians is on something else.
const MOST_TURN: f64 = 0.08;
/// A turn of under this many rad/s does no harm, and may be the ranges' noise.
const LEAST_RATE: f64 = 0.015;

/// The turn about the sensor that takes the surfaces of `earlier`, once `placed`, to the hits of `seen`.
///
/// Each hit that `may_stand` votes for an angle, and the weighted median ignores those that have moved after all.
pub fn alignment(
    seen: &Observation,
    earlier: &Observation,
    placed: &Isometry2<f64>,
    may_stand: impl Fn(Point) -> bool,
) -> Option<Isometry2<f64>> {
    let pivot = seen.sweep.origin.relative_to(placed);
    let hits = seen.surface_points().step_by(seen.sweep.beams.len().div_ceil(SAMPLES).max(1));
    let vote = |hit: Point| {
        let (on_surface, along) = earlier.surface_towards(hit)?;
        let lever = along.perp(&(hit - pivot).left());
        let angle = along.perp(&(hit - on_surface)) / lever;
        (lever.abs() > LEAST_LEVER && angle.abs() < MOST_TURN).then_some((angle, lever.abs()))
    };
    let mut votes: Vec<_> =
        hits.filter(|&hit| may_stand(hit)).filter_map(|hit| vote(hit.relative_to(placed))).collect();
    if votes.len() < QUORUM {
        return None;
    }
    votes.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut half = votes.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0;
    let (angle, _) = votes.into_iter().find(|(_, weight)| {
        half -= weight;
        half <= 0.0
    })?;
    let (turn, sensor) = (UnitComplex::new(angle), seen.sweep.origin.coords);
    let matters = angle.abs() > LEAST_RATE * (seen.time() - earlier.time());
    matters.then(|| Isometry2::from_parts((sensor - turn * sensor).into(), turn))
}
