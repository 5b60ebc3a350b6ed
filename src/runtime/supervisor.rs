//! The follower's supervisor: when the robot may drive, when it must stop, and what the planner is told.

use std::time::Duration;

use nalgebra::Isometry2;

use crate::config::Config;
use crate::control::{Command, Follower, Hazard, Outcome, SafetyFilter, Velocity};
use crate::geometry::Point;
use crate::model::Path;
use crate::perceive::{Sweep, Track};

/// A clock that falls back by more than this has been reset, as by a restarted simulator.
const REWIND: Duration = Duration::from_secs(1);

/// What the [`Supervisor`] wants its host to do.
#[derive(Clone, Debug, PartialEq)]
pub enum FollowerEffect {
    /// Send this to the base.
    Drive(Command),
    /// Ask the planner to plan again. No answer matters: a plan follows, or the robot stays where it is.
    RequestReplan,
    /// Tell the planner that the follower has given the goal up.
    #[allow(missing_docs)]
    FailGoal { goal_id: u64, reason: String },
    /// Log this.
    Inform(String),
    /// Log this as a warning.
    Warn(String),
}

/// The goal whose plan is being driven.
struct ActiveGoal {
    id: u64,
    /// When the planner last showed that it is watching over the plan.
    last_heartbeat: Duration,
    input_missing_since: Option<Duration>,
}

/// Runs a [`Follower`] under its watchdogs. Times are on the clock that stamps the host's messages.
pub struct Supervisor {
    filter: SafetyFilter,
    follower: Follower,
    goal: Option<ActiveGoal>,
    /// The goal whose plan was dropped when the planner fell silent or the clock jumped.
    interrupted: Option<u64>,
    has_heard_planner: bool,
    /// `None` until it is first told the time.
    started: Option<Duration>,
    now: Duration,
    last_command: Command,
    logged_hazard: Option<Hazard>,
    effects: Vec<FollowerEffect>,
}

impl Supervisor {
    /// A supervisor whose every command passes through `filter`.
    pub fn new(filter: SafetyFilter) -> Self {
        Self {
            filter,
            follower: Follower::default(),
            goal: None,
            interrupted: None,
            has_heard_planner: false,
            started: None,
            now: Duration::ZERO,
            last_command: Command::STOP,
            logged_hazard: None,
            effects: Vec::new(),
        }
    }

    /// What the calls since the last have led to, in order.
    pub fn take_effects(&mut self) -> Vec<FollowerEffect> {
        std::mem::take(&mut self.effects)
    }

    /// The time that it was last told.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// Call this before each event. A jump back drops the plan and all that was sensed.
    pub fn set_time(&mut self, now: Duration) {
        if self.started.is_none() || now + REWIND < self.now {
            self.interrupted = self.goal.as_ref().map(|goal| goal.id);
            self.started = Some(now);
            self.filter.reset();
            (self.goal, self.follower) = (None, Follower::default());
        }
        self.now = now;
    }

    /// Takes in a reading of odometry.
    pub fn on_odometry(&mut self, stamp: Duration, velocity: Velocity, config: &Config) {
        self.filter.measure(stamp.as_secs_f64(), velocity, self.now.as_secs_f64(), config);
    }

    /// Takes in a sweep in the base frame. One whose stamp is stale only stops the robot: it cannot be
    /// placed, and would not age.
    pub fn on_sweep(&mut self, sweep: Sweep, config: &Config) {
        let now = self.now.as_secs_f64();
        if (sweep.end() - now).abs() <= config.follow.input_timeout {
            self.follower.observe(&mut self.filter, sweep, config);
        } else {
            self.filter.note_stale(sweep, now);
        }
    }

    /// Takes in the obstacles of a local map, in the base frame.
    pub fn on_mapped(&mut self, obstacles: &[Point]) {
        self.filter.set_mapped(obstacles, self.now.as_secs_f64());
    }

    /// Takes in a limit in m/s that holds beside the plan's.
    pub fn on_speed_limit(&mut self, limit: Option<f64>) {
        self.follower.limit_speed(limit);
    }

    /// Where odometry alone has brought the base, since it started.
    pub fn odometry_pose(&self) -> Isometry2<f64> {
        self.filter.odometry_pose(self.now.as_secs_f64())
    }

    /// What moves, in the base frame.
    pub fn tracks(&self) -> Vec<Track> {
        self.follower.tracks(&self.filter, self.now.as_secs_f64())
    }

    /// The host has stopped the robot itself, at `time`, and the plan is over.
    pub fn on_stopped(&mut self, time: Duration, config: &Config) {
        self.on_empty_plan();
        self.filter.note_stop(time.as_secs_f64(), config);
        self.last_command = Command::STOP;
    }

    /// Follows `path` from now on, or gives the goal up for the reason that the host could not read it.
    pub fn on_plan(&mut self, goal_id: u64, stamp: Duration, path: Result<Path, String>, config: &Config) {
        if self.is_from_before_start(stamp) {
            self.warn("ignored a plan from before this node started; send the goal again".into());
            return self.drop_plan();
        }
        self.follow(goal_id, path, config);
    }

