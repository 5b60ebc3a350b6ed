//! A global planner whose paths never come nearer an obstacle than the robot's radius plus margin.

pub mod config;
mod failure;
pub mod map;
mod plan;
mod request;
mod text;

pub use config::Config;
pub use failure::{End, Failure, Status};
pub use plan::{KeyPoint, Path, Source, Stage, Waypoint};
pub use request::{Cancel, Point, Pose, Request};
