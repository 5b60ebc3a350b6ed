//! Centre lines: the abstract graph, thinned from the walls inwards until it is one node thick.

use rayon::prelude::*;

use super::thinning::{Measured, thin};
use crate::map::abstract_graph::{BLOCK, NodeId};
use crate::map::tile::{Tile, Tiled};
use crate::map::{Area, PreparedMap};

/// A node is on a ridge if clearance rises less steeply than this towards every neighbour.
const RIDGE_SLOPE: f64 = 0.35;
/// One ridge node in each square of this many cells is never removed, so that dead ends keep their road.
const ANCHOR_SPACING: i32 = 4 * BLOCK;

/// The abstract graph's nodes that are left, in a fixed order. They join exactly what all the nodes join.
#[derive(Clone, Debug, Default)]
pub struct Skeleton {
    pub nodes: Vec<NodeId>,
}

impl Skeleton {
    /// Thins afresh within `tiles`, and keeps what it had elsewhere.
    pub fn redraw(&mut self, map: &PreparedMap, tiles: &[Tile]) {
        let mut is_redrawn = Tiled::filled(map.walls().tiling(), false);
        tiles.iter().for_each(|&tile| is_redrawn[tile] = true);
        self.nodes.retain(|node| is_redrawn.get(Tile::containing(node.cell)) == Some(&false));
        let measure = |&tile: &Tile| {
            let measured = |node: NodeId| (node, map.obstacles().field.at(node.cell));
            let nodes: Vec<Measured> = map.abstract_graph().nodes_in(tile).map(measured).collect();
            (anchors(map, &nodes), nodes)
        };
        let (anchors, fresh): (Vec<_>, Vec<_>) = tiles.par_iter().map(measure).unzip();
        let fixed: Vec<NodeId> = self.nodes.iter().copied().chain(anchors.into_iter().flatten()).collect();
        self.nodes.extend(thin(map.abstract_graph(), &fresh.concat(), &fixed));
        self.nodes.sort_unstable_by_key(|node| node.cell);
    }
}

/// The tiles in which the centre lines may move after a change in `areas`.
pub fn affected(map: &PreparedMap, areas: &[Area]) -> Vec<Tile> {
    map.walls().tiling().near(areas, map.inflation().reach + ANCHOR_SPACING)
}

/// The roomiest ridge node in each quarter of the tile that holds `nodes`.
fn anchors(map: &PreparedMap, nodes: &[Measured]) -> Vec<NodeId> {
    let field = &map.obstacles().field;
    let mut best = [None::<(f64, NodeId)>; 4];
    for &(node, clearance) in nodes {
        let is_below = |next: NodeId| {
            field.at(next.cell) - clearance > RIDGE_SLOPE * next.cell.centre().distance(node.cell.centre())
        };
        let held =
            &mut best[(node.cell.x / ANCHOR_SPACING % 2 + node.cell.y / ANCHOR_SPACING % 2 * 2) as usize];
        // Where the field has saturated it shows no ridge.
        if held.is_none_or(|held| clearance > held.0)
            && clearance < f64::from(field.reach() - 1)
            && !map.abstract_graph().neighbours(node).any(is_below)
        {
            *held = Some((clearance, node));
        }
    }
    best.into_iter().flatten().map(|(_, node)| node).collect()
}
