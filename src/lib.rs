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
#[doc(hidden)]
pub mod cli;
pub mod config;
pub mod control;
pub mod geometry;
mod io;
pub mod map;
mod model;
mod motion;
mod perceive;
mod planner;
#[cfg(feature = "ros")]
#[doc(hidden)]
pub mod ros;
pub mod route;
pub mod runtime;
pub mod search;
mod shape;

pub use certify::Plan;
pub use config::Config;
pub use geometry::Point;
pub use io::FormatProblem;
pub use model::{
    Cancel, Direction, End, Failure, Footprint, FootprintError, Gear, KeyPoint, Path, Pose, Progress,
    Request, Source, Stage, Status, Step, Waypoint,
};
pub use planner::{Expiry, Panic, Planner, RoadFileError, RoadFiles, SetupError, Trace, Workspace};
pub use runtime::{Mission, Update};
