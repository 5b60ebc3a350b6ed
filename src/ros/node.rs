//! The `planner` node: what it does about each event.

use std::time::Duration;

use r2r::clearway::srv::FailGoal;
use r2r::rosgraph_msgs::msg::Clock;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{self, Instant, Interval, MissedTickBehavior};

use super::Fatal;
use super::arguments::{self, Settings};
use super::clock::Beat;
use super::closures::{self, Store};
use super::engine::{Consequence, Engine, Job, Report, Situation};
use super::events::{Event, listen};
use super::goal::Goal;
use super::inbox::{Events, confirm, outcome, respond};
use super::maps::Maps;
use super::masks::{Filter, Masks};
use super::order::{Answer, Client, Order, Refusal};
use super::outbox::{Health, Outbox};
use super::queue::{Next, Queue};
use super::scans::Scans;
use super::tf::{Frames, TfError};
use super::worker::Worker;
use crate::map::Closures;
use crate::{Pose, Request, Update};

const DIAGNOSTICS_PERIOD: Duration = Duration::from_secs(1);
const STATUS_PERIOD: Duration = Duration::from_millis(200);

/// Runs the node until it is told to stop.
pub async fn run() -> Result<(), Fatal> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let sources = arguments::sources(std::env::args().skip(1))?;
    let mut ros = r2r::Node::create(arguments::context(&sources)?, "clearway", "")?;
    let name = ros.fully_qualified_name()?;
    let settings = Settings::read(&sources, &name)?;
    let outbox = Outbox::new(&mut ros, &settings)?;
    let mut following = every(Duration::from_secs_f64(settings.config.node.follow_rate.recip()));
    let (mut status, mut diagnostics) = (every(STATUS_PERIOD), every(DIAGNOSTICS_PERIOD));
    let mut beats = [&following, &status].map(|timer| Beat::new(timer.period()));
    let mut node = PlannerNode::new(&name, settings, outbox)?;
    let mut events = listen(ros, &node.settings)?;

    loop {
        let deadline = node.queue.deadline().filter(|_| node.worker.is_idle());
        tokio::select! {
            event = events.next() => node.receive(event.ok_or("the ROS thread has died")?, &events),
            done = node.worker.done() => node.conclude(done.ok_or("the planning thread has died")?),
            () = time::sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => {}
            _ = following.tick(), if node.goal.is_open() => {
                node.track();
                node.queue.push(Job::Follow);
            }
            _ = status.tick(), if node.goal.is_open() => node.goal.report(&node.outbox),
            _ = diagnostics.tick() => node.diagnose(),
            _ = interrupt.recv() => break,
            _ = terminate.recv() => break,
        }
        // A simulator that outruns the wall clock must not make the planner seem slow or silent.
        for (beat, timer) in beats.iter_mut().zip([&mut following, &mut status]) {
            if node.settings.use_sim_time && beat.is_due(node.outbox.now()) {
                timer.reset_immediately();
            }
        }
        node.dispatch();
    }
    node.goal.cancel("the planner was stopped", &mut node.outbox);
    drop(node);
    events.close();
    Ok(())
}

pub fn every(period: Duration) -> Interval {
    let mut interval = time::interval(period);
    interval.set_missed_tick_behavior(MissedTickBehavior::Delay);
    interval
}

struct PlannerNode {
    /// As the worker last reported them.
    settings: Settings,
    /// As the worker last reported them.
    closures: Closures,
    maps: Maps,
    masks: Masks,
    scans: Scans,
    frames: Frames,
    goal: Goal,
    queue: Queue,
    worker: Worker,
    outbox: Outbox,
}

