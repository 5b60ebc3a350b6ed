//! Nav2's conventions, which the node and the plugins share, and all that the two plugins decide.
//!
//! It has no ROS type. The C interface wraps [`PlannerPlugin`] and [`ControllerPlugin`], and C++ classes wrap that.

mod body;
mod controller;
pub mod costmap;
pub mod error_codes;
mod filters;
mod foreign_path;
mod legs;
mod local_costmap;
mod observation_source;
mod parameters;
mod planner;
mod planner_host;
mod settings;
pub mod stack;
mod steering;
mod threads;

pub use body::{Body, BodyWatch};
pub use controller::{ControlError, ControlStep, ControllerPlugin};
pub use filters::{FilterInfo, KeepoutToggle};
pub use observation_source::ObservationSource;
pub use parameters::Parameters;
pub use planner::{GlobalCostmap, PlannerPlugin};
pub use planner_host::PlannerOutput;
pub use settings::{Note, Role};
pub use steering::Steering;
