//! The search over the coarse, clearance-weighted graph.

use super::frontier::{Graph, Visit};
use super::octile::{Heuristic, STRAIGHT};
use crate::map::Cell;
use crate::map::abstract_graph::{AbstractGraph, NodeId, block_index};
use crate::map::tile::{Tile, Tiling};

/// A checkerboard block has this many pieces.
const MOST_PIECES: usize = 32;

pub struct Hops<'a> {
    pub abstract_graph: &'a AbstractGraph,
    pub tiling: Tiling,
    pub heuristic: Heuristic,
}

impl Graph for Hops<'_> {
    #[inline]
    fn key(&self, visit: Visit) -> usize {
        let tile = Tile::containing(visit.cell);
        let layer = usize::from(visit.tag) * self.tiling.count();
        (layer + (tile.y * self.tiling.columns + tile.x) as usize) * 64 + block_index(visit.cell)
    }

    fn key_count(&self) -> usize {
        MOST_PIECES * self.tiling.count() * 64
    }

    #[inline]
    fn estimate(&self, cell: Cell) -> u64 {
        self.heuristic.at(cell)
    }

    #[inline]
    fn expand(&self, from: Visit, reach: &mut impl FnMut(Visit)) {
        for link in self.abstract_graph.links(NodeId { cell: from.cell, component: from.tag }) {
            let NodeId { cell, component } = link.target(from.cell);
            reach(Visit {
                cell,
                tag: component,
                cost: from.cost + u64::from((link.cost * STRAIGHT as f32) as u32),
            });
        }
    }
}
