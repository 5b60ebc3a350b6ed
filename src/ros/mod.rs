//! The two ROS 2 nodes, which host the [`runtime`](crate::runtime): conversion, topics, timers and threads.

mod common;
mod follower;
mod planner;

use std::process::ExitCode;

use common::log::Fatal;

/// Runs the `planner` node on the process's arguments, until SIGINT or SIGTERM.
pub fn planner_main() -> ExitCode {
    main("planner", planner::run())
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
