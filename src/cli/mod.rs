//! The `clearway` command: plans on map files, without ROS.

mod bench;
mod check;
mod columns;
mod compare;
mod console;
mod itinerary;
mod nav2_settings;
mod output;
mod picture;
mod plan;
mod queries;
mod replay;
mod roadmap;
mod settings;
mod site;
mod target;
mod tracks;
mod world;
mod xml;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use clap::Parser;

const SOME_FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;
/// What a shell reports for any command whose reader has gone.
const CLOSED_PIPE: u8 = 141;

/// Plans paths that keep a robot's radius plus margin from every obstacle.
#[derive(Parser)]
#[command(
    name = "clearway",
    version,
    after_help = "Exit status: 0 done, 1 some plan or check failed, 2 bad input."
)]
enum Command {
    /// Plan on a map_server map
    Plan(Box<plan::Args>),
    /// Find what keeps a robot from the places of a site, and time each trip
    Check(Box<check::Args>),
    /// Plan again from a snapshot, as it was or with a change
    Replay(Box<replay::Args>),
    /// Run every route finder on the same trips, and recommend one
    Compare(Box<compare::Args>),
    /// Write the road network of a map as GeoJSON, and draw it
    Roadmap(Box<roadmap::Args>),
    /// Time the grid search on a Moving AI benchmark
    Bench(bench::Args),
    /// Print a Gazebo world with the map's walls and a robot
    World(world::Args),
    /// Draw planned against driven tracks
    Tracks(tracks::Args),
    #[command(hide = true)]
    Nav2Settings,
}

/// Runs the command that the process's arguments give.
pub fn main() -> ExitCode {
    let mut out = BufWriter::new(io::stdout().lock());
    let succeeded = match Command::parse() {
        Command::Plan(args) => plan::run(&args, &mut out),
        Command::Check(args) => check::run(&args, &mut out),
        Command::Replay(args) => replay::run(&args, &mut out),
        Command::Compare(args) => compare::run(&args, &mut out),
        Command::Roadmap(args) => roadmap::run(&args, &mut out),
        Command::Bench(args) => bench::run(&args, &mut out),
        Command::World(args) => world::run(&args, &mut out),
        Command::Tracks(args) => tracks::run(&args),
        Command::Nav2Settings => nav2_settings::run(&mut out),
    };
    match succeeded.and_then(|all| Ok(out.flush().map(|()| all)?)) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => SOME_FAILED.into(),
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) => {
            CLOSED_PIPE.into()
        }
        Err(error) => {
            console::tell(format_args!("error: {error:#}"));
            BAD_INPUT.into()
        }
    }
}
