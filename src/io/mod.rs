//! The files that users bring and keep, and the orders that they send.

mod closures;
mod graph;
mod map;
#[cfg(feature = "cli")]
pub(crate) mod order;
mod parameters;
mod places;
mod road_files;
mod setup;
mod shared_closures;
pub(crate) mod text;
pub(crate) mod versioned;
mod yaml_tree;

pub use closures::{ClosureFileError, ClosureFileProblem};
pub use graph::{GraphFile, GraphProblem};
pub use map::{MapFileError, MapFileProblem, Scenario};
pub use parameters::{ConfigFileError, ConfigFileProblem, use_sim_time};
pub use places::PlacesProblem;
pub use road_files::{RoadFileError, RoadFiles};
pub use setup::SetupError;
pub use shared_closures::ClosureFile;
pub use versioned::FormatProblem;
