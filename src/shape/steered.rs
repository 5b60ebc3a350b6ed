//! The waypoints of a body whose poses have been chosen.

use ordered_float::OrderedFloat;

use super::free_width::free_widths;
use super::key::Key;
use super::speed::Bend;
use super::steered_keys::key_points;
use super::waypoints::{SPOT_TURN, TURN_IN_LIMIT, bend_the_start};
use crate::config::Config;
use crate::geometry::{GridPose, Planar, SAME_POINT, Vector, wrapped};
use crate::map::PreparedMap;
use crate::model::{Gear, Path, Pose, Request, SPIN_GAP, Source, Waypoint};

/// A point that is within this many metres of where it was asked for has not moved.
const UNMOVED: f64 = 1e-6;

/// The poses from the start to the goal.
#[derive(Default)]
pub struct Steered {
    pub poses: Vec<GridPose>,
    /// The index at which each via point is passed.
    pub via: Vec<usize>,
}

/// The path without speeds or times, and the bend at each waypoint. `keys` are the round robot's key points.
/// The poses before and after the indices `between_docks` are on docks' straights.
pub fn path(
    map: &PreparedMap,
    steered: &Steered,
    between_docks: [usize; 2],
    keys: &[Key],
    request: &Request,
    config: &Config,
) -> (Path, Vec<Bend>) {
    let (mut poses, last) = (steered.poses.clone(), steered.poses.len() - 1);
    let is_spin = part_spins(map, &mut poses);
    let (mut waypoints, bends) = waypoints(map, &poses, &is_spin, config);
    let has_moved = put_at(&mut waypoints[last], request.goal) > 0.0;
    waypoints[0].position = request.start.position;
    put_at(&mut waypoints[0], request.start);
    // Only now, since the last waypoint may be the first.
    let goal_offset = if has_moved { waypoints[last].position.distance(request.goal.position) } else { 0.0 };
    let via = steered.via.iter().zip(&request.via);
    let via_offsets =
        via.map(|(&index, asked)| map.frame().to_world(steered.poses[index].point).distance(asked.position));
    let via_offset = via_offsets.filter(|&offset| offset > UNMOVED).fold(0.0, f64::max);

    let gap = |key: &Key, index: usize| OrderedFloat(poses[index].point.distance_squared(key.point));
    let nearest = |key: &Key| (0..=last).min_by_key(|&index| gap(key, index));
    let junctions = keys.iter().filter(|key| key.source == Source::Junction).filter_map(nearest);
    let protected = junctions.map(|index| (index, Source::Junction));
    let protected: Vec<_> = protected.chain(steered.via.iter().map(|&index| (index, Source::Via))).collect();
    let key_points = key_points(map, &poses, &is_spin, &waypoints, &protected, between_docks, config);
    (Path { goal_offset, via_offset, key_points, waypoints, ..Path::default() }, bends)
}

/// Puts an end exactly where it was `asked` for, unless it has moved. Gives how far it has.
fn put_at(waypoint: &mut Waypoint, asked: Pose) -> f64 {
    if waypoint.position.distance(asked.position) <= UNMOVED {
        waypoint.position = asked.position;
    }
    waypoint.yaw = asked.yaw.filter(|yaw| wrapped(yaw - waypoint.yaw).abs() < 1e-6).unwrap_or(waypoint.yaw);
    waypoint.position.distance(asked.position)
}

/// Moves the poses of each turn on the spot a hair apart along the path. Says which steps are such turns.
fn part_spins(map: &PreparedMap, poses: &mut [GridPose]) -> Vec<bool> {
    let is_same_place = |a: &GridPose, b: &GridPose| a.point.distance(b.point) < SAME_POINT;
    let is_spin: Vec<bool> = poses.windows(2).map(|pair| is_same_place(&pair[0], &pair[1])).collect();
    let mut first = 0;
    for count in poses.to_vec().chunk_by(is_same_place).map(<[GridPose]>::len) {
        // Backwards along the step before, but the start must stay where it is.
        let (fixed, towards) = if first > 0 { (first + count - 1, first - 1) } else { (0, count) };
        let step = poses.get(towards).map_or(Vector::zeros(), |other| other.point - poses[fixed].point);
        let share = (map.cells(SPIN_GAP) / step.norm()).min(0.3 / count as f64);
        for (index, pose) in poses.iter_mut().enumerate().skip(first).take(count) {
            pose.point += step * share * index.abs_diff(fixed) as f64;
        }
        first += count;
    }
    is_spin
}

