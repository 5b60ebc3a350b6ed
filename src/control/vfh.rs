//! The Vector Field Histogram (VFH+; Ulrich and Borenstein, 1998), with a point on the path as its target.

use std::f64::consts::PI;

use super::local_planner::{LocalPlanner, Proposal, Situation};
use super::yielding::{self, Disc};
use crate::geometry::{Planar, Point, Vector, wrapped};

/// Directions are told apart by this many radians, within a quarter turn and a bit of the target.
const SECTOR: f64 = PI / 72.0;
const SECTORS_A_SIDE: i32 = 42;
/// The target is this many metres ahead, plus the distance covered in this many seconds.
const LOOKAHEAD_DISTANCE: f64 = 0.3;
const LOOKAHEAD_TIME: f64 = 0.45;
/// It is this many more for each metre off the path, or it would draw the robot across the way of whom it avoids.
const REJOINING: f64 = 2.0;
/// A hit counts if it is this many times as near as that, and within this many metres of the path itself.
const WINDOW: f64 = 2.0;
/// Hits are enlarged by the robot's radius, its stop margin and this many metres.
const ENLARGEMENT: f64 = 0.05;
/// What a radian from the last direction costs, against one from the target.
const STEADINESS: f64 = 0.4;
/// It slows by the cosine of its deviation, to no less than this share of its speed.
const LEAST_PACE: f64 = 0.3;
/// The path in the window is looked at in this many parts.
const PARTS: u32 = 8;

#[derive(Debug, Default)]
pub struct Vfh {
    /// Radians from the target to the direction that it last chose.
    deviation: f64,
}

impl LocalPlanner for Vfh {
    fn propose(&mut self, situation: &Situation) -> Proposal {
        let (config, speed) = (situation.config, situation.velocity.linear.abs());
        let lookahead =
            LOOKAHEAD_DISTANCE + LOOKAHEAD_TIME * speed + REJOINING * situation.run.progress.off_path();
        let target = situation.station(lookahead);
        let (bearing, distance) = (target.position.coords.heading(), target.position.coords.norm());

        let blocked = histogram(obstacles(situation, lookahead), bearing, config.robot.radius);
        let end = |deviation: f64| Point::ORIGIN + Vector::from_heading(bearing + deviation) * distance;
        let is_within_width = |deviation: &f64| {
            let offset = target.offset_of(end(*deviation));
            *deviation == 0.0 || target.within_free_width(offset) == offset
        };
        let open = (-SECTORS_A_SIDE..).zip(blocked).filter(|&(_, is_blocked)| !is_blocked);
        let cost = |deviation: &f64| deviation.abs() + STEADINESS * (deviation - self.deviation).abs();
        let valleys = open.map(|(sector, _)| f64::from(sector) * SECTOR).filter(is_within_width);
        // With no valley it keeps to the path, and the safety filter stops it.
        self.deviation = valleys.min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(0.0);

        // It holds this direction until it is past what it avoids.
        let onward = Point::ORIGIN + end(self.deviation).coords * WINDOW;
        let offset =
            if self.deviation == 0.0 { 0.0 } else { target.within_free_width(target.offset_of(onward)) };
        let speed = yielding::speed(situation, offset);
        situation.pursue(end(self.deviation), speed * self.deviation.cos().max(LEAST_PACE))
    }
}

/// What stands in the active window. Walls beyond a bend are not in the way, so only hits near the path count there.
fn obstacles<'a>(situation: &'a Situation, lookahead: f64) -> impl Iterator<Item = Disc> + 'a {
    let radius = situation.config.follow.stop_margin + ENLARGEMENT;
    let reach = (WINDOW * lookahead).min(situation.run.remaining());
    let stations: Vec<_> = (0..=PARTS)
        .map(|part| situation.station(reach * f64::from(part) / f64::from(PARTS)).position)
        .collect();
    let touching = situation.config.robot.radius + radius;
    let matters = move |hit: &&Point| {
        hit.coords.norm() < lookahead.min(reach)
            || stations.iter().any(|station| station.distance(**hit) < touching)
    };
    situation
        .hits
        .iter()
        .filter(matters)
        .map(move |&centre| Disc { centre, radius })
        .chain(yielding::encounters(situation))
}

/// Whether each sector about `bearing`, from right to left, is blocked for a robot of this `radius`.
fn histogram(obstacles: impl Iterator<Item = Disc>, bearing: f64, radius: f64) -> Vec<bool> {
    let mut blocked = vec![false; 2 * SECTORS_A_SIDE as usize + 1];
    for Disc { centre, radius: own } in obstacles {
        let middle = wrapped(centre.coords.heading() - bearing) / SECTOR + f64::from(SECTORS_A_SIDE);
        let half = ((radius + own) / centre.coords.norm()).min(1.0).asin() / SECTOR;
        let (first, end) = ((middle - half).ceil() as usize, (middle + half + 1.0) as usize);
        blocked.iter_mut().take(end).skip(first).for_each(|sector| *sector = true);
    }
    blocked
}
