//! The newest answers to steady queries, so that asking again keeps the route steady.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::certify::Plan;
use crate::geometry::Point;
use crate::model::{Budget, Failure, Request};
use crate::planner::{Basis, Planner};

/// Routes to this many goals are kept, so that other clients do not unsettle the robot's.
const CAPACITY: usize = 32;
/// A goal within this many metres of another is the same goal.
const SAME_GOAL: f64 = 0.25;
/// A start farther than this many metres from a route is not on its way along it.
const ON_ROUTE: f64 = 1.0;

struct Route {
    /// The via points, and then the goal.
    goals: Vec<Point>,
    plan: Arc<Plan>,
    basis: Basis,
}

/// Newest first.
#[derive(Default)]
pub struct RouteMemory(VecDeque<Route>);

impl RouteMemory {
    /// A plan on the route of the last answer for the same goal, if there is one.
    pub fn plan(
        &mut self,
        planner: &mut Planner,
        request: &Request,
        budget: &Budget,
    ) -> Result<Arc<Plan>, Failure> {
        let goals = Vec::from_iter(request.via.iter().chain([&request.goal]).map(|goal| goal.position));
        let known = self.0.iter().position(|Route { goals: earlier, plan, .. }| {
            // A behavior tree drops the via points that the robot has passed.
            let mut pairs = goals.iter().rev().zip(earlier.iter().rev());
            goals.len() <= earlier.len()
                && pairs.all(|(goal, &earlier)| goal.distance(earlier) <= SAME_GOAL)
                && plan.waypoints.iter().any(|at| at.position.distance(request.start.position) <= ON_ROUTE)
        });
        let plan = Arc::new(match known.map(|index| &self.0[index]) {
            Some(Route { plan, basis, .. }) => {
                match budget.check().map(|()| planner.reuse(plan, basis, request))? {
                    Some(rest) => rest,
                    None => planner.replan_within(request, plan, budget)?,
                }
            }
            None => planner.plan_within(request, budget).map(|plan| planner.note_detour(plan))?,
        });
        self.0.remove(known.unwrap_or(CAPACITY - 1));
        self.0.push_front(Route { goals, plan: plan.clone(), basis: planner.basis(request) });
        Ok(plan)
    }
}
