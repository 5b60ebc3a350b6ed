//! The owner of the prepared map. It makes each change, and checks every plan that is out or about to go out.
//!
//! It never plans, so a change never waits behind a plan. It reports in order, and each new plan passes
//! through it, so none that was made before a change is published after it unchecked.

mod configure;

use std::fmt::Display;
use std::sync::Arc;

use r2r::ServiceRequest;
use r2r::std_srvs::srv::Trigger;

use super::closures::Amendment;
use super::masks::{Filter, Mask};
use super::patches::Patches;
use super::questions::{Draft, Inquiry};
use super::replanning::Reviewed;
use super::snapshot::{Latched, Snapshot, Version};
use crate::certify::Plan;
use crate::config::Config;
use crate::geometry::Point;
use crate::io::ClosureFile;
use crate::io::{RoadFiles, SetupError};
use crate::map::{Closures, Frame, GridError, OccupancyGrid, Scan};
use crate::model::{Footprint, Request};
use crate::planner::{Planner, Workspace};
use crate::ros::common::footprint_memory::Memory;
use crate::ros::common::parameters::{Change, Query, Verdict};
use crate::route::roads::Places;
use crate::runtime::Update;

pub enum Job {
    SetMap(OccupancyGrid),
    Patch(Patches),
    SetMask(Mask),
    SetFootprint(Footprint),
    Observe { sensor: String, scan: Scan },
    ClearObstacles(ServiceRequest<Trigger::Service>),
    Amend(Amendment),
    ReadClosures,
    Configure(Change),
    CheckAnswer(Box<Draft>),
    CheckReview(Box<Reviewed>),
    Reach(Step),
}

/// What the node does once every earlier change is in force, and the robot's plan checked against it.
pub enum Step {
    Ask(Inquiry),
    /// Take up a new goal for the robot.
    Pursue(Request),
    Replan,
    Review,
    /// Tell the follower that its plan still holds.
    Heartbeat,
    Read(Query),
}

impl From<Step> for Job {
    fn from(step: Step) -> Self {
        Self::Reach(step)
    }
}

/// What the node knows as a job starts.
pub struct Situation {
    /// Seconds on the node's clock.
    pub now: f64,
    /// Then its mission decides which scanned obstacles expire.
    pub has_goal: bool,
    pub latched: Option<Latched>,
}

/// `unsaved` is why a new footprint will not outlive the node. A plan `is_outdated` if it must be made again.
pub enum Report {
    Nothing,
    MapSet(Result<Frame, String>),
    Patched(Verdict),
    MaskSet(Filter),
    FootprintSet { verdict: Verdict, unsaved: Option<String> },
    Cleared(ServiceRequest<Trigger::Service>),
    Amended(Amendment, Verdict),
    ClosuresRead(Verdict),
    Configured { change: Change, verdicts: Vec<Verdict>, unsaved: Option<String> },
    Drafted { draft: Box<Draft>, is_outdated: bool },
    Reviewed { reviewed: Box<Reviewed>, is_outdated: bool },
    Reached(Step),
}

/// What came of a job.
pub struct Done {
    pub report: Report,
    pub is_latched_safe: bool,
    /// Those in force, if they have changed.
    pub closures: Option<Closures>,
    pub snapshot: Snapshot,
}

pub struct Engine {
    planner: Planner,
    road_files: Arc<RoadFiles>,
    closures: ClosureFile,
    footprints: Memory,
    /// For looking up the road that a closure names.
    workspace: Workspace,
    /// As in [`Version`].
    rules: u64,
    /// The version against which the latched plan was last checked.
    checked: Version,
}

impl Engine {
    /// Loads every file that `config` names.
    pub fn new(
        config: &Config,
        closures: ClosureFile,
        footprints: Memory,
        workspace: Workspace,
    ) -> Result<Self, String> {
        let grid = if config.map.file.is_empty() { blank().map_err(text)? } else { load(config)? };
        let road_files = Arc::new(RoadFiles::load(config).map_err(text)?);
        let planner =
            Planner::with_files(Arc::new(grid), config.clone(), &road_files, closures.closures().list());
        let planner = planner.map_err(|error| match error {
            SetupError::Grid(error) => format!("{}: {error}", config.map.file),
            other => text(other),
        })?;
        Ok(Self {
            planner,
            road_files,
            closures,
            footprints,
            workspace,
            rules: 0,
            checked: Version::default(),
        })
    }

