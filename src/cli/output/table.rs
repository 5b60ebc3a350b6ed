//! A plan as rows, whose columns are the fields that JSON prints.

use std::f64::consts::{PI, TAU};
use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

use super::outcome::Points;
use crate::certify::Plan;
use crate::geometry::{Planar, Point};
use crate::model::{KeyPoint, Request, Waypoint};

pub type Row = serde_json::Map<String, Value>;

pub fn row(item: &impl Serialize) -> io::Result<Row> {
    match serde_json::to_value(item)? {
        Value::Object(row) => Ok(row),
        _ => unreachable!("rows are made from structs"),
    }
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum PlanPoint<'a> {
    Key(&'a KeyPoint),
    Even(&'a Waypoint),
}

impl PlanPoint<'_> {
    fn position(&self) -> Point {
        match self {
            Self::Key(point) => point.position,
            Self::Even(point) => point.position,
        }
    }

    pub fn coordinates(&self) -> [f64; 2] {
        self.position().coords.into()
    }
}

/// Each waypoint, or each key point.
pub fn points(plan: &Plan, points: Option<Points>) -> impl Iterator<Item = PlanPoint<'_>> {
    let (keys, even) = if points == Some(Points::Key) {
        (&plan.key_points[..], &[][..])
    } else {
        (&[][..], &plan.waypoints[..])
    };
    keys.iter().map(PlanPoint::Key).chain(even.iter().map(PlanPoint::Even))
}

/// Turn left by `turn` radians, then drive `distance` metres to `to`.
#[derive(Serialize)]
pub struct Move {
    turn: f64,
    distance: f64,
    turn_degrees: f64,
    #[serde(flatten)]
    to: Point,
}

/// Each move between key points, or between waypoints.
pub fn moves(plan: &Plan, request: &Request, chosen: Option<Points>) -> io::Result<Vec<Move>> {
    if plan.key_points.iter().any(|key| key.yaw.is_some()) {
        return Err(io::Error::other(
            "--format polar turns on the spot at every point, which is not safe where headings are planned: with a footprint, a turning radius, a via point's yaw or a search.algorithm over poses; use csv",
        ));
    }
    let positions = Vec::from_iter(points(plan, chosen.or(Some(Points::Key))).map(|point| point.position()));
    let legs = positions.windows(2).filter(|leg| leg[0] != leg[1]).map(|leg| {
        let (from, to) = (leg[0], leg[1]);
        ((to - from).heading(), from.distance(to), to)
    });
    let last_turn = request.goal.yaw.zip(positions.last()).map(|(yaw, &goal)| (yaw, 0.0, goal));
    let mut heading = request.start.yaw.unwrap_or(0.0);
    Ok(legs
        .chain(last_turn)
        .map(|(direction, distance, to)| {
            let turn = PI - (PI - (direction - heading)).rem_euclid(TAU);
            heading = direction;
            Move { turn, distance, turn_degrees: turn.to_degrees(), to }
        })
        .collect())
}

/// Writes a row for each of `items` as it comes, after a header unless the table `has_header` by now.
pub fn write_csv(
    out: impl Write,
    items: impl IntoIterator<Item = impl Serialize>,
    has_header: &mut bool,
) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    // csv's own conversion would hide that the reader has closed the pipe.
    let plain = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    };
    for item in items {
        let row = row(&item)?;
        if !std::mem::replace(has_header, true) {
            writer.write_record(row.keys()).map_err(plain)?;
        }
        writer.write_record(row.values().map(cell)).map_err(plain)?;
    }
    writer.flush()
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
