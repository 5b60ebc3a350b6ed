//! Where a body sets off from: where it stands or, if that is too close, the ends of its ways out.

use std::f64::consts::PI;

use ordered_float::OrderedFloat;

use super::end_pose::{Departure, EndPose, poses_at};
use super::motion_model::MotionModel;
use super::primitive::Primitive;
use super::refine::sample;
use super::way_out::ways_out;
use crate::certify::WayOut;
use crate::geometry::GridPose;
use crate::model::{Budget, Failure, Request};
use crate::search::endpoints::stuck;

/// Setting off without the run-out that was asked for costs this many times its length.
const STANDING_START_COST: f64 = 10.0;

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
        let cost = rolling.as_ref().map_or(0.0, |_| STANDING_START_COST * map.cells(request.run_out));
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
        return Err(stuck(start.position, clearance, model.config));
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