    pub fn places(&self) -> &Places {
        self.planner.places()
    }

    pub fn grid(&self) -> &Arc<OccupancyGrid> {
        self.planner.grid()
    }

    pub fn work(&mut self, job: Job, Situation { now, has_goal, latched }: Situation) -> Done {
        if !has_goal {
            enforce(&mut self.planner, |planner| planner.expire_obstacles(now));
        }
        let report = self.run(job, now);
        let closures = self.enforce_closures();
        let is_latched_safe = self.checked == self.version()
            || latched.is_none_or(|latched| latched.is_safe(&mut self.planner));
        self.checked = self.version();
        let (planner, road_files) = (self.planner.clone(), self.road_files.clone());
        Done {
            report,
            is_latched_safe,
            closures,
            snapshot: Snapshot { planner, road_files, version: self.checked },
        }
    }

    fn version(&self) -> Version {
        Version {
            map: self.planner.map().version(),
            rules: self.rules + self.planner.map().layers().speed_masks_seen,
        }
    }

    /// Brings the map into line with the closures file, and gives the closures if they have changed.
    fn enforce_closures(&mut self) -> Option<Closures> {
        self.closures.drop_expired();
        let closures = self.closures.closures();
        (closures.list() != self.planner.map().layers().closures).then(|| {
            enforce(&mut self.planner, |planner| planner.set_closures(closures.list()));
            closures.clone()
        })
    }

    fn run(&mut self, job: Job, now: f64) -> Report {
        let planner = &mut self.planner;
        match job {
            Job::SetMap(grid) => {
                let set = attempt(planner, |planner| planner.set_map(Arc::new(grid)));
                Report::MapSet(set.map(|()| *planner.grid().frame()))
            }
            Job::Patch(patches) => Report::Patched(attempt(planner, |planner| patches.apply(planner))),
            Job::SetMask(mask) => {
                let filter = mask.filter();
                enforce(planner, |planner| match mask {
                    Mask::Keepout(grid) => planner.set_keepout(Some(grid)),
                    Mask::Speed(mask) => planner.set_speed_mask(Some(mask)),
                });
                Report::MaskSet(filter)
            }
            Job::SetFootprint(footprint) => self.set_footprint(footprint),
            Job::Observe { scan, .. } => {
                enforce(planner, |planner| planner.observe(&scan, now));
                Report::Nothing
            }
            Job::ClearObstacles(call) => {
                enforce(planner, Planner::clear_obstacles);
                Report::Cleared(call)
            }
            Job::Amend(amendment) => {
                let verdict = amendment.apply(&mut self.closures, planner, &mut self.workspace);
                Report::Amended(amendment, verdict)
            }
            Job::ReadClosures => Report::ClosuresRead(self.closures.reload().map_err(text)),
            Job::Configure(change) => self.configure_all(change),
            Job::CheckAnswer(draft) => {
                let plan = draft.answer.outcome.as_ref();
                Report::Drafted {
                    is_outdated: plan.is_ok_and(|plan| !self.holds(plan, draft.made_on)),
                    draft,
                }
            }
            Job::CheckReview(reviewed) => {
                if let Some(expiry) = &reviewed.expiry {
                    enforce(planner, |planner| planner.apply_expiry(expiry));
                }
                let is_outdated = matches!(&reviewed.update, Ok(Update::Planned(plan)) if !self.holds(plan, reviewed.made_on));
                Report::Reviewed { reviewed, is_outdated }
            }
            Job::Reach(step) => Report::Reached(step),
        }
    }

    fn holds(&mut self, plan: &Plan, made_on: Version) -> bool {
        let current = self.version();
        made_on.still_holds(plan, &mut self.planner, current)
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
