//! The search over the abstract graph.

use super::frontier::{Graph, Options, Search, Visit};
use super::octile::{CellKeys, Heuristic, STRAIGHT};
use crate::map::abstract_graph::{AbstractGraph, BLOCK, NodeId};
use crate::map::{Cell, PreparedMap, Rules};
use crate::model::Failure;

/// A checkerboard block has this many pieces.
const MOST_PIECES: usize = 32;

impl Search {
    /// Cells about a block apart along the cheapest corridor, from near `from` to near `to`; none if there is no way.
    pub(super) fn corridor(
        &mut self,
        map: &PreparedMap,
        from: Cell,
        to: Cell,
        rules: Option<Rules>,
        options: Options,
    ) -> Result<Vec<Cell>, Failure> {
        let abstract_graph = map.abstract_graph();
        let (Some(first), Some(last)) = (abstract_graph.node_of(from), abstract_graph.node_of(to)) else {
            return Ok(Vec::new());
        };
        let heuristic = Heuristic::new(last.cell, options.weight);
        let keys = CellKeys::covering(map.frame().width() / BLOCK, map.frame().height() / BLOCK);
        let graph = Hops { abstract_graph, keys, heuristic, rules };
        let start = Visit { cell: first.cell, tag: first.component, cost: 0 };
        Ok(self.best_first(&graph, start, last.cell, options.budget)?.unwrap_or_default().0)
    }
}

struct Hops<'a> {
    abstract_graph: &'a AbstractGraph,
    keys: CellKeys,
    heuristic: Heuristic,
    rules: Option<Rules<'a>>,
}

impl Graph for Hops<'_> {
    const IS_ROUGH: bool = true;

    #[inline(always)]
    fn key(&self, Visit { cell, tag, .. }: Visit) -> usize {
        usize::from(tag) * self.keys.count + self.keys.of(Cell::new(cell.x >> 3, cell.y >> 3))
    }

    fn key_count(&self) -> usize {
        MOST_PIECES * self.keys.count
    }

    #[inline]
    fn estimate(&self, cell: Cell) -> u64 {
        self.heuristic.at(cell)
    }

    #[inline(always)]
    fn expand(&self, from: Visit, reach: &mut impl FnMut(Visit)) {
        for link in self.abstract_graph.links(NodeId { cell: from.cell, component: from.tag }) {
            let NodeId { cell, component } = link.target(from.cell);
            if self.rules.is_some_and(|rules| !rules.allows(from.cell.centre(), cell.centre())) {
                continue;
            }
            reach(Visit {
                cell,
                tag: component,
                cost: from.cost + u64::from((link.cost * STRAIGHT as f32) as u32),
            });
        }
    }
}
