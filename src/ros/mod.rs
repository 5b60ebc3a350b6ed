//! The ROS 2 adapter.
//!
//! The [`inbox`] turns what DDS delivers into events, the [`node`] decides and publishes without ever
//! blocking, and the [`engine`] makes changes and checks plans. The robot's [`replanning`] and other clients'
//! [`questions`] each work on a [`snapshot`]. All five have a thread, and a sixth accepts [`actions`].

mod action;
mod actions;
mod arguments;
mod clock;
mod closures;
mod convert;
mod dispatcher;
mod engine;
mod events;
mod follower;
mod footprints;
mod goal;
mod home;
mod inbox;
mod maps;
mod markers;
mod masks;
mod nav2;
mod node;
mod order;
mod outbox;
mod parameters;
mod patches;
mod questions;
mod queue;
mod replanning;
mod roads;
mod routes;
mod scans;
mod snapshot;
mod tf;
mod worker;

use std::process::ExitCode;

/// Why the node could not start or go on.
type Fatal = Box<dyn std::error::Error>;

/// Runs the `planner` node on the process's arguments, until SIGINT or SIGTERM.
pub fn planner_main() -> ExitCode {
    main("planner", node::run())
}

/// Runs the `follower` node on the process's arguments, until SIGINT, SIGTERM or SIGHUP.
pub fn follower_main() -> ExitCode {
    main("follower", follower::run())
}

fn main(program: &str, node: impl Future<Output = Result<(), Fatal>>) -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    match runtime.map_err(Fatal::from).and_then(|runtime| runtime.block_on(node)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{program}: {error}");
            ExitCode::from(2)
        }
    }
}
