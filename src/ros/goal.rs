//! The robot's newest goal: what has become of it, and where the robot is on its plan.

use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use r2r::clearway::msg::GoalStatus;

use super::actions::{self, UNKNOWN};
use super::dispatcher::Dispatcher;
use super::order::{Answer, Refusal};
use super::outbox::Outbox;
use super::snapshot::Latched;
use crate::certify::Plan;
use crate::config::Config;
use crate::model::{Cancel, Pose, Progress};
use crate::ros::common::clock::Rewind;
use crate::ros::common::parameters::Verdict;
use crate::ros::common::tf::TfError;
use crate::runtime::Update;

#[derive(Clone, Copy, Default, PartialEq, strum::Display)]
#[strum(serialize_all = "snake_case")]
enum State {
    #[default]
    Idle,
    Active,
    Blocked,
    Arrived,
    ArrivedAtMovedGoal,
    Failed,
    Cancelled,
}

/// The latched plan. It outlives its goal until the next goal's plan replaces it, so that the robot
/// need not stop in between.
struct Route {
    goal_id: u64,
    plan: Arc<Plan>,
    progress: Progress,
}

#[derive(Default)]
pub struct Goal {
    id: u64,
    state: State,
    cause: String,
    message: String,
    /// Set when the goal ends, however it does, so that all work for it is dropped.
    cancel: Cancel,
    /// The planner has taken it up, so it no longer waits for a map or a transform.
    is_under_way: bool,
    /// Since when TF has not known where the robot is.
    lost_since: Option<Duration>,
    route: Option<Route>,
    dispatcher: Option<Dispatcher>,
}

impl Goal {
    pub fn is_open(&self) -> bool {
        matches!(self.state, State::Active | State::Blocked)
    }

    /// Whether its dispatcher has cancelled it, or it has ended.
    pub fn is_called_off(&self) -> bool {
        self.cancel.is_cancelled()
    }

    pub fn has_plan(&self) -> bool {
        self.route.is_some()
    }

    /// The plan that the `robot` is following, and its place on that.
    pub fn latched(&self, robot: Option<Pose>) -> Option<Latched> {
        let Route { plan, progress, .. } = self.route.as_ref()?;
        let mut progress = *progress;
        robot.iter().for_each(|robot| progress.advance(plan, robot.position));
        Some(Latched { plan: plan.clone(), passed: progress.index() })
    }

    /// Refuses unless a goal is open, and is the one with `id` if that is given.
    pub fn check_open(&self, id: Option<u64>) -> Verdict {
        match id {
            _ if !self.is_open() => Err("no goal is active".into()),
            Some(id) if id != self.id => Err(format!("the active goal is {}, not {id}", self.id)),
            _ => Ok(()),
        }
    }

    /// Makes way for a new goal, whose work `cancel` stops.
    pub fn begin(&mut self, cancel: Cancel, dispatcher: Option<Dispatcher>, outbox: &mut Outbox) {
        self.cancel.cancel();
        if self.is_open() {
            self.enter(State::Cancelled, String::new(), "a newer goal replaced it".into(), outbox);
            self.dismiss(UNKNOWN, "cancelled: a newer goal replaced it".into());
        }
        // Counting from the time of day keeps a restarted node from using an id again.
        let id = (self.id + 1).max(UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64);
        *self = Self { id, cancel, dispatcher, route: self.route.take(), ..Self::default() };
        self.enter(State::Active, String::new(), "waiting for the first plan".into(), outbox);
    }

    /// Publishes what the mission has decided.
    pub fn update(&mut self, update: Update, planning_time: Duration, outbox: &mut Outbox) {
        self.is_under_way = true;
        match update {
            Update::Unchanged => {}
            Update::Planned(plan) => {
                let notes = plan.notes().join("; ");
                let (progress, plan) = (Progress::new(&plan), Arc::new(plan));
                self.route = Some(Route { goal_id: self.id, plan: plan.clone(), progress });
                outbox.publish_answer(self.id, &Answer { outcome: Ok(plan), planning_time });
                self.enter(State::Active, String::new(), notes, outbox);
            }
            Update::Withdrawn => self.withdraw(Refusal::Withdrawn, outbox),
            Update::Blocked(failure) => self.block(failure.into(), outbox),
            Update::Failed(failure) => {
                self.fail(Answer { outcome: Err(failure.into()), planning_time }, outbox)
            }
            Update::Arrived { goal_offset } if goal_offset > 0.0 => {
                let message =
                    format!("arrived {goal_offset:.3} m from the goal, which was too near an obstacle");
                self.finish(State::ArrivedAtMovedGoal, message, outbox);
            }
            Update::Arrived { .. } => self.finish(State::Arrived, "arrived at the goal".into(), outbox),
        }
    }

