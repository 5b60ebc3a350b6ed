//! A plan as rows, whose columns are the fields that JSON prints.

use std::f64::consts::{PI, TAU};
use std::io;

use serde::Serialize;
use serde_json::Value;

use super::outcome::Points;
use crate::certify::Plan;
use crate::geometry::{Planar, Point};
use crate::model::Request;

pub type Row = serde_json::Map<String, Value>;

pub fn row(item: &impl Serialize) -> io::Result<Row> {
    match serde_json::to_value(item)? {
        Value::Object(row) => Ok(row),
        _ => unreachable!("rows are made from structs"),
    }
}

/// A row for each waypoint, or for each key point.
pub fn points(plan: &Plan, points: Option<Points>) -> io::Result<Vec<Row>> {
    match points.unwrap_or(Points::Even) {
        Points::Key => plan.key_points.iter().map(row).collect(),
        Points::Even => plan.waypoints.iter().map(row).collect(),
    }
}

/// Turn left by `turn` radians, then drive `distance` metres to `to`.
#[derive(Serialize)]
struct Move {
    turn: f64,
    distance: f64,
    turn_degrees: f64,
    #[serde(flatten)]
    to: Point,
}

/// A row for each move between key points, or between waypoints.
pub fn moves(plan: &Plan, request: &Request, points: Option<Points>) -> io::Result<Vec<Row>> {
    if plan.key_points.iter().any(|key| key.yaw.is_some()) {
        return Err(io::Error::other(
            "--format polar turns on the spot at every point, which is not safe for a robot with a footprint or a turning radius; use csv",
        ));
    }
    let positions: Vec<_> = match points.unwrap_or(Points::Key) {
        Points::Key => plan.key_points.iter().map(|point| point.position).collect(),
        Points::Even => plan.waypoints.iter().map(|point| point.position).collect(),
    };
    let legs = positions.windows(2).filter(|leg| leg[0] != leg[1]).map(|leg| {
        let (from, to) = (leg[0], leg[1]);
        ((to - from).heading(), from.distance(to), to)
    });
    let last_turn = request.goal.yaw.zip(positions.last()).map(|(yaw, &goal)| (yaw, 0.0, goal));
    let mut heading = request.start.yaw.unwrap_or(0.0);
    legs.chain(last_turn)
        .map(|(direction, distance, to)| {
            let turn = PI - (PI - (direction - heading)).rem_euclid(TAU);
            heading = direction;
            row(&Move { turn, distance, turn_degrees: turn.to_degrees(), to })
        })
        .collect()
}

pub fn to_csv(rows: &[Row], with_header: bool) -> io::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    if let Some(first) = rows.first().filter(|_| with_header) {
        writer.write_record(first.keys())?;
    }
    for row in rows {
        writer.write_record(row.values().map(cell))?;
    }
    writer.into_inner().map_err(|error| error.into_error())
}

/// A spreadsheet would run text that begins like a formula, unless an apostrophe comes first.
fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => format!("'{text}"),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
