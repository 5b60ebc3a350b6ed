//! What a host decides over time: events and time in, effects out.

mod mission;

pub use mission::{Mission, Update};