impl PlannerNode {
    fn new(name: &str, settings: Settings, outbox: Outbox) -> Result<Self, Fatal> {
        let (config, robot) = (&settings.config, &settings.config.robot);
        outbox.inform(&format!(
            "robot.radius is {} m, robot.safety_margin {} m",
            robot.radius, robot.safety_margin
        ));
        let store = Store::open(config, name)?;
        let closures = store.closures.clone();
        outbox.inform(&format!(
            "closures are kept in {}: {} in force",
            store.path.display(),
            closures.list().len()
        ));
        let engine = Engine::new(config, store)?;
        let mut maps = Maps::default();
        if !config.map.file.is_empty() {
            maps.accept_file(engine.grid(), &outbox);
        }
        let goal = Goal::default();
        goal.report(&outbox);
        Ok(Self {
            closures,
            maps,
            masks: Masks::new(&config.node),
            scans: Scans::default(),
            frames: Frames::new(),
            goal,
            queue: Queue::default(),
            worker: Worker::spawn(engine),
            outbox,
            settings,
        })
    }

    fn receive(&mut self, event: Event, events: &Events<Event>) {
        let config = &self.settings.config.node;
        let busy = || Err(Refusal::Busy.to_string());
        match event {
            Event::Clock(Clock { clock }) => self.outbox.set_sim_time(&clock),
            Event::Transforms { message, is_static } => {
                for transform in &message.transforms {
                    if let Err(fault) = self.frames.insert(transform, is_static) {
                        self.outbox.complain(&fault);
                    }
                }
                self.place_scans();
            }
            Event::Map(message, channel) => match self.maps.read(message, channel, &config.map_frame) {
                Ok(Some(grid)) => self.queue.push_map(grid),
                Ok(None) => {}
                Err(fault) => self.maps.refuse(fault, &self.outbox),
            },
            Event::Patch(message) => match self.maps.read_patch(message, &config.map_frame) {
                Ok(Some(patch)) => self.queue.push_patch(&patch),
                Ok(None) => {}
                Err(fault) => self.maps.refuse_patch(fault, &mut self.outbox),
            },
            Event::Scan(scan) => {
                self.scans.push(scan);
                self.place_scans();
            }
            Event::FilterInfo(filter, info) => {
                if let Err(fault) = self.masks.subscribe(filter, info, &config.map_frame, events) {
                    self.refuse_mask(filter, fault);
                }
            }
            Event::Mask(_, Ok(mask)) => self.queue.push(Job::SetMask(mask)),
            Event::Mask(filter, Err(fault)) => self.refuse_mask(filter, fault),
            Event::ClearObstacles(call) if self.queue.is_full() => confirm(call, busy()),
            Event::ClearObstacles(call) => self.queue.push(Job::ClearObstacles(call)),
            Event::Amend(amendment) if self.queue.is_full() => amendment.answer(busy()),
            Event::Amend(amendment) => self.queue.push(Job::Amend(amendment)),
            Event::ListClosures(call) => closures::list(call, &self.closures),
            Event::Goal(goal) => {
                let order = Order::from_goal(goal, config);
                self.goal.begin(order.cancel.clone(), &mut self.outbox);
                self.queue.push_order(order);
            }
            Event::Cancel(call) => {
                let verdict = self.goal.check_open(None);
                self.goal.cancel("the goal was cancelled", &mut self.outbox);
                confirm(call, verdict);
            }
            Event::Replan(call) => {
                confirm(call, self.goal.check_open(None).map(|()| self.queue.push(Job::Replan)));
            }
            Event::FailGoal(call) => {
                let FailGoal::Request { goal_id, reason } = call.message.clone();
                let verdict = self.goal.check_open(Some(goal_id));
                let (success, message) = outcome(
                    verdict.map(|()| self.goal.fail(Refusal::Abandoned(reason).into(), &mut self.outbox)),
                );
                respond(call, FailGoal::Response { success, message });
            }
            Event::MakePlan(call) if self.queue.is_full() => {
                self.outbox.answer_call(call, &Refusal::Busy.into())
            }
            Event::MakePlan(call) => self.queue.push_order(Order::from_call(call, config)),
            Event::Query(query) => query.answer(&self.settings),
            Event::Change(change) => self.queue.push(Job::Configure(change)),
        }
    }

