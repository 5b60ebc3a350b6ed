//! Prints the tables of docs/benchmarks.md: those that the arguments name, or all.

mod corners;
mod maps;
mod weights;

use anyhow::Result;
use clap::{Parser, ValueEnum};

#[derive(Clone, Copy, ValueEnum)]
enum Table {
    /// Three rules for diagonal steps
    Corners,
    /// Heuristic weights at several inflation radii
    Weights,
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
}

fn main() -> Result<()> {
    let Arguments { tables, .. } = Arguments::parse();
    if cfg!(debug_assertions) {
        eprintln!("This is not a release build, so its times say little.");
    }
    for table in if tables.is_empty() { Table::value_variants() } else { &tables } {
        match table {
            Table::Corners => corners::print()?,
            Table::Weights => weights::print()?,
        }
    }
    Ok(())
}

/// Starts a Markdown table under a heading.
fn print_header(title: &str, columns: &[&str]) {
    println!("\n## {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}
