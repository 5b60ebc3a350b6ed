//! When the robot may drive, when it must stop, and what the planner is told about it.

use std::time::Duration;

use r2r::clearway::msg::{GoalStatus, WaypointPath};
use r2r::clearway::srv::FailGoal;
use r2r::std_msgs::msg::Header;
use r2r::std_srvs::srv::Trigger;
use r2r::{Client, QosProfile};

use super::senses::Senses;
use super::wheels::Wheels;
use super::{PLANNER, plans};
use crate::config::Config;
use crate::control::{Command, Follower, Hazard, Outcome};
use crate::ros::convert::since_epoch;
use crate::ros::footprints::{self, Offer};
use crate::ros::outbox::printable;

/// A clock that falls back by more than this has been reset, as by a restarted simulator.
const REWIND: Duration = Duration::from_secs(1);

/// The goal whose plan is being driven.
struct Errand {
    goal_id: u64,
    /// When the planner last showed that it is watching over the plan.
    heard: Duration,
    /// Since when an input has been missing.
    blind_since: Option<Duration>,
}

pub struct Pilot {
    pub senses: Senses,
    follower: Follower,
    errand: Option<Errand>,
    /// The goal whose plan was dropped when the planner fell silent.
    interrupted: Option<u64>,
    has_heard_planner: bool,
    /// `None` until a simulator's clock is heard.
    started: Option<Duration>,
    pub now: Duration,
    /// The hazard that the log last named.
    named: Option<Hazard>,
    wheels: Wheels,
    replan: Client<Trigger::Service>,
    fail_goal: Client<FailGoal::Service>,
    logger: String,
}

impl Pilot {
    pub fn new(node: &mut r2r::Node, config: &Config) -> r2r::Result<Self> {
        let pilot = Self {
            senses: Senses::new(config),
            follower: Follower::default(),
            errand: None,
            interrupted: None,
            has_heard_planner: false,
            started: None,
            now: Duration::ZERO,
            named: None,
            wheels: Wheels::new(node, config)?,
            replan: node.create_client(&format!("{PLANNER}/replan"), QosProfile::services_default())?,
            fail_goal: node.create_client(&format!("{PLANNER}/fail_goal"), QosProfile::services_default())?,
            logger: node.logger().to_owned(),
        };
        let (body, speed) = (footprints::describe(config), config.robot.max_speed);
        r2r::log_info!(&pilot.logger, "{body}, robot.max_speed {speed} m/s");
        if config.node.scan_topic.is_empty() {
            pilot.warn("node.scan_topic is empty, so the robot will not stop for what the map lacks");
        }
        Ok(pilot)
    }

    pub fn keep_time(&mut self, now: Option<Duration>) {
        let Some(now) = now else { return };
        if self.started.is_none() || now + REWIND < self.now {
            self.interrupted = self.errand.as_ref().map(|errand| errand.goal_id);
            self.started = Some(now);
            self.senses.filter.reset();
            self.drop_plan();
        }
        self.now = now;
    }

    pub fn take_plan(&mut self, message: &WaypointPath, config: &Config) {
        if message.waypoints.is_empty() {
            self.interrupted = None;
            return self.drop_plan();
        }
        if self.is_from_before(&message.header) {
            self.warn("ignored a plan from before this node started; send the goal again");
            return self.drop_plan();
        }
        self.interrupted = None;
        let same_goal = self.errand.take().filter(|errand| errand.goal_id == message.goal_id);
        if same_goal.is_none() {
            // A new goal gets all of the follower's patience.
            self.follower.clear();
        }
        match plans::read(message, config).and_then(|path| self.follower.set_plan(&path, config)) {
            Ok(()) => {
                let blind_since = same_goal.and_then(|errand| errand.blind_since);
                self.errand = Some(Errand { goal_id: message.goal_id, heard: self.now, blind_since });
            }
            Err(fault) => self.give_up(message.goal_id, format!("the follower refused the plan: {fault}")),
        }
    }

    /// Whether a message may be from before this node started, or before its clock jumped back.
    fn is_from_before(&self, header: &Header) -> bool {
        self.started.is_none_or(|started| since_epoch(&header.stamp) <= started)
    }