    fn place_scans(&mut self) {
        for (sensor, _, scan) in
            self.scans.placed(&self.frames, &self.settings.config.node, self.outbox.now())
        {
            if self.maps.missing().is_none() {
                self.queue.push(Job::Observe { sensor, scan });
            }
        }
    }

    fn refuse_mask(&mut self, filter: Filter, fault: String) {
        self.outbox.complain(&format!("refused a {filter} mask: {fault}"));
        self.masks.refuse(filter, fault);
    }

    fn robot(&self) -> Result<Pose, TfError> {
        self.frames.robot(&self.settings.config.node, self.outbox.now())
    }

    fn track(&mut self) {
        self.goal.track(self.robot(), &self.settings.config, &mut self.outbox);
    }

    /// Gives an idle worker its next job, and fails the orders that have waited long enough.
    fn dispatch(&mut self) {
        while self.worker.is_idle() {
            let now = self.outbox.now();
            let resolve = |order: &Order| -> Result<Request, Refusal> {
                match self.maps.missing().or_else(|| self.masks.missing().map(Refusal::NoMask)) {
                    Some(refusal) => Err(refusal),
                    None => Ok(order.request(&self.frames, &self.settings.config.node, now)?),
                }
            };
            match self.queue.pop(resolve) {
                Some(Next::Run(job)) => {
                    let robot = self.frames.robot(&self.settings.config.node, now).ok();
                    self.worker
                        .start(job, Situation { now: now.as_secs_f64(), robot, latched: self.goal.plan() });
                }
                Some(Next::Refuse(order, refusal)) => self.answer(order.client, refusal.into()),
                None => break,
            }
        }
    }

    fn answer(&mut self, client: Client, answer: Answer) {
        match client {
            Client::Robot => self.goal.fail(answer, &mut self.outbox),
            Client::Service(call) => self.outbox.answer_call(*call, &answer),
        }
    }

    fn conclude(&mut self, (report, consequence): (Report, Consequence)) {
        // First, so that whoever asked for a change hears back only when the robot's plan respects it.
        match consequence {
            Consequence::Mission { update, planning_time, cancel } if !cancel.is_cancelled() => {
                let is_new_plan = matches!(*update, Update::Planned(_));
                self.goal.update(*update, planning_time, &mut self.outbox);
                if is_new_plan {
                    self.track();
                }
            }
            Consequence::Spoiled if self.goal.is_open() => {
                self.goal.block(Refusal::Withdrawn, &mut self.outbox)
            }
            _ => {}
        }
        match report {
            Report::Nothing | Report::Patched(Ok(())) => {}
            Report::Patched(Err(fault)) => self.maps.refuse_patch(fault.to_string(), &mut self.outbox),
            Report::MapSet(Ok(frame)) => self.maps.accept(frame, &self.outbox),
            Report::MapSet(Err(fault)) => self.maps.refuse(fault.to_string(), &self.outbox),
            Report::MaskSet(filter) => self.masks.accept(filter),
            Report::Cleared(call) => confirm(call, Ok(())),
            Report::Amended(amendment, amended) => amendment.answer(amended.map(|all| self.closures = all)),
            Report::Configured { change, verdicts, config, new_map } => {
                self.settings.config = *config;
                if let Some(grid) = new_map {
                    self.maps.accept_file(&grid, &self.outbox);
                }
                verdicts
                    .iter()
                    .filter_map(|verdict| verdict.as_ref().err())
                    .for_each(|why| self.outbox.warn(why));
                change.answer(verdicts);
            }
            Report::Planned(order, answer) => self.answer(order.client, answer),
        }
    }

    fn diagnose(&self) {
        let transforms = match self.robot() {
            Ok(robot) => Health::Ok(format!("the robot is at {}", robot.position)),
            Err(error) => Health::Warn(error.to_string()),
        };
        self.outbox.diagnose([
            ("map", self.maps.health()),
            ("masks", self.masks.health()),
            ("scan", self.scans.health(&self.settings.config.node, self.outbox.now())),
            ("transforms", transforms),
        ]);
    }
}
