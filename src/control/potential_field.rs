//! An artificial potential field (Khatib, 1986) that acts on a point sliding along the path.
//!
//! The point is drawn to the path and pushed aside by obstacles, but never back, so no local minimum holds it.

use super::local_planner::{LocalPlanner, Proposal, Situation};
use super::yielding::{self, Disc};

/// The point is this many metres ahead, plus the distance covered in this many seconds.
const LOOKAHEAD_DISTANCE: f64 = 0.3;
const LOOKAHEAD_TIME: f64 = 0.45;
/// An obstacle repels within this many metres of the body, this many times as strongly as the path attracts.
const INFLUENCE: f64 = 0.15;
const REPULSION: f64 = 12.0;
/// Obstacles beyond the point count as nearer, by up to this many times the lookahead, so that it moves in time.
const FORESIGHT: f64 = 1.5;
/// The path ahead is looked at in this many parts.
const PARTS: u32 = 10;
/// The point descends the field in this many steps, each shorter than the last by this many metres.
const DESCENT: u32 = 20;
const FINEST_STRIDE: f64 = 0.005;

#[derive(Debug, Default)]
pub struct PotentialField {
    /// Metres from the path to the point, to the left.
    offset: f64,
}

impl LocalPlanner for PotentialField {
    fn propose(&mut self, situation: &Situation) -> Proposal {
        let (config, lookahead) =
            (situation.config, LOOKAHEAD_DISTANCE + LOOKAHEAD_TIME * situation.velocity.linear.abs());
        let hits = situation.hits.iter().map(|&centre| Disc { centre, radius: config.follow.stop_margin });

        // Each obstacle's offset from the path, and the offset from it at which it begins to repel.
        let reach = ((1.0 + FORESIGHT) * lookahead).min(situation.run.remaining());
        let stations: Vec<_> =
            (0..=PARTS).map(|part| situation.station(reach * f64::from(part) / f64::from(PARTS))).collect();
        let across = |disc: Disc| {
            let nearest = stations.iter().min_by(|a, b| {
                a.position.distance_squared(disc.centre).total_cmp(&b.position.distance_squared(disc.centre))
            })?;
            let range = config.robot.radius + disc.radius + INFLUENCE;
            let along = nearest.tangent.dot(&(disc.centre - nearest.position)).abs();
            (along < range).then(|| (nearest.offset_of(disc.centre), (range * range - along * along).sqrt()))
        };
        // Whoever it will meet repels from afar.
        let met = yielding::encounters(situation).into_iter().map(|Disc { centre, radius }| {
            (
                situation.station(centre.coords.norm()).offset_of(centre),
                config.robot.radius + radius + INFLUENCE,
            )
        });
        let sources: Vec<(f64, f64)> = hits.filter_map(across).chain(met).collect();

        // As Khatib's, the repulsion is that of the nearest point, so it does not grow with the number of hits.
        let potential = |offset: f64| {
            let depth = sources.iter().map(|(at, range)| range - (offset - at).abs()).fold(0.0, f64::max);
            offset * offset + REPULSION * depth * depth
        };
        let target = situation.station(lookahead);
        for stride in (1..=DESCENT).rev().map(|count| FINEST_STRIDE * f64::from(count)) {
            let choices = [0.0, -stride, stride].map(|step| target.within_free_width(self.offset + step));
            self.offset =
                choices.into_iter().min_by(|&a, &b| potential(a).total_cmp(&potential(b))).unwrap_or(0.0);
        }
        situation.pursue(target.beside(self.offset), yielding::speed(situation, self.offset))
    }
}
