//! Searches that draw points at random. One seed gives one answer, whatever was asked before.

mod prm;
mod rrt_connect;
mod rrt_star;
mod sampler;
mod tree;

pub use prm::ProbabilisticRoadmap;
pub use rrt_connect::connect;
pub use rrt_star::improve;
pub use sampler::Sampler;
pub use tree::{Tree, side_to_grow};

/// The budget is checked once in this many draws.
pub const CHECK_EVERY: usize = 32;
