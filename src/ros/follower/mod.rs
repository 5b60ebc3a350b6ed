//! The `follower` node: the host of a [`Supervisor`](crate::runtime::Supervisor).

mod command_publisher;
mod node;
mod plans;
mod sensor_cache;

pub use node::run;
