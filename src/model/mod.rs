//! What is asked of the planner, and what it answers.

mod blockage;
mod budget;
mod dock;
mod failure;
mod footprint;
mod name;
mod operation;
mod path;
mod progress;
mod request;
mod step;
mod stopwatch;

pub use blockage::{Advice, Blockage, Blocker, Cause, Detour, Pinch};
pub use budget::Budget;
pub use dock::Approach;
pub use failure::{End, Failure, OneWayRule, Status};
pub use footprint::{Footprint, FootprintError};
pub use operation::{Operation, ScheduledOperation, Trigger};
pub use path::{Gear, KeyPoint, Path, Source, Stage, TourStop, Waypoint};
pub use progress::Progress;
pub use request::{Cancel, Pose, Request};
pub use step::{Direction, Milestone, Step};
pub(crate) use {dock::Dock, name::is_name, path::SPIN_GAP, stopwatch::Stopwatch};
