//! A survey as text, JSON and CSV.

use std::io::{self, Write};

use serde::Serialize;

use crate::cli::output::{Cause, table};
use crate::config::Config;
use crate::geometry::Point;
use crate::model::{Failure, Status};
use crate::planner::survey::{Finding, Survey, Trip};
use crate::route::roads::Place;

/// Raised when a field changes its meaning or goes.
const FORMAT_VERSION: u32 = 1;
const COLUMNS: [&str; 12] = [
    "kind",
    "place",
    "x",
    "y",
    "blocked_by",
    "width",
    "from",
    "to",
    "status",
    "length",
    "duration",
    "message",
];

#[derive(Serialize)]
pub struct Report<'a> {
    format_version: u32,
    summary: String,
    places: Vec<Named<'a>>,
    findings: &'a [Finding],
    /// A row for each start.
    trips: Vec<Vec<Entry<'a>>>,
}

#[derive(Serialize)]
struct Named<'a> {
    name: &'a str,
    #[serde(flatten)]
    at: Point,
}

#[derive(Serialize)]
struct Entry<'a> {
    from: &'a str,
    to: &'a str,
    status: Status,
    length: Option<f64>,
    duration: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(flatten)]
    cause: Option<Cause>,
}

impl<'a> Entry<'a> {
    fn new(from: &'a Place, to: &'a Place, outcome: &Result<Trip, Failure>) -> Self {
        let (trip, failure) = (outcome.as_ref().ok(), outcome.as_ref().err());
        Self {
            from: &from.name,
            to: &to.name,
            status: failure.map_or(Status::Ok, Failure::status),
            length: trip.map(|trip| trip.length),
            duration: trip.map(|trip| trip.duration),
            message: failure.map(Failure::to_string),
            cause: failure.and_then(Failure::blockage).map(Cause::from),
        }
    }
}

impl<'a> Report<'a> {
    pub fn new(survey: &'a Survey, places: &'a [Place], config: &Config) -> Self {
        let row = |(from, trips): (&'a Place, &Vec<_>)| {
            places.iter().zip(trips).map(|(to, trip)| Entry::new(from, to, trip)).collect()
        };
        let trips: Vec<Vec<Entry>> = places.iter().zip(&survey.trips).map(row).collect();
        let between = || trips.iter().flatten().filter(|trip| trip.from != trip.to);
        let summary = format!(
            "{} of {} trips have a plan, for a robot that needs a gap of {:.2} m. Findings: {}",
            between().filter(|trip| trip.status == Status::Ok).count(),
            between().count(),
            2.0 * config.inflation_radius(),
            survey.findings.len(),
        );
        let places =
            places.iter().map(|place| Named { name: &place.name, at: place.pose.position }).collect();
        Self { format_version: FORMAT_VERSION, summary, places, findings: &survey.findings, trips }
    }

    pub fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "{}", self.summary)?;
        for Finding { kind, message, .. } in self.findings {
            writeln!(out, "\n{kind}: {message}")?;
        }
        if self.places.len() > 1 {
            self.write_matrix(out, "Seconds", |trip| trip.duration)?;
            self.write_matrix(out, "Metres", |trip| trip.length)?;
        }
        Ok(())
    }

    /// Names come last in their rows, where their widths cannot upset the columns.
    fn write_matrix(
        &self,
        out: &mut impl Write,
        unit: &str,
        figure: fn(&Entry) -> Option<f64>,
    ) -> io::Result<()> {
        let cell = |trip| format!("{:>7}", figure(trip).map_or("-".into(), |figure| format!("{figure:.1}")));
        let numbers = String::from_iter((1..=self.places.len()).map(|number| format!("{number:>7}")));
        writeln!(out, "\n{unit}, from each row's place to each column's\n    {numbers}")?;
        for (number, row) in (1..).zip(&self.trips) {
            writeln!(out, "{number:>4}{}  {}", String::from_iter(row.iter().map(cell)), row[0].from)?;
        }
        Ok(())
    }

    pub fn write_csv(&self, out: &mut impl Write) -> io::Result<()> {
        let mut rows = self.findings.iter().map(table::row).collect::<io::Result<Vec<_>>>()?;
        for trip in self.trips.iter().flatten().filter(|trip| trip.from != trip.to) {
            let mut row = table::row(trip)?;
            row.insert("kind".into(), "trip".into());
            rows.push(row);
        }
        let in_columns = |row: &mut table::Row| {
            COLUMNS.map(|name| (name.to_owned(), row.remove(name).unwrap_or_default()))
        };
        writeln!(out, "{}", COLUMNS.join(","))?;
        table::write_csv(out, rows.iter_mut().map(|row| table::Row::from_iter(in_columns(row))), &mut true)
    }
}
