//! What a host decides over time: events and time in, effects out.

mod mission;
mod supervisor;

pub use mission::{Mission, Update};
pub use supervisor::{FollowerEffect, Supervisor};
