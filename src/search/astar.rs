//! Cell-by-cell search: A*, or Dijkstra's algorithm when the heuristic has no weight.

use super::cell_route::CellRoute;
use super::frontier::{Graph, Options, Search, Visit};
use super::octile::{CellKeys, Heuristic};
use super::terrain::Terrain;
use crate::map::Cell;
use crate::model::Failure;

impl Search {
    /// A cheapest route, or `None` if there is none.
    pub fn astar(
        &mut self,
        terrain: Terrain,
        from: Cell,
        to: Cell,
        options: Options,
    ) -> Result<Option<CellRoute>, Failure> {
        if !terrain.mask.is_free(from) || !terrain.mask.is_free(to) {
            return Ok(None);
        }
        let steps = Steps {
            terrain,
            heuristic: Heuristic::new(to, options.weight),
            keys: CellKeys::new(terrain.mask),
        };
        let found = self.best_first(&steps, Visit { cell: from, tag: 0, cost: 0 }, to, options.budget)?;
        Ok(found.map(|(nodes, cost)| CellRoute::through(&nodes, cost, self.expansions)))
    }
}

struct Steps<'a> {
    terrain: Terrain<'a>,
    heuristic: Heuristic,
    keys: CellKeys,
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
        for cell in self.terrain.neighbours(from.cell) {
            reach(Visit { cell, tag: 0, cost: from.cost + self.terrain.cost(from.cell, cell) });
        }
    }
}
