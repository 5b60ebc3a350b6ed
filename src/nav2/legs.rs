//! Nav2 asks for a route through poses leg by leg, and does not say so. This tells the legs apart.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::certify::Plan;
use crate::model::{Pose, Request};

/// The next leg is asked for within this time of the answer to the last.
const AT_ONCE: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Legs {
    /// The route so far, and when it was given.
    route: Option<(Arc<Plan>, Instant)>,
    /// The goal of each of its legs.
    goals: Vec<Pose>,
    /// The goals of the route before that were passed through.
    vias: Vec<Pose>,
}

impl Legs {
    /// The route that `request` continues, if any. A goal that proved to be a via point loses its heading,
    /// as it would with NavFn.
    pub fn begin(&mut self, request: &mut Request) -> Option<Arc<Plan>> {
        let route = self.route.take().filter(|(route, given)| {
            // A robot that has arrived stands on the end of a route too.
            let is_at_end = route.waypoints.last().is_some_and(|end| end.position == request.start.position);
            is_at_end && given.elapsed() < AT_ONCE && self.goals.last() != Some(&request.goal)
        });
        if route.is_none() {
            self.vias = std::mem::take(&mut self.goals);
            let end = self.vias.pop();
            self.vias.retain(|&via| Some(via) != end);
        }
        self.goals.push(request.goal);
        request.goal.yaw.take_if(|_| self.goals.last().is_some_and(|goal| self.vias.contains(goal)));
        route.map(|(route, _)| route)
    }

    /// Takes note of the whole route up to the last goal.
    pub fn finish(&mut self, route: Arc<Plan>) {
        self.route = Some((route, Instant::now()));
    }
}
