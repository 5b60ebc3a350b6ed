//! Parts of a road network that one-way rules let a robot into, and not out of.

use std::collections::HashMap;

use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;

use super::finding::{Finding, Kind};
use crate::model::Blocker;
use crate::planner::Planner;

pub fn find(planner: &Planner) -> Vec<Finding> {
    let (nodes, links) = (planner.road_nodes(), Vec::from_iter(planner.roads.open_links()));
    let parts =
        tarjan_scc(&DiGraph::<(), ()>::from_edges(links.iter().map(|&(from, to)| (from as u32, to as u32))));
    let part_of: HashMap<_, _> = parts
        .iter()
        .enumerate()
        .flat_map(|(part, nodes)| nodes.iter().map(move |node| (node.index(), part)))
        .collect();
    let crossings = Vec::from_iter(links.iter().filter(|(from, to)| part_of[from] != part_of[to]));
    // The largest part is the site itself, and a lane that only leads into that is no trap.
    let main = (0..parts.len()).max_by_key(|&part| parts[part].len()).filter(|&part| parts[part].len() > 1);
    let traps = (0..parts.len())
        .filter(|&part| Some(part) != main && crossings.iter().all(|(from, _)| part_of[from] != part));
    let finding = |part| {
        let &&(from, to) = crossings.iter().find(|(_, to)| part_of[to] == part)?;
        let (at, [from, to]) = (nodes[to].position, [from, to].map(|node| nodes[node].id));
        let message = format!(
            "a robot that drives from node {from} to node {to} at {at} has no way back that keeps to the one-way rules"
        );
        Some(Finding {
            blocked_by: Some(Blocker::Lane.kind()),
            ..Finding::new(Kind::OneWayTrap, at, message)
        })
    };
    traps.filter_map(finding).collect()
}
