//! All that `clearway::Controller` decides.

use std::collections::VecDeque;
use std::time::Duration;

use nalgebra::Isometry2;

use super::body::Body;
use super::foreign_path;
use super::local_costmap::LocalCostmap;
use super::observation_source::ObservationSource;
use super::parameters::Parameters;
use super::settings::{Note, Role, Tiers};
use super::stack::ackermann_radius;
use crate::config::{Config, ScanConfig, Value};
use crate::control::{MissingInput, SafetyFilter, Velocity};
use crate::geometry::Point;
use crate::map::OccupancyGrid;
use crate::model::{Path, Progress, Waypoint};
use crate::perceive::{Cloud, FloorFinder, Scan, ScanFault, Sweep};
use crate::runtime::{FollowerEffect, ForeignLimit, Supervisor};

/// So many of the planner's newest plans are kept, to be matched with the path.
const RECENT_PLANS: usize = 8;
/// After this long without a step, the server has stopped the robot. Humble does not say so.
const STOPPED: Duration = Duration::from_millis(500);
/// A robot that is farther than this many metres from the start of a path has driven some of it already.
const UNDER_WAY: f64 = 0.3;
/// The most metres of a path, and of any position from the origin.
const LONGEST: f64 = 1e5;
const FARTHEST: f64 = 1e8;
/// controller_server's default, in Hz.
const CONTROLLER_FREQUENCY: f64 = 20.0;
/// The robot stops within the goal checker's tolerance divided by this.
const WELL_WITHIN: f64 = 3.0;

/// Why there is no command.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum ControlError {
    #[error("{0}")]
    InvalidPath(String),
    #[error("{0}")]
    NoProgress(String),
    #[error("{0}")]
    InvalidBody(String),
}

/// What the server knows at one step of control.
pub struct ControlStep {
    /// On the clock that stamps messages.
    pub now: Duration,
    /// The robot in the path's frame, and when that was. A static transform has no time.
    pub robot: (Isometry2<f64>, Option<Duration>),
    /// The local costmap, and the robot in its frame.
    pub costmap: (OccupancyGrid, Isometry2<f64>),
    /// As the costmap has it.
    pub body: Body,
    /// The goal checker's, in metres and radians.
    pub tolerances: [Option<f64>; 2],
}

/// The follower behind `nav2_core::Controller`.
pub struct ControllerPlugin {
    tiers: Tiers,
    config: Config,
    supervisor: Supervisor,
    sources: Vec<ObservationSource>,
    floor: FloorFinder,
    costmap: LocalCostmap,
    /// The server's path, and whether the follower has yet to get it.
    path: Vec<Isometry2<f64>>,
    is_path_new: bool,
    /// Newest first.
    plans: VecDeque<Vec<Waypoint>>,
    goal_id: u64,
    limit: ForeignLimit,
    /// The time and the command of the last step, while it drives.
    last_step: Option<(Duration, Velocity)>,
    scan_fault: Option<String>,
    log: Box<dyn Fn(Note) + Send>,
}

impl ControllerPlugin {
    /// The controller called `name` among the parameters of its `server`, beside those of the local `costmap`.
    pub fn new(
        server: &Parameters,
        name: &str,
        costmap: &Parameters,
        log: impl Fn(Note) + Send + 'static,
    ) -> Result<Self, String> {
        let (mut tiers, notes) = Tiers::read(server, name, Role::Controller);
        notes.into_iter().for_each(&log);
        if !tiers.given.contains_key("robot.max_speed") {
            return Err(format!(
                "{name}.robot.max_speed is not set, and a robot is never driven by the default"
            ));
        }
        tiers
            .left_over
            .extend(ackermann_radius(server, name).transpose()?.map(|it| ("robot.min_turning_radius", it)));
        tiers.decided.insert(
            "follow.rate",
            Value::Number(server.positive("controller_frequency", Some(CONTROLLER_FREQUENCY))?),
        );
        let config = tiers.settings()?.config;
        let sources = ObservationSource::all_of(costmap)?;
        let topics: Vec<_> = sources.iter().map(|source| &*source.topic).collect();
        let (filter, note) = match topics.join(", ") {
            none if none.is_empty() => {
                let text = "the local costmap has no observation source, so nothing is tracked, and only its cells stop the robot";
                (SafetyFilter::blind(), Note::Warn(text.into()))
            }
            all => (SafetyFilter::awaiting(topics), Note::Inform(format!("{name} watches {all}"))),
        };
        log(note);
        Ok(Self {
            tiers,
            config,
            supervisor: Supervisor::new(filter),
            costmap: LocalCostmap::new(sources.is_empty()),
            sources,
            floor: FloorFinder::default(),
            path: Vec::new(),
            is_path_new: false,
            plans: VecDeque::new(),
            goal_id: 0,
            limit: ForeignLimit::Lifted,
            last_step: None,
            scan_fault: None,
            log: Box::new(log),
        })
    }

