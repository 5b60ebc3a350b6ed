//! The `planner` node: its parts, and the loop that drives them.

mod receive;
mod work;

use std::time::Duration;

use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{self, Instant};

use super::engine::{Done, Engine, Job, Situation, Step};
use super::events::listen;
use super::goal::Goal;
use super::maps::Maps;
use super::masks::Masks;
use super::nav2::{self, Governor};
use super::order::Refusal;
use super::outbox::Outbox;
use super::questions::{Answerer, Finding, Inquiry};
use super::queue::Queue;
use super::replanning::{Replanning, Review, Reviewed};
use super::roads::RoadView;
use super::snapshot::Snapshot;
use super::worker::Worker;
use super::{actions, closures};
use crate::map::Closures;
use crate::model::Pose;
use crate::planner::Workspace;
use crate::ros::common::arguments::{self, Settings};
use crate::ros::common::clock::{ClockEvent, ClockWatch, SimTimer, every};
use crate::ros::common::footprint_memory::Memory;
use crate::ros::common::footprints;
use crate::ros::common::log::Fatal;
use crate::ros::common::log::Health;
use crate::ros::common::parameters::Call;
use crate::ros::common::scans::Scans;
use crate::ros::common::tf::{Frames, TfError};
use crate::route::roads::Places;

const DIAGNOSTICS_PERIOD: Duration = Duration::from_secs(1);
const STATUS_PERIOD: Duration = Duration::from_millis(200);
/// How often the closures file is read, for what others have written.
const CLOSURES_PERIOD: Duration = Duration::from_millis(250);
const THREAD_DIED: Option<&str> = Some("a planning thread has died");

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
    let (mut closures, mut clock) = (every(CLOSURES_PERIOD), ClockWatch::default());
    let mut beats = [&following, &status].map(|timer| SimTimer::new(timer.period()));
    let mut node = PlannerNode::new(&name, settings, outbox)?;
    let mut actions = actions::listen(&ros, &node.settings.config, &node.outbox.clock)?;
    let mut events = listen(ros, &node.settings)?;

    node.view_roads();

    let fault = loop {
        let deadline = node.queue.deadline(node.answerer.is_idle()).filter(|_| node.engine.is_idle());
        tokio::select! {
            event = events.next_or(&mut actions) => {
                let Some(event) = event else { break Some("a ROS thread has died") };
                node.receive(event, &events);
            }
            done = node.engine.done() => {
                let Some(done) = done else { break THREAD_DIED };
                node.conclude(done);
            }
            reviewed = node.replanner.done() => {
                let Some(reviewed) = reviewed else { break THREAD_DIED };
                node.queue.push(Job::CheckReview(Box::new(reviewed)));
            }
            finding = node.answerer.done() => {
                let Some(finding) = finding else { break THREAD_DIED };
                node.take_finding(finding);
            }
            () = time::sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => {}
            _ = following.tick(), if node.goal.is_open() || node.governor.is_governing() => node.follow(),
            _ = status.tick(), if node.goal.is_open() => node.heartbeat(),
            _ = closures.tick() => node.queue.push(Job::ReadClosures),
            _ = diagnostics.tick() => node.diagnose(),
            _ = interrupt.recv() => break None,
            _ = terminate.recv() => break None,
        }
        if let Some(event) = clock.observe(node.outbox.now()) {
            node.keep_time(event);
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

struct PlannerNode {
    /// As the engine last reported them.
    settings: Settings,
    /// As the engine last reported them.
    closures: Closures,
    /// As the engine last reported them.
    places: Places,
    /// As last published.
    roads: RoadView,
    maps: Maps,
    masks: Masks,
    scans: Scans,
    /// Why the newest footprint was refused, if it was.
    footprint_fault: Option<String>,
    /// Why the closures file cannot be read, if that is so.
    closure_fault: Option<String>,
    frames: Frames,
    goal: Goal,
    governor: Governor,
    queue: Queue,
    engine: Worker<(Job, Situation), Done>,
    replanning: Replanning<Call>,
    replanner: Worker<Review, Reviewed>,
    answerer: Worker<(Inquiry, Snapshot), Finding>,
    outbox: Outbox,
}

impl PlannerNode {
    fn new(name: &str, mut settings: Settings, outbox: Outbox) -> Result<Self, Fatal> {
        let (memory, note) = Memory::restore(name, &mut settings.config)?;
        note.iter().for_each(|note| outbox.warn(note));
        let (config, robot) = (&settings.config, &settings.config.robot);
        outbox.inform(&format!(
            "{}, robot.safety_margin {} m",
            footprints::describe(config),
            robot.safety_margin
        ));
        let file = closures::open(config, name)?;
        let closures = file.closures().clone();
        outbox.inform(&format!(
            "closures are kept in {}: {} in force",
            file.path().display(),
            closures.list().len()
        ));
        let mut workspace = Workspace::default();
        let mut answerer = Answerer::new(workspace.sibling());
        let mut engine = Engine::new(config, file, memory, workspace.sibling())?;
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
            closure_fault: None,
            frames: Frames::new(),
            goal,
            governor: Governor::default(),
            queue: Queue::default(),
            engine: Worker::spawn(move |(job, situation)| engine.work(job, situation)),
            replanning: Replanning::new(),
            replanner: Worker::spawn(move |review: Review| review.run(&mut workspace)),
            answerer: Worker::spawn(move |(inquiry, snapshot)| answerer.answer(inquiry, snapshot)),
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
            self.queue.push(Step::Review.into());
        } else {
            self.govern();
        }
    }

    /// A follower drives on only while it hears the status. So while it has a plan, the status waits
    /// until that has been checked against every change that has arrived.
    fn heartbeat(&mut self) {
        if self.goal.has_plan() {
            self.queue.push(Step::Heartbeat.into());
        } else {
            self.goal.report(&self.outbox);
        }
    }

    fn keep_time(&mut self, event: ClockEvent) {
        if let ClockEvent::Rewound(rewind) = event {
            self.outbox.warn(&format!("the clock has jumped back by {:.1?}", rewind.from - rewind.to));
            self.frames.rewind();
            self.maps.rewind();
            self.scans = Scans::default();
            self.goal.rewind(rewind);
            self.goal.withdraw(Refusal::Rewound, &mut self.outbox);
        }
        // Again once the clock has moved on, since a follower takes only a plan stamped after the jump.
        self.queue.push(Step::Replan.into());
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
        let in_force = || Health::Ok(format!("{} in force", self.closures.list().len()));
        self.outbox.diagnose([
            ("map", self.maps.health()),
            ("masks", self.masks.health()),
            ("closures", self.closure_fault.clone().map_or_else(in_force, Health::Warn)),
            ("scan", self.scans.health(&self.settings.config.node, self.outbox.now())),
            ("footprint", footprints::health(&self.settings.config, self.footprint_fault.as_ref())),
            ("transforms", transforms),
        ]);
    }
}