    /// Takes the plan away, if there is one, until the next is made.
    pub fn withdraw(&mut self, why: Refusal, outbox: &mut Outbox) {
        if self.route.take().is_some() {
            outbox.publish_answer(self.id, &why.into());
            self.enter(State::Active, String::new(), "waiting for a new plan".into(), outbox);
        }
    }

    /// Leaves the clock's jump out of every span that is being timed.
    pub fn rewind(&mut self, rewind: Rewind) {
        self.lost_since = None;
        self.dispatcher.iter_mut().for_each(|dispatcher| dispatcher.rewind(rewind));
    }

    /// Follows the robot along the plan, and sends the speed limit for its place.
    pub fn track(&mut self, robot: Result<Pose, TfError>, config: &Config, outbox: &mut Outbox) {
        match robot {
            Ok(robot) => self.advance(robot, config, outbox),
            Err(error) if self.is_under_way => {
                let now = outbox.now();
                let lost = now.abs_diff(*self.lost_since.get_or_insert(now));
                if lost.as_secs_f64() > config.replan.patience {
                    self.fail(Refusal::from(error).into(), outbox);
                } else {
                    self.block(error.into(), outbox);
                }
            }
            Err(_) => {}
        }
    }

    fn advance(&mut self, robot: Pose, config: &Config, outbox: &mut Outbox) {
        self.lost_since = None;
        self.dispatcher.iter_mut().for_each(|dispatcher| dispatcher.robot = Some(robot));
        if let Some(Route { plan, progress, .. }) = &mut self.route {
            progress.advance(plan, robot.position);
            outbox.limit_speed(progress.speed_limit(plan, config.node.reaction_time));
        }
    }

    /// Takes the plan away, but keeps the goal.
    pub fn block(&mut self, why: Refusal, outbox: &mut Outbox) {
        let (cause, message) = (why.status(), why.to_string());
        if let Some(dispatcher) = self.dispatcher.as_mut().filter(|_| self.state != State::Blocked) {
            dispatcher.recoveries = dispatcher.recoveries.saturating_add(1);
        }
        if self.route.take().is_some() || self.state != State::Blocked || self.cause != cause {
            outbox.publish_answer(self.id, &why.into());
            self.enter(State::Blocked, cause, message, outbox);
        }
    }

    pub fn fail(&mut self, answer: Answer, outbox: &mut Outbox) {
        let Err(why) = &answer.outcome else { return };
        outbox.publish_answer(self.id, &answer);
        self.end(State::Failed, why.status(), why.to_string(), outbox);
        self.dismiss(actions::code(why), actions::describe(why));
    }

    pub fn cancel(&mut self, why: &str, outbox: &mut Outbox) {
        if self.is_open() {
            self.finish(State::Cancelled, why.into(), outbox);
        }
    }

    /// Ends the goal with nothing wrong. Its plan goes too, since nobody would check it any more.
    fn finish(&mut self, state: State, message: String, outbox: &mut Outbox) {
        outbox.retire_plan(self.id, state.to_string(), &message);
        self.end(state, String::new(), message.clone(), outbox);
        match state {
            State::Arrived => self.dismiss(0, String::new()),
            State::ArrivedAtMovedGoal => self.dismiss(0, format!("{state}: {message}")),
            _ => self.dismiss(UNKNOWN, format!("{state}: {message}")),
        }
    }

    fn dismiss(&mut self, error_code: u16, error_msg: String) {
        if let Some(dispatcher) = self.dispatcher.take() {
            dispatcher.finish(error_code, error_msg);
        }
    }

    fn end(&mut self, state: State, cause: String, message: String, outbox: &mut Outbox) {
        self.cancel.cancel();
        self.route = None;
        outbox.lift_speed_limit();
        self.enter(state, cause, message, outbox);
    }

    fn enter(&mut self, state: State, cause: String, message: String, outbox: &Outbox) {
        (self.state, self.cause, self.message) = (state, cause, message);
        self.report(outbox);
    }

    pub fn report(&self, outbox: &Outbox) {
        let route = self.route.as_ref().filter(|route| route.goal_id == self.id);
        let (remaining_distance, remaining_time) =
            route.map_or((0.0, 0.0), |Route { plan, progress, .. }| {
                (progress.remaining(plan), plan.duration - plan.waypoints[progress.index()].time)
            });
        let status = GoalStatus {
            header: outbox.header(),
            goal_id: self.id,
            state: self.state.to_string(),
            cause: self.cause.clone(),
            message: self.message.clone(),
            remaining_distance,
            remaining_time,
        };
        self.dispatcher.iter().filter(|_| self.is_open()).for_each(|dispatcher| dispatcher.report(&status));
        outbox.publish_status(status);
    }
}
