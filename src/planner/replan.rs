//! Planning again without changing sides: the old route is kept unless another is clearly better.

use super::Planner;
use crate::certify::Plan;
use crate::config::KeepSide;
use crate::map::Cell;
use crate::model::{Blockage, Budget, Failure, Path, Pose, Request, Waypoint};

/// A new route must also gain this share of the old one's cost, since long routes differ by chance.
const GAIN_SHARE: f64 = 0.02;
/// Paths within this many metres of each other, and within their clearance, are one route.
const SAME_ROUTE: f64 = 0.15;

impl Planner {
    /// A plan for `request` on the route of `previous`, unless that is shut or another is clearly better.
    pub fn replan(&mut self, request: &Request, previous: &Path) -> Result<Plan, Failure> {
        self.replan_within(request, previous, &self.budget(&request.cancel))
    }

    /// The fresh plan comes first, so that it is the answer if the time runs out.
    pub(crate) fn replan_within(
        &mut self,
        request: &Request,
        previous: &Path,
        budget: &Budget,
    ) -> Result<Plan, Failure> {
        self.standing_at(request.start, |planner| {
            let fresh = planner.run_stages(request, None, budget, None)?;
            if planner.config.path.keep_side == KeepSide::None && runs_along(&fresh, previous, request) {
                return Ok(fresh);
            }
            Ok(match planner.run_stages(request, Some(previous), budget, None) {
                Ok(kept) if !planner.is_clearly_better(&fresh.waypoints, &kept.waypoints) => kept,
                _ => fresh,
            })
        })
    }

    pub(crate) fn is_clearly_better(&self, new: &[Waypoint], old: &[Waypoint]) -> bool {
        self.cost(new) + self.config.replan.min_gain < self.cost(old) * (1.0 - GAIN_SHARE)
    }

    /// The length in metres, weighted as the search weighs it.
    pub(super) fn cost(&self, waypoints: &[Waypoint]) -> f64 {
        let (traversal_cost, frame) = (self.map.traversal_cost(), self.map.frame());
        let price = |waypoint: &Waypoint| {
            f64::from(traversal_cost.at(Cell::containing(frame.to_grid(waypoint.position))))
        };
        waypoints.windows(2).map(|pair| (pair[1].distance - pair[0].distance) * price(&pair[1])).sum()
    }

    /// Whether `plan` still keeps the promise, with no longer a way out than it had.
    pub fn still_safe(&mut self, plan: &Plan) -> bool {
        self.is_safe_from(plan, 0)
    }

    /// The same for what is left of `plan` from the waypoint at `index`.
    pub(crate) fn is_safe_from(&mut self, plan: &Plan, index: usize) -> bool {
        let way_out = (plan.escape_length - plan.waypoints[index].distance).max(0.0);
        self.at_start_of(plan, |planner| planner.certify(rest_of(plan, index)))
            .is_ok_and(|now| now.escape_length <= way_out + 1e-6)
    }

    /// What has come too near that part of `plan`, if it is no longer safe.
    pub(crate) fn in_the_way_of(&mut self, plan: &Plan, index: usize) -> Option<Blockage> {
        let rest = rest_of(plan, index);
        let at = match self.at_start_of(plan, |planner| planner.certify(rest.clone())) {
            Err(Failure::Uncertified { at, .. }) => at,
            _ => rest.waypoints[0].position,
        };
        self.nearest_blockage(Pose::from(at).facing(rest.waypoints[rest.nearest_waypoint(at)?].yaw))
    }

    /// Runs `look` on the map as `plan` sees it: with the unknown cells under its start free.
    pub(crate) fn at_start_of<T>(&mut self, plan: &Plan, look: impl FnOnce(&Self) -> T) -> T {
        let Waypoint { position, yaw, .. } = plan.waypoints[0];
        self.standing_at(Pose { position, yaw: Some(yaw) }, |planner| look(planner))
    }
}

/// The waypoints of `path` from the one at `index`.
fn rest_of(path: &Path, index: usize) -> Path {
    Path { waypoints: path.waypoints[index..].to_vec(), ..Path::default() }
}

/// Whether `new` takes the route of `old`, once it has come from the start of `request`.
fn runs_along(new: &Path, old: &Path, request: &Request) -> bool {
    let Some(mut index) = old.nearest_waypoint(request.start.position) else { return false };
    let beside = old.waypoints[index].position.distance(request.start.position);
    new.waypoints.iter().step_by(4).all(|at| {
        let gap = |index: usize| {
            old.waypoints.get(index).map_or(f64::INFINITY, |it| it.position.distance_squared(at.position))
        };
        while gap(index + 1) < gap(index) || gap(index + 2) < gap(index) {
            index += 1;
        }
        gap(index) <= (SAME_ROUTE + beside).min(at.clearance).powi(2)
    })
}