    pub fn take_footprint(&self, offer: Offer, config: &mut Config) {
        match offer {
            Ok(footprint) if config.robot.footprint.as_ref() == Some(&footprint) => {}
            Ok(footprint) => {
                config.robot.footprint = Some(footprint);
                r2r::log_info!(&self.logger, "{}", footprints::describe(config));
            }
            Err(fault) => self.warn(&fault),
        }
    }

    pub fn hear(&mut self, status: &GoalStatus) {
        if !std::mem::replace(&mut self.has_heard_planner, true) {
            r2r::log_info!(&self.logger, "found the planner");
        }
        if status.state != "active" || self.is_from_before(&status.header) {
            return;
        }
        if let Some(errand) = &mut self.errand {
            errand.heard = self.now;
        } else if self.interrupted.take() == Some(status.goal_id) {
            self.ask_for_new_plan("the last was dropped, and its goal is still active");
        }
    }

    /// One step of control.
    pub fn drive(&mut self, config: &Config) {
        let since = |time: Duration| self.now.saturating_sub(time).as_secs_f64();
        if let Some(errand) = &self.errand
            && since(errand.heard) > config.follow.planner_timeout
        {
            self.interrupted = Some(errand.goal_id);
            self.warn("stopping: the planner has been silent for longer than follow.planner_timeout");
            self.drop_plan();
        }
        self.senses.place_scans(self.now, config);
        // With nothing to do it says nothing, so that a joystick can have the topic.
        if self.errand.is_none() && !self.wheels.are_turning() {
            return;
        }
        let now = self.now.as_secs_f64();
        let command = match self.senses.pose(self.now, config) {
            Ok(pose) => {
                let (command, outcome) = self.follower.step(&mut self.senses.filter, pose, now, config);
                self.name_blind_sector(command);
                self.conclude(outcome);
                command
            }
            Err(why) => {
                self.wait_for_input(&why, config);
                self.senses.filter.halt(now, config)
            }
        };
        if let Err(error) = self.wheels.command(command, self.now) {
            self.warn(&format!("could not publish: {error}"));
        }
    }

    /// Says once why the robot stands before floor that it cannot see.
    fn name_blind_sector(&mut self, command: Command) {
        let unseen =
            self.follower.hazard().filter(|why| matches!(why, Hazard::UnseenAhead | Hazard::UnseenBehind));
        if unseen != self.named && (unseen.is_none() || command.velocity().linear == 0.0) {
            self.named = unseen;
            unseen.inspect(|why| self.warn(&format!("stopping: {why}")));
        }
    }

    fn conclude(&mut self, outcome: Outcome) {
        let Some(errand) = &mut self.errand else { return };
        let goal_id = errand.goal_id;
        if errand.blind_since.take().is_some() {
            r2r::log_info!(&self.logger, "driving on: every input is fresh");
        }
        match outcome {
            Outcome::WantsNewPlan => self.ask_for_new_plan("the robot has stalled or strayed"),
            Outcome::Stuck(reason) => self.give_up(goal_id, reason),
            Outcome::Idle | Outcome::Driving | Outcome::Arrived => {}
        }
    }

    fn wait_for_input(&mut self, why: &str, config: &Config) {
        let Some(Errand { goal_id, blind_since, .. }) = &mut self.errand else { return };
        let (goal_id, is_news) = (*goal_id, blind_since.is_none());
        let waited = self.now.saturating_sub(*blind_since.get_or_insert(self.now));
        if is_news {
            self.warn(&format!("stopping: {why}"));
        } else if waited.as_secs_f64() > config.replan.patience {
            self.give_up(goal_id, format!("the follower cannot drive: {why}"));
        }
    }

    fn drop_plan(&mut self) {
        self.errand = None;
        self.follower.clear();
    }

    // Neither call's answer matters: a plan follows, or the robot stays where it is.

    fn ask_for_new_plan(&self, why: &str) {
        self.warn(&format!("asking for a new plan: {why}"));
        drop(self.replan.request(&Trigger::Request::default()));
    }

    fn give_up(&mut self, goal_id: u64, reason: String) {
        self.warn(&format!("giving up: {reason}"));
        self.drop_plan();
        drop(self.fail_goal.request(&FailGoal::Request { goal_id, reason: printable(&reason) }));
    }

    fn warn(&self, text: &str) {
        r2r::log_warn!(&self.logger, "{}", printable(text));
    }
}
