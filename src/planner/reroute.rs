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

#[cfg(test)]
mod tests {
    use crate::map::{Frame, OccupancyGrid};
    use crate::model::Budget;
    use crate::{Config, Failure, Planner, Point, Pose, Request};

    /// In a corridor 1 m wide, with a right angle that the robot cannot take, the refusal must wait for every search.
    fn assert_no_refusal_before_the_search_ends(config: Config, via: Vec<Pose>) {
        let frame = Frame::new(50, 50, 0.1, Point::default(), 0.0).unwrap();
        let cells = (0..2500).map(|index| if index / 50 < 10 || index % 50 >= 40 { 0 } else { 100 });
        let mut planner =
            Planner::new(OccupancyGrid::new(frame, cells.collect()).unwrap().into(), config).unwrap();
        let request = Request { via, ..Request::new(Pose::at(1.5, 0.5).facing(0.0), Pose::at(4.5, 3.5)) };
        let mut within = |checks: u64| {
            let budget = Budget::unlimited().at_most(checks);
            (planner.run_stages_on_any_route(&request, None, &budget, None).unwrap_err(), budget)
        };

        let (mut too_few, mut enough) = (0, 1 << 14);
        while enough - too_few > 1 {
            let checks = u64::midpoint(too_few, enough);
            let is_timeout = matches!(within(checks).0, Failure::Timeout { .. });
            *(if is_timeout { &mut too_few } else { &mut enough }) = checks;
        }
        let (refusal, budget) = within(enough + 1);
        assert!(matches!(refusal, Failure::CannotManoeuvre { .. }), "{refusal}");
        assert_eq!(budget.check(), Ok(()), "it refuses after {enough} checks, but has more to search");
    }

    #[test]
    fn a_timeout_in_a_cars_search_of_the_whole_way_is_no_refusal() {
        let mut config = Config::default();
        config.robot.min_turning_radius = 3.0;
        assert_no_refusal_before_the_search_ends(config, Vec::new());
    }

    #[test]
    fn a_timeout_with_other_headings_at_the_via_points_is_no_refusal() {
        let mut config = Config::default();
        config.robot.footprint = "[[1.1, 0.3], [-1.1, 0.3], [-1.1, -0.3], [1.1, -0.3]]".parse().ok();
        assert_no_refusal_before_the_search_ends(config, vec![Pose::at(2.5, 0.5)]);
    }
}
