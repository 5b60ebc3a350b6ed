//! What the worker owns, and what it does for each job.

mod answer;
mod configure;

use std::fmt::Display;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use r2r::ServiceRequest;
use r2r::std_srvs::srv::Trigger;

use super::closures::{Amendment, Store};
use super::masks::{Filter, Mask};
use super::order::{Answer, Order};
use super::parameters::{Change, Verdict};
use super::patches::Patches;
use super::roads::RoadView;
use super::routes::Routes;
use crate::map::{Closures, Frame, GridError, OccupancyGrid, Scan};
use crate::roadmap::Places;
use crate::{
    Cancel, Config, Footprint, Mission, Panic, Plan, Planner, Point, Pose, Request, RoadFiles, SetupError,
    Update,
};

pub enum Job {
    SetMap(OccupancyGrid),
    Patch(Patches),
    SetMask(Mask),
    SetFootprint(Footprint),
    Observe {
        sensor: String,
        scan: Scan,
    },
    ClearObstacles(ServiceRequest<Trigger::Service>),
    Amend(Amendment),
    Configure(Change),
    /// Answer a question, which leaves the robot's goal alone.
    Plan(Box<Order>, Request),
    /// Take up a new goal for the robot.
    Pursue(Request),
    Replan,
    /// Bring the road network up to date, ahead of the plans that need it.
    ViewRoads,
    /// Only what follows every job: look after the robot's plan.
    Follow,
}

/// What the node knows as a job starts.
pub struct Situation {
    /// Seconds on the node's clock.
    pub now: f64,
    pub robot: Option<Pose>,
    /// The plan that the robot is following.
    pub latched: Option<Arc<Plan>>,
}

pub enum Report {
    Nothing,
    MapSet(Result<Frame, String>),
    Patched(Result<(), String>),
    MaskSet(Filter),
    FootprintSet(Result<Footprint, String>),
    Cleared(ServiceRequest<Trigger::Service>),
    Amended(Amendment, Result<Closures, String>),
    Configured {
        change: Change,
        verdicts: Vec<Verdict>,
        config: Box<Config>,
        new_map: Option<Arc<OccupancyGrid>>,
        places: Places,
    },
    Planned(Box<Order>, Answer),
    Roads(RoadView),
}

/// What a job meant for the robot.
pub enum Consequence {
    None,
    /// It counts only if the goal has not been cancelled meanwhile.
    Mission {
        update: Result<Box<Update>, Panic>,
        planning_time: Duration,
        cancel: Cancel,
    },
    /// The latched plan is unsafe, and no other can be made just now.
    Spoiled,
}

pub struct Engine {
    planner: Planner,
    store: Store,
    mission: Option<(Mission, Cancel)>,
    routes: Routes,
    road_files: RoadFiles,
}

impl Engine {
    /// Loads every file that `config` names.
    pub fn new(config: &Config, store: Store) -> Result<Self, String> {
        let grid = if config.map.file.is_empty() { blank().map_err(text)? } else { load(config)? };
        let road_files = RoadFiles::load(config).map_err(text)?;
        let planner = Planner::with_files(Arc::new(grid), config.clone(), &road_files, store.closures.list());
        let planner = planner.map_err(|error| match error {
            SetupError::Grid(error) => format!("{}: {error}", config.map.file),
            other => text(other),
        })?;
        Ok(Self { planner, store, mission: None, routes: Routes::default(), road_files })
    }

    pub fn places(&self) -> &Places {
        self.planner.places()
    }

    pub fn grid(&self) -> &Arc<OccupancyGrid> {
        self.planner.grid()
    }

    pub fn work(&mut self, job: Job, situation: &Situation) -> (Report, Consequence) {
        self.expire(&job, situation.now);
        let report = self.run(job, situation.now);
        (report, self.look_after_robot(situation))
    }

    /// Nothing can see what has expired without a job, so an idle node needs no timer for it.
    fn expire(&mut self, job: &Job, now: f64) {
        self.mission.take_if(|(_, cancel)| cancel.is_cancelled() || matches!(job, Job::Pursue(_)));
        if self.mission.is_none() {
            enforce(&mut self.planner, |planner| planner.expire_obstacles(now));
        }
        if !self.store.closures.drop_expired(SystemTime::now()).is_empty() {
            enforce(&mut self.planner, |planner| planner.set_closures(self.store.closures.list()));
        }
    }

