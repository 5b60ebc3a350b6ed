//! JSON and GeoJSON, a line for each plan.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Value, json};

use super::outcome::{Outcome, Points};
use super::table;
use crate::geometry::Point;
use crate::model::{Blockage, Path, Status};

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

    fn without(&self, fields: &[&str]) -> io::Result<Value> {
        let mut object = table::row(self)?;
        object.retain(|field, _| !fields.contains(&field.as_str()));
        Ok(object.into())
    }
}

pub fn write(out: &mut impl Write, outcome: &Outcome, points: Option<Points>) -> io::Result<()> {
    let report = Report::of(outcome);
    match points {
        None => write_line(out, &report),
        Some(Points::Key) => write_line(out, &report.without(&["waypoints"])?),
        Some(Points::Even) => write_line(out, &report.without(&["key_points"])?),
    }
}

/// The first feature is the path, with no geometry after a failure. The points follow.
pub fn write_geo(out: &mut impl Write, outcome: &Outcome, points: Option<Points>) -> io::Result<()> {
    let feature =
        |geometry, properties| json!({ "type": "Feature", "geometry": geometry, "properties": properties });
    let place = |row: &table::Row| json!([row["x"], row["y"]]);
    let rows = outcome.result.as_ref().map_or(Ok(Vec::new()), |plan| table::points(plan, points))?;
    let line = match &rows[..] {
        [] => Value::Null,
        // A line needs two positions, even where the start is the goal.
        [only] => json!({ "type": "LineString", "coordinates": [place(only), place(only)] }),
        _ => json!({ "type": "LineString", "coordinates": rows.iter().map(place).collect::<Value>() }),
    };
    let mut features = vec![feature(line, Report::of(outcome).without(&["waypoints", "key_points"])?)];
    for row in rows {
        features.push(feature(json!({ "type": "Point", "coordinates": place(&row) }), row.into()));
    }
    write_line(out, &json!({ "type": "FeatureCollection", "features": features }))
}

fn write_line(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}
