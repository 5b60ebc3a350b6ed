//! Nav2 asks for a route through poses leg by leg, and does not say so. This tells the legs apart.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::certify::Plan;
use crate::model::{Pose, Request};
use crate::runtime::Leg;

/// The next leg is asked for within this time of the answer to the last.
const AT_ONCE: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Legs {
    /// The route so far, and when it was given.
    route: Option<(Arc<Plan>, Instant)>,
    /// The goal of each of its legs.
    goals: Vec<Pose>,
    /// The same for the route before.
    earlier_goals: Vec<Pose>,
}

impl Legs {
    /// Where `request` lies in its route. A goal that the last route passed through is taken for a via point,
    /// whose heading is free.
    pub fn begin(&mut self, request: &Request) -> Leg {
        let route = self.route.take().filter(|(route, given)| {
            // A robot that has arrived stands on the end of a route too.
            let is_at_end = route.waypoints.last().is_some_and(|end| end.position == request.start.position);
            is_at_end && given.elapsed() < AT_ONCE && self.goals.last() != Some(&request.goal)
        });
        if route.is_none() {
            self.earlier_goals = std::mem::take(&mut self.goals);
        }
        self.goals.push(request.goal);
        let next = self
            .earlier_goals
            .iter()
            .rposition(|&goal| goal == request.goal)
            .and_then(|at| self.earlier_goals.get(at + 1));
        Leg { before: route.map(|(route, _)| route), beyond: next.map(|goal| goal.position) }
    }

    /// Forgets the route, because navigation is over.
    pub fn end(&mut self) {
        *self = Self::default();
    }

    /// Takes note of the whole route up to the last goal.
    pub fn finish(&mut self, route: Arc<Plan>) {
        self.route = Some((route, Instant::now()));
    }
}
