//! Makes a repair near the goal end with as much of `goal.docking_distance` as is worth its cost.

use super::end_pose::EndPose;
use super::motion_model::MotionModel;
use super::nominal::{Candidates, NominalLeg, length_of};
use super::primitive::Primitive;
use crate::geometry::GridPose;

/// These metres of straight are offered, as far as they are wanted. So asking for more never gives less.
const STRAIGHTS: [f64; 9] = [0.3, 0.5, 1.0, 1.5, 2.0, 3.0, 5.0, 7.0, 10.0];
/// What each missing metre costs, and what more if the round robot's path has found room for it.
const SHORTFALL_COST: f64 = 1.5;
const LOSS_COST: f64 = 8.0;
/// A repair this many manoeuvre lengths before the straight has no bearing on it.
const RANGE: f64 = 4.0;

/// Prices the targets `ahead`, of which the last is the goal, and adds one at the beginning of each straight.
pub fn offer_straights(model: &MotionModel, leg: &NominalLeg, ahead: &mut Candidates) {
    let (wanted, goal) =
        (model.map.cells(model.config.goal.docking_distance), ahead.poses[ahead.indices.len()]);
    let Some(heading) = goal.heading.filter(|_| goal.distance < wanted + RANGE * model.manoeuvre_length())
    else {
        return;
    };
    let end = GridPose { point: goal.point, heading };
    let in_line = leg.poses.iter().rev().take_while(|pose| pose.turn_to(end).abs() < 1e-6).count();
    let of_leg = length_of(&leg.poses[leg.poses.len() - in_line..]);
    let shortfall = |straight: f64| {
        SHORTFALL_COST * (wanted - straight).max(0.0) + LOSS_COST * (of_leg.min(wanted) - straight).max(0.0)
    };
    for target in &mut ahead.poses {
        target.cost += shortfall(of_leg.min(goal.distance - target.distance));
    }
    let shorter =
        STRAIGHTS.into_iter().map(|metres| model.map.cells(metres)).filter(|&straight| straight < wanted);
    for straight in shorter.chain((wanted > 0.0).then_some(wanted)) {
        let entry = Primitive::straight(-straight).after(end);
        if !model.fits(entry) || model.roll_out(model.probe(entry), [Primitive::straight(straight)]).is_none()
        {
            break;
        }
        let cost = goal.cost + straight + shortfall(straight);
        ahead.poses.push(EndPose {
            cost,
            distance: (goal.distance - straight).max(0.0),
            ..EndPose::passed(model, entry)
        });
    }
}
