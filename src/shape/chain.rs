//! Joins the compressed legs of a request into one chain of key points.

use super::clearance::ClearancePolicy;
use super::headings::{Aligner, Leg};
use super::key::Key;
use crate::config::{Config, KeepSide};
use crate::geometry::{GridPoint, Planar, Polyline, SAME_POINT, Vector};
use crate::model::Source;
use crate::search::endpoints::{ResolvedRequest, leads_out};

/// A way out joins the path up to this many metres along it, so that it is no sideways hop.
const MERGE_DISTANCES: [f64; 4] = [1.5, 1.0, 0.6, 0.3];

/// The leg along `line`, with `corners` between its ends.
pub fn leg(line: &[GridPoint], corners: Vec<Key>) -> Leg {
    let ends = [line[0], line[line.len() - 1]].map(|end| Key::pin(end, Source::Via));
    [ends[0]].into_iter().chain(corners).chain([ends[1]]).collect()
}

/// Lines the legs up with each other and with the request's headings.
pub fn align(policy: &ClearancePolicy, legs: &mut Vec<Leg>, resolved: &ResolvedRequest, config: &Config) {
    legs.retain(|leg| Polyline::through(leg).length() >= SAME_POINT);
    let is_in_lane = config.path.keep_side != KeepSide::None || policy.rules.bounds.is_some();
    let aligner =
        Aligner { policy, turning_radius: policy.map.cells(config.robot.min_turning_radius), is_in_lane };
    let heading = |yaw: f64| Vector::from_heading(yaw - policy.map.frame().yaw());
    if let (Some(first), Some(yaw)) = (legs.first_mut(), resolved.start.yaw)
        && aligner.turning_radius > 0.0
        && resolved.way_out.is_empty()
        && let Some(bent) = aligner.departure(first, heading(yaw))
    {
        *first = bent;
    }
    for index in 1..legs.len() {
        let (earlier, later) = legs.split_at_mut(index);
        aligner.pass_through(&mut earlier[index - 1], &mut later[0]);
    }
    if let (Some(last), Some(yaw)) = (legs.last_mut(), resolved.goal.yaw)
        && let Some(docked) = aligner.dock(last, heading(yaw), policy.map.cells(config.goal.docking_distance))
    {
        *last = docked;
    }
}

/// One chain from the start to the goal: the way out, if there is one, and then the legs.
pub fn chain(resolved: &ResolvedRequest, legs: Vec<Leg>) -> Vec<Key> {
    let way_out = resolved.way_out.iter().chain([&resolved.stops[0].point]);
    let mut keys: Vec<Key> = way_out.map(|&point| Key::pin(point, Source::Escape)).collect();
    for key in legs.into_iter().flatten() {
        if key.point.distance(keys[keys.len() - 1].point) >= SAME_POINT {
            keys.push(key);
        }
    }
    let goal = Key::pin(resolved.stops[resolved.stops.len() - 1].point, Source::Goal);
    if keys.len() > 1 {
        keys.pop();
    }
    let goes_nowhere = keys[0].point == goal.point || resolved.start.position == resolved.goal.position;
    keys.extend((keys.len() > 1 || !goes_nowhere).then_some(goal));
    keys[0].source = Source::Start;
    keys
}

/// Lets the corners of a lead-in, which ends at `keys[end]`, be rounded. Where it does not turn it stays straight.
pub fn round_lead_in(policy: &ClearancePolicy, keys: &mut [Key], end: usize) {
    for index in 1..=end.min(keys.len().saturating_sub(2)) {
        let [before, point, after] = [index - 1, index, index + 1].map(|at| keys[at].point);
        let turns = index == end || (point - before).turn_to(after - point).abs() > 1e-6;
        keys[index] =
            Key { pinned: !turns, ..Key::corner(point, Source::Heading, policy.worth_keeping(point)) };
    }
}

/// Slants the last step of the way out, which ends at `keys[exit]`, so that it merges with the path.
pub fn merge_way_out(policy: &ClearancePolicy, keys: &mut Vec<Key>, exit: usize) {
    let Some(from) = exit.checked_sub(1).map(|index| keys[index].point) else { return };
    let Some(next_pin) = keys[exit + 1..].iter().position(|key| key.pinned) else { return };
    let line = Polyline::through(&keys[exit..=exit + 1 + next_pin]);
    let distances = MERGE_DISTANCES.map(|metres| policy.map.cells(metres).min(line.length() / 2.0));
    let Some(along) = distances.into_iter().find(|&along| leads_out(policy.map, from, line.at(along))) else {
        return;
    };

    // The corner is rounded only from where the robot is out.
    let merge = line.at(along);
    let mut steps = (1..8).map(|eighth| from.lerp(merge, f64::from(eighth) / 8.0));
    let Some(out) = steps.find(|&point| policy.map.is_clear(point, merge)) else { return };
    let slanted =
        [Key::pin(out, Source::Escape), Key::corner(merge, Source::Escape, policy.worth_keeping(merge))];
    keys.splice(exit..=exit + line.index_at(along + SAME_POINT).min(next_pin), slanted);
}
