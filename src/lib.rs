//! A global planner whose paths never come nearer an obstacle than the robot's radius plus margin.
//!
//! A [`Planner`] prepares a [`map::OccupancyGrid`] for the robot of a [`Config`], and answers each
//! [`Request`] with a certified [`Plan`] or a [`Failure`]. A [`Mission`] keeps one goal's plan up to date
//! while the map changes, and [`control`] drives it.
//!
//! ```
#![doc = include_str!("../examples/plan.rs")]
//! ```

mod certify;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod config;
pub mod control;
pub mod geometry;
pub mod io;
pub mod map;
mod model;
mod motion;
pub mod nav2;
pub mod perceive;
mod planner;
#[cfg(feature = "ros")]
#[doc(hidden)]
pub mod ros;
mod route;
pub mod runtime;
mod search;
mod shape;

pub use certify::Plan;
pub use config::Config;
pub use geometry::Point;
pub use io::SetupError;
pub use model::{
    Advice, Approach, Blockage, Blocker, Cancel, Cause, Detour, Direction, End, Failure, Footprint,
    FootprintError, Gear, KeyPoint, Milestone, OneWayRule, Operation, Path, Pinch, Pose, Progress, Request,
    ScheduledOperation, Source, Stage, Status, Step, TourStop, Trigger, Waypoint,
};
pub use planner::{MOST_STOPS, Panic, Planner, Recording, Trace, survey};
pub use route::roads;
pub use runtime::{Mission, Update};

/// What the project's own tests and benchmarks reach into. It may change in any release.
#[doc(hidden)]
pub mod internals {
    pub use crate::map::Mask;
    pub use crate::model::Budget;
    pub use crate::route::Router;
    pub use crate::runtime::RouteMemory;
    pub use crate::search::CellRoute;
}
