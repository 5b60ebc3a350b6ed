//! Prints the tables of docs/benchmarks.md: those that the arguments name, or all.

mod changes;
mod corners;
mod maps;
mod replanning;
mod site;
mod weights;

use std::time::Instant;

use anyhow::Result;
use clap::{Parser, ValueEnum};

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    /// Three rules for diagonal steps
    Corners,
    /// Heuristic weights at several inflation radii
    Weights,
    /// A small change to a large map, against a full rebuild
    Changes,
    /// D* Lite against plans from nothing
    Replanning,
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
    site: site::Site,
}

fn main() -> Result<()> {
    let Arguments { tables, site, .. } = Arguments::parse();
    if cfg!(debug_assertions) {
        eprintln!("This is not a release build, so its times say little.");
    }
    for table in if tables.is_empty() { Table::value_variants() } else { &tables } {
        match table {
            Table::Corners => corners::print()?,
            Table::Weights => weights::print()?,
            Table::Changes => changes::print(&site)?,
            Table::Replanning => replanning::print(&site)?,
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

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}
