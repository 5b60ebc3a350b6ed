//! The files that users bring and keep, and the orders that they send.

mod closures;
mod error;
mod graph;
mod map;
pub mod order;
mod parameters;
mod places;
mod road_files;
mod setup;
mod shared_closures;
pub(crate) mod text;
pub(crate) mod versioned;
mod yaml_tree;

pub use error::FileError;
pub use graph::GraphFile;
pub use map::Scenario;
pub use parameters::{NoSection, use_sim_time};
pub use road_files::RoadFiles;
pub use setup::SetupError;
pub use shared_closures::ClosureFile;
