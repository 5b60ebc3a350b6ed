//! Reeds-Shepp paths (1990) with a cusp between two arcs: the three-point turn and the sideways shunt.
//!
//! These are the words C|C|C, C|CC and CC|C. The longer words save little, and the search builds them from
//! a primitive and one of these or a Dubins path.

use std::f64::consts::FRAC_PI_2;

use super::dubins::DubinsPath;
use super::primitive::Primitive;
use crate::geometry::{GridPose, Planar, Vector, wrapped};

/// Every way along three circles of `radius` that touch, each arc driven the shorter way round.
pub fn three_arcs(from: GridPose, to: GridPose, radius: f64) -> impl Iterator<Item = DubinsPath> {
    let lefts = [from, to].map(|pose| pose.facing().left() * radius);
    let for_side = move |side: f64| {
        let between_centres: Vector = (to.point + lefts[1] * side) - (from.point + lefts[0] * side);
        // The three centres make an isosceles triangle with legs of two radii.
        let cosine = Some(between_centres.norm() / (4.0 * radius)).filter(|&cosine| cosine <= 1.0)?;
        let (base, corner) = (between_centres.heading(), cosine.acos());
        Some([corner, -corner].map(|corner| {
            let (entering, leaving) = (base + corner + side * FRAC_PI_2, base - corner - side * FRAC_PI_2);
            let arc = |side: f64, turn: f64| {
                let turn = wrapped(turn);
                Primitive { length: side * radius * turn, turn }
            };
            DubinsPath([
                arc(side, entering - from.heading),
                arc(-side, leaving - entering),
                arc(side, to.heading - leaving),
            ])
        }))
    };
    [1.0, -1.0].into_iter().filter_map(for_side).flatten()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::GridPoint;

    /// Any three arcs at full lock, alternately to each side, are among the paths between their ends.
    #[test]
    fn every_path_arrives_and_none_is_missed() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let (radius, side) = (1.0 + 30.0 * rng.f64(), if rng.bool() { 1.0 } else { -1.0 });
            let driven = [side, -side, side].map(|side| {
                let turn = 6.0 * rng.f64() - 3.0;
                Primitive { length: side * radius * turn, turn }
            });
            let from = GridPose { point: GridPoint::new(rng.f64(), 7.0), heading: 20.0 * rng.f64() };
            let end = |path: [Primitive; 3]| path.iter().fold(from, |pose, arc| arc.after(pose));
            let (to, mut is_found) = (end(driven), false);
            for DubinsPath(path) in three_arcs(from, to, radius) {
                assert!(end(path).point.distance(to.point) < 1e-6 && end(path).turn_to(to).abs() < 1e-9);
                is_found |= path.iter().zip(driven).all(|(a, b)| (a.length - b.length).abs() < 1e-4);
            }
            assert!(is_found, "{driven:?}");
        }
    }
}
