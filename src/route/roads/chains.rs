//! From a skeleton to the roads that matter: no spurs, no rings round bollards, no twin junctions.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;

use ordered_float::OrderedFloat;
use petgraph::stable_graph::{EdgeIndex, EdgeReference, NodeIndex, StableUnGraph};
use petgraph::visit::{EdgeRef, IntoEdgeReferences};
use rustc_hash::FxHashMap;

use super::chain::Chain;
use super::skeleton::Skeleton;
use crate::map::{Cell, PreparedMap};
use crate::search::OpenList;

/// Nodes less than this many metres apart are one, and a dead end must be this much longer than the
/// road that it leaves is wide.
const NEAR: f64 = 1.0;
/// A ring shorter than this many metres goes round an obstacle, not a block.
const SMALL_RING: f64 = 16.0;
/// A side of it is dropped if the other is about as roomy, and at most this many times as long, plus `NEAR`.
const HARMLESS_DETOUR: f64 = 1.3;
/// What is dropped stays within this many metres of the clearance about a road that is kept. Otherwise a
/// field of pillars would lose its roads, ring by ring.
const COVER: f64 = 1.5;

/// The centre lines between junctions and ends, each starting at its lesser end, in a fixed order.
/// A region with no road is a line of one cell.
pub fn roads(map: &PreparedMap, skeleton: &Skeleton) -> Vec<Vec<Cell>> {
    let mut net = Net::trace(map, skeleton);
    while net.drop_small_rings() | net.drop_spurs() {}
    net.merge_near_junctions();
    net.graph.edge_weights_mut().for_each(|chain| chain.is_needed = false);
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
    map: &'a PreparedMap,
    graph: StableUnGraph<Cell, Chain>,
    near: f64,
}

impl<'a> Net<'a> {
    fn trace(map: &'a PreparedMap, skeleton: &Skeleton) -> Self {
        let (mut graph, stops, field) = (StableUnGraph::default(), &skeleton.nodes, &map.obstacles().field);
        let nodes: Vec<NodeIndex> = stops.iter().map(|stop| graph.add_node(stop.cell)).collect();
        for (&stop, &node) in stops.iter().zip(&nodes) {
            for next in map.abstract_graph().neighbours(stop).filter(|next| next.cell > stop.cell) {
                if let Ok(index) = stops.binary_search_by_key(&next.cell, |other| other.cell) {
                    let (length, least_clearance) = (
                        stop.cell.centre().distance(next.cell.centre()),
                        field.raw(stop.cell).min(field.raw(next.cell)),
                    );
                    graph.add_edge(
                        node,
                        nodes[index],
                        Chain {
                            cells: vec![stop.cell, next.cell],
                            length,
                            least_clearance,
                            stands_for: Vec::new(),
                            is_needed: false,
                        },
                    );
                }
            }
        }
        let mut net = Self { map, graph, near: map.cells(NEAR).max(16.0) };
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

    /// `edges` by `rank`, and then by place, so that the order does not depend on distant parts of the map.
    fn sorted<K: Ord>(
        &self,
        edges: impl Iterator<Item = EdgeIndex>,
        rank: impl Fn(&Chain) -> K,
    ) -> Vec<EdgeIndex> {
        let mut edges = Vec::from_iter(edges);
        edges.sort_by_cached_key(|&edge| {
            let chain = &self.graph[edge];
            (rank(chain), chain.cells.iter().min().copied(), chain.cells.iter().max().copied())
        });
        edges
    }

    /// Removes the edges, in this order, that can hand their cells to `heirs`. Says whether there were any.
    fn remove(
        &mut self,
        edges: Vec<EdgeIndex>,
        heirs: impl Fn(&Self, EdgeIndex, [NodeIndex; 2]) -> Option<(Vec<EdgeIndex>, Vec<Cell>)>,
    ) -> bool {
        let mut touched = Vec::new();
        for edge in edges {
            let Some((a, b)) = self.graph.edge_endpoints(edge) else { continue };
            let Some((mut heirs, cells)) = heirs(self, edge, [a, b]) else { continue };
            heirs.extend([a, b].iter().flat_map(|&end| self.graph.edges(end)).map(|other| other.id()));
            heirs.retain(|&other| other != edge);
            let cells = cells.iter().chain(&self.graph[edge].stands_for);
            let Some(shares) =
                cells.map(|&cell| Some((self.heir_of(cell, &heirs)?, cell))).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            shares.into_iter().for_each(|(heir, cell)| self.graph[heir].stands_for.push(cell));
            self.graph.remove_edge(edge);
            // The tip of a spur goes with it.
            let tip = [a, b].into_iter().find(|&end| a != b && self.degree(end) == 0);
            tip.map(|tip| self.graph.remove_node(tip));
            touched.extend([a, b]);
        }
        touched.iter().for_each(|&node| self.dissolve(node));
        !touched.is_empty()
    }

    /// The one of `heirs` whose clearance comes nearest to `cell`, if that is near enough.
    fn heir_of(&self, cell: Cell, heirs: &[EdgeIndex]) -> Option<EdgeIndex> {
        let (field, cover) = (&self.map.obstacles().field, self.map.cells(COVER).max(self.near));
        let is_about = |other: &&Cell| {
            (other.x - cell.x).abs().max((other.y - cell.y).abs()) < field.reach() + cover as i32
        };
        let gaps = heirs.iter().flat_map(|&heir| {
            let cells = self.graph[heir].cells.iter().filter(is_about);
            cells.map(move |&other| (other.centre().distance(cell.centre()) - field.at(other), heir))
        });
        gaps.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|&(gap, _)| gap <= cover).map(|(_, heir)| heir)
    }

