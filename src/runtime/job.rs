//! The map updater's work, and its reports.

use std::sync::Arc;

use super::answer::PlanError;
use super::host::Host;
use super::patches::Patches;
use super::query::{Draft, Query};
use super::replanning::MissionStepDone;
use super::snapshot::{PublishedPlan, Snapshot};
use crate::geometry::Point;
use crate::map::{Closure, Frame, OccupancyGrid, SpeedMask};
use crate::model::Request;
use crate::perceive::{Sweep, Track};

/// A mask that comes apart from the map. `None` turns it off.
#[derive(Clone, strum::EnumDiscriminants)]
#[strum_discriminants(name(MaskKind), derive(strum::Display), allow(missing_docs), doc = "Which mask.")]
#[allow(missing_docs)]
pub enum Mask {
    #[strum_discriminants(strum(to_string = "keep-out"))]
    Keepout(Option<Arc<OccupancyGrid>>),
    #[strum_discriminants(strum(to_string = "speed"))]
    Speed(Option<SpeedMask>),
}

/// A change to what plans are made on.
#[allow(missing_docs)]
pub enum Change<H: Host> {
    Map(OccupancyGrid),
    Mask(Mask),
    /// In the map frame.
    Sweep(Sweep),
    Edit(H::Edit),
}

/// What came of a change.
#[allow(missing_docs)]
pub enum Applied<H: Host> {
    Map(Result<Frame, String>),
    Patches(Result<(), String>),
    Mask(MaskKind),
    /// What moves, and the centre of each cell of the obstacle layer, which is `resolution` metres wide.
    Sweep {
        tracks: Vec<Track>,
        obstacles: Vec<Point>,
        resolution: f64,
    },
    Edit(H::Edited),
}

pub enum Task<H: Host> {
    Apply(Change<H>),
    Patch(Patches),
    CheckAnswer(Box<Draft<H>>),
    CheckMissionStep(Box<MissionStepDone>),
    Barrier(Barrier<H>),
}

/// What the coordinator does once every earlier change is in force, and the robot's plan checked against it.
pub enum Barrier<H: Host> {
    Query(Query<H>),
    StartMission(Request),
    Replan,
    MissionStep,
    /// Tell the follower that its plan still holds.
    Heartbeat,
    Call(H::Call),
}

/// A task for the [`MapUpdater`](super::MapUpdater), with what the coordinator knew as it started.
pub struct Job<H: Host> {
    pub(super) task: Task<H>,
    /// Seconds on the host's clock.
    pub(super) now: f64,
    /// If so, the mission decides which scanned obstacles expire.
    pub(super) has_mission: bool,
    pub(super) published: Option<PublishedPlan>,
}

/// A plan `is_outdated` if it must be made again.
pub enum Report<H: Host> {
    Nothing,
    Applied(Applied<H>),
    AnswerChecked { draft: Box<Draft<H>>, is_outdated: bool },
    MissionStepChecked { done: Box<MissionStepDone>, is_outdated: bool },
    Passed(Barrier<H>),
}

/// What came of a [`Job`].
pub struct JobDone<H: Host> {
    pub(super) report: Report<H>,
    /// Why the published plan is no longer safe, if that is so.
    pub(super) spoilt: Option<PlanError>,
    /// Those in force, if they have changed.
    pub(super) closures: Option<Vec<Closure>>,
    /// `None` until there is a map.
    pub(super) snapshot: Option<Snapshot>,
}
