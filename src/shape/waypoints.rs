//! Turns samples into waypoints: where they are, which way they face, and their clearance.

use std::f64::consts::PI;

use super::free_width::free_widths;
use super::resample::Sample;
use super::speed::Bend;
use crate::config::Config;
use crate::geometry::{Planar, Vector, wrapped};
use crate::map::{MOST_SHORTFALL, PreparedMap};
use crate::model::{Pose, Waypoint};

/// A sharp corner of more than this many radians is a turn on the spot.
pub const SPOT_TURN: f64 = 0.1;
/// The turn from the start heading counts as a bend this many metres long.
const TURN_IN_LENGTH: f64 = 0.5;
/// A start heading more than this far off the path is a turn on the spot.
pub const TURN_IN_LIMIT: f64 = PI / 3.0;

/// Waypoints without speeds or times, from exactly `start` to exactly `goal`, and the bend at each.
pub fn waypoints(
    map: &PreparedMap,
    samples: &[Sample],
    [start, goal]: [Pose; 2],
    config: &Config,
) -> (Vec<Waypoint>, Vec<Bend>) {
    let (frame, last) = (map.frame(), samples.len() - 1);
    let chords = chords(samples, frame.yaw());
    let standing =
        Chord { length: 0.0, direction: Vector::zeros(), heading: start.yaw.or(goal.yaw).unwrap_or(0.0) };
    let widest = map.cells(config.path.max_free_width);
    let (mut waypoints, mut bends) = (Vec::with_capacity(last + 1), Vec::with_capacity(last + 1));
    let (mut distance, mut sideways) = (0.0, Vec::with_capacity(last + 1));
    for (index, sample) in samples.iter().enumerate() {
        let before = chords.get(index.saturating_sub(1)).unwrap_or(&standing);
        let after = chords.get(index).unwrap_or(before);
        let turn = wrapped(after.heading - before.heading);
        let turn_in_place = sample.is_corner && turn.abs() > SPOT_TURN;
        distance += if index > 0 { map.metres(before.length) } else { 0.0 };

        let here = map.obstacles().probe(sample.point);
        let facing = if turn_in_place { after.direction } else { before.direction + after.direction };
        let left = facing.left() / facing.norm().max(f64::MIN_POSITIVE);
        sideways.push((here, left));
        let is_tight = here.bound() < map.inflation().radius.max(MOST_SHORTFALL);
        let clearance =
            if is_tight { map.obstacles().clearance(here.point, f64::INFINITY) } else { here.bound() };
        waypoints.push(Waypoint {
            position: frame.to_world(sample.point),
            yaw: wrapped(if turn_in_place { after.heading } else { before.heading + turn / 2.0 }),
            distance,
            curvature: sample.curvature / frame.resolution(),
            clearance: map.metres(clearance),
            turn_in_place,
            ..Waypoint::default()
        });

        // A follower sees the chords, so their own turn counts as well as the curve's.
        let of_chords = if turn == 0.0 { 0.0 } else { 2.0 * turn.abs() / (before.length + after.length) };
        let of_curve = sample.peak_curvature.max(samples[last.min(index + 1)].peak_curvature);
        let (peak, spin) =
            if turn_in_place { (of_curve, turn.abs()) } else { (of_curve.max(of_chords), 0.0) };
        bends.push(Bend { curvature: peak / frame.resolution(), spin });
    }
    for (at, widths) in waypoints.iter_mut().zip(free_widths(map, &sideways, widest, map.inflation().radius))
    {
        ([at.free_left, at.free_right], at.remaining) =
            (widths.map(|cells| map.metres(cells)), distance - at.distance);
    }
    (waypoints[0].position, waypoints[last].position) = (start.position, goal.position);
    if let Some(yaw) = goal.yaw {
        let turn = wrapped(yaw - waypoints[last].yaw).abs();
        (waypoints[last].yaw, waypoints[last].turn_in_place) = (yaw, turn > SPOT_TURN);
        bends[last].spin = if turn > SPOT_TURN { turn } else { 0.0 };
    }
    // The turn from the robot's heading onto the path counts as a bend.
    if let Some(yaw) = start.yaw {
        let turn = wrapped(waypoints[0].yaw - yaw).abs();
        if turn > TURN_IN_LIMIT {
            (waypoints[0].turn_in_place, bends[0].spin) = (true, turn);
        }
        // A controller that turns on the spot drives off with no more than that left.
        bend_the_start(&waypoints, &mut bends, turn.min(TURN_IN_LIMIT));
    }
    (waypoints, bends)
}

/// Spreads a `turn` of the heading over the first metres, for their speed limits.
pub fn bend_the_start(waypoints: &[Waypoint], bends: &mut [Bend], turn: f64) {
    let turning = waypoints.iter().zip(bends).take_while(|(waypoint, _)| waypoint.distance < TURN_IN_LENGTH);
    turning.for_each(|(_, bend)| bend.curvature += turn / TURN_IN_LENGTH);
}

#[derive(Clone, Copy)]
struct Chord {
    length: f64,
    direction: Vector,
    /// In the map frame.
    heading: f64,
}

fn chords(samples: &[Sample], grid_yaw: f64) -> Vec<Chord> {
    let mut chords: Vec<Chord> = Vec::with_capacity(samples.len());
    for pair in samples.windows(2) {
        let step = pair[1].point - pair[0].point;
        let length = step.norm();
        let direction = step / length.max(f64::MIN_POSITIVE);
        chords.push(match chords.last() {
            Some(&last) if (last.direction - direction).norm_squared() < 1e-18 => Chord { length, ..last },
            _ => Chord { length, direction, heading: direction.heading() + grid_yaw },
        });
    }
    chords
}
