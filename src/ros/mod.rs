//! The ROS 2 adapter.
//!
//! Three threads share nothing but channels. The [`inbox`] turns what DDS delivers into events, the
//! [`node`] decides and publishes without ever blocking, and the [`worker`] owns the planner.

mod arguments;
mod closures;
mod convert;
mod engine;
mod events;
mod goal;
mod inbox;
mod maps;
mod markers;
mod masks;
mod node;
mod order;
mod outbox;
mod parameters;
mod patches;
mod queue;
mod scans;
mod tf;
mod worker;

use std::process::ExitCode;

/// Why the node could not start or go on.
type Fatal = Box<dyn std::error::Error>;

/// Runs the `planner` node on the process's arguments, until SIGINT or SIGTERM.
pub fn planner_main() -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    match runtime.map_err(Fatal::from).and_then(|runtime| runtime.block_on(node::run())) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("planner: {error}");
            ExitCode::from(2)
        }
    }
}
