//! Another route on a user's lanes, for a body that cannot follow the first within them.

use super::{Planner, Trace};
use crate::certify::Plan;
use crate::model::{Budget, End, Failure, Path, Request};

/// At most this many routes are tried.
const MOST_ROUTES: usize = 6;

impl Planner {
    /// The stages, on one route after another. If none will do, the failure is that of the first.
    pub(super) fn run_stages_on_any_route(
        &mut self,
        request: &Request,
        previous: Option<&Path>,
        budget: &Budget,
        mut trace: Option<&mut Trace>,
    ) -> Result<Plan, Failure> {
        let (mut impassable, mut first_failure) = (Vec::new(), None);
        while impassable.len() < MOST_ROUTES {
            let failure =
                match self.run_stages_once(request, previous, &impassable, budget, trace.as_deref_mut()) {
                    Err(failure) if self.config.uses_roads() && self.roads.is_drawn() => failure,
                    outcome => return outcome,
                };
            let place = match failure {
                Failure::CannotManoeuvre { end, at, .. } => Some((end, at)),
                Failure::OffLane { at, .. } | Failure::WrongWay { at, .. } => Some((End::Goal, at)),
                Failure::Cancelled | Failure::Timeout { .. } => return Err(failure),
                _ => None,
            };
            first_failure.get_or_insert(failure);
            let Some(place) = place else { break };
            impassable.push(place);
        }
        Err(first_failure.expect("a route was tried"))
    }
}
