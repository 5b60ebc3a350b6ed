//! Whether a robot that may not back up can drive away from its goal again.

use std::f64::consts::{PI, TAU};

use rustc_hash::FxHashSet;

use super::departure::departures;
use super::end_pose::EndPose;
use super::lattice::COARSEST;
use super::local_repair::{Trapped, repair};
use super::motion_model::MotionModel;
use super::primitive::Primitive;
use crate::config::Config;
use crate::geometry::GridPose;
use crate::map::PreparedMap;
use crate::model::{Budget, Failure, Path, Pose, Request, Waypoint};

/// The first look takes steps of this many manoeuvre lengths, and tells headings this many radians apart.
const STEP: f64 = 0.2;
const HEADING_BIN: f64 = TAU / 32.0;
/// A robot that can reach more poses than this is taken to be free.
const MOST_POSES: usize = 4000;
/// The question may take this many checks of the budget. The plan stands without an answer.
const MOST_WORK: u64 = 1000;

/// `path`, with [`Path::is_dead_end`] filled in.
pub fn note_dead_end(
    map: &PreparedMap,
    mut path: Path,
    config: &Config,
    budget: &Budget,
) -> Result<Path, Failure> {
    if config.heading_matters() && !config.may_reverse() {
        let is_trapped =
            is_trapped(&MotionModel::new(map, config), &path.waypoints, &budget.at_most(MOST_WORK));
        path.is_dead_end = is_trapped.unwrap_or(false);
    }
    budget.check().map(|()| path)
}

/// A coarse look clears most goals. The rest get the full search, for a way back to the start.
fn is_trapped(model: &MotionModel, waypoints: &[Waypoint], budget: &Budget) -> Result<bool, Failure> {
    let [start, goal] = [waypoints[0], waypoints[waypoints.len() - 1]];
    let standing = Pose::from(goal.position).facing(goal.yaw);
    let from = match departures(model, &Request::new(standing, standing), budget) {
        Ok(departures) => departures[0].pose,
        Err(Failure::StartOccupied { .. }) => return Ok(true),
        Err(other) => return Err(other),
    };
    if gets_clear(model, GridPose { point: from.point, heading: from.heading.unwrap_or_default() }) {
        return Ok(false);
    }
    let mut back = waypoints.iter().map(|at| model.map.frame().to_grid_pose(at.position, at.yaw));
    let Some(open) = back.find(|&pose| model.fits(pose) && start.position != goal.position) else {
        return Ok(true);
    };
    let outcome =
        repair(model, &[from], &[EndPose::standing(model, open, false)], from.point, COARSEST, budget)?;
    Ok(matches!(outcome, Err(Trapped::Sources)))
}

/// Whether a depth-first search from `start` finds room to turn round.
fn gets_clear(model: &MotionModel, start: GridPose) -> bool {
    let step = STEP * model.manoeuvre_length();
    let hard = (step / model.radius).min(1.0);
    let circles = [TAU, -TAU].map(|turn| Primitive { length: TAU * model.radius, turn });
    let turning_round = if model.can_spin() { [PI, -PI].map(Primitive::spin) } else { circles };
    let (mut open, mut seen) = (vec![model.probe(start)], FxHashSet::default());
    while let Some(at) = open.pop().filter(|_| seen.len() < MOST_POSES) {
        if turning_round.iter().any(|&turn| model.roll_out(at, [turn]).is_some()) {
            return true;
        }
        let next = model.primitives(step, [hard, -hard, 0.0].into_iter(), HEADING_BIN).filter(|next| {
            let GridPose { point, heading } = next.after(at.pose);
            let bin = [point.x * 1.5 / step, point.y * 1.5 / step, heading.rem_euclid(TAU) / HEADING_BIN];
            seen.insert(bin.map(|value| value.round() as i32))
        });
        let mut reached: Vec<_> = next.filter_map(|next| Some(model.roll_out(at, [next])?.0)).collect();
        reached.sort_by(|a, b| a.clearance.total_cmp(&b.clearance));
        open.append(&mut reached);
    }
    seen.len() >= MOST_POSES
}
