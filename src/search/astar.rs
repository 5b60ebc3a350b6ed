//! Cell-by-cell search: A*, or Dijkstra's algorithm when the heuristic has no weight.

use super::frontier::{Graph, Visit};
use super::octile::{CellKeys, DIAGONAL, Heuristic, STEPS, STRAIGHT};
use crate::map::{Cell, Mask, Toll};

pub struct Steps<'a> {
    pub mask: &'a Mask,
    pub toll: Option<Toll<'a>>,
    pub heuristic: Heuristic,
    pub keys: CellKeys,
}

/// The cost of a step between neighbours, the same both ways.
#[inline]
pub fn step_cost(toll: Option<&Toll>, from: Cell, to: Cell) -> u64 {
    let length = if from.x != to.x && from.y != to.y { DIAGONAL } else { STRAIGHT };
    toll.map_or(length, |toll| (length as f32 * (toll.at(from) + toll.at(to)) / 2.0) as u64)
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
                    cost: from.cost + step_cost(self.toll.as_ref(), from.cell, cell),
                });
            }
        }
    }
}