    /// The same for a path that cannot be an old message.
    pub fn follow(&mut self, goal_id: u64, path: Result<Path, String>, config: &Config) {
        self.interrupted = None;
        let same_goal = self.goal.take().filter(|goal| goal.id == goal_id);
        if same_goal.is_none() {
            // A new goal gets all of the follower's patience.
            self.follower.clear();
        }
        match path.and_then(|path| self.follower.set_plan(&path, config)) {
            Ok(()) => {
                let input_missing_since = same_goal.and_then(|goal| goal.input_missing_since);
                self.goal = Some(ActiveGoal { id: goal_id, last_heartbeat: self.now, input_missing_since });
            }
            Err(fault) => self.give_up(goal_id, format!("the follower refused the plan: {fault}")),
        }
    }

    /// The planner has taken the plan away, so the robot brakes to a stop.
    pub fn on_empty_plan(&mut self) {
        self.interrupted = None;
        self.drop_plan();
    }

    /// Takes in the planner's status, which is its heartbeat while the goal is active.
    pub fn on_goal_status(&mut self, goal_id: u64, stamp: Duration, is_active: bool) {
        if !std::mem::replace(&mut self.has_heard_planner, true) {
            self.effects.push(FollowerEffect::Inform("found the planner".into()));
        }
        if is_active && !self.is_from_before_start(stamp) {
            self.on_heartbeat(goal_id);
        }
    }

    /// Takes note that whoever gave the plan is still watching over it.
    pub fn on_heartbeat(&mut self, goal_id: u64) {
        if let Some(goal) = &mut self.goal {
            goal.last_heartbeat = self.now;
        } else if self.interrupted.take() == Some(goal_id) {
            self.request_replan("the last was dropped, and its goal is still active");
        }
    }

    /// One step of control, at `follow.rate`. `pose` is the robot's on the map, or why that is unknown.
    /// `scan_fault` is why the host could not use the newest scan, if so.
    pub fn step(&mut self, pose: Result<Isometry2<f64>, String>, scan_fault: Option<&str>, config: &Config) {
        self.watch_planner(config);
        // With nothing to do it says nothing, so that a joystick can have the topic.
        if self.goal.is_none() && self.last_command == Command::STOP {
            return;
        }
        let now = self.now.as_secs_f64();
        let with_fault = |missing| match scan_fault {
            Some(fault) => format!("{missing}; {fault}"),
            None => format!("{missing}"),
        };
        let pose = pose.and_then(|pose| self.filter.inputs(now, config).map(|_| pose).map_err(with_fault));
        self.last_command = match pose {
            Ok(pose) => {
                let (command, outcome) = self.follower.step(&mut self.filter, pose, now, config);
                self.log_blind_sector(command);
                self.watch_progress(outcome);
                command
            }
            Err(why) => {
                self.watch_missing_input(&why, config);
                self.filter.halt(now, config)
            }
        };
        self.effects.push(FollowerEffect::Drive(self.last_command));
    }

    fn watch_planner(&mut self, config: &Config) {
        if let Some(goal) = &self.goal
            && self.now.saturating_sub(goal.last_heartbeat).as_secs_f64() > config.follow.planner_timeout
        {
            self.interrupted = Some(goal.id);
            self.warn("stopping: the planner has been silent for longer than follow.planner_timeout".into());
            self.drop_plan();
        }
    }

    fn watch_progress(&mut self, outcome: Outcome) {
        let Some(goal) = &mut self.goal else { return };
        let goal_id = goal.id;
        if goal.input_missing_since.take().is_some() {
            self.effects.push(FollowerEffect::Inform("driving on: every input is fresh".into()));
        }
        match outcome {
            Outcome::WantsNewPlan => self.request_replan("the robot has stalled or strayed"),
            Outcome::Stuck(reason) => self.give_up(goal_id, reason),
            Outcome::Idle | Outcome::Driving | Outcome::Arrived => {}
        }
    }

    fn watch_missing_input(&mut self, why: &str, config: &Config) {
        let Some(ActiveGoal { id, input_missing_since, .. }) = &mut self.goal else { return };
        let (goal_id, is_news) = (*id, input_missing_since.is_none());
        let waited = self.now.saturating_sub(*input_missing_since.get_or_insert(self.now));
        if is_news {
            self.warn(format!("stopping: {why}"));
        } else if waited.as_secs_f64() > config.replan.patience {
            self.give_up(goal_id, format!("the follower cannot drive: {why}"));
        }
    }

    /// Says once why the robot stands before floor that it cannot see.
    fn log_blind_sector(&mut self, command: Command) {
        let unseen =
            self.follower.hazard().filter(|why| matches!(why, Hazard::UnseenAhead | Hazard::UnseenBehind));
        if unseen != self.logged_hazard && (unseen.is_none() || command.velocity().linear == 0.0) {
            self.logged_hazard = unseen;
            unseen.inspect(|why| self.warn(format!("stopping: {why}")));
        }
    }

    /// Whether a message may be from before the host started, or before its clock jumped back.
    fn is_from_before_start(&self, stamp: Duration) -> bool {
        self.started.is_none_or(|started| stamp <= started)
    }

    fn drop_plan(&mut self) {
        self.goal = None;
        self.follower.clear();
    }

    fn request_replan(&mut self, why: &str) {
        self.warn(format!("it needs a new plan: {why}"));
        self.effects.push(FollowerEffect::RequestReplan);
    }

    fn give_up(&mut self, goal_id: u64, reason: String) {
        self.warn(format!("giving up: {reason}"));
        self.drop_plan();
        self.effects.push(FollowerEffect::FailGoal { goal_id, reason });
    }

    fn warn(&mut self, text: String) {
        self.effects.push(FollowerEffect::Warn(text));
    }
}
