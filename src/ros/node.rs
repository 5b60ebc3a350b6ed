//! The `planner` node: what it listens to, and what it does about each event.

use std::sync::Arc;
use std::time::Duration;

use r2r::geometry_msgs::msg::PoseStamped;
use r2r::nav_msgs::msg as nav;
use r2r::nav_msgs::srv::GetPlan;
use r2r::rosgraph_msgs::msg::Clock;
use r2r::tf2_msgs::msg::TFMessage;
use r2r::{QosProfile, ServiceRequest};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{self, Instant, MissedTickBehavior};

use super::Fatal;
use super::arguments::{self, Settings};
use super::inbox::{Events, Inbox};
use super::maps::{Channel, MapTopic};
use super::order::{Client, Order, Refusal};
use super::outbox::{Health, LATCHED, Outbox};
use super::parameters::{self, Change, Query};
use super::queue::{Next, Queue};
use super::tf::Frames;
use super::worker::{Done, Engine, Report, Worker};
use crate::map::OccupancyGrid;
use crate::{Cancel, Request};

const DIAGNOSTICS_PERIOD: Duration = Duration::from_secs(1);

enum Event {
    Clock(Clock),
    Map(nav::OccupancyGrid, Channel),
    Transforms { message: TFMessage, is_static: bool },
    Goal(PoseStamped),
    MakePlan(ServiceRequest<GetPlan::Service>),
    Query(Query),
    Change(Change),
}

impl From<Query> for Event {
    fn from(query: Query) -> Self {
        Self::Query(query)
    }
}

impl From<Change> for Event {
    fn from(change: Change) -> Self {
        Self::Change(change)
    }
}

fn listen(node: r2r::Node, settings: &Settings) -> r2r::Result<Events<Event>> {
    let volatile = QosProfile::default();
    let mut inbox = Inbox::new(node);
    // r2r's own sim time is compiled out whenever its build script finds cached bindings.
    if settings.use_sim_time {
        inbox.subscribe("/clock", QosProfile::sensor_data().keep_last(1), Event::Clock)?;
    }
    if settings.config.map.file.is_empty() {
        inbox.subscribe("map", LATCHED, |map| Event::Map(map, Channel::Latched))?;
        inbox.subscribe("map", LATCHED.volatile(), |map| Event::Map(map, Channel::Volatile))?;
    }
    inbox.subscribe("/tf", volatile.clone().keep_last(100), |message| Event::Transforms {
        message,
        is_static: false,
    })?;
    inbox.subscribe("/tf_static", LATCHED.keep_last(100), |message| Event::Transforms {
        message,
        is_static: true,
    })?;
    inbox.subscribe("goal_pose", volatile, Event::Goal)?;
    inbox.serve("make_plan", Event::MakePlan)?;
    parameters::serve(&mut inbox)?;
    Ok(inbox.spin())
}

/// Runs the node until it is told to stop.
pub async fn run() -> Result<(), Fatal> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let sources = arguments::sources(std::env::args().skip(1))?;
    let mut ros = r2r::Node::create(arguments::context(&sources)?, "clearway", "")?;
    let settings = Settings::read(&sources, &ros.fully_qualified_name()?)?;
    let outbox = Outbox::new(&mut ros, &settings)?;
    let mut node = PlannerNode::new(settings, outbox)?;
    let mut events = listen(ros, &node.settings)?;
    let mut diagnostics = time::interval(DIAGNOSTICS_PERIOD);
    diagnostics.set_missed_tick_behavior(MissedTickBehavior::Delay);

    loop {
        let deadline = node.queue.deadline().filter(|_| node.worker.is_idle());
        tokio::select! {
            event = events.next() => node.receive(event.ok_or("the ROS thread has died")?),
            done = node.worker.done() => node.conclude(done.ok_or("the planning thread has died")?),
            () = time::sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => {}
            _ = diagnostics.tick() => node.diagnose(),
            _ = interrupt.recv() => break,
            _ = terminate.recv() => break,
        }
        node.dispatch();
    }
    drop(node);
    events.close();
    Ok(())
}

struct PlannerNode {
    /// As the worker last reported them.
    settings: Settings,
    /// The map that the worker plans on.
    grid: Option<Arc<OccupancyGrid>>,
    /// Why the newest map was refused, if it was.
    map_fault: Option<String>,
    map_topic: MapTopic,
    frames: Frames,
    /// Cancels the robot's newest goal.
    goal: Cancel,
    queue: Queue,
    worker: Worker,
    outbox: Outbox,
}

impl PlannerNode {
    fn new(settings: Settings, outbox: Outbox) -> Result<Self, Fatal> {
        let engine = Engine::new(settings.config.clone())?;
        let robot = &settings.config.robot;
        outbox.inform(&format!(
            "robot.radius is {} m, robot.safety_margin {} m",
            robot.radius, robot.safety_margin
        ));
        let grid = engine.grid();
        let mut node = Self {
            settings,
            grid: None,
            map_fault: None,
            map_topic: MapTopic::default(),
            frames: Frames::new(),
            goal: Cancel::default(),
            queue: Queue::default(),
            worker: Worker::spawn(engine),
            outbox,
        };
        if let Some(grid) = grid {
            node.accept_map(grid);
        }
        Ok(node)
    }