    /// The sensors to subscribe to. Their readings are given with an index into these.
    pub fn sources(&self) -> &[ObservationSource] {
        &self.sources
    }

    /// Sets all of `changes`, or none.
    pub fn set_parameters(&mut self, changes: &Parameters) -> Result<(), String> {
        self.configure(self.tiers.with(changes, Role::Controller)?)?;
        self.is_path_new = true;
        Ok(())
    }

    fn configure(&mut self, tiers: Tiers) -> Result<(), String> {
        if tiers != self.tiers {
            (self.config, self.tiers) = (tiers.settings()?.config, tiers);
        }
        Ok(())
    }

    /// Takes in a reading of odometry.
    pub fn on_odometry(&mut self, now: Duration, stamp: Duration, velocity: Velocity) {
        self.supervisor.set_time(now);
        self.supervisor.on_odometry(stamp, velocity, &self.config);
    }

    /// Takes in a scan in the base frame, from the lidar called `frame`.
    pub fn on_scan(&mut self, source: usize, frame: &str, stamp: Duration, scan: &Scan) {
        let robot = self.supervisor.odometry_pose();
        self.on_reading(source, frame, |name, floor, config| {
            let floor = floor.update(name, scan.points_below(config), robot, config);
            scan.sweep_above(floor, name, stamp.as_secs_f64(), config)
        });
    }

    /// The same for a cloud.
    pub fn on_cloud(&mut self, source: usize, frame: &str, stamp: Duration, cloud: &Cloud) {
        let robot = self.supervisor.odometry_pose();
        self.on_reading(source, frame, |name, floor, config| {
            let floor = floor.update(name, cloud.points_below(config), robot, config);
            cloud.sweep_above(floor, name, stamp.as_secs_f64(), config)
        });
    }

    fn on_reading(
        &mut self,
        source: usize,
        frame: &str,
        sweep: impl Fn(&str, &mut FloorFinder, &ScanConfig) -> Result<Sweep, ScanFault>,
    ) {
        let Some(source) = self.sources.get(source) else { return };
        let name = format!("{frame} on {}", source.topic);
        match sweep(&name, &mut self.floor, &source.narrowed(&self.config.scan)) {
            Ok(sweep) => {
                self.scan_fault = None;
                self.supervisor.on_sweep(sweep.on_topic(&source.topic), &self.config);
            }
            Err(fault) => self.scan_fault = Some(format!("a scan from {name} was refused: {fault}")),
        }
    }

    /// Takes in what Clearway's planner has published. Its limits and free widths hold if its path is the server's.
    pub fn on_plan(&mut self, waypoints: Vec<Waypoint>) {
        self.is_path_new |= is_along(&waypoints, &self.path);
        self.plans.push_front(waypoints);
        self.plans.truncate(RECENT_PLANS);
    }

    /// Follows `path` from the next step on.
    pub fn set_path(&mut self, path: Vec<Isometry2<f64>>) -> Result<(), ControlError> {
        let length: f64 = path
            .windows(2)
            .map(|step| (step[1].translation.vector - step[0].translation.vector).norm())
            .sum();
        let is_sound = |pose: &Isometry2<f64>| {
            pose.translation.vector.norm() < FARTHEST && pose.rotation.angle().is_finite()
        };
        let fault = match () {
            () if path.is_empty() => "the path is empty".into(),
            () if !path.iter().all(is_sound) => {
                format!("the path has a pose that is not finite, or is over {FARTHEST} m from the origin")
            }
            () if length > LONGEST => {
                format!("the path is {length:.0} m long, over the limit of {LONGEST} m")
            }
            // So near the goal, a grid planner's path is a step to a cell's centre, in any direction.
            () if length < UNDER_WAY && self.last_step.is_some() && path.last() == self.path.last() => {
                return Ok(());
            }
            () => {
                (self.path, self.is_path_new) = (path, true);
                return Ok(());
            }
        };
        self.cancel();
        Err(ControlError::InvalidPath(fault))
    }

    /// Keeps to `limit` too, from now on. It never makes the robot faster.
    pub fn set_speed_limit(&mut self, limit: ForeignLimit) {
        self.limit = limit;
    }

    /// Drops the path, so that the next steps brake. True once the robot stands.
    pub fn cancel(&mut self) -> bool {
        self.path.clear();
        self.supervisor.on_empty_plan();
        self.last_step.is_none_or(|(_, command)| command == Velocity::default())
    }

