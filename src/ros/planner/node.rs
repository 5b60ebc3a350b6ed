//! The planner node's parts, and the loop that drives them.

use std::sync::Arc;
use std::time::Duration;

use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{self, Instant};

use super::context::Context;
use super::costmap::Costmap;
use super::edits::Edit;
use super::files::NodeFiles;
use super::maps::Maps;
use super::masks::Masks;
use super::navigation::Navigation;
use super::publishers::Publishers;
use super::roads::RoadView;
use super::waypoint_tour::WaypointTour;
use super::worker::Worker;
use super::{actions, closures, events};
use crate::io::{NodeSettings, RoadFiles, SnapshotKeeper, check_masks};
use crate::map::Closure;
use crate::planner::Workspace;
use crate::ros::common::clock::{NodeClock, SimTimer, every};
use crate::ros::common::footprint_memory::FootprintMemory;
use crate::ros::common::log::{Fatal, Health};
use crate::ros::common::scan_buffer::ScanBuffer;
use crate::ros::common::tf::TfBuffer;
use crate::ros::common::{arguments, footprints};
use crate::runtime::{
    Change, Coordinator, Draft, Host, Job, JobDone, MapUpdater, MissionStep, MissionStepDone, Query,
    QueryPlanner, Snapshot,
};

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
    let mut settings = arguments::read(&sources, &[&ros.fully_qualified_name()?])?.settings.checked()?;
    settings.adapt_to_nav2()?;
    let mut monitoring = every(Duration::from_secs_f64(settings.node.follow_rate.recip()));
    let (mut status, mut diagnostics) = (every(STATUS_PERIOD), every(DIAGNOSTICS_PERIOD));
    let mut closures = every(CLOSURES_PERIOD);
    let mut sim_timers = [&monitoring, &status].map(|timer| SimTimer::new(timer.period()));
    let mut node = PlannerNode::new(&mut ros, settings)?;
    node.update_roads();
    node.carry_out_effects();
    let mut actions = actions::listen(&ros, &node.context.settings, &node.context.clock)?;
    let mut events = events::listen(ros, &node.context.settings)?;

    let fault = loop {
        let deadline = node.runtime.deadline().map(Instant::from);
        tokio::select! {
            event = events.next_or(&mut actions) => {
                let Some(event) = event else { break Some("a ROS thread has died") };
                node.receive(event, &events);
            }
            done = node.map_updater.results.recv() => {
                let Some(done) = done else { break THREAD_DIED };
                node.runtime.on_job_done(done, &node.context);
            }
            done = node.replanner.results.recv() => {
                let Some(done) = done else { break THREAD_DIED };
                node.runtime.on_mission_step_done(done);
            }
            result = node.queries.results.recv() => {
                let Some(result) = result else { break THREAD_DIED };
                node.take_query_result(result);
            }
            () = time::sleep_until(deadline.unwrap_or_else(Instant::now)), if deadline.is_some() => {}
            _ = monitoring.tick(), if node.runtime.is_monitoring() => node.runtime.monitor_robot(&node.context),
            _ = status.tick(), if node.runtime.has_open_goal() => node.runtime.heartbeat(),
            _ = closures.tick() => node.runtime.on_change(Change::Edit(Edit::ReadClosures)),
            _ = diagnostics.tick() => node.diagnose(),
            _ = interrupt.recv() => break None,
            _ = terminate.recv() => break None,
        }
        node.runtime.watch_clock(&node.context);
        // A simulator that outruns the wall clock must not make the planner seem slow or silent.
        for (sim_timer, timer) in sim_timers.iter_mut().zip([&mut monitoring, &mut status]) {
            if node.context.settings.use_sim_time && sim_timer.is_due(node.context.clock.now()) {
                timer.reset_immediately();
            }
        }
        node.carry_out_effects();
        node.runtime.dispatch(&node.context);
        node.carry_out_effects();
    };
    node.runtime.stop(&node.context);
    node.carry_out_effects();
    // Its waiting requests end while their servers can still say so.
    drop(node);
    actions.close();
    events.close();
    fault.map_or(Ok(()), |fault| Err(fault.into()))
}

pub enum QueryResult {
    Plan(Box<Draft<Context>>),
    Roads(RoadView),
}

