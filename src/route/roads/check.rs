//! The self-check: the network joins exactly what the grid joins, by edges that keep the promise.

use std::collections::HashMap;

use petgraph::unionfind::UnionFind;

use super::network::RoadNetwork;
use super::routing::RoutingGraph;
use crate::geometry::{GridPoint, Point};
use crate::map::abstract_graph::BLOCK;
use crate::map::{Component, PreparedMap};
use crate::search::endpoints::attachments;

/// A region in which the robot's centre has less than about this many square metres gets no road.
const TINY: f64 = 1.0;

/// How a network differs from its grid.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Mismatch {
    /// The edge between these points breaks the promise.
    #[error("the edge from {0} to {1} is too close to an obstacle")]
    Unsafe(Point, Point),
    /// Only the grid joins these points.
    #[error("the grid joins {0} to {1}, but the network does not")]
    Split(Point, Point),
    /// The region about this point has no road.
    #[error("the region about {0} has no node")]
    Missing(Point),
}

/// Each component that is large enough for a road, with a point in it.
pub fn regions(map: &PreparedMap) -> HashMap<Component, GridPoint> {
    let needed = (map.cells(map.cells(TINY)) / f64::from(BLOCK * BLOCK)).max(2.0) as usize;
    let mut sizes = HashMap::new();
    for tile in map.walls().tiling().tiles() {
        let mut nodes: Vec<_> =
            map.abstract_graph().nodes_in(tile).map(|node| (map.component(node.cell), node.cell)).collect();
        nodes.sort_by_key(|node| node.0);
        for same in nodes.chunk_by(|a, b| a.0 == b.0) {
            sizes.entry(same[0].0).or_insert((0, same[0].1)).0 += same.len();
        }
    }
    let large = sizes.into_iter().filter(|(_, (size, _))| *size >= needed);
    large.filter_map(|(component, (_, cell))| Some((component?, cell.centre()))).collect()
}

/// Safe edges cannot join what no route joins, so it remains to show that each region is in one piece.
pub fn check(map: &PreparedMap, network: &RoadNetwork) -> Result<(), Mismatch> {
    let (graph, in_metres) = (RoutingGraph::new(map, network), |point| map.frame().to_world(point));
    let mut pieces = UnionFind::new(graph.points.len());
    for (index, link) in graph.links.iter().enumerate() {
        let (a, b) = graph.ends(index);
        if !map.obstacles().keeps(a, b, map.inflation().radius - map.cells(1e-7)) {
            return Err(Mismatch::Unsafe(in_metres(a), in_metres(b)));
        }
        pieces.union(link.from, link.to);
    }
    let mut first_nodes = HashMap::new();
    for (node, &point) in graph.points.iter().enumerate() {
        let Some((_, component)) = attachments(map, point).next() else { continue };
        let first = *first_nodes.entry(component).or_insert(node);
        if !pieces.equiv(first, node) {
            return Err(Mismatch::Split(in_metres(graph.points[first]), in_metres(point)));
        }
    }
    let missing = regions(map).into_iter().find(|(component, _)| !first_nodes.contains_key(component));
    missing.map_or(Ok(()), |(_, point)| Err(Mismatch::Missing(in_metres(point))))
}
