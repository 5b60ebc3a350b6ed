//! A plan as a VDA 5050 order.

mod address;
mod curves;
mod edges;
mod fields;
mod names;
mod nodes;
mod spline;

use std::f64::consts::PI;
use std::time::SystemTime;

use chrono::{DateTime, SecondsFormat, Utc};
use serde_json::{Value, json};

use crate::certify::Plan;
use crate::geometry::Point;
use crate::model::{Request, Waypoint};
use crate::planner::Planner;
pub use address::{Address, Version};
use edges::{Edge, Edges, deviation_for};

/// Why a plan cannot become an order.
#[derive(Debug, thiserror::Error)]
#[error("the body has no room to turn round at {0}, so an order from there needs the start's yaw")]
pub struct NeedsStartYaw(Point);

/// The order for `plan`, which answered `request`. With `every_waypoint` each is a node, and no edge
/// has a curve. A batch counts from 1.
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

    let (start, edges) = (plan.waypoints[0], Edges::new(planner, plan));
    // From an unknown heading, the vehicle turns on the first node by any angle.
    let may_face_any_way = config.robot.footprint.is_some() && request.start.yaw.is_none();
    let spare_at_start = edges.spare(start, start, if may_face_any_way { PI } else { 0.0 });
    if may_face_any_way && spare_at_start == 0.0 {
        return Err(NeedsStartYaw(start.position));
    }
    let (edges, version) = (all_edges(edges, every_waypoint), address.vda_version);
    let places: Vec<Waypoint> = [start].into_iter().chain(edges.iter().map(|edge| edge.to)).collect();
    let node_ids = names::node_ids(planner, plan, &places);
    let mut operations = plan.steps.iter().flat_map(|step| &step.operations).enumerate().peekable();

    let nodes = places.iter().enumerate().map(|(index, at)| {
        let deviation = index.checked_sub(1).map_or(deviation_for(spare_at_start), |before| edges[before].deviation);
        let deviation = edges.get(index).map_or(deviation, |after| after.deviation.min(deviation));
        let at_stop = plan.stops.iter().find(|stop| stop.distance == at.distance).and_then(|stop| stop.yaw);
        let at_goal = request.goal.yaw.filter(|_| index == edges.len());
        let theta = config.is_steered().then_some(at.yaw).or(at_stop).or(at_goal);
        let due = std::iter::from_fn(|| operations.next_if(|(_, due)| due.distance <= at.distance + 1e-3));
        let actions: Vec<_> = due.map(|(number, due)| fields::action(&due.operation, format!("{order_id}.a{number}"))).collect();
        let mut node = json!({
            "nodeId": node_ids[index], "sequenceId": 2 * index, "released": true,
            "nodePosition": fields::position(at.position, theta, deviation, config, address), "actions": actions,
        });
        if let Some(place) = planner.places().at(at.position) {
            node[version.name("nodeDescription", "nodeDescriptor")] = place.name.as_str().into();
        }
        node
    });
    let links =
        edges.iter().zip(names::edge_ids(plan, &edges, &node_ids)).enumerate().map(|(index, (edge, id))| {
            let mut link =
                json!({ "edgeId": id, "sequenceId": 2 * index + 1, "released": true, "actions": [] });
            if version == Version::V2 {
                (link["startNodeId"], link["endNodeId"]) =
                    (json!(node_ids[index]), json!(node_ids[index + 1]));
            }
            fields::describe(&mut link, edge, version);
            link
        });
    Ok(json!({
        "headerId": number_in_batch.map_or(0, |number| number - 1),
        "timestamp": now.to_rfc3339_opts(SecondsFormat::Millis, true),
        "version": version.to_string(), "manufacturer": address.manufacturer, "serialNumber": address.serial_number,
        "orderId": order_id, "orderUpdateId": 0,
        "nodes": nodes.collect::<Vec<_>>(), "edges": links.collect::<Vec<_>>(),
    }))
}

fn all_edges(mut edges: Edges, every_waypoint: bool) -> Vec<Edge> {
    let plan = edges.plan;
    if every_waypoint {
        plan.waypoints.windows(2).for_each(|step| edges.add_step(step[0], step[1]));
    } else {
        let stops = plan.stops.iter().map(|stop| stop.waypoint);
        let ends: Vec<_> = [0].into_iter().chain(stops).chain([plan.waypoints.len() - 1]).collect();
        ends.windows(2).for_each(|leg| edges.add_leg(&plan.waypoints[leg[0]..=leg[1]]));
    }
    edges.list
}
