//! The follower's loop: messages to the supervisor, and its effects to `cmd_vel` and the planner.

use std::time::{Duration, UNIX_EPOCH};

use r2r::clearway::msg::{GoalStatus, WaypointPath};
use r2r::clearway::srv::FailGoal;
use r2r::nav_msgs::msg::Odometry;
use r2r::rcl_interfaces::msg::ParameterEvent;
use r2r::rosgraph_msgs::msg::Clock;
use r2r::std_srvs::srv::Trigger;
use r2r::tf2_msgs::msg::TFMessage;
use r2r::{Client, QosProfile};
use tokio::signal::unix::{SignalKind, signal};

use super::command_publisher::CommandPublisher;
use super::plans;
use super::sensor_cache::SensorCache;
use crate::config::RobotConfig;
use crate::control::{SafetyFilter, Velocity};
use crate::io::NodeSettings;
use crate::nav2::Body;
use crate::ros::common::arguments::{self, Arguments, Source};
use crate::ros::common::clock::{SimTimer, every};
use crate::ros::common::convert::since_epoch;
use crate::ros::common::footprints::{self, PublishedFootprint, Recorder};
use crate::ros::common::log::{Fatal, Log, printable};
use crate::ros::common::parameter_events::ParameterEvents;
use crate::ros::common::parameters::{self, ParameterRead, ParameterWrite};
use crate::ros::common::range_sensors::{self, StampedReading};
use crate::ros::common::subscriptions::{Events, LATCHED, Subscriptions};
use crate::ros::common::{planned_robot, tf};
use crate::runtime::{FollowerEffect, PlanGate, Supervisor};

/// The planner's name, in the follower's namespace.
const PLANNER: &str = "clearway";

enum Event {
    Clock(Clock),
    Transforms { message: TFMessage, is_static: bool },
    Odometry(Box<Odometry>),
    Scan(StampedReading),
    Footprint(PublishedFootprint),
    PlannedRobot(ParameterEvent),
    Plan(WaypointPath),
    Status(GoalStatus),
    ParameterRead(ParameterRead),
    ParameterWrite(ParameterWrite),
}

/// Runs the node until it is told to stop.
pub async fn run() -> Result<(), Fatal> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut hangup = signal(SignalKind::hangup())?;
    let sources = arguments::sources(std::env::args().skip(1))?;
    let mut ros = r2r::Node::create(arguments::context(&sources)?, "follower", "")?;
    let settings = settings(&sources, &ros.fully_qualified_name()?)?;
    let period = Duration::from_secs_f64(settings.config.follow.rate.recip());
    let (mut wall_timer, mut sim_timer) = (every(period), SimTimer::new(period));
    let mut node = FollowerNode::new(&mut ros, settings)?;
    let mut events = listen(ros, &node.settings)?;

    node.read_wall_clock();
    loop {
        let event = tokio::select! {
            event = events.next() => Some(event.ok_or("the ROS thread has died")?),
            _ = wall_timer.tick(), if !node.settings.use_sim_time => None,
            _ = interrupt.recv() => break,
            _ = terminate.recv() => break,
            _ = hangup.recv() => break,
        };
        node.read_wall_clock();
        let is_step_due = match &event {
            Some(Event::Clock(Clock { clock })) => sim_timer.is_due(since_epoch(clock)),
            other => other.is_none(),
        };
        event.into_iter().for_each(|event| node.receive(event));
        if is_step_due {
            node.control_step();
        }
        node.carry_out_effects();
    }
    drop(node);
    events.close();
    Ok(())
}

struct FollowerNode {
    settings: NodeSettings,
    /// As the planner last said.
    planned_for: Option<RobotConfig>,
    gate: PlanGate,
    supervisor: Supervisor,
    sensors: SensorCache,
    footprints: Recorder,
    cmd_vel: CommandPublisher,
    replan: Client<Trigger::Service>,
    fail_goal: Client<FailGoal::Service>,
    log: Log,
    parameter_events: ParameterEvents,
}

impl FollowerNode {
    fn new(ros: &mut r2r::Node, mut settings: NodeSettings) -> Result<Self, Fatal> {
        let log = Log::of(ros)?;
        let footprints = Recorder::restore(ros, &mut settings.config, log.clone())?;
        let config = &settings.config;
        log.inform(&format!(
            "{}, robot.max_speed {} m/s",
            footprints::describe(config),
            config.robot.max_speed
        ));
        let filter = if settings.node.scan_topic.is_empty() && settings.node.cloud_topic.is_empty() {
            log.warn("node.scan_topic is empty, so the robot will not stop for what the map lacks");
            SafetyFilter::blind()
        } else {
            SafetyFilter::awaiting(range_sensors::topics(&settings.node))
        };
        Ok(Self {
            planned_for: None,
            gate: PlanGate::new(config),
            supervisor: Supervisor::new(filter),
            sensors: SensorCache::new(),
            footprints,
            cmd_vel: CommandPublisher::new(ros, &settings)?,
            replan: ros.create_client(&format!("{PLANNER}/replan"), QosProfile::services_default())?,
            fail_goal: ros.create_client(&format!("{PLANNER}/fail_goal"), QosProfile::services_default())?,
            log,
            parameter_events: ParameterEvents::new(ros, &settings)?,
            settings,
        })
    }

    fn read_wall_clock(&mut self) {
        if let Some(now) = UNIX_EPOCH.elapsed().ok().filter(|_| !self.settings.use_sim_time) {
            self.supervisor.set_time(now);
        }
    }

