//! The true cause of a failure: found by taking things away until there is a way, and trying each piece of advice.

use super::cut_off::{Suspect, cut_off, sole_blocker};
use super::{Planner, Trace};
use crate::certify::Plan;
use crate::config::Config;
use crate::geometry::Point;
use crate::map::{Cell, PreparedMap};
use crate::model::{Advice, Blockage, Blocker, Budget, Cause, End, Failure, Path, Pose, Request};

/// An explanation may take this many checks of the budget, and each plan that it tries this many.
const MOST_WORK: u64 = 1200;
const MOST_TRIAL_WORK: u64 = 300;
/// A scanned obstacle within this many metres of the body may be a part of it.
const OWN_BODY: f64 = 0.1;

impl Planner {
    /// A plan, or a failure with its cause. A host that records gets to know of either.
    pub(super) fn run_stages(
        &mut self,
        request: &Request,
        previous: Option<&Path>,
        budget: &Budget,
        trace: Option<&mut Trace>,
    ) -> Result<Plan, Failure> {
        let budget = &budget.counted_afresh();
        let mut outcome = self.run_stages_on_any_route(request, previous, budget, trace);
        if let Err(failure) = &mut outcome {
            self.explain(failure, request, &budget.at_most(MOST_WORK));
        }
        self.note_attempt(request, previous, budget, &outcome);
        outcome
    }

    /// Fills in the cause of `failure`, as far as the budget goes.
    fn explain(&self, failure: &mut Failure, request: &Request, budget: &Budget) {
        let map = &self.map;
        let pose_of = |end| match end {
            End::Start => request.start,
            End::Via(index) => request.via.get(index).copied().unwrap_or(request.goal),
            End::Goal => request.goal,
        };
        let (cause, found) = match failure {
            Failure::NoPath { between, cause, .. } => {
                let cells = between.map(|at| Cell::containing(map.frame().to_grid(at)));
                (cause, cut_off(map, cells, self.config.robot.safety_margin, budget).ok())
            }
            Failure::StartOccupied { cause, .. } => (cause, self.crowding(request.start, request)),
            Failure::GoalOccupied { end, cause, .. } => (cause, self.crowding(pose_of(*end), request)),
            Failure::ApproachOccupied { at, cause, .. } => {
                (cause, self.crowding(Pose { position: *at, ..request.goal }, request))
            }
            Failure::CannotManoeuvre { at, cause, .. } => {
                let reversing = |config: &mut Config| config.robot.allow_reverse = true;
                let usual = Blockage::new(Blocker::Wall, *at);
                (cause, Some(self.by_trial(request, usual, Advice::AllowReverse, reversing, budget)))
            }
            Failure::NoLaneRoute { from, cause, .. } => {
                let freely = |config: &mut Config| config.roadmap.allow_free_driving = true;
                let usual = Blockage::new(Blocker::Lane, *from);
                (cause, Some(self.by_trial(request, usual, Advice::AllowFreeDriving, freely, budget)))
            }
            _ => return,
        };
        *cause = Cause(found.map(|mut blockage| {
            let reach = self.config.robot.outer_radius() + OWN_BODY;
            if blockage.by == Blocker::Obstacle && blockage.at.distance(request.start.position) < reach {
                blockage.advice = Some(Advice::RaiseMinRange);
            }
            blockage.into()
        }));
    }

    /// What is nearest to a robot that has no room at `pose`.
    pub(super) fn nearest_blockage(&self, pose: Pose) -> Option<Blockage> {
        let (map, pose) =
            (&self.map, self.map.frame().to_grid_pose(pose.position, pose.yaw.unwrap_or_default()));
        let cell = map.nearest_blocked(pose, map.cells(self.config.required_clearance()) + 1.0, |_| true)?;
        Some(Blockage::new(map.blocker_at(cell), map.frame().to_world(cell.centre())))
    }

    fn crowding(&self, pose: Pose, request: &Request) -> Option<Blockage> {
        let blockage = self.nearest_blockage(pose)?;
        let component =
            |at: Point| self.map.through_unknown()?.component(Cell::containing(self.map.frame().to_grid(at)));
        let [start, goal] = [request.start, request.goal].map(|end| component(end.position));
        let would_help = blockage.by == Blocker::Unknown
            && start.is_some()
            && start == goal
            && start == component(pose.position);
        Some(Blockage { advice: would_help.then_some(Advice::AllowUnknown), ..blockage })
    }

    /// What a plan that ignores closures, masks and obstacles runs into. If there is none, it is the `usual`
    /// cause, with the `advice` if that `change` gives a plan.
    fn by_trial(
        &self,
        request: &Request,
        usual: Blockage,
        advice: Advice,
        change: impl Fn(&mut Config),
        budget: &Budget,
    ) -> Blockage {
        let try_with = |map: PreparedMap, config: Config| {
            let mut trial = Self { map, config, attempts: None, ..self.clone() };
            trial
                .run_stages_on_any_route(request, None, &budget.at_most(MOST_TRIAL_WORK), None)
                .ok()
                .map(|plan| (trial.map, plan))
        };
        let (map, needed) = (&self.map, self.map.cells(self.config.required_clearance()));
        let suspects_without = |lifted: &[Blocker]| {
            let found = try_with(map.clone().without(lifted), self.config.clone()).map(|(lifted, plan)| {
                let poses = plan.waypoints.iter().map(|at| map.frame().to_grid_pose(at.position, at.yaw));
                Suspect::along(map, &lifted, poses.filter(|&pose| !map.body_fits(pose, needed)), needed)
            });
            Ok(found)
        };
        sole_blocker(map, suspects_without).ok().flatten().unwrap_or_else(|| {
            let mut config = self.config.clone();
            change(&mut config);
            let would_help = config != self.config && try_with(map.clone(), config).is_some();
            Blockage { advice: would_help.then_some(advice), ..usual }
        })
    }
}
