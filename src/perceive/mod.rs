//! From scans and point clouds to what stands about the robot, and what moves.

mod cloud;
mod dead_reckoning;
mod local_map;
mod mapper;
mod observation;
mod scan;
mod scan_matching;
mod sweep;
mod track;
mod tracker;

pub use cloud::Cloud;
pub use dead_reckoning::Velocity;
pub use mapper::{Mapper, Traffic};
pub use scan::Scan;
pub use sweep::{ScanFault, Sweep};
pub use track::Track;
pub(crate) use {
    local_map::LocalMap, local_map::MEMORY, observation::Coverage, observation::Observation, tracker::Tracker,
};
