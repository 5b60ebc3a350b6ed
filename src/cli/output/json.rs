//! JSON and GeoJSON, a line for each plan.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use super::outcome::{Outcome, Points};
use super::table;
use crate::geometry::Point;
use crate::model::{Blockage, KeyPoint, Path, Status, Waypoint};

/// Raised when a field changes its meaning or goes.
const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
struct Report<'a> {
    format_version: u32,
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(flatten)]
    cause: Option<Cause>,
    planning_time: f64,
    #[serde(flatten)]
    path: Option<&'a Path>,
}

#[derive(Serialize)]
pub struct Cause {
    blocked_by: &'static str,
    blocker_name: Option<String>,
    blocked_at: Point,
    pinch: Option<Value>,
}

impl From<Blockage> for Cause {
    fn from(Blockage { by, at, pinch, .. }: Blockage) -> Self {
        let pinch = pinch
            .map(|it| json!({ "x": at.x, "y": at.y, "width": it.width, "widest_robot": it.widest_robot }));
        Self { blocked_by: by.kind(), blocker_name: by.name().map(Into::into), blocked_at: at, pinch }
    }
}

impl<'a> Report<'a> {
    fn of(outcome: &'a Outcome) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            status: outcome.status(),
            message: Some(outcome.remarks().join("; ")).filter(|message| !message.is_empty()),
            cause: outcome.blockage().map(Cause::from),
            planning_time: outcome.planning_time,
            path: outcome.result.as_deref().ok(),
        }
    }
}

/// The report without its lists of points, which may be too long to hold twice.
fn figures(outcome: &Outcome) -> io::Result<table::Row> {
    let path = outcome.result.as_deref().ok().map(|path| Path {
        via_distances: path.via_distances.clone(),
        stops: path.stops.clone(),
        fallbacks: path.fallbacks.clone(),
        steps: path.steps.clone(),
        detour: None,
        milestones: Vec::new(),
        key_points: Vec::new(),
        waypoints: Vec::new(),
        ..*path
    });
    let mut figures = table::row(&Report { path: path.as_ref(), ..Report::of(outcome) })?;
    figures.retain(|field, _| !["key_points", "waypoints"].contains(&field.as_str()));
    Ok(figures)
}

#[derive(Serialize)]
struct WithPoints<'a> {
    #[serde(flatten)]
    figures: table::Row,
    #[serde(skip_serializing_if = "Option::is_none")]
    key_points: Option<&'a [KeyPoint]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    waypoints: Option<&'a [Waypoint]>,
}

pub fn write(out: &mut impl Write, outcome: &Outcome, points: Option<Points>) -> io::Result<()> {
    let (Some(points), Ok(plan)) = (points, &outcome.result) else {
        return write_line(out, &Report::of(outcome));
    };
    let key_points = (points == Points::Key).then_some(&plan.key_points[..]);
    let waypoints = (points == Points::Even).then_some(&plan.waypoints[..]);
    write_line(out, &WithPoints { figures: figures(outcome)?, key_points, waypoints })
}

#[derive(Serialize)]
#[serde(tag = "type")]
struct Feature<T> {
    geometry: Option<Geometry>,
    properties: T,
}

#[derive(Serialize)]
#[serde(tag = "type", content = "coordinates")]
enum Geometry {
    Point([f64; 2]),
    LineString(Vec<[f64; 2]>),
}

/// The first feature is the path, with no geometry after a failure. The points follow.
pub fn write_geo(out: &mut impl Write, outcome: &Outcome, points: Option<Points>) -> io::Result<()> {
    let points = || outcome.result.iter().flat_map(|plan| table::points(plan, points));
    let mut line = Vec::from_iter(points().map(|point| point.coordinates()));
    // A line needs two positions, even where the start is the goal.
    if let [only] = line[..] {
        line.push(only);
    }
    let geometry = (!line.is_empty()).then_some(Geometry::LineString(line));
    write!(out, r#"{{"type":"FeatureCollection","features":["#)?;
    serde_json::to_writer(&mut *out, &Feature { geometry, properties: figures(outcome)? })?;
    for point in points() {
        write!(out, ",")?;
        let geometry = Some(Geometry::Point(point.coordinates()));
        serde_json::to_writer(&mut *out, &Feature { geometry, properties: point })?;
    }
    writeln!(out, "]}}")
}

fn write_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}