    fn drop_small_rings(&mut self) -> bool {
        // Dropping others only lengthens the way round an edge, so one try is enough.
        let untried = self.graph.edge_indices().filter(|&edge| !self.graph[edge].is_needed);
        let edges = self.sorted(untried, |chain| Reverse((chain.length * 16.0) as u64));
        self.graph.edge_weights_mut().for_each(|chain| chain.is_needed = true);
        self.remove(edges, |net, edge, [a, b]| {
            let Chain { length, cells, .. } = &net.graph[edge];
            let allowed = (HARMLESS_DETOUR * length + net.near).min(net.map.cells(SMALL_RING) - length);
            Some((net.way_round(edge, a, b, allowed)?, cells.iter().skip(1).step_by(2).copied().collect()))
        })
    }

    /// The edges of the shortest way round one that is about as roomy, if it is `within` this length.
    fn way_round(
        &self,
        avoided: EdgeIndex,
        from: NodeIndex,
        to: NodeIndex,
        within: f64,
    ) -> Option<Vec<EdgeIndex>> {
        let (mut open, mut reached) = (OpenList::default(), FxHashMap::default());
        open.push(0.0, (from, None));
        let least_clearance = self.graph[avoided].least_clearance / 4 * 3;
        while !reached.contains_key(&to) {
            let (length, (node, by)) = open.pop().filter(|&(length, _)| length <= within)?;
            if let Entry::Vacant(entry) = reached.entry(node) {
                entry.insert(by);
                let onward = self
                    .graph
                    .edges(node)
                    .filter(|edge| edge.id() != avoided && edge.weight().least_clearance >= least_clearance);
                // What could not get to `to` in time even in a straight line is left out.
                let at_least = |edge: &EdgeReference<Chain>| {
                    length
                        + edge.weight().length
                        + self.graph[edge.target()].centre().distance(self.graph[to].centre())
                };
                for edge in onward.filter(|edge| at_least(edge) <= within + 1e-9) {
                    open.push(length + edge.weight().length, (edge.target(), Some((node, edge.id()))));
                }
            }
        }
        Some(std::iter::successors(reached[&to], |(node, _)| reached[node]).map(|(_, edge)| edge).collect())
    }

    fn drop_spurs(&mut self) -> bool {
        let has_tip =
            |edge: &EdgeReference<Chain>| self.degree(edge.source()) == 1 || self.degree(edge.target()) == 1;
        let dead_ends = self.graph.edge_references().filter(has_tip).map(|edge| edge.id());
        let edges = self.sorted(dead_ends, |chain| (chain.length * 16.0) as u64);
        self.remove(edges, |net, edge, [a, b]| {
            let is_spur = |tip, root| {
                net.degree(tip) == 1
                    && net.degree(root) > 2
                    && net.graph[edge].length < net.clearance(root) + net.near
            };
            (is_spur(a, b) || is_spur(b, a)).then(Default::default)
        })
    }

    fn clearance(&self, node: NodeIndex) -> f64 {
        self.map.obstacles().field.at(self.graph[node])
    }

    /// Of two junctions that are near each other, the roomier takes over the other's roads.
    fn merge_near_junctions(&mut self) {
        for edge in self.sorted(self.graph.edge_indices(), |chain| (chain.length * 16.0) as u64) {
            let Some((a, b)) = self.graph.edge_endpoints(edge) else { continue };
            let rank = |node| (OrderedFloat(self.clearance(node)), self.graph[node]);
            let (kept, merged) = if rank(a) > rank(b) { (a, b) } else { (b, a) };
            let has_ring = self.graph.edges(merged).any(|edge| edge.target() == merged);
            let is_near = self.graph[edge].length < self.near.max(self.clearance(merged));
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