    fn run(&mut self, job: Job, now: f64) -> Report {
        let planner = &mut self.planner;
        match job {
            Job::SetMap(grid) => {
                let set = attempt(planner, |planner| planner.set_map(Arc::new(grid)));
                return Report::MapSet(set.map(|()| *planner.grid().frame()));
            }
            Job::Patch(patches) => {
                return Report::Patched(attempt(planner, |planner| patches.apply(planner)));
            }
            Job::SetMask(mask) => {
                let filter = mask.filter();
                enforce(planner, |planner| match mask {
                    Mask::Keepout(grid) => planner.set_keepout(Some(grid)),
                    Mask::Speed(mask) => planner.set_speed_mask(Some(mask)),
                });
                return Report::MaskSet(filter);
            }
            Job::ClearObstacles(call) => {
                enforce(planner, Planner::clear_obstacles);
                return Report::Cleared(call);
            }
            Job::Amend(amendment) => {
                let amended = attempt(planner, |planner| self.store.amend(&amendment, planner));
                enforce(planner, |planner| planner.set_closures(self.store.closures.list()));
                return Report::Amended(amendment, amended.map(|()| self.store.closures.clone()));
            }
            Job::SetFootprint(footprint) => return self.set_footprint(footprint),
            Job::Configure(change) => return self.configure_all(change),
            Job::Plan(order, request) => {
                let answer = self.plan(&order, &request);
                return Report::Planned(order, answer);
            }
            Job::Observe { scan, .. } => enforce(planner, |planner| planner.observe(&scan, now)),
            Job::Pursue(Request { goal, via, exact, cancel, .. }) => {
                self.mission = Some((Mission::new(goal, via).keeping_exact(exact), cancel))
            }
            Job::Replan => self.mission.iter_mut().for_each(|(mission, _)| mission.ask_for_new_plan()),
            Job::ViewRoads => {
                let view = planner.guarded(|planner| RoadView::new(planner, &self.road_files));
                return Report::Roads(
                    view.unwrap_or_else(|panic| RoadView { notes: vec![text(panic)], ..RoadView::default() }),
                );
            }
            Job::Follow => {}
        }
        Report::Nothing
    }

    fn look_after_robot(&mut self, Situation { now, robot, latched }: &Situation) -> Consequence {
        match (&mut self.mission, robot) {
            (Some((mission, cancel)), Some(robot)) => {
                // The node takes the plan away while the robot is lost.
                if latched.is_none() && mission.plan().is_some() {
                    mission.ask_for_new_plan();
                }
                let began = Instant::now();
                let update = self.planner.guarded(|planner| mission.update(planner, *robot, *now, cancel));
                let update = update.map(Box::new);
                Consequence::Mission { update, planning_time: began.elapsed(), cancel: cancel.clone() }
            }
            _ => {
                let check = |planner: &mut Planner| latched.iter().all(|plan| planner.still_safe(plan));
                if self.planner.guarded(check) == Ok(true) { Consequence::None } else { Consequence::Spoiled }
            }
        }
    }
}

/// Makes a change that may be refused. A panic is one more reason.
fn attempt<E: Display>(
    planner: &mut Planner,
    change: impl FnOnce(&mut Planner) -> Result<(), E>,
) -> Result<(), String> {
    planner.guarded(change).map_err(text)?.map_err(text)
}

/// Makes a change to a layer. After a panic, which logs itself, the map is prepared with that layer in it.
fn enforce(planner: &mut Planner, change: impl FnOnce(&mut Planner)) {
    drop(planner.guarded(change));
}

/// Stands in until the first map arrives, so that the planner can already hold masks and closures.
fn blank() -> Result<OccupancyGrid, GridError> {
    OccupancyGrid::new(Frame::new(1, 1, 1.0, Point::default(), 0.0)?, vec![OccupancyGrid::OCCUPIED])
}

fn load(config: &Config) -> Result<OccupancyGrid, String> {
    OccupancyGrid::load(config.map.file.as_ref()).map_err(text)
}

fn text(error: impl Display) -> String {
    error.to_string()
}
