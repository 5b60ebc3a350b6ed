//! What a host decides over time: events and time in, effects out. It has no thread, timer or message type.
//!
//! The [`Coordinator`] runs a planner for a [`Host`], and the [`Supervisor`] runs a follower.

mod answer;
mod clock;
mod coordinator;
mod effect;
mod goal;
mod goal_status;
mod governor;
mod host;
mod job;
mod map_updater;
mod mission;
mod patches;
mod path_limit;
mod plan_gate;
mod query;
mod queue;
mod replanning;
mod route_memory;
mod snapshot;
mod supervisor;
mod tour;

pub use crate::planner::Workspace;
pub use answer::{Answer, PlanError};
pub use clock::{Moment, Rewind};
pub use coordinator::Coordinator;
pub use effect::Effect;
pub use goal_status::{GoalState, GoalStatus};
pub use governor::{ForeignLimit, Nav2Action};
pub use host::{Controller, Host};
pub use job::{Applied, Change, Job, JobDone, Mask, MaskKind};
pub use map_updater::{Files, MapUpdater};
pub use mission::{Mission, Update};
pub use patches::Patch;
pub use plan_gate::PlanGate;
pub use query::{Draft, Leg, MOST_GOALS, PendingRequest, Purpose, Query, QueryPlanner};
pub use replanning::{MissionStep, MissionStepDone};
#[doc(hidden)]
pub use route_memory::RouteMemory;
pub use snapshot::Snapshot;
pub use supervisor::{FollowerEffect, Supervisor};
pub use tour::{Tour, TourEvent};
