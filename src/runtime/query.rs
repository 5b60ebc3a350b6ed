//! Requests for plans while they wait, and answering those that leave the robot's goal alone.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::answer::{Answer, PlanError};
use super::clock::Moment;
use super::host::Host;
use super::path_limit::UnderWay;
use super::route_memory::RouteMemory;
use super::snapshot::{Snapshot, Version};
use crate::certify::Plan;
use crate::geometry::Point;
use crate::map::Cell;
use crate::model::{Budget, Cancel, Failure, Pose, Request};
use crate::planner::{Planner, Recording, Workspace};

/// The most poses that one request, or one tour, may pass through.
pub const MOST_GOALS: usize = 10_000;

/// What a plan is wanted for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// The robot is to go there, so its plans are published.
    Goal,
    /// Only the answer, which must not move the robot.
    Query,
    /// The same, but likely to be asked again as a robot drives, so the route is kept steady.
    SteadyQuery,
    /// A steady query whose path Nav2's controller will drive, under the governor's limits.
    ControllerPath,
}

/// Leave to plan again, on a map that is newer than the request.
#[derive(Clone, Copy)]
pub struct SecondTry {
    pub asked: Moment,
    /// When it stops waiting for that map.
    pub deadline: Instant,
}

/// What lies on either side of a request that is for one leg of a route.
#[derive(Clone, Default)]
pub struct Leg {
    /// The earlier legs, with which its answer begins.
    pub before: Option<Arc<Plan>>,
    /// Where the next is likely to go.
    pub beyond: Option<Point>,
}

/// A host's request, from its arrival to its answer.
pub struct PendingRequest<H: Host> {
    pub(super) request: H::Request,
    pub(super) purpose: Purpose,
    pub(super) cancel: Cancel,
    /// When it stops waiting for a map or a transform.
    pub(super) deadline: Instant,
    pub(super) second_try: Option<SecondTry>,
    /// On plans that a change overtook.
    pub(super) time_spent: Duration,
    pub(super) leg: Leg,
    /// The robot as it drives the last answer, if it is to drive this one.
    pub(super) under_way: Option<UnderWay>,
}

impl<H: Host> PendingRequest<H> {
    /// A request that fails at `deadline` unless the host can resolve it by then.
    pub fn new(request: H::Request, purpose: Purpose, cancel: Cancel, deadline: Instant) -> Self {
        Self {
            request,
            purpose,
            cancel,
            deadline,
            second_try: None,
            time_spent: Duration::ZERO,
            leg: Leg::default(),
            under_way: None,
        }
    }

    /// As one `leg` of a route.
    pub fn for_leg(self, leg: Leg) -> Self {
        Self { leg, ..self }
    }

    /// If obstacles shut its way, it waits up to `patience` from `now` for a newer map, and tries again.
    pub fn with_second_try(self, now: Moment, patience: Duration) -> Self {
        Self { second_try: Some(SecondTry { asked: now, deadline: now.wall + patience }), ..self }
    }
}

/// Work for the thread that serves other clients.
pub enum Query<H: Host> {
    /// For [`QueryPlanner::plan`].
    Plan(Box<PendingRequest<H>>, Request),
    /// Bring the road network up to date, ahead of the plans that need it.
    Roads,
}

/// An answer that has yet to be checked against the changes that came while it was made.
pub struct Draft<H: Host> {
    pub(super) pending: PendingRequest<H>,
    pub(super) answer: Answer,
    pub(super) recording: Option<Arc<Recording>>,
    pub(super) made_on: Version,
}

/// Answers queries, and remembers their routes.
#[derive(Default)]
pub struct QueryPlanner {
    routes: RouteMemory,
}

impl QueryPlanner {
    /// Every attempt at one request counts towards its time limit.
    pub fn plan<H: Host>(
        &mut self,
        pending: PendingRequest<H>,
        request: &Request,
        Snapshot { planner, version, .. }: Snapshot,
        workspace: &mut Workspace,
    ) -> Draft<H> {
        let (began, limit) = (Instant::now(), planner.config().search.time_limit);
        let outcome = workspace.run(planner, |planner| {
            let time_left = (limit - pending.time_spent.as_secs_f64()).max(0.0);
            let budget = Budget::new(time_left, request.cancel.clone());
            let plan = |planner: &mut Planner| match pending.purpose {
                Purpose::Goal | Purpose::Query => {
                    planner.plan_within(request, &budget).map(|plan| planner.note_detour(plan).into())
                }
                Purpose::SteadyQuery | Purpose::ControllerPath => {
                    self.plan_leg(planner, &pending, request, &budget)
                }
            };
            let (outcome, recording) = planner.recording(plan, |outcome| Some(outcome.as_deref()));
            (outcome.map_err(|failure| explain(planner, failure, limit)), recording.map(Arc::new))
        });
        let (outcome, recording) = outcome.unwrap_or_else(|panic| (Err(panic.into()), None));
        let answer = Answer { outcome, planning_time: pending.time_spent + began.elapsed() };
        Draft { pending, answer, recording, made_on: version }
    }

    /// With the next leg in view, so that it ends on a heading that suits both.
    fn plan_leg(
        &mut self,
        planner: &mut Planner,
        pending: &PendingRequest<impl Host>,
        request: &Request,
        budget: &Budget,
    ) -> Result<Arc<Plan>, Failure> {
        let farther = pending.leg.beyond.and_then(|position| {
            let via = [&request.via[..], &[request.goal.position.into()]].concat();
            let request = Request { via, goal: Pose { position, yaw: None }, ..request.clone() };
            let route = self.plan_steadily(planner, pending, &request, budget).ok()?;
            planner.up_to_last_via(&route).ok().map(Arc::new)
        });
        farther.map_or_else(|| self.plan_steadily(planner, pending, request, budget), Ok)
    }

    /// On the route of the last answer, and with no sudden turn after an earlier leg or at the robot's speed.
    fn plan_steadily(
        &mut self,
        planner: &mut Planner,
        pending: &PendingRequest<impl Host>,
        request: &Request,
        budget: &Budget,
    ) -> Result<Arc<Plan>, Failure> {
        if let Some(before) = &pending.leg.before {
            let request = Request { start: planner.pose_after(before), ..request.clone() };
            let leg = self.routes.plan(planner, &request, budget)?;
            return planner.continue_with(before, &leg, &request, budget).map(Arc::new);
        }
        let plan = self.routes.plan(planner, request, budget)?;
        Ok(match &pending.under_way {
            Some(UnderWay { momentum, path, reaction_time })
                if momentum.is_too_fast_for(&plan, *reaction_time) =>
            {
                Arc::new(momentum.allow_for(
                    planner,
                    request,
                    Plan::clone(&plan),
                    path,
                    *reaction_time,
                    budget,
                ))
            }
            _ => plan,
        })
    }
}

fn explain(planner: &Planner, failure: Failure, limit: f64) -> PlanError {
    let map = planner.map();
    let is_blocked = |at| map.cell_clearance(Cell::containing(map.frame().to_grid(at))) == 0.0;
    match failure {
        Failure::GoalOccupied { at, tolerance: 0.0, .. } if is_blocked(at) => PlanError::GoalInWall(failure),
        Failure::Timeout { .. } => Failure::Timeout { limit }.into(),
        _ => failure.into(),
    }
}
