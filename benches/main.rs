//! Prints the tables of docs/benchmarks.md: those that the arguments name, or all.

mod bodies;
mod causes;
mod changes;
mod control;
mod corners;
mod finders;
mod maps;
mod plans;
mod repeats;
mod replanning;
mod roads;
mod scaling;
mod site;
mod soak;
mod suite;
mod weights;

// The tests' simulator, of which this needs only a part.
#[path = "../tests/core/arena.rs"]
#[allow(dead_code)]
mod arena;
#[path = "../tests/core/missions.rs"]
mod missions;
#[path = "../tests/core/oracle.rs"]
#[allow(dead_code)]
mod oracle;
#[path = "../tests/core/scene.rs"]
#[allow(dead_code)]
mod scene;
#[path = "../tests/core/sweep.rs"]
#[allow(dead_code)]
mod sweep;

use std::time::Instant;

use anyhow::Result;
use clap::{Parser, ValueEnum};

/// A time is the least of this many runs, since other work on the machine only ever adds to it.
const PASSES: usize = 3;

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    /// Whole plans and their stages, beside a plain A*
    Plans,
    /// Requests that are asked again as the robot drives
    Repeats,
    /// Every route finder on the same trips
    Finders,
    /// The AGV and the cart against the round robot
    Bodies,
    /// A site check, and refusals with their causes
    Causes,
    /// Extracting a road network, and planning on it
    Roads,
    /// Small maps against large ones
    Scaling,
    /// Three rules for diagonal steps
    Corners,
    /// Heuristic weights at several inflation radii
    Weights,
    /// A small change to a large map, against a full rebuild
    Changes,
    /// D* Lite against plans from nothing
    Replanning,
    /// The local planners among people, and the time of a control step
    Control,
    /// Hours of missions among people
    Soak,
}

/// Prints benchmark tables as Markdown
#[derive(Parser)]
#[command(bin_name = "./run bench")]
struct Arguments {
    /// The tables to print; all by default
    #[arg(value_name = "TABLE")]
    tables: Vec<Table>,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
    #[command(flatten)]
    suite: suite::Suite,
    #[command(flatten)]
    site: site::Site,
    #[command(flatten)]
    soak: soak::Soak,
}

fn main() -> Result<()> {
    let Arguments { tables, suite, site, soak, .. } = Arguments::parse();
    if cfg!(debug_assertions) {
        eprintln!("This is not a release build, so its times say little.");
    }
    for table in if tables.is_empty() { Table::value_variants() } else { &tables } {
        match table {
            Table::Plans => plans::print(&suite)?,
            Table::Repeats => repeats::print(&suite)?,
            Table::Finders => finders::print(&suite)?,
            Table::Bodies => bodies::print(&suite)?,
            Table::Causes => causes::print(&suite)?,
            Table::Roads => roads::print(&suite)?,
            Table::Scaling => scaling::print()?,
            Table::Corners => corners::print()?,
            Table::Weights => weights::print()?,
            Table::Changes => changes::print(&site)?,
            Table::Replanning => replanning::print(&site)?,
            Table::Control => control::print(),
            Table::Soak => soak::print(&soak),
        }
    }
    Ok(())
}

/// Starts a Markdown table under a heading.
fn print_header(title: &str, columns: &[&str]) {
    println!("\n## {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

/// Runs `work`, and adds its time in milliseconds to `times`.
fn timed<T>(times: &mut Vec<f64>, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let result = work();
    times.push(1e3 * began.elapsed().as_secs_f64());
    result
}

/// Runs `work`, and gives the most megabytes of heap that it held at once.
fn peak_megabytes<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let before = HEAP.current_usage();
    HEAP.reset_peak_usage();
    (work(), (HEAP.peak_usage() - before) as f64 / 1e6)
}

/// The value that 99% of `values` do not exceed.
fn p99(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() * 99).div_ceil(100) - 1]
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}
