//! From scans and point clouds to what stands about the robot, and what moves.

mod cloud;
mod column;
mod dead_reckoning;
mod floor;
mod local_map;
mod mapper;
mod observation;
mod range_image;
mod scan;
mod scan_matching;
mod sweep;
mod track;
mod tracker;
mod volume;

pub use cloud::Cloud;
pub use dead_reckoning::Velocity;
pub use floor::FloorFinder;
pub use mapper::{Mapper, Traffic};
pub use scan::Scan;
pub use sweep::{ScanFault, Sweep};
pub use track::Track;
pub(crate) use {
    local_map::LocalMap, local_map::MEMORY, observation::Coverage, observation::Observation, tracker::Tracker,
};
