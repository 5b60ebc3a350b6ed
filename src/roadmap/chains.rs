//! From a skeleton to the roads that matter: no spurs, no rings round bollards, no twin junctions.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use petgraph::stable_graph::{EdgeIndex, NodeIndex, StableUnGraph};
use petgraph::visit::EdgeRef;

use super::skeleton::Skeleton;
use crate::map::{Cell, World};

/// Nodes less than this many metres apart are one, and a dead end must be this much longer than the
/// road that it leaves is wide.
const NEAR: f64 = 1.0;
/// A ring shorter than this many metres goes round an obstacle, not a block.
const SMALL_RING: f64 = 16.0;
/// Its narrower side is dropped if the other is at most this many times as long, plus `NEAR`.
const HARMLESS_DETOUR: f64 = 1.3;

/// Cells along a centre line from one node to another, both included.
#[derive(Clone, Debug)]
struct Chain {
    cells: Vec<Cell>,
    length: f64,
    least_room: u16,
}

impl Chain {
    fn starting_at(mut self, cell: Cell) -> Self {
        if self.cells[0] != cell {
            self.cells.reverse();
        }
        self
    }

    /// The chain from the far end of `self`, through `joint`, to the far end of `other`.
    fn joined(self, joint: Cell, other: Self) -> Self {
        let (mut first, second) = (self.starting_at(joint), other.starting_at(joint));
        first.cells.reverse();
        first.cells.extend(&second.cells[1..]);
        Self {
            cells: first.cells,
            length: first.length + second.length,
            least_room: first.least_room.min(second.least_room),
        }
    }
}

/// The centre lines between junctions and ends, each starting at its lesser end, in a fixed order.
/// A region with no road is a line of one cell.
pub fn roads(world: &World, skeleton: &Skeleton) -> Vec<Vec<Cell>> {
    let mut net = Net::trace(world, skeleton);
    while net.drop_small_rings() | net.drop_spurs() {}
    net.merge_near_junctions();
    net.drop_small_rings();

    let lone =
        net.graph.node_indices().filter(|&node| net.degree(node) == 0).map(|node| vec![net.graph[node]]);
    let lines = net
        .graph
        .edge_weights()
        .map(|chain| chain.cells.clone().min(chain.cells.iter().rev().copied().collect()));
    let mut roads: Vec<_> = lines.chain(lone).collect();
    roads.sort_unstable();
    roads
}

struct Net<'a> {
    world: &'a World,
    graph: StableUnGraph<Cell, Chain>,
    near: f64,
}

impl<'a> Net<'a> {
    fn trace(world: &'a World, skeleton: &Skeleton) -> Self {
        let (mut graph, stops, field) = (StableUnGraph::default(), &skeleton.stops, &world.obstacles.field);
        let nodes: Vec<NodeIndex> = stops.iter().map(|stop| graph.add_node(stop.cell)).collect();
        for (&stop, &node) in stops.iter().zip(&nodes) {
            for next in world.corridors.neighbours(stop).filter(|next| next.cell > stop.cell) {
                if let Ok(index) = stops.binary_search_by_key(&next.cell, |other| other.cell) {
                    let (length, least_room) = (
                        stop.cell.centre().distance(next.cell.centre()),
                        field.raw(stop.cell).min(field.raw(next.cell)),
                    );
                    graph.add_edge(
                        node,
                        nodes[index],
                        Chain { cells: vec![stop.cell, next.cell], length, least_room },
                    );
                }
            }
        }
        let mut net = Self { world, graph, near: world.cells(NEAR).max(16.0) };
        nodes.into_iter().for_each(|node| net.dissolve(node));
        net
    }

    fn degree(&self, node: NodeIndex) -> usize {
        self.graph.edges(node).map(|edge| if edge.source() == edge.target() { 2 } else { 1 }).sum()
    }

    /// Joins the two chains of a node that a road merely passes through.
    fn dissolve(&mut self, node: NodeIndex) {
        let ends: Vec<_> = self.graph.edges(node).map(|edge| (edge.id(), edge.target())).collect();
        if let [(first, from), (second, to)] = ends[..]
            && from != node
            && to != node
            && let (Some(first), Some(second)) =
                (self.graph.remove_edge(first), self.graph.remove_edge(second))
        {
            self.graph.add_edge(from, to, first.joined(self.graph[node], second));
            self.graph.remove_node(node);
        }
    }

