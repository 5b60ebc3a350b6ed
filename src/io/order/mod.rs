//! A plan as a VDA 5050 order.

mod edges;
mod stops;

use std::f64::consts::PI;
use std::time::SystemTime;

use chrono::{DateTime, SecondsFormat, Utc};
use serde_json::{Value, json};

use crate::certify::Plan;
use crate::config::Config;
use crate::geometry::{Point, wrapped};
use crate::model::{Request, Waypoint};
use crate::planner::Planner;
use edges::{Edge, Edges, Orientation, deviation_for};

const VERSION: &str = "2.1.0";
/// No node allows more radians of deviation.
const MOST_DEVIATION_THETA: f64 = 0.1;

/// The fields of an order that a plan cannot know.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "With --format vda5050"))]
pub struct Address {
    /// The vehicle's manufacturer
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME", default_value = "clearway"))]
    pub manufacturer: String,
    /// Its serial number
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT", default_value = "1"))]
    pub serial_number: String,
    /// The order's id; a batch adds each query's number [default: made from the time]
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT"))]
    pub order_id: Option<String>,
    /// What the vehicle calls the map
    #[cfg_attr(feature = "cli", arg(long, value_name = "TEXT", default_value = "map"))]
    pub map_id: String,
}

/// Why a plan cannot become an order.
#[derive(Debug, thiserror::Error)]
#[error("the body has no room to turn round at {0}, so an order from there needs the start's yaw")]
pub struct NeedsStartYaw(Point);

/// The order for `plan`, which answered `request`. A round robot's nodes are its key points, unless
/// `every_waypoint` is set. A batch counts from 1.
pub fn order(
    planner: &mut Planner,
    request: &Request,
    plan: &Plan,
    every_waypoint: bool,
    address: &Address,
    number_in_batch: Option<usize>,
) -> Result<Value, NeedsStartYaw> {
    planner.standing_at(request.start, |planner| {
        write(planner, request, plan, every_waypoint, address, number_in_batch)
    })
}

fn write(
    planner: &Planner,
    request: &Request,
    plan: &Plan,
    every_waypoint: bool,
    address: &Address,
    number_in_batch: Option<usize>,
) -> Result<Value, NeedsStartYaw> {
    let (config, now) = (planner.config(), DateTime::<Utc>::from(SystemTime::now()));
    let mut order_id = address.order_id.clone().unwrap_or_else(|| format!("plan-{}", now.timestamp_micros()));
    order_id.extend(number_in_batch.map(|number| format!("-{number}")));

    let (start, mut edges) = (plan.waypoints[0], Edges::new(planner, plan));
    // From an unknown heading, the vehicle turns on the first node by any angle.
    let may_face_any_way = config.robot.footprint.is_some() && request.start.yaw.is_none();
    let spare_at_start = edges.spare(start, start, if may_face_any_way { PI } else { 0.0 });
    if may_face_any_way && spare_at_start == 0.0 {
        return Err(NeedsStartYaw(start.position));
    }
    add_edges(&mut edges, plan, every_waypoint, config);
    let edges = edges.list;

    let node_id = |index: usize| format!("{order_id}.n{index}");
    let nodes = (0..=edges.len()).map(|index| {
        let before = index.checked_sub(1).map(|before| &edges[before]);
        let at = before.map_or(start, |edge| edge.to);
        let deviation = before.map_or(deviation_for(spare_at_start), |edge| edge.deviation);
        let deviation = edges.get(index).map_or(deviation, |after| after.deviation.min(deviation));
        let at_goal = request.goal.yaw.filter(|_| index == edges.len());
        let theta = config.is_steered().then_some(at.yaw).or(at_goal);
        let mut node = json!({
            "nodeId": node_id(index), "sequenceId": 2 * index, "released": true,
            "nodePosition": position(&at, theta, deviation, config, address), "actions": [],
        });
        if let Some(place) = planner.places().at(at.position) {
            node["nodeDescription"] = place.name.as_str().into();
        }
        node
    });
    let links = edges.iter().enumerate().map(|(index, edge)| {
        let mut link = json!({
            "edgeId": format!("{order_id}.e{index}"), "sequenceId": 2 * index + 1, "released": true,
            "startNodeId": node_id(index), "endNodeId": node_id(index + 1),
            "maxSpeed": edge.max_speed, "maxRotationSpeed": edge.max_rotation_speed,
            "length": edge.from.position.distance(edge.to.position), "actions": [],
        });
        add_orientation(&mut link, edge);
        link
    });
    Ok(json!({
        "headerId": number_in_batch.map_or(0, |number| number - 1),
        "timestamp": now.to_rfc3339_opts(SecondsFormat::Millis, true),
        "version": VERSION, "manufacturer": address.manufacturer, "serialNumber": address.serial_number,
        "orderId": order_id, "orderUpdateId": 0,
        "nodes": nodes.collect::<Vec<_>>(), "edges": links.collect::<Vec<_>>(),
    }))
}

fn add_edges(edges: &mut Edges, plan: &Plan, every_waypoint: bool, config: &Config) {
    if config.is_steered() {
        // Such a body is safe only if it faces as planned all the way.
        plan.waypoints.windows(2).for_each(|step| edges.add_step(step[0], step[1]));
    } else if every_waypoint {
        plan.waypoints.windows(2).for_each(|step| edges.add_straight(step[0], step[1]));
    } else {
        let mut distance = 0.0;
        for leg in stops::along_key_points(plan).windows(2) {
            let from = Waypoint {
                position: leg[0].at,
                distance,
                speed_limit: leg[1].speed_limit,
                ..Waypoint::default()
            };
            distance += leg[0].at.distance(leg[1].at);
            edges.add_straight(from, Waypoint { position: leg[1].at, distance, ..from });
        }
    }
}

/// A `nodePosition` whose allowed deviations together move no part of the body more than `deviation` metres.
fn position(at: &Waypoint, theta: Option<f64>, deviation: f64, config: &Config, address: &Address) -> Value {
    let (xy, angle) = match &config.robot.footprint {
        Some(body) => (deviation / 2.0, deviation / 2.0 / body.outer_radius()),
        None => (deviation, f64::INFINITY),
    };
    let round_down = |value: f64| (value * 1e4).floor() / 1e4;
    let mut position = json!({
        "x": at.position.x, "y": at.position.y, "mapId": address.map_id,
        "allowedDeviationXY": round_down(xy.min(config.goal.arrival_distance)),
    });
    if let Some(theta) = theta {
        position["theta"] = wrapped(theta).into();
        position["allowedDeviationTheta"] =
            round_down(angle.min(MOST_DEVIATION_THETA).min(config.goal.arrival_angle)).into();
    }
    position
}

fn add_orientation(link: &mut Value, edge: &Edge) {
    let (angle, kind) = match edge.orientation {
        Some(Orientation::Tangential(angle)) => (angle, "TANGENTIAL"),
        Some(Orientation::Global(angle)) => (angle, "GLOBAL"),
        None => return,
    };
    link["orientation"] = angle.into();
    link["orientationType"] = kind.into();
    // Otherwise it would have to stand and turn on every node, which a car cannot.
    link["rotationAllowed"] = true.into();
}
