//! From scans to what the robot knows of the floor about it.

mod dead_reckoning;
mod local_map;
mod view;

pub use dead_reckoning::Velocity;
pub(crate) use local_map::{LocalMap, MEMORY};