    /// Edges by `rank`, and then by place, so that the order does not depend on distant parts of the map.
    fn edges_by<K: Ord>(&self, rank: impl Fn(&Chain) -> K) -> Vec<EdgeIndex> {
        let mut edges: Vec<_> = self.graph.edge_indices().collect();
        edges.sort_by_cached_key(|&edge| {
            let chain = &self.graph[edge];
            (rank(chain), chain.cells.iter().min().copied(), chain.cells.iter().max().copied())
        });
        edges
    }

    /// Removes the edges, in this order, that `is_needless` holds for. Says whether there were any.
    fn remove(
        &mut self,
        edges: Vec<EdgeIndex>,
        is_needless: impl Fn(&Self, EdgeIndex, [NodeIndex; 2]) -> bool,
    ) -> bool {
        let mut touched = Vec::new();
        for edge in edges {
            if let Some((a, b)) =
                self.graph.edge_endpoints(edge).filter(|&(a, b)| is_needless(self, edge, [a, b]))
            {
                self.graph.remove_edge(edge);
                // The tip of a spur goes with it.
                let tip = [a, b].into_iter().find(|&end| a != b && self.degree(end) == 0);
                tip.map(|tip| self.graph.remove_node(tip));
                touched.extend([a, b]);
            }
        }
        touched.iter().for_each(|&node| self.dissolve(node));
        !touched.is_empty()
    }

    fn drop_small_rings(&mut self) -> bool {
        let edges = self.edges_by(|chain| (chain.least_room, Reverse((chain.length * 16.0) as u64)));
        self.remove(edges, |net, edge, [a, b]| {
            let length = net.graph[edge].length;
            let allowed = (HARMLESS_DETOUR * length + net.near).min(net.world.cells(SMALL_RING) - length);
            net.has_way_round(edge, a, b, allowed)
        })
    }

    fn has_way_round(&self, avoided: EdgeIndex, from: NodeIndex, to: NodeIndex, within: f64) -> bool {
        let (mut open, mut reached) = (BinaryHeap::from([Reverse((0, from))]), HashMap::new());
        while let Some(Reverse((bits, node))) = open.pop().filter(|entry| f64::from_bits(entry.0.0) <= within)
        {
            if node == to {
                return true;
            }
            if reached.insert(node, bits).is_none() {
                let onward = self.graph.edges(node).filter(|edge| edge.id() != avoided);
                open.extend(onward.map(|edge| {
                    Reverse(((f64::from_bits(bits) + edge.weight().length).to_bits(), edge.target()))
                }));
            }
        }
        false
    }

    fn drop_spurs(&mut self) -> bool {
        let edges = self.edges_by(|chain| (chain.length * 16.0) as u64);
        self.remove(edges, |net, edge, [a, b]| {
            let is_spur = |tip, root| {
                net.degree(tip) == 1
                    && net.degree(root) > 2
                    && net.graph[edge].length < net.room(root) + net.near
            };
            is_spur(a, b) || is_spur(b, a)
        })
    }

    fn room(&self, node: NodeIndex) -> f64 {
        self.world.obstacles.field.at(self.graph[node])
    }

    /// Of two junctions that are near each other, the roomier takes over the other's roads.
    fn merge_near_junctions(&mut self) {
        for edge in self.edges_by(|chain| (chain.length * 16.0) as u64) {
            let Some((a, b)) = self.graph.edge_endpoints(edge) else { continue };
            let rank = |node| (self.room(node).to_bits(), self.graph[node]);
            let (kept, merged) = if rank(a) > rank(b) { (a, b) } else { (b, a) };
            let has_ring = self.graph.edges(merged).any(|edge| edge.target() == merged);
            let is_near = self.graph[edge].length < self.near.max(self.room(merged));
            if a == b || has_ring || !is_near || self.degree(a) < 3 || self.degree(b) < 3 {
                continue;
            }
            let (Some(link), joint) = (self.graph.remove_edge(edge), self.graph[merged]) else { continue };
            for (road, far) in
                self.graph.edges(merged).map(|road| (road.id(), road.target())).collect::<Vec<_>>()
            {
                if let Some(chain) = self.graph.remove_edge(road) {
                    self.graph.add_edge(kept, far, link.clone().joined(joint, chain));
                }
            }
            self.graph.remove_node(merged);
        }
    }
}
