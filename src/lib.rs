//! A global planner whose paths never come nearer an obstacle than the robot's radius plus margin.
//!
//! A [`Planner`] prepares a [`map::OccupancyGrid`] for the robot of a [`Config`], and answers each
//! [`Request`] with a certified [`Plan`] or a [`Failure`]. A [`Mission`] keeps one goal's plan up to date
//! while the map changes, and [`follow`] drives it.
//!
//! ```
#![doc = include_str!("../examples/plan.rs")]
//! ```

#[doc(hidden)]
pub mod cli;
pub mod config;
pub mod control;
mod ends;
mod failure;
pub mod follow;
mod footprint;
pub mod map;
mod mission;
mod path;
mod perceive;
mod plan;
mod planner;
mod request;
pub mod roadmap;
#[cfg(feature = "ros")]
#[doc(hidden)]
pub mod ros;
pub mod search;
mod steer;
mod step;
mod stopwatch;
mod text;
mod versioned;

pub use config::Config;
pub use failure::{End, Failure, Status};
pub use footprint::{Footprint, FootprintError};
pub use mission::{Mission, Progress, Update};
pub use path::Plan;
pub use plan::{Gear, KeyPoint, Path, Source, Stage, Waypoint};
pub use planner::{Expiry, Panic, Planner, RoadFileError, RoadFiles, SetupError, Trace, Workspace};
pub use request::{Cancel, Point, Pose, Request};
pub use step::{Direction, Step};
pub use versioned::FormatProblem;