    fn receive(&mut self, event: Event) {
        let config = &self.settings.config.node;
        match event {
            Event::Clock(Clock { clock }) => self.outbox.set_sim_time(&clock),
            Event::Map(message, channel) => match self.map_topic.read(message, channel, &config.map_frame) {
                Ok(Some(grid)) => self.queue.push_map(grid),
                Ok(None) => {}
                Err(fault) => self.refuse_map(fault),
            },
            Event::Transforms { message, is_static } => {
                for transform in &message.transforms {
                    if let Err(fault) = self.frames.insert(transform, is_static) {
                        self.outbox.complain(&fault);
                    }
                }
            }
            Event::Goal(goal) => {
                let order = Order::from_goal(goal, config);
                std::mem::replace(&mut self.goal, order.cancel.clone()).cancel();
                self.queue.push_order(order);
            }
            Event::MakePlan(call) if self.queue.is_full() => {
                self.outbox.answer(Client::Service(Box::new(call)), &Refusal::Busy.into());
            }
            Event::MakePlan(call) => self.queue.push_order(Order::from_call(call, config)),
            Event::Query(query) => query.answer(&self.settings),
            Event::Change(change) => self.queue.push_change(change),
        }
    }

    /// Gives an idle worker its next job, and fails the orders that have waited long enough.
    fn dispatch(&mut self) {
        while self.worker.is_idle() {
            let resolve = |order: &Order| -> Result<Request, Refusal> {
                if self.grid.is_none() {
                    return Err(no_map(&self.map_fault));
                }
                Ok(order.request(&self.frames, &self.settings.config.node, self.outbox.now())?)
            };
            match self.queue.pop(resolve) {
                Some(Next::Run(job)) => self.worker.start(job, self.outbox.latched()),
                Some(Next::Refuse(order, refusal)) => self.outbox.answer(order.client, &refusal.into()),
                None => break,
            }
        }
    }

    fn conclude(&mut self, Done { report, spoils_plan }: Done) {
        if spoils_plan {
            self.outbox.answer(Client::Robot, &Refusal::Withdrawn.into());
        }
        match report {
            Report::MapSet(Ok(grid)) => self.accept_map(grid),
            Report::MapSet(Err(fault)) => self.refuse_map(fault.to_string()),
            Report::Configured { change, verdicts, config, grid } => {
                self.settings.config = *config;
                if let Some(grid) = grid.filter(|grid| !self.plans_on(grid)) {
                    self.accept_map(grid);
                }
                verdicts
                    .iter()
                    .filter_map(|verdict| verdict.as_ref().err())
                    .for_each(|why| self.outbox.warn(why));
                change.answer(verdicts);
            }
            // A newer goal has replaced it, and that one's answer is the one to publish.
            Report::Planned(order, _) if order.cancel.is_cancelled() => {}
            Report::Planned(order, answer) => self.outbox.answer(order.client, &answer),
        }
    }

    fn plans_on(&self, grid: &Arc<OccupancyGrid>) -> bool {
        self.grid.as_ref().is_some_and(|current| Arc::ptr_eq(current, grid))
    }

    fn accept_map(&mut self, grid: Arc<OccupancyGrid>) {
        self.map_fault = None;
        if self.grid.as_ref().is_none_or(|current| current.frame() != grid.frame()) {
            self.outbox.inform(&format!("the map has {}", dimensions(&grid)));
        }
        self.outbox.share_map(&grid);
        self.grid = Some(grid);
    }

    fn refuse_map(&mut self, fault: String) {
        if self.map_fault.as_ref() != Some(&fault) {
            self.outbox.warn(&format!("refused a map: {fault}"));
        }
        self.map_fault = Some(fault);
    }

    fn diagnose(&self) {
        let map = match (&self.grid, &self.map_fault) {
            (Some(grid), None) => Health::Ok(dimensions(grid)),
            (Some(_), Some(fault)) => Health::Warn(format!("keeping the last good map: {fault}")),
            (None, fault) => Health::Error(no_map(fault).to_string()),
        };
        let transforms = match self.frames.robot(&self.settings.config.node, self.outbox.now()) {
            Ok(robot) => Health::Ok(format!("the robot is at {}", robot.position)),
            Err(error) => Health::Warn(error.to_string()),
        };
        self.outbox.diagnose(map, transforms);
    }
}

fn no_map(fault: &Option<String>) -> Refusal {
    fault.clone().map_or(Refusal::NoMap, Refusal::BadMap)
}

fn dimensions(grid: &OccupancyGrid) -> String {
    let frame = grid.frame();
    format!("{} × {} cells of {} m", frame.width(), frame.height(), frame.resolution())
}