    fn receive(&mut self, event: Event) {
        let Self { gate, supervisor, .. } = self;
        match event {
            Event::Clock(Clock { clock }) => supervisor.set_time(since_epoch(&clock)),
            Event::Transforms { message, is_static } => self.sensors.insert_transforms(&message, is_static),
            Event::Odometry(odometry) => {
                let twist = &odometry.twist.twist;
                let velocity = Velocity { linear: twist.linear.x, angular: twist.angular.z };
                supervisor.on_odometry(since_epoch(&odometry.header.stamp), velocity, gate.config());
            }
            Event::Scan(scan) => self.sensors.scans.push(scan),
            Event::Footprint(Ok(footprint)) => {
                self.footprints.hear(&footprint);
                footprints::adopt(&Body::Polygon(footprint), &mut self.settings.config, &self.log);
                self.take_settings();
            }
            Event::Footprint(Err(fault)) => self.log.warn(&fault),
            Event::PlannedRobot(message) => self.take_planned_robot(planned_robot::read(&message)),
            Event::Plan(plan) if plan.waypoints.is_empty() => gate.on_empty_plan(supervisor),
            Event::Plan(plan) => {
                let path = plans::read(&plan, &self.settings.node.map_frame);
                gate.on_plan(plan.goal_id, since_epoch(&plan.header.stamp), path, supervisor);
            }
            Event::Status(GoalStatus { header, goal_id, state, .. }) => {
                supervisor.on_goal_status(goal_id, since_epoch(&header.stamp), state == "active");
                gate.on_heartbeat(supervisor);
            }
            Event::ParameterRead(query) => query.answer(&self.settings),
            Event::ParameterWrite(change) => {
                let settings = &mut self.settings;
                let verdicts = change.apply(|batch| batch.applied_to(settings).map(|new| *settings = new));
                change.answer(verdicts);
                self.footprints.configure(&settings.config);
                self.take_settings();
            }
        }
    }

    fn take_settings(&mut self) {
        self.parameter_events.update(&self.settings);
        self.gate.compare(&self.settings.config, self.planned_for.as_ref(), &mut self.supervisor);
    }

    fn take_planned_robot(&mut self, robot: Option<RobotConfig>) {
        if robot == self.planned_for {
            return;
        }
        self.planned_for = robot;
        self.gate.compare(&self.settings.config, self.planned_for.as_ref(), &mut self.supervisor);
        match self.gate.mismatch() {
            Some(why) => self.log.warn(why),
            None => {
                self.log.inform(&format!("the planner plans for {}", self.gate.config().robot.describe()))
            }
        }
    }

    fn control_step(&mut self) {
        let Self { settings, gate, supervisor, sensors, .. } = self;
        let (config, now) = (gate.config(), supervisor.now());
        for sweep in sensors.take_sweeps(settings, now) {
            supervisor.on_sweep(sweep, config);
        }
        supervisor.step(sensors.robot_pose(settings, now), sensors.scans.fault(), config);
    }

    fn carry_out_effects(&mut self) {
        for effect in self.supervisor.take_effects() {
            match effect {
                FollowerEffect::Drive(command) => {
                    if let Err(error) = self.cmd_vel.publish(command, self.supervisor.now()) {
                        self.log.warn(&format!("could not publish: {error}"));
                    }
                }
                FollowerEffect::RequestReplan => drop(self.replan.request(&Trigger::Request::default())),
                FollowerEffect::FailGoal { goal_id, reason } => {
                    drop(self.fail_goal.request(&FailGoal::Request { goal_id, reason: printable(&reason) }));
                }
                FollowerEffect::Inform(text) => self.log.inform(&text),
                FollowerEffect::Warn(text) => self.log.warn(&text),
            }
        }
    }
}

/// The planner's sections of a parameter file apply to the follower too, so that both know one robot.
fn settings(sources: &[Source], name: &str) -> Result<NodeSettings, Fatal> {
    let namespace = name.rsplit_once('/').map_or("", |(namespace, _)| namespace);
    let Arguments { mut settings, given } =
        arguments::read(sources, &[&format!("{namespace}/{PLANNER}"), name])?;
    let require = |name: &str| match given.iter().any(|given| given == name) {
        true => Ok(()),
        false => Err(format!("{name} is not set, and a robot is never driven by the default")),
    };
    let robot = &mut settings.config.robot;
    if let Err(missing) = require("robot.radius") {
        // It counts only if the footprint is unset later.
        robot.radius = robot.footprint.as_ref().ok_or(missing)?.outer_radius();
    }
    require("robot.max_speed")?;
    Ok(settings.checked()?)
}

fn listen(node: r2r::Node, settings: &NodeSettings) -> r2r::Result<Events<Event>> {
    let newest = || QosProfile::sensor_data().keep_last(1);
    let mut subscriptions = Subscriptions::new(node);
    tf::subscribe(&mut subscriptions, |message, is_static| Event::Transforms { message, is_static })?;
    subscriptions.subscribe("odom", newest(), |odometry| Event::Odometry(Box::new(odometry)))?;
    range_sensors::subscribe(&mut subscriptions, &settings.node, Event::Scan)?;
    footprints::subscribe(&mut subscriptions, settings, Event::Footprint)?;
    subscriptions.subscribe(&format!("{PLANNER}/{}", planned_robot::TOPIC), LATCHED, Event::PlannedRobot)?;
    subscriptions.subscribe("plan_waypoints", LATCHED, Event::Plan)?;
    subscriptions.subscribe("goal_status", LATCHED, Event::Status)?;
    // Last, so that a step sees all that arrived with its tick.
    if settings.use_sim_time {
        subscriptions.subscribe("/clock", newest(), Event::Clock)?;
    }
    parameters::serve(&mut subscriptions, Event::ParameterRead, Event::ParameterWrite)?;
    Ok(subscriptions.spin())
}
