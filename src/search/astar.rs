//! Cell-by-cell search: A*, or Dijkstra's algorithm when the heuristic has no weight.

use super::frontier::{Graph, Visit};
use super::octile::{CellKeys, DIAGONAL, Heuristic, STEPS, STRAIGHT};
use crate::map::{Cell, Mask, TraversalCost};

pub struct Steps<'a> {
    pub mask: &'a Mask,
    pub traversal_cost: Option<TraversalCost<'a>>,
    pub heuristic: Heuristic,
    pub keys: CellKeys,
}

/// The cost of a step between neighbours, the same both ways.
#[inline]
pub fn step_cost(traversal_cost: Option<&TraversalCost>, from: Cell, to: Cell) -> u64 {
    let length = if from.x != to.x && from.y != to.y { DIAGONAL } else { STRAIGHT };
    traversal_cost.map_or(length, |traversal_cost| {
        (length as f32 * (traversal_cost.at(from) + traversal_cost.at(to)) / 2.0) as u64
    })
}

impl Graph for Steps<'_> {
    fn key(&self, visit: Visit) -> usize {
        self.keys.of(visit.cell)
    }

    fn key_count(&self) -> usize {
        self.keys.count
    }

    fn estimate(&self, cell: Cell) -> u64 {
        self.heuristic.at(cell)
    }

    fn expand(&self, from: Visit, reach: &mut impl FnMut(Visit)) {
        for (dx, dy) in STEPS {
            if self.mask.allows_step(from.cell, dx, dy) {
                let cell = from.cell.offset(dx, dy);
                reach(Visit {
                    cell,
                    tag: 0,
                    cost: from.cost + step_cost(self.traversal_cost.as_ref(), from.cell, cell),
                });
            }
        }
    }
}
