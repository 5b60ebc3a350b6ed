//! A coarse level over the abstract graph, on which a long search first picks its way.
//!
//! The nodes of each sector of 4 × 4 blocks are grouped into regions, most often one. A region's hub stands for it, and
//! a link between hubs costs what the cheapest way through their two regions does.

use std::sync::Arc;

use ordered_float::OrderedFloat;
use rayon::prelude::*;

use super::Cell;
use super::abstract_graph::{AbstractGraph, BLOCK, Link, Links, NodeId};
use super::cost::TraversalCost;
use super::tile::{Area, Tile, Tiled, Tiling};

/// The side of a sector, in cells.
pub const SECTOR: i32 = 4 * BLOCK;
/// A node joins a region only if its way to the hub is at most this many cells longer than a straight over floor like its own.
/// Otherwise a route that passes it would be charged for a detour to the hub.
const MOST_DETOUR: f32 = 12.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Regions {
    /// For each node, by its place in its tile, the way to its hub.
    ways: Tiled<Arc<[Option<Link>]>>,
    links: Tiled<Arc<Links>>,
}

impl Regions {
    /// The regions of a graph with no nodes.
    pub fn none(tiling: Tiling) -> Self {
        Self { ways: Tiled::filled(tiling, Arc::default()), links: Tiled::filled(tiling, Arc::default()) }
    }

    /// Catches up with the `tiles` of `graph` that were recomputed.
    pub fn refresh(&mut self, graph: &AbstractGraph, traversal_cost: &TraversalCost, tiles: &[Tile]) {
        let ways =
            tiles.par_iter().with_min_len(8).map(|&tile| ways_to_hubs(graph, traversal_cost, tile).into());
        self.ways.store(tiles, ways.collect());
        let tiles = self.ways.tiling().near(&Vec::from_iter(tiles.iter().map(|tile| tile.area())), 1);
        let links = tiles.par_iter().with_min_len(8).map(|&tile| self.links_of(graph, tile).into()).collect();
        self.links.store(&tiles, links);
    }

    /// The hub of the region that holds `node`, and the cost of the way there.
    #[inline]
    pub fn hub_of(&self, node: NodeId) -> (NodeId, f32) {
        let way = self.ways[node.tile()][node.place()];
        way.map_or((node, 0.0), |way| (way.target(node.cell), way.cost))
    }

    /// The links from a hub to those of the neighbouring regions.
    #[inline(always)]
    pub fn links(&self, hub: NodeId) -> &[Link] {
        self.links[hub.tile()].from(hub)
    }

    fn links_of(&self, graph: &AbstractGraph, tile: Tile) -> Links {
        let mut of_hubs = vec![Vec::<Link>::new(); graph.places_in(tile)];
        for node in graph.nodes_in(tile) {
            let (hub, to_hub) = self.hub_of(node);
            let known = &mut of_hubs[hub.place()];
            for step in graph.links(node) {
                let (other, to_other) = self.hub_of(step.target(node.cell));
                if other == hub {
                    continue;
                }
                let cost = to_hub + step.cost + to_other;
                match known.iter_mut().find(|link| link.target(hub.cell) == other) {
                    Some(link) => link.cost = link.cost.min(cost),
                    None => known.push(Link::new(hub.cell, other, cost)),
                }
            }
        }
        Links::from_iter(of_hubs)
    }
}

/// The sector that holds `cell`.
pub fn sector_of(cell: Cell) -> Area {
    let min = Cell::new(cell.x & -SECTOR, cell.y & -SECTOR);
    Area { min, max: min.offset(SECTOR - 1, SECTOR - 1) }
}

/// Grows a region from each node that has none yet: the cheapest first, and among equals that nearest its sector's middle.
fn ways_to_hubs(graph: &AbstractGraph, traversal_cost: &TraversalCost, tile: Tile) -> Vec<Option<Link>> {
    let (mut ways, mut rates) = (vec![None::<Link>; graph.places_in(tile)], vec![0.0; graph.places_in(tile)]);
    let mut candidates = Vec::from_iter(graph.nodes_in(tile).map(|node| {
        rates[node.place()] = traversal_cost.at(node.cell);
        let middle = sector_of(node.cell).min.offset(SECTOR / 2, SECTOR / 2);
        (OrderedFloat(rates[node.place()] * SECTOR as f32 + distance(node.cell, middle)), node)
    }));
    candidates.sort_by_key(|&(score, _)| score);

    let mut queue = Vec::new();
    for (_, hub) in candidates {
        if ways[hub.place()].is_some() {
            continue;
        }
        ways[hub.place()] = Some(Link::new(hub.cell, hub, 0.0));
        queue.clear();
        queue.push((hub, 0.0));
        // In so small a graph, correcting costs as they fall is quicker than a heap.
        let mut next = 0;
        while let Some(&(node, so_far)) = queue.get(next) {
            next += 1;
            for link in graph.links(node) {
                let (to, cost) = (link.target(node.cell), so_far + link.cost);
                if sector_of(to.cell) != sector_of(hub.cell) {
                    continue;
                }
                let is_better = match ways[to.place()] {
                    Some(way) => cost < way.cost && way.target(to.cell) == hub,
                    None => cost <= (distance(to.cell, hub.cell) + MOST_DETOUR) * rates[to.place()],
                };
                if is_better {
                    ways[to.place()] = Some(Link::new(to.cell, hub, cost));
                    queue.push((to, cost));
                }
            }
        }
    }
    ways
}

fn distance(a: Cell, b: Cell) -> f32 {
    a.centre().distance(b.centre()) as f32
}
