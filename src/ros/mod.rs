//! The ROS 2 adapter.

mod action;
mod actions;
mod closures;
mod common;
mod dispatcher;
mod engine;
mod events;
mod follower;
mod goal;
mod maps;
mod markers;
mod masks;
mod nav2;
mod node;
mod order;
mod outbox;
mod patches;
mod questions;
mod queue;
mod replanning;
mod roads;
mod routes;
mod snapshot;
mod worker;

use std::process::ExitCode;

use common::log::Fatal;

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
