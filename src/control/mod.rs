//! From what a local planner proposes to what the wheels are told.

pub mod follow;
mod limits;
mod safety_filter;
mod stopping;

pub use crate::perceive::Velocity;
pub(crate) use limits::braked;
pub(crate) use safety_filter::STANDING;
pub use safety_filter::{Command, MissingInput, SafetyFilter};
pub use stopping::Hazard;
