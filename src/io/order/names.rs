//! Ids that are the same in every order, so that a fleet manager can reserve what they name.

use std::collections::HashMap;

use super::edges::Edge;
use crate::certify::Plan;
use crate::model::{SPIN_GAP, Waypoint};
use crate::planner::Planner;

/// A node of an order within this many metres of one of the road network is that node.
const SAME_NODE: f64 = 0.05;
/// The ids of a turn on the spot are kept distinct over this many nodes.
const MOST_TURN_NODES: usize = 8;

/// For each of `nodes`: the id of its node in the road network, or else its place's name, or else its position.
pub fn node_ids(planner: &Planner, plan: &Plan, nodes: &[Waypoint]) -> Vec<String> {
    let network = planner.road_nodes();
    let mut ids: Vec<String> = Vec::with_capacity(nodes.len());
    for (index, at) in nodes.iter().enumerate() {
        let mut passed =
            plan.milestones.iter().filter(|end| (end.distance - at.distance).abs() < 3.0 * SPIN_GAP);
        let is_on_roads = !plan.milestones.is_empty();
        let here = || {
            network
                .iter()
                .find(|node| is_on_roads && node.position.distance(at.position) < SAME_NODE)
                .map(|node| node.id)
        };
        let id = passed.find_map(|end| end.node).or_else(here).map(|id| id.to_string());
        let id = id.or_else(|| Some(planner.places().at(at.position)?.name.clone()));
        let position = || format!("{:.2},{:.2}", at.position.x, at.position.y);
        // The nodes of a turn on the spot differ only in their headings.
        let is_turning = index > 0 && at.position.distance(nodes[index - 1].position) < SAME_NODE;
        let is_taken =
            |id: &String| is_turning && ids.iter().rev().take(MOST_TURN_NODES).any(|before| before == id);
        let id = id.filter(|id| !is_taken(id)).or_else(|| Some(position()).filter(|id| !is_taken(id)));
        ids.push(id.unwrap_or_else(|| format!("{:.4},{:.4},{:.3}", at.position.x, at.position.y, at.yaw)));
    }
    ids
}

/// For each of `edges`: the id of the network's edge at its middle, or else the ids of its two nodes.
/// Later parts of one edge of the network are numbered.
pub fn edge_ids(plan: &Plan, edges: &[Edge], node_ids: &[String]) -> Vec<String> {
    let mut uses = HashMap::<String, u32>::new();
    let id = |(edge, ends): (&Edge, &[String])| {
        let middle = edge.from.distance.midpoint(edge.to.distance);
        let on_network = plan.milestones.iter().find(|end| end.distance >= middle);
        let id = on_network.map_or_else(|| ends.join(":"), |end| end.edge.to_string());
        match *uses.entry(id.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => id,
            part => format!("{id}.{part}"),
        }
    };
    edges.iter().zip(node_ids.windows(2)).map(id).collect()
}
