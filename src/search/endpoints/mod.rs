//! Awkward ends: from the points that were asked for to points that the robot can reach.

mod escape;
mod goal;
mod refusal;
mod resolved;
mod stop;

pub use escape::leads_out;
pub use refusal::{crosses_an_obstacle, occupied, stuck};
pub use resolved::{ResolvedRequest, targets};
pub use stop::{Stop, attachments};
