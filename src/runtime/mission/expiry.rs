//! Forgetting old obstacles, but not those that shut a way to the goal: the robot would go back to look
//! at each in turn, and shuttle between two shut aisles for ever.

use std::collections::HashSet;

use crate::certify::Plan;
use crate::map::{Area, Cell, MarkedCell};
use crate::model::{Budget, Failure, Request, Waypoint};
use crate::planner::Planner;

/// An obstacle that is held back comes up for expiry again after this many seconds.
const REPRIEVE: f64 = 2.0;
/// After this many tempting ways have been shut again, all that was due is held back.
const MOST_WAYS: usize = 6;

/// Expires what is due. `current` is what is left of the robot's plan, if it has one.
pub fn expire(
    planner: &mut Planner,
    request: &Request,
    current: Option<&[Waypoint]>,
    now: f64,
    budget: &Budget,
) {
    let mut due = planner.take_expired(now);
    let renewed = now - planner.config().scan.lifetime + REPRIEVE;
    for way in 1..=MOST_WAYS {
        if due.is_empty() {
            return;
        }
        let held = match planner.plan_within(request, budget) {
            Ok(plan) if current.is_some_and(|rest| !planner.is_clearly_better(&plan.waypoints, rest)) => {
                return;
            }
            Ok(plan) if way < MOST_WAYS => take_barriers(planner, &plan, &mut due),
            Ok(_) => std::mem::take(&mut due),
            // There is no time to tell which shut a way, and a robot with a plan can do without knowing.
            Err(Failure::Timeout { .. }) if current.is_some() => std::mem::take(&mut due),
            Err(_) => return,
        };
        if held.is_empty() {
            return;
        }
        let held: Vec<MarkedCell> = held.iter().map(|&(cell, _)| (cell, renewed)).collect();
        planner.map.edit_obstacle_layer(|obstacle_layer, _| obstacle_layer.restore(&held));
    }
}

/// Takes out of `marks` those that `plan` runs into, with all that they form a barrier with.
fn take_barriers(planner: &Planner, plan: &Plan, marks: &mut Vec<MarkedCell>) -> Vec<MarkedCell> {
    let map = planner.map();
    // Marks in neighbouring buckets may leave no gap for the robot.
    let side = (2.0 * map.inflation().radius + map.cells(planner.config().path.spacing)) as i32 + 2;
    let bucket = |cell: Cell| Cell::new(cell.x.div_euclid(side), cell.y.div_euclid(side));
    let mut apart: HashSet<Cell> = marks.iter().map(|mark| bucket(mark.0)).collect();
    let cells =
        plan.waypoints.iter().map(|waypoint| Cell::containing(map.frame().to_grid(waypoint.position)));
    let mut open: Vec<Cell> = cells.map(bucket).collect();
    open.dedup();
    while let Some(reached) = open.pop() {
        open.extend(Area::around(reached, 1).cells().filter(|next| apart.remove(next)));
    }
    marks.extract_if(.., |mark| !apart.contains(&bucket(mark.0))).collect()
}