/// Waypoints without speeds or times, and the bend at each.
fn waypoints(
    map: &PreparedMap,
    poses: &[GridPose],
    is_spin: &[bool],
    config: &Config,
) -> (Vec<Waypoint>, Vec<Bend>) {
    let (frame, body, needed) = (map.frame(), map.body(), map.cells(config.required_clearance()));
    let length = |step: usize| map.metres(poses[step].point.distance(poses[step + 1].point));
    let turn = |step: usize| poses[step].turn_to(poses[step + 1]);
    let curvature =
        |step: usize| if is_spin.get(step) == Some(&false) { turn(step) / length(step) } else { 0.0 };
    let (mut waypoints, mut bends) = (Vec::with_capacity(poses.len()), Vec::with_capacity(poses.len()));
    let (mut distance, mut gear, widest) = (0.0, Gear::Forward, map.cells(config.path.max_free_width));
    let (mut is_out, mut sideways) = (false, Vec::with_capacity(poses.len()));
    for (index, &pose) in poses.iter().enumerate() {
        let before = index.wrapping_sub(1);
        distance += if index > 0 { length(before) } else { 0.0 };
        if let Some(next) = (index..is_spin.len()).find(|&step| !is_spin[step]) {
            let is_backing = (poses[next + 1].point - poses[next].point).dot(&poses[next].facing()) < 0.0;
            gear = if is_backing { Gear::Reverse } else { Gear::Forward };
        }
        // Until the body is out, something may be wholly inside its outline.
        is_out = is_out || map.body_fits(pose, needed);
        let clearance = match map.outline_clearance(pose, needed, f64::INFINITY) {
            clearance if is_out && clearance >= needed => clearance,
            _ => body.exact_clearance(&map.obstacles().blocked, pose, needed),
        };
        sideways.push((map.obstacles().probe(pose.point), pose.facing().left()));

        waypoints.push(Waypoint {
            position: frame.to_world(pose.point),
            yaw: wrapped(pose.heading + frame.yaw()),
            distance,
            curvature: curvature(before).midpoint(curvature(index)),
            clearance: map.metres(clearance),
            turn_in_place: is_spin.get(before) == Some(&true),
            direction: gear,
            ..Waypoint::default()
        });
        let spin = if is_spin.get(index) == Some(&true) { turn(index).abs() } else { 0.0 };
        bends.push(Bend { curvature: sharpest(poses, is_spin, index) / frame.resolution(), spin });
    }
    let (starts, lefts): (Vec<_>, Vec<_>) = sideways.into_iter().unzip();
    for (at, widths) in
        waypoints.iter_mut().zip(free_widths(map, &starts, &lefts, widest, body.reach + needed))
    {
        let at_least = (at.clearance - config.required_clearance()).min(config.path.max_free_width);
        [at.free_left, at.free_right] = widths.map(|cells| map.metres(cells).max(at_least));
        at.remaining = distance - at.distance;
    }
    if is_spin.starts_with(&[true, false]) {
        let can_turn_round = map.obstacles().probe(poses[0].point).bound() >= body.reach + needed;
        let turn = bends[0].spin;
        if turn <= if can_turn_round { TURN_IN_LIMIT } else { SPOT_TURN } {
            // A moving robot need not stop for this.
            waypoints[1].turn_in_place = false;
            bend_the_start(&waypoints, &mut bends, turn);
        }
    }
    (waypoints, bends)
}

/// The greatest curvature beside the pose at `index`, in 1/cell: of the headings, or of the chords.
fn sharpest(poses: &[GridPose], is_spin: &[bool], index: usize) -> f64 {
    let steps = (index.saturating_sub(1)..(index + 1).min(is_spin.len())).filter(|&step| !is_spin[step]);
    let curvatures = steps.map(|step| {
        let chord = poses[step + 1].point - poses[step].point;
        let (turn, off_chord) = (poses[step].turn_to(poses[step + 1]), poses[index].facing().perp(&chord));
        turn.abs().max(2.0 * off_chord.abs() / chord.norm()) / chord.norm()
    });
    curvatures.fold(0.0, f64::max)
}
