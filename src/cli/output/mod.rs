//! The forms in which a plan is printed.

mod json;
mod outcome;
pub mod table;
mod text;

use std::io::{self, Write};

pub use json::Cause;
pub use outcome::{Outcome, Points};
use serde::Serialize;
pub use text::headline;

use crate::io::order::{Address, order};
use crate::planner::Planner;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// A summary to read
    Text,
    /// Every figure and point, on one line
    Json,
    /// A row for each point
    Csv,
    /// The path as a line, and a feature for each point
    Geojson,
    /// A row for each move: turn, then drive straight
    Polar,
    /// A VDA 5050 order, on one line
    Vda5050,
}

/// How `bench` and `compare` print their figures.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum SummaryFormat {
    Text,
    Json,
}

/// The options that choose what is printed.
#[derive(clap::Args)]
pub struct Printing {
    /// How to print a plan [default: text, or json with --queries]
    #[arg(long, ignore_case = true, help_heading = "Output")]
    format: Option<Format>,
    /// Print only these points
    #[arg(long, ignore_case = true, help_heading = "Output")]
    points: Option<Points>,
    #[command(flatten)]
    address: Address,
}

impl Printing {
    pub fn printer<W: Write>(&self, out: W, is_batch: bool) -> Printer<W> {
        let format = self.format.unwrap_or(if is_batch { Format::Json } else { Format::Text });
        Printer {
            out,
            format,
            points: self.points,
            address: self.address.clone(),
            has_header: false,
            has_refused: false,
        }
    }
}

pub struct Printer<W> {
    out: W,
    format: Format,
    points: Option<Points>,
    address: Address,
    has_header: bool,
    /// Whether a plan was left out because it would not be safe in this format.
    pub has_refused: bool,
}

impl<W: Write> Printer<W> {
    /// Prints an `outcome` of `planner`, and returns the remarks that the format has no place for.
    pub fn print(&mut self, planner: &mut Planner, outcome: &Outcome) -> io::Result<Vec<String>> {
        let (out, points) = (&mut self.out, self.points);
        let query = outcome.label().map(|label| format!("query {label}: ")).unwrap_or_default();
        match (self.format, &outcome.result) {
            (Format::Text, _) => text::write(out, outcome, points)?,
            (Format::Json, _) => json::write(out, outcome, points)?,
            (Format::Geojson, _) => json::write_geo(out, outcome, points)?,
            (Format::Csv | Format::Polar | Format::Vda5050, Err(_)) => {}
            (Format::Vda5050, Ok(plan)) => {
                let every_waypoint = points == Some(Points::Even);
                match order(planner, outcome.request, plan, every_waypoint, &self.address, outcome.query) {
                    Ok(order) => writeln!(out, "{order}")?,
                    Err(refusal) => {
                        self.has_refused = true;
                        return Ok(vec![format!("{query}no order: {refusal}")]);
                    }
                }
            }
            (Format::Csv, Ok(plan)) => self.print_rows(outcome, table::points(plan, points))?,
            (Format::Polar, Ok(plan)) => {
                self.print_rows(outcome, table::moves(plan, outcome.request, points)?)?
            }
        }
        self.out.flush()?;
        if !matches!(self.format, Format::Csv | Format::Polar | Format::Vda5050) {
            return Ok(Vec::new());
        }
        Ok(outcome.remarks().iter().map(|remark| format!("{query}{}: {remark}", outcome.status())).collect())
    }

    fn print_rows(
        &mut self,
        outcome: &Outcome,
        rows: impl IntoIterator<Item = impl Serialize>,
    ) -> io::Result<()> {
        let rows = rows.into_iter().map(|row| Numbered { query: outcome.query, row });
        table::write_csv(&mut self.out, rows, &mut self.has_header)
    }
}

#[derive(Serialize)]
struct Numbered<T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    query: Option<usize>,
    #[serde(flatten)]
    row: T,
}