pub struct PlannerNode {
    pub runtime: Coordinator<Context>,
    pub context: Context,
    /// The open goal's client, if it came by an action: for one trip, or for a tour.
    pub navigation: Option<Navigation>,
    pub tour: Option<WaypointTour>,
    /// As the map updater last reported them.
    pub closures: Vec<Closure>,
    /// As last published.
    pub roads: RoadView,
    pub scans: ScanBuffer,
    /// Why the newest footprint was refused, if it was.
    pub footprint_fault: Option<String>,
    /// Why the closures file cannot be read, if that is so.
    pub closure_fault: Option<String>,
    pub map_updater: Worker<Job<Context>, JobDone<Context>>,
    pub replanner: Worker<MissionStep, MissionStepDone>,
    pub queries: Worker<(Query<Context>, Snapshot, Arc<RoadFiles>), QueryResult>,
    pub snapshots: SnapshotKeeper,
    pub publishers: Publishers,
}

impl PlannerNode {
    /// Loads every file that `settings` name, and starts the planning threads.
    fn new(ros: &mut r2r::Node, mut settings: NodeSettings) -> Result<Self, Fatal> {
        let (name, clock) = (ros.fully_qualified_name()?, NodeClock::new(settings.use_sim_time));
        let (footprints, note) = FootprintMemory::restore(&name, &mut settings.config)?;
        let publishers = Publishers::new(ros, &settings, clock.clone())?;
        let log = &publishers.log;
        note.iter().for_each(|note| log.warn(note));
        let (config, margin) = (&settings.config, settings.config.robot.safety_margin);
        log.inform(&format!("{}, robot.safety_margin {margin} m", footprints::describe(config)));
        let file = closures::open(config, &name)?;
        let closures = file.closures().list().to_vec();
        log.inform(&format!("closures are kept in {}: {} in force", file.path().display(), closures.len()));

        let (mut workspace, road_files) = (Workspace::default(), Arc::new(RoadFiles::load(config)?));
        let mut files = NodeFiles {
            settings: settings.clone(),
            road_files: road_files.clone(),
            closures: file,
            footprints,
            workspace: workspace.sibling(),
        };
        let (mut updater, mut maps) = (MapUpdater::default(), Maps::new(&settings));
        if config.map.file.is_empty() {
            check_masks(config)?;
        } else {
            updater.set_planner(|| files.load_map(config))?;
            updater.planner().inspect(|planner| maps.accept_file(planner.grid(), &publishers));
        }
        let masks = Masks::new(&settings.node);
        Ok(Self {
            runtime: Coordinator::default(),
            context: Context {
                settings,
                road_files,
                clock,
                frames: TfBuffer::new(),
                maps,
                masks,
                costmap: Costmap::default(),
            },
            navigation: None,
            tour: None,
            closures,
            roads: RoadView::default(),
            scans: ScanBuffer::default(),
            footprint_fault: None,
            closure_fault: None,
            map_updater: Worker::spawn(move |job| updater.run(job, &mut files)),
            queries: Worker::spawn(answer_queries(workspace.sibling())),
            replanner: Worker::spawn(move |step: MissionStep| step.run(&mut workspace)),
            snapshots: SnapshotKeeper::default(),
            publishers,
        })
    }

    fn diagnose(&self) {
        let Context { settings, clock, maps, masks, costmap, .. } = &self.context;
        let transforms = match self.context.robot() {
            Ok(robot) => Health::Ok(format!("the robot is at {}", robot.position)),
            Err(error) => Health::Warn(error.to_string()),
        };
        let in_force = || Health::Ok(format!("{} in force", self.closures.len()));
        let zones = match self.runtime.zones_off_map().first() {
            Some(first) => Health::Warn(first.clone()),
            None => Health::Ok("no mask or closure is off the map".into()),
        };
        self.publishers.diagnose([
            (
                "map",
                costmap
                    .check(settings, clock.now())
                    .map_or_else(|why| Health::Error(why.to_string()), |()| maps.health()),
            ),
            ("masks", masks.health()),
            ("closures", self.closure_fault.clone().map_or_else(in_force, Health::Warn)),
            ("zones", zones),
            ("scan", self.scans.health(&settings.node, clock.now())),
            ("footprint", footprints::health(&settings.config, self.footprint_fault.as_ref())),
            ("transforms", transforms),
        ]);
    }
}

fn answer_queries(
    mut workspace: Workspace,
) -> impl FnMut((Query<Context>, Snapshot, Arc<RoadFiles>)) -> QueryResult {
    let mut planner = QueryPlanner::default();
    move |(query, snapshot, files)| match query {
        Query::Plan(pending, request) => {
            QueryResult::Plan(Box::new(planner.plan(*pending, &request, snapshot, &mut workspace)))
        }
        Query::Roads => {
            let view = workspace.run(snapshot.planner, |planner| RoadView::new(planner, &files));
            let blank = |note| RoadView { notes: vec![note], ..RoadView::default() };
            QueryResult::Roads(view.unwrap_or_else(|panic| blank(panic.to_string())))
        }
    }
}
