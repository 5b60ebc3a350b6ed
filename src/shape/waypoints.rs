//! Turns samples into waypoints: where they are, which way they face, and their clearance.

use std::f64::consts::PI;

use super::free_width::free_widths;
use super::resample::Sample;
use super::speed::Bend;
use crate::config::Config;
use crate::geometry::{Planar, Vector, greater, wrapped};
use crate::map::{MOST_SHORTFALL, PreparedMap, Probe};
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
    let (frame, last, obstacles) = (map.frame(), samples.len() - 1, map.obstacles());
    let probes = obstacles.probe_all(samples.iter().map(|sample| sample.point));
    let chords = chords(&probes, frame.yaw(), start.yaw.or(goal.yaw).unwrap_or(0.0));
    let is_spot_turn = |index: usize| {
        samples[index].is_corner
            && wrapped(chords[index + 1].heading - chords[index].heading).abs() > SPOT_TURN
    };
    let lefts = Vec::from_iter(chords.windows(2).enumerate().map(|(index, pair)| {
        let facing =
            if is_spot_turn(index) { pair[1].direction } else { pair[0].direction + pair[1].direction };
        facing.left() * greater(facing.norm(), f64::MIN_POSITIVE).recip()
    }));
    let radius = map.inflation().radius;
    let widths = free_widths(map, &probes, &lefts, map.cells(config.path.max_free_width), radius);

    let (length, per_metre) = (map.metres(chords[last].until), frame.resolution().recip());
    let waypoint = |index: usize| {
        let (sample, before, after) = (&samples[index], &chords[index], &chords[index + 1]);
        let (turn_in_place, bound) = (is_spot_turn(index), probes[index].bound());
        let is_tight = bound < greater(radius, MOST_SHORTFALL);
        let halfway = before.heading + wrapped(after.heading - before.heading) / 2.0;
        Waypoint {
            position: frame.to_world(sample.point),
            yaw: wrapped(if turn_in_place { after.heading } else { halfway }),
            distance: map.metres(before.until),
            remaining: length - map.metres(before.until),
            curvature: sample.curvature * per_metre,
            clearance: map.metres(if is_tight {
                obstacles.clearance(sample.point, f64::INFINITY)
            } else {
                bound
            }),
            free_left: map.metres(widths[index][0]),
            free_right: map.metres(widths[index][1]),
            turn_in_place,
            ..Waypoint::default()
        }
    };
    let bend = |index: usize| {
        let (before, after) = (&chords[index], &chords[index + 1]);
        let turn = wrapped(after.heading - before.heading).abs();
        // A follower sees the chords, so their own turn counts as well as the curve's.
        let of_chords = if turn == 0.0 { 0.0 } else { 2.0 * turn / (before.length + after.length) };
        let of_curve = greater(samples[index].peak_curvature, samples[last.min(index + 1)].peak_curvature);
        let (peak, spin) =
            if is_spot_turn(index) { (of_curve, turn) } else { (greater(of_chords, of_curve), 0.0) };
        Bend { curvature: peak * per_metre, spin }
    };
    let (mut waypoints, mut bends) =
        (Vec::from_iter((0..last + 1).map(waypoint)), Vec::from_iter((0..last + 1).map(bend)));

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

#[derive(Clone, Copy, Default)]
struct Chord {
    length: f64,
    /// The length of all chords up to its end.
    until: f64,
    direction: Vector,
    /// In the map frame.
    heading: f64,
}

/// The chord before each point, and one after the last. Those at the ends repeat their neighbours.
fn chords(points: &[Probe], grid_yaw: f64, standing_heading: f64) -> Vec<Chord> {
    let mut chords = Vec::with_capacity(points.len() + 1);
    chords.push(Chord { heading: standing_heading, ..Chord::default() });
    chords.extend(points.windows(2).map(|pair| {
        let step = pair[1].point - pair[0].point;
        let length = step.norm();
        Chord { length, direction: step / greater(length, f64::MIN_POSITIVE), ..Chord::default() }
    }));
    let mut before = chords[0];
    for chord in &mut chords[1..] {
        let (sine, cosine) =
            (before.direction.perp(&chord.direction), before.direction.dot(&chord.direction));
        chord.until = before.until + chord.length;
        // The arcsine's series is exact to 1e-12 for a small turn, and far quicker than `atan2`.
        chord.heading = match cosine > 0.995 {
            true if sine.abs() < 1e-9 => before.heading,
            true => wrapped(before.heading + small_arcsine(sine)),
            false => chord.direction.heading() + grid_yaw,
        };
        before = *chord;
    }
    chords[0] = Chord { until: 0.0, ..*chords.get(1).unwrap_or(&before) };
    chords.push(before);
    chords
}

fn small_arcsine(sine: f64) -> f64 {
    let square = sine * sine;
    sine * (1.0
        + square * (1.0 / 6.0 + square * (3.0 / 40.0 + square * (5.0 / 112.0 + square * 35.0 / 1152.0))))
}
