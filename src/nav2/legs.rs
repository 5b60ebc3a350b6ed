//! Nav2 asks for a route through poses leg by leg, and never says that more are to come. This remembers them.

use std::sync::Arc;

use crate::certify::Plan;
use crate::model::{Pose, Request};
use crate::runtime::Leg;

#[derive(Default)]
pub struct Legs {
    /// The route so far.
    route: Option<Arc<Plan>>,
    /// The goal of each of its legs.
    goals: Vec<Pose>,
    /// The same for the route before.
    earlier_goals: Vec<Pose>,
}

impl Legs {
    /// Where `request` lies in its route. A goal that the last route passed through is taken for a via point,
    /// whose heading is free.
    pub fn begin(&mut self, request: &Request, is_next: bool) -> Leg {
        let starts_at_end = |route: &Arc<Plan>| {
            route.waypoints.last().is_some_and(|end| end.position == request.start.position)
        };
        let route = self.route.take().filter(|route| is_next && starts_at_end(route));
        if route.is_none() {
            self.earlier_goals = std::mem::take(&mut self.goals);
        }
        self.goals.push(request.goal);
        let next = self
            .earlier_goals
            .iter()
            .rposition(|&goal| goal == request.goal)
            .and_then(|at| self.earlier_goals.get(at + 1));
        Leg { before: route, beyond: next.map(|goal| goal.position) }
    }

    /// Forgets the route, because navigation is over.
    pub fn end(&mut self) {
        *self = Self::default();
    }

    /// Takes note of the whole route up to the last goal.
    pub fn finish(&mut self, route: Arc<Plan>) {
        self.route = Some(route);
    }
}