    /// Takes note that the server has commanded zero, and that the goal is over.
    pub fn reset(&mut self) {
        if let Some((time, _)) = self.last_step.take() {
            let period = Duration::from_secs_f64(self.config.follow.rate.recip());
            self.supervisor.on_stopped(time + period, &self.config);
        }
        (self.goal_id, self.is_path_new) = (self.goal_id + 1, true);
    }

    /// The command for this `step`.
    pub fn step(&mut self, step: ControlStep) -> Result<Velocity, ControlError> {
        let ControlStep { now, robot: (robot, stamp), costmap: (grid, in_costmap), body, tolerances } = step;
        if self.last_step.is_some_and(|(time, _)| now.abs_diff(time) > STOPPED) {
            self.reset();
        }
        self.supervisor.set_time(now);
        let mut tiers = self.tiers.clone();
        tiers.decided.extend(body.settings());
        self.configure(tiers).map_err(ControlError::InvalidBody)?;
        let config = &within(&self.config, tolerances);

        if std::mem::take(&mut self.is_path_new) && !self.path.is_empty() {
            self.supervisor.follow(self.goal_id, Ok(self.waypoints(robot)), config);
        }
        // The server watches over the path for as long as it asks for commands.
        self.supervisor.on_heartbeat(self.goal_id);
        self.carry_out_effects(ControlError::InvalidPath)?;

        let obstacles = self.costmap.obstacles(&grid, in_costmap, &self.supervisor.tracks(), &config.robot);
        self.supervisor.on_mapped(&obstacles);
        self.supervisor.on_speed_limit(Some(self.limit.speed(config.robot.max_speed).max(0.0)));
        let age = stamp.map_or(0.0, |stamp| now.abs_diff(stamp).as_secs_f64());
        let stale = || MissingInput::stale_pose(age).to_string();
        let robot = (age <= config.follow.input_timeout).then_some(robot).ok_or_else(stale);
        self.supervisor.step(robot, self.scan_fault.as_deref(), config);
        let command = self.carry_out_effects(ControlError::NoProgress)?;
        self.last_step = Some((now, command));
        Ok(command)
    }

    /// The rest of the path, for a `robot` that may have driven some of it.
    fn waypoints(&self, robot: Isometry2<f64>) -> Path {
        let (at, yaw) = (robot * Point::ORIGIN, robot.rotation.angle());
        let mut path = match self.plans.iter().find(|plan| is_along(plan, &self.path)) {
            Some(plan) => Path { waypoints: plan.clone(), ..Path::default() },
            None => foreign_path::waypoints(&self.path, yaw, &self.config),
        };
        if path.waypoints[0].position.distance(at) > UNDER_WAY {
            let mut progress = Progress::new(&path);
            progress.advance(&path, at);
            path.waypoints.drain(..progress.index());
        }
        path
    }

    /// Logs what there is to log, and gives the command, or the `failure` of the goal.
    fn carry_out_effects(&mut self, failure: fn(String) -> ControlError) -> Result<Velocity, ControlError> {
        let mut outcome = Ok(Velocity::default());
        for effect in self.supervisor.take_effects() {
            match effect {
                FollowerEffect::Drive(command) => outcome = outcome.map(|_| command.velocity()),
                FollowerEffect::FailGoal { reason, .. } => outcome = Err(failure(reason)),
                // Only the behavior tree can ask the planner. The path is taken up again where the robot is.
                FollowerEffect::RequestReplan => self.is_path_new = true,
                FollowerEffect::Inform(text) => (self.log)(Note::Inform(text)),
                FollowerEffect::Warn(text) => (self.log)(Note::Warn(text)),
            }
        }
        outcome
    }
}

/// `config`, with a robot that stops well within the goal checker's `tolerances`, and drives on from outside them.
fn within(config: &Config, [distance, angle]: [Option<f64>; 2]) -> Config {
    let mut config = config.clone();
    let Config { follow, goal, .. } = &mut config;
    for (tolerance, stop, arrival) in [
        (distance, &mut follow.goal_distance, &mut goal.arrival_distance),
        (angle, &mut follow.goal_angle, &mut goal.arrival_angle),
    ] {
        if let Some(tolerance) = tolerance {
            (*stop, *arrival) = (stop.min(tolerance / WELL_WITHIN), tolerance);
        }
    }
    config
}

fn is_along(plan: &[Waypoint], path: &[Isometry2<f64>]) -> bool {
    !plan.is_empty()
        && plan.iter().map(|at| at.position.coords).eq(path.iter().map(|pose| pose.translation.vector))
}
