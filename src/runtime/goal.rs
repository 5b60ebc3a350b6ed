//! The state machine of the robot's newest goal, and where the robot is on its plan.

use std::sync::Arc;
use std::time::Duration;

use super::answer::{Answer, PlanError};
use super::effect::Effect;
use super::goal_status::{GoalState, GoalStatus};
use super::host::Host;
use super::mission::Update;
use super::snapshot::PublishedPlan;
use crate::certify::Plan;
use crate::model::{Cancel, Pose, Progress};

/// The published plan. It outlives its goal until the next goal's plan replaces it, so that the robot
/// need not stop in between.
struct Route {
    goal_id: u64,
    plan: Arc<Plan>,
    progress: Progress,
}

#[derive(Default)]
pub struct Goal {
    status: GoalStatus,
    /// Set when the goal ends, however it does, so that all work for it is dropped.
    cancel: Cancel,
    /// Its mission has begun, so it no longer waits for a map or a transform.
    is_under_way: bool,
    /// Since when the host has not known where the robot is.
    lost_since: Option<Duration>,
    route: Option<Route>,
    /// Others send speed limits too, so only one of its own is lifted.
    is_limiting: bool,
}

impl Goal {
    pub fn is_open(&self) -> bool {
        self.status.state.is_open()
    }

    /// Whether its client has cancelled it, or it has ended.
    pub fn is_called_off(&self) -> bool {
        self.cancel.is_cancelled()
    }

    pub fn has_plan(&self) -> bool {
        self.route.is_some()
    }

    /// The plan that the `robot` is following, and its place on that.
    pub fn published(&self, robot: Option<Pose>) -> Option<PublishedPlan> {
        let Route { plan, progress, .. } = self.route.as_ref()?;
        let mut progress = *progress;
        robot.iter().for_each(|robot| progress.advance(plan, robot.position));
        Some(PublishedPlan { plan: plan.clone(), passed: progress.index() })
    }

    /// Refuses unless a goal is open, and is the one with `id` if that is given.
    pub fn check_open(&self, id: Option<u64>) -> Result<(), String> {
        match id {
            _ if !self.is_open() => Err("no goal is active".into()),
            Some(id) if id != self.status.id => {
                Err(format!("the active goal is {}, not {id}", self.status.id))
            }
            _ => Ok(()),
        }
    }

    /// Makes way for a new goal, whose work `cancel` stops.
    pub fn begin(&mut self, least_id: u64, cancel: Cancel, out: &mut Vec<Effect<impl Host>>) {
        self.cancel.cancel();
        if self.is_open() {
            self.enter(GoalState::Cancelled, None, "a newer goal replaced it".into(), out);
        }
        self.status = GoalStatus { id: least_id.max(self.status.id + 1), ..GoalStatus::default() };
        (self.cancel, self.is_under_way, self.lost_since) = (cancel, false, None);
        self.enter(GoalState::Active, None, "waiting for the first plan".into(), out);
    }

    /// Publishes what the mission has decided.
    pub fn update(&mut self, update: Update, planning_time: Duration, out: &mut Vec<Effect<impl Host>>) {
        self.is_under_way = true;
        match update {
            Update::Unchanged => {}
            Update::Planned(plan) => {
                let notes = plan.notes().join("; ");
                let (progress, plan) = (Progress::new(&plan), Arc::new(plan));
                self.route = Some(Route { goal_id: self.status.id, plan: plan.clone(), progress });
                self.publish(Answer { outcome: Ok(plan), planning_time }, out);
                self.enter(GoalState::Active, None, notes, out);
            }
            Update::Withdrawn => self.withdraw(PlanError::Withdrawn(None), out),
            Update::Blocked(failure) => self.block(failure.into(), out),
            Update::Failed(failure) => self.fail(failure.into(), planning_time, out),
            Update::Arrived { goal_offset } if goal_offset > 0.0 => {
                let message =
                    format!("arrived {goal_offset:.3} m from the goal, which was too near an obstacle");
                self.finish(GoalState::ArrivedAtMovedGoal, message, out);
            }
            Update::Arrived { .. } => self.finish(GoalState::Arrived, "arrived at the goal".into(), out),
        }
    }

