//! Where a body sets off from: where it stands or, if that is too close, the ends of its ways out.

use std::f64::consts::{PI, TAU};

use ordered_float::OrderedFloat;
use rustc_hash::FxHashSet;

use super::end_pose::{EndPose, poses_at};
use super::motion_model::MotionModel;
use super::primitive::Primitive;
use super::refine::sample;
use crate::certify::{WayOut, leads_out_safely};
use crate::geometry::{GridPoint, GridPose};
use crate::model::{Budget, Failure, Request};
use crate::search::OpenList;
use crate::search::endpoints::stuck;

/// A way out is searched with primitives of this many metres.
const STEP: f64 = 0.15;
/// It tells headings this many radians apart.
const HEADING_BIN: f64 = TAU / 24.0;
/// The search ends with this many ways.
const ENOUGH_WAYS: usize = 6;
/// It also ends at ways that cost this many metres more than the first.
const MOST_EXTRA_COST: f64 = 1.0;
/// A primitive that ends this many metres off the robot's trail costs four times as much.
const OFF_TRAIL: f64 = 0.3;

#[derive(Clone, Debug)]
pub struct Departure {
    pub pose: EndPose,
    /// The poses before it: a way out, a run-out, or none.
    pub way_out: Vec<GridPose>,
}

/// At least one departure, the cheapest first.
pub fn departures(
    model: &MotionModel,
    request: &Request,
    budget: &Budget,
) -> Result<Vec<Departure>, Failure> {
    let (map, start) = (model.map, request.start);
    let heading = start.yaw.map(|yaw| yaw - map.frame().yaw());
    let poses = || poses_at(map.frame().to_grid(start.position), heading);
    if let Some(pose) = poses().find(|&pose| model.fits(pose)) {
        let rolling = heading.and_then(|_| run_out(model, pose, map.cells(request.run_out)));
        // A run-out may lead into a trap, so setting off from here stays as a costly last resort.
        let cost = rolling.as_ref().map_or(0.0, |_| 10.0 * map.cells(request.run_out));
        let pose = EndPose { cost, ..EndPose::standing(model, pose, heading.is_some()) };
        return Ok(rolling.into_iter().chain([Departure { pose, way_out: Vec::new() }]).collect());
    }
    // Without a heading, the robot is taken to stand as well as it can, one way or the other.
    let rule = |pose| WayOut::from(map, pose, model.needed);
    let rank = |rule: WayOut| [rule.from_walls, rule.from_all].map(OrderedFloat);
    let best = poses().max_by_key(|&pose| rank(rule(pose)));
    let about =
        best.filter(|_| heading.is_none()).map(|best| GridPose { heading: best.heading + PI, ..best });
    let trail: Vec<_> = request.trail.iter().map(|&point| map.frame().to_grid(point)).collect();
    let mut found = Vec::new();
    for pose in best.into_iter().chain(about) {
        found.extend(ways_out(model, pose, &trail, budget)?);
    }
    found.sort_by(|a, b| a.pose.cost.total_cmp(&b.pose.cost));
    if found.is_empty() {
        let clearance = best.map_or(0.0, |best| map.metres(rule(best).from_all));
        return Err(stuck(map, start.position, clearance, model.config));
    }
    Ok(found)
}

/// The departure after `length` cells straight on, if that is safe.
fn run_out(model: &MotionModel, start: GridPose, length: f64) -> Option<Departure> {
    let straight = Primitive::straight(length);
    let end =
        Some(straight.after(start)).filter(|end| length > 0.0 && model.map.walls().covers(end.point))?;
    model.roll_out(model.probe(start), [straight])?;
    let mut way_out = sample(model, start, &[straight]);
    way_out.pop();
    Some(Departure { pose: EndPose::passed(model, end), way_out })
}

struct Reached {
    pose: GridPose,
    /// The primitive that led here, and from which index; `None` at the start.
    last: Primitive,
    parent: Option<usize>,
    travel: f64,
}

/// Dijkstra's algorithm over the primitives that bring the body no closer than it stands.
fn ways_out(
    model: &MotionModel,
    start: GridPose,
    trail: &[GridPoint],
    budget: &Budget,
) -> Result<Vec<Departure>, Failure> {
    let (map, rule) = (model.map, WayOut::from(model.map, start, model.needed));
    let step = map.cells(STEP);
    let (reach, hard) = (map.cells(model.config.start.escape_distance), step / model.radius);
    let turns = [0.0, hard, -hard, hard / 4.0, -hard / 4.0];

    let mut reached = vec![Reached { pose: start, last: Primitive::default(), parent: None, travel: 0.0 }];
    let (mut open, mut seen) = (OpenList::default(), FxHashSet::default());
    open.push(0.0, 0);
    let mut found: Vec<Departure> = Vec::new();
    while let Some((cost, index)) = open.pop().filter(|_| found.len() < ENOUGH_WAYS) {
        budget.check()?;
        let pose = reached[index].pose;
        if found.first().is_some_and(|first| cost > first.pose.cost + map.cells(MOST_EXTRA_COST)) {
            break;
        }
        let (bin, heading) = (pose.point.coords / step * 1.5, pose.heading.rem_euclid(TAU) / HEADING_BIN);
        if !seen.insert([bin.x, bin.y, heading].map(|value| value.round() as i32)) {
            continue;
        }
        if model.fits(pose) {
            let back = std::iter::successors(Some(&reached[index]), |at| Some(&reached[at.parent?]));
            let mut primitives: Vec<_> = back.filter(|at| at.parent.is_some()).map(|at| at.last).collect();
            primitives.reverse();
            let mut way_out = sample(model, start, &primitives);
            if let (true, Some(end)) = (leads_out_safely(map, &way_out, model.config), way_out.pop()) {
                let pose = EndPose { cost, ..EndPose::standing(model, end, true) };
                found.push(Departure { pose, way_out });
            }
            continue;
        }
        for next in model.primitives(step, turns.into_iter(), HEADING_BIN) {
            let (to, from) = (next.after(pose), &reached[index]);
            let travel = from.travel + next.length.abs();
            if travel <= reach && rule.clearance_between(pose, to).is_some() {
                let is_astray = trail.iter().all(|&passed| passed.distance(to.point) > map.cells(OFF_TRAIL));
                let factor = if is_astray && !trail.is_empty() { 4.0 } else { 1.0 };
                open.push(cost + factor * model.cost(from.last, next), reached.len());
                reached.push(Reached { pose: to, last: next, parent: Some(index), travel });
            }
        }
    }
    Ok(found)
}
