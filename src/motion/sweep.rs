//! Whether a primitive keeps the body clear, for the search. The certifier has a slower proof of its own.
//!
//! Only the parts of the outline that move outwards can come nearer an obstacle, and only the patches that
//! they sweep close to one are looked at in detail.

use super::primitive::Primitive;
use crate::geometry::{GridPose, Planar};
use crate::map::{Obstacles, PreparedMap, Probe};

/// A patch that moves less than this many cells cannot hide a whole cell.
const THIN: f64 = 0.95;
/// Its arcs are then checked as chords, if they stray from those by less than this many cells.
const FLAT: f64 = 4e-3;

/// Whether the body keeps `needed` along `motion`, given that it does at `from`. It turns under half a circle.
pub fn keeps_clear(map: &PreparedMap, from: GridPose, motion: Primitive, needed: f64) -> bool {
    let (obstacles, bulge) = (map.obstacles(), (motion.turn / 4.0).tan());
    let places = [from, motion.after(from)].map(GridPose::isometry);
    map.body().leading_edges(motion.length, motion.turn).all(|edge| {
        let [from, to] =
            places.map(|place| [obstacles.probe(place * edge.start), obstacles.probe(place * edge.end)]);
        Patch { from, to, bulge }.keeps(obstacles, needed)
    })
}

/// What a part of an edge sweeps as it moves rigidly.
#[derive(Clone, Copy)]
struct Patch {
    from: [Probe; 2],
    to: [Probe; 2],
    /// The tangent of a quarter of the turn: how far each point's arc strays from its chord, in half chords.
    bulge: f64,
}

impl Patch {
    fn keeps(self, obstacles: &Obstacles, needed: f64) -> bool {
        let Self { from: [a, b], to: [c, d], bulge } = self;
        let travel = a.point.distance_squared(c.point).max(b.point.distance_squared(d.point)).sqrt();
        let sagitta = travel * bulge.abs() / 2.0;
        // The concavity of the field holds along each point's chord, as it does along the edge.
        if a.bound_to(b).min(c.bound_to(d)) - travel * travel / 4.0 >= (needed + sagitta).powi(2) {
            return true;
        }
        if travel < THIN && sagitta < FLAT {
            let sides = [(c, d), (a, c), (b, d)];
            return sides.iter().all(|(start, end)| obstacles.keeps(start.point, end.point, needed));
        }
        let halves = if a.point.distance(b.point) > travel.max(THIN) {
            let middle = |start: Probe, end: Probe| obstacles.probe(start.point.midpoint(end.point));
            let (early, late) = (middle(a, b), middle(c, d));
            [Self { from: [a, early], to: [c, late], bulge }, Self { from: [early, b], to: [late, d], bulge }]
        } else {
            let on_arc = |start: Probe, end: Probe| {
                obstacles
                    .probe(start.point.midpoint(end.point) + (start.point - end.point).left() * bulge / 2.0)
            };
            let (middle, bulge) =
                ([on_arc(a, c), on_arc(b, d)], bulge / (1.0 + (1.0 + bulge * bulge).sqrt()));
            [Self { to: middle, bulge, ..self }, Self { from: middle, bulge, ..self }]
        };
        halves.iter().all(|half| half.keeps(obstacles, needed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;
    use crate::geometry::{GridPoint, Point};
    use crate::map::{Frame, OccupancyGrid};
    use crate::planner::Planner;

    #[test]
    fn it_agrees_with_exact_distances_at_dense_samples() {
        let (mut rng, mut verdicts) = (fastrand::Rng::with_seed(1), [0, 0]);
        let clockwise_box = "[[0.5, 0.2], [0.5, -0.2], [-0.1, -0.2], [-0.1, 0.2]]";
        let fork = "[[0.5, 0.3], [-0.2, 0.3], [-0.2, -0.3], [0.5, -0.3], [0.1, 0.0]]";
        for outline in [Some(clockwise_box), Some(fork), None] {
            let mut config = Config::default();
            config.robot.footprint = outline.map(|corners| corners.parse().unwrap());
            let frame = Frame::new(100, 100, 0.05, Point::default(), 0.0).unwrap();
            let specks = (0..100 * 100).map(|_| if rng.u32(..300) == 0 { 100 } else { 0 }).collect();
            let planner = Planner::new(OccupancyGrid::new(frame, specks).unwrap().into(), config).unwrap();
            let map = planner.map();
            for _ in 0..400 {
                let point = GridPoint::new(100.0 * rng.f64(), 100.0 * rng.f64());
                let (from, needed) = (GridPose { point, heading: 7.0 * rng.f64() }, 0.05 + 2.0 * rng.f64());
                let [length, turn] =
                    [12.0, 1.0].map(|span| if rng.u8(..4) == 0 { 0.0 } else { span * (rng.f64() - 0.5) });
                let motion = Primitive { length, turn };
                let clearance = |step: u32| {
                    let pose = motion.part(f64::from(step) / 200.0).after(from);
                    map.body().exact_clearance(&map.obstacles().blocked, pose, needed + 1.0)
                };
                if clearance(0) >= needed {
                    let least = (0..=200).map(clearance).fold(f64::INFINITY, f64::min);
                    let is_clear = keeps_clear(map, from, motion, needed);
                    assert!(
                        if is_clear { least >= needed - FLAT } else { least < needed + 0.04 },
                        "{from:?} {motion:?}"
                    );
                    verdicts[usize::from(is_clear)] += 1;
                }
            }
        }
        assert!(verdicts.iter().all(|&count| count > 50), "{verdicts:?}");
    }
}
