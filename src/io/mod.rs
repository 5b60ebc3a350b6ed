//! The files that users bring and keep, and the orders that they send.

mod closures;
mod error;
mod graph;
pub(crate) mod home;
mod map;
mod node_settings;
pub mod order;
mod parameters;
mod places;
mod road_files;
mod setup;
mod snapshot;
mod snapshot_keeper;
pub(crate) mod text;
pub(crate) mod versioned;
mod yaml_tree;

pub use closures::ClosureFile;
pub use error::FileError;
pub use graph::GraphFile;
#[cfg(feature = "cli")]
pub(crate) use graph::MAX_GRAPH_MEGABYTES;
pub use map::Scenario;
pub use node_settings::{FollowerNodeConfig, Nav2Config, NodeConfig, NodeSettings, SnapshotsConfig};
pub use parameters::{NoSection, use_sim_time};
pub use road_files::RoadFiles;
pub use setup::{SetupError, check_masks};
pub use snapshot_keeper::SnapshotKeeper;
