//! Driving a plan. The [`Follower`] cuts it into legs, a local planner proposes velocities along each,
//! and the [`SafetyFilter`] makes the command.

mod dwa;
mod follower;
mod leg;
mod limits;
mod local_planner;
mod path_tracker;
mod potential_field;
mod safety_filter;
mod sidestep;
mod stall;
mod stopping;
mod teb;
mod vfh;
mod yielding;

pub use crate::perceive::Velocity;
pub use follower::{Follower, Outcome};
pub use safety_filter::{Command, MissingInput, SafetyFilter};
pub use stopping::Hazard;
