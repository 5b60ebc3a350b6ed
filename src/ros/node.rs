//! The `planner` node: its parts, and the loop that drives them.

mod receive;
mod work;

use std::time::Duration;

use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{self, Instant, Interval, MissedTickBehavior};

use super::arguments::{self, Settings};
use super::clock::Beat;
use super::closures::Store;
use super::engine::{Engine, Job};
use super::events::listen;
use super::footprints;
use super::goal::Goal;
use super::maps::Maps;
use super::masks::Masks;
use super::nav2::{self, Governor};
use super::outbox::{Health, Outbox};
use super::queue::Queue;
use super::roads::RoadView;
use super::scans::Scans;
use super::tf::{Frames, TfError};
use super::worker::Worker;
use super::{Fatal, actions};
use crate::Pose;
use crate::map::Closures;
use crate::roadmap::Places;

const DIAGNOSTICS_PERIOD: Duration = Duration::from_secs(1);
const STATUS_PERIOD: Duration = Duration::from_millis(200);

/// Runs the node until it is told to stop.
pub async fn run() -> Result<(), Fatal> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let sources = arguments::sources(std::env::args().skip(1))?;
    let mut ros = r2r::Node::create(arguments::context(&sources)?, "clearway", "")?;
    let name = ros.fully_qualified_name()?;
    let mut settings = Settings::read(&sources, &name)?;
    nav2::adapt(&mut settings.config)?;
    let outbox = Outbox::new(&mut ros, &settings)?;
    let mut following = every(Duration::from_secs_f64(settings.config.node.follow_rate.recip()));
    let (mut status, mut diagnostics) = (every(STATUS_PERIOD), every(DIAGNOSTICS_PERIOD));
    let mut beats = [&following, &status].map(|timer| Beat::new(timer.period()));
    let mut node = PlannerNode::new(&name, settings, outbox)?;
    let mut actions = actions::listen(&ros, &node.settings.config, &node.outbox.clock)?;
    let mut events = listen(ros, &node.settings)?;

    node.view_roads();

    let fault = loop {
        let deadline = node.queue.deadline().filter(|_| node.worker.is_idle());
        tokio::select! {
            event = events.next_or(&mut actions) => {
                let Some(event) = event else { break Some("a ROS thread has died") };
                node.receive(event, &events);
            }
            done = node.worker.done() => {
                let Some(done) = done else { break Some("the planning thread has died") };
                node.conclude(done);
            }
            () = time::sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => {}
            _ = following.tick(), if node.goal.is_open() || node.governor.is_governing() => node.follow(),
            _ = status.tick(), if node.goal.is_open() => node.goal.report(&node.outbox),
            _ = diagnostics.tick() => node.diagnose(),
            _ = interrupt.recv() => break None,
            _ = terminate.recv() => break None,
        }
        // A simulator that outruns the wall clock must not make the planner seem slow or silent.
        for (beat, timer) in beats.iter_mut().zip([&mut following, &mut status]) {
            if node.settings.use_sim_time && beat.is_due(node.outbox.now()) {
                timer.reset_immediately();
            }
        }
        node.dispatch();
    };
    node.stop();
    actions.close();
    events.close();
    fault.map_or(Ok(()), |fault| Err(fault.into()))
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
    /// As the worker last reported them.
    places: Places,
    /// As last published.
    roads: RoadView,
    maps: Maps,
    masks: Masks,
    scans: Scans,
    /// Why the newest footprint was refused, if it was.
    footprint_fault: Option<String>,
    frames: Frames,
    goal: Goal,
    governor: Governor,
    queue: Queue,
    worker: Worker,
    outbox: Outbox,
}

impl PlannerNode {
    fn new(name: &str, settings: Settings, outbox: Outbox) -> Result<Self, Fatal> {
        let (config, robot) = (&settings.config, &settings.config.robot);
        outbox.inform(&format!(
            "{}, robot.safety_margin {} m",
            footprints::describe(config),
            robot.safety_margin
        ));
        let store = Store::open(config, name)?;
        let closures = store.closures.clone();
        outbox.inform(&format!(
            "closures are kept in {}: {} in force",
            store.path.display(),
            closures.list().len()
        ));
        let engine = Engine::new(config, store)?;
        let mut maps = Maps::new(config);
        if !config.map.file.is_empty() {
            maps.accept_file(engine.grid(), &outbox);
        }
        let goal = Goal::default();
        goal.report(&outbox);
        Ok(Self {
            closures,
            places: engine.places().clone(),
            roads: RoadView::default(),
            maps,
            masks: Masks::new(&config.node),
            scans: Scans::default(),
            footprint_fault: None,
            frames: Frames::new(),
            goal,
            governor: Governor::default(),
            queue: Queue::default(),
            worker: Worker::spawn(engine),
            outbox,
            settings,
        })
    }

    fn robot(&self) -> Result<Pose, TfError> {
        self.frames.robot(&self.settings.config.node, self.outbox.now())
    }

    fn track(&mut self) {
        self.goal.track(self.robot(), &self.settings.config, &mut self.outbox);
    }

    fn govern(&mut self) {
        self.governor.govern(self.robot().ok(), &self.settings.config, &mut self.outbox);
    }

    fn release(&mut self) {
        self.governor.release(self.robot().ok(), &self.settings.config, &mut self.outbox);
    }

    /// Looks after the robot on its way, whoever sent it.
    fn follow(&mut self) {
        if self.goal.is_open() {
            self.track();
            self.queue.push(Job::Follow);
        } else {
            self.govern();
        }
    }

    /// Leaves no plan and no limit of this node's in force.
    fn stop(mut self) {
        self.goal.cancel("the planner was stopped", &mut self.outbox);
        if self.governor.is_governing() {
            self.release();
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
            ("footprint", footprints::health(&self.settings.config, self.footprint_fault.as_ref())),
            ("transforms", transforms),
        ]);
    }
}
