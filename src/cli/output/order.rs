//! A plan as a VDA 5050 order, a line of JSON for each.

use std::f64::consts::PI;
use std::io::{self, Write};
use std::time::SystemTime;

use chrono::{DateTime, SecondsFormat, Utc};
use serde_json::json;

use super::{Outcome, Points};
use crate::map::nearest_on;
use crate::path::wrapped;
use crate::{Gear, Plan, Point, Waypoint};

const VERSION: &str = "2.1.0";
/// An edge has the least limit along it. It is split where limits differ by more than this factor, but
/// not into pieces that take less than this many seconds.
const SPLIT: (f64, f64) = (1.5, 0.7);

/// The fields of an order that a plan cannot know.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "With --format vda5050")]
pub struct Address {
    /// The vehicle's manufacturer
    #[arg(long, value_name = "NAME", default_value = "clearway")]
    manufacturer: String,
    /// Its serial number
    #[arg(long, value_name = "TEXT", default_value = "1")]
    serial_number: String,
    /// The order's id; a batch adds each query's number [default: made from the time]
    #[arg(long, value_name = "TEXT")]
    order_id: Option<String>,
    /// What the vehicle calls the map
    #[arg(long, value_name = "TEXT", default_value = "map")]
    map_id: String,
}

pub fn write(
    out: &mut impl Write,
    outcome: &Outcome,
    plan: &Plan,
    points: Option<Points>,
    address: &Address,
) -> io::Result<()> {
    let now = DateTime::<Utc>::from(SystemTime::now());
    let mut order_id = address.order_id.clone().unwrap_or_else(|| format!("plan-{}", now.timestamp_micros()));
    order_id.extend(outcome.query.map(|number| format!("-{number}")));
    // A body that is not round is safe only if it faces as planned all the way.
    let is_steered = plan.key_points.iter().any(|key| key.yaw.is_some());
    let stops = if is_steered || points == Some(Points::Even) {
        let pairs = plan.waypoints.windows(2).map(|pair| (pair[1].position, least_limit(pair)));
        [(plan.waypoints[0].position, 0.0)].into_iter().chain(pairs).collect()
    } else {
        along_key_points(plan)
    };

    let nodes = stops.iter().enumerate().map(|(index, &(at, _))| {
        let mut node = json!({
            "nodeId": format!("{order_id}.n{index}"), "sequenceId": 2 * index, "released": true,
            "nodePosition": { "x": at.x, "y": at.y, "mapId": address.map_id }, "actions": [],
        });
        let at_goal = outcome.request.goal.yaw.filter(|_| index + 1 == stops.len());
        if let Some(yaw) = is_steered.then(|| plan.waypoints[index].yaw).or(at_goal) {
            node["nodePosition"]["theta"] = wrapped(yaw).into();
        }
        if let Some(place) = outcome.places.at(at) {
            node["nodeDescription"] = place.name.as_str().into();
        }
        node
    });
    let edges = stops.windows(2).enumerate().map(|(index, pair)| {
        let mut edge = json!({
            "edgeId": format!("{order_id}.e{index}"), "sequenceId": 2 * index + 1, "released": true,
            "startNodeId": format!("{order_id}.n{index}"), "endNodeId": format!("{order_id}.n{}", index + 1),
            "maxSpeed": pair[1].1, "length": pair[0].0.distance(pair[1].0), "actions": [],
        });
        if is_steered {
            edge["orientation"] =
                if plan.waypoints[index].direction == Gear::Reverse { PI } else { 0.0 }.into();
        }
        edge
    });
    let order = json!({
        "headerId": outcome.query.map_or(0, |number| number - 1),
        "timestamp": now.to_rfc3339_opts(SecondsFormat::Millis, true),
        "version": VERSION, "manufacturer": address.manufacturer, "serialNumber": address.serial_number,
        "orderId": order_id, "orderUpdateId": 0,
        "nodes": nodes.collect::<Vec<_>>(), "edges": edges.collect::<Vec<_>>(),
    });
    writeln!(out, "{order}")
}

/// Points on the certified chain of key points, each with the speed limit on the way to it.
fn along_key_points(plan: &Plan) -> Vec<(Point, f64)> {
    let (mut stops, mut rest) = (vec![(plan.key_points[0].position, 0.0)], &plan.waypoints[..]);
    for (index, leg) in plan.key_points.windows(2).enumerate() {
        let (from, to) = (leg[0].position, leg[1].position);
        // The curve cuts corners, so it is never much longer than the leg.
        let within = rest[0].distance + rest[0].position.distance(to) * 1.2;
        let ahead = 0..rest.partition_point(|waypoint| waypoint.distance <= within);
        let nearest = ahead.min_by_key(|&index| rest[index].position.distance(to).to_bits()).unwrap_or(0);
        let last = if index + 2 == plan.key_points.len() { rest.len() - 1 } else { nearest };

        let (mut first, mut least, mut most) = (0, rest[0].speed_limit, rest[0].speed_limit);
        for next in 1..last {
            let ahead = rest[next + 1].speed_limit;
            (least, most) = (least.min(rest[next].speed_limit), most.max(rest[next].speed_limit));
            let foot = nearest_on(
                (from.x, from.y).into(),
                (to.x, to.y).into(),
                (rest[next].position.x, rest[next].position.y).into(),
            );
            let at = Point::new(foot.x, foot.y);
            let is_apart = at.distance(stops[stops.len() - 1].0).min(at.distance(to))
                >= SPLIT.1 * rest[next].speed_limit;
            if is_apart && most.max(ahead) > SPLIT.0 * least.min(ahead) {
                stops.push((at, least));
                (first, least, most) = (next, rest[next].speed_limit, rest[next].speed_limit);
            }
        }
        stops.push((to, least_limit(&rest[first..=last])));
        rest = &rest[last..];
    }
    stops
}

fn least_limit(waypoints: &[Waypoint]) -> f64 {
    waypoints.iter().map(|waypoint| waypoint.speed_limit).fold(f64::INFINITY, f64::min)
}