    /// Takes the plan away, if there is one, until the next is made.
    pub fn withdraw(&mut self, why: PlanError, out: &mut Vec<Effect<impl Host>>) {
        if self.route.take().is_some() {
            self.publish(why.into(), out);
            self.enter(GoalState::Active, None, "waiting for a new plan".into(), out);
        }
    }

    /// Leaves a jump of the clock out of the time that the robot has been lost.
    pub fn rewind(&mut self) {
        self.lost_since = None;
    }

    /// Follows the robot along the plan, and sends the speed limit for its place.
    pub fn monitor<H: Host>(&mut self, host: &H, out: &mut Vec<Effect<H>>) {
        match host.robot() {
            Ok(robot) => {
                (self.lost_since, self.status.robot) = (None, Some(robot));
                if let Some(Route { plan, progress, .. }) = &mut self.route {
                    progress.advance(plan, robot.position);
                    let limit = progress.speed_limit(plan, host.controller().reaction_time);
                    out.push(Effect::LimitSpeed(Some(limit)));
                    self.is_limiting = true;
                }
            }
            Err(error) if self.is_under_way => {
                let now = host.now().stamp;
                let lost = now.abs_diff(*self.lost_since.get_or_insert(now));
                if lost.as_secs_f64() > host.config().replan.patience {
                    self.fail(error, Duration::ZERO, out);
                } else {
                    self.block(error, out);
                }
            }
            Err(_) => {}
        }
    }

    /// Takes the plan away, but keeps the goal.
    pub fn block(&mut self, why: PlanError, out: &mut Vec<Effect<impl Host>>) {
        let is_news = self.status.state != GoalState::Blocked;
        self.status.times_blocked += u32::from(is_news);
        let has_new_cause = self.status.cause.as_ref().map(PlanError::status) != Some(why.status());
        if self.route.take().is_some() || is_news || has_new_cause {
            self.publish(why.clone().into(), out);
            self.enter(GoalState::Blocked, Some(why.clone()), why.to_string(), out);
        }
    }

    pub fn fail(&mut self, why: PlanError, planning_time: Duration, out: &mut Vec<Effect<impl Host>>) {
        self.publish(Answer { outcome: Err(why.clone()), planning_time }, out);
        self.end_mission(out);
        self.enter(GoalState::Failed, Some(why.clone()), why.to_string(), out);
    }

    pub fn cancel(&mut self, why: &str, out: &mut Vec<Effect<impl Host>>) {
        if self.is_open() {
            self.finish(GoalState::Cancelled, why.into(), out);
        }
    }

    /// Ends the goal with nothing wrong. Its plan goes too, since nobody would check it any more.
    fn finish(&mut self, state: GoalState, message: String, out: &mut Vec<Effect<impl Host>>) {
        let goal_id = Some(self.status.id);
        out.push(Effect::ClearPlan { goal_id, status: state.to_string(), message: message.clone() });
        self.end_mission(out);
        self.enter(state, None, message, out);
    }

    fn end_mission(&mut self, out: &mut Vec<Effect<impl Host>>) {
        self.cancel.cancel();
        self.route = None;
        if std::mem::take(&mut self.is_limiting) {
            out.push(Effect::LimitSpeed(None));
        }
    }

    fn enter<H: Host>(
        &mut self,
        state: GoalState,
        cause: Option<PlanError>,
        text: String,
        out: &mut Vec<Effect<H>>,
    ) {
        (self.status.state, self.status.cause, self.status.message) = (state, cause, text);
        self.report(out);
    }

    fn publish(&self, answer: Answer, out: &mut Vec<Effect<impl Host>>) {
        out.push(Effect::PublishPlan { goal_id: Some(self.status.id), answer });
    }

    pub fn report(&self, out: &mut Vec<Effect<impl Host>>) {
        let mut status = self.status.clone();
        if let Some(Route { plan, progress, .. }) = self.route.as_ref().filter(|it| it.goal_id == status.id) {
            status.remaining_distance = progress.remaining(plan);
            status.remaining_vias =
                Some(plan.via_distances.iter().filter(|&&via| via > progress.distance()).count());
            status.remaining_time = plan.duration - plan.waypoints[progress.index()].time;
        }
        out.push(Effect::PublishStatus(status));
    }
}
