//! The search over the abstract graph. A long one keeps to a band about the cheapest way between regions.

use super::band::Band;
use super::frontier::{Graph, Options, Search, Visit};
use super::octile::{CellKeys, Heuristic, STRAIGHT};
use crate::map::abstract_graph::{BLOCK, Link, NodeId};
use crate::map::regions::sector_of;
use crate::map::{Cell, PreparedMap, Rules};
use crate::model::Failure;

/// A checkerboard block has this many components.
const MOST_COMPONENTS: usize = 32;
/// A band is used where the search between regions expands more hubs than this, and than this many for each on its way.
/// Short of that it would save little, and might miss the better side of a pillar.
const FEW_EXPANSIONS: u64 = 80;
const FEW_PER_HUB: u64 = 3;
/// A way through hubs errs by as much as floor near them costs. So there is no band among costly zones, or above this `search.narrow_cost`.
const MOST_PENALTY: f64 = 3.0;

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
        let graph = map.abstract_graph();
        let (Some(first), Some(last)) = (graph.node_of(from), graph.node_of(to)) else {
            return Ok(Vec::new());
        };
        let links = |node| graph.links(node);
        if let Some(rules) = rules {
            let keeps_rules = |from: Cell, to: Cell| rules.allows(from.centre(), to.centre());
            return self.hop(map, [first, last], links, keeps_rules, options);
        }
        match self.band(map, [first, last], options)? {
            Some(band) => self.hop(map, [first, last], links, |_, to| band.contains(to), options),
            None => self.hop(map, [first, last], links, |_, _| true, options),
        }
    }

    /// The sectors about the cheapest way from hub to hub; `None` if the search is better off without.
    fn band(
        &mut self,
        map: &PreparedMap,
        ends: [NodeId; 2],
        options: Options,
    ) -> Result<Option<Band>, Failure> {
        if map.traversal_cost().has_zones() || map.inflation().narrow_penalty > MOST_PENALTY {
            return Ok(None);
        }
        let regions = map.regions();
        let hubs = self.hop(
            map,
            ends.map(|end| regions.hub_of(end).0),
            |hub| regions.links(hub),
            |_, _| true,
            options,
        )?;
        let is_long = self.expansions > FEW_EXPANSIONS.max(FEW_PER_HUB * hubs.len() as u64);
        Ok(is_long.then(|| Band::covering(map, hubs.into_iter().map(|hub| sector_of(hub).grown(BLOCK)))))
    }

    /// The cheapest way over those of `links` that it `allows`.
    fn hop<'a>(
        &mut self,
        map: &PreparedMap,
        [first, last]: [NodeId; 2],
        links: impl Fn(NodeId) -> &'a [Link],
        allows: impl Fn(Cell, Cell) -> bool,
        options: Options,
    ) -> Result<Vec<Cell>, Failure> {
        let keys = CellKeys::covering(map.frame().width() / BLOCK, map.frame().height() / BLOCK);
        let graph = Hops { links, allows, keys, heuristic: Heuristic::new(last.cell, options.weight) };
        let start = Visit { cell: first.cell, tag: first.component, cost: 0 };
        Ok(self.best_first(&graph, start, last.cell, options.budget)?.unwrap_or_default().0)
    }
}

struct Hops<L, A> {
    links: L,
    allows: A,
    keys: CellKeys,
    heuristic: Heuristic,
}

impl<'a, L: Fn(NodeId) -> &'a [Link], A: Fn(Cell, Cell) -> bool> Graph for Hops<L, A> {
    const IS_ROUGH: bool = true;

    #[inline(always)]
    fn key(&self, Visit { cell, tag, .. }: Visit) -> usize {
        usize::from(tag) * self.keys.count + self.keys.of(Cell::new(cell.x >> 3, cell.y >> 3))
    }

    fn key_count(&self) -> usize {
        MOST_COMPONENTS * self.keys.count
    }

    #[inline]
    fn estimate(&self, cell: Cell) -> u64 {
        self.heuristic.at(cell)
    }

    #[inline(always)]
    fn expand(&self, from: Visit, reach: &mut impl FnMut(Visit)) {
        for link in (self.links)(NodeId { cell: from.cell, component: from.tag }) {
            let NodeId { cell, component } = link.target(from.cell);
            if (self.allows)(from.cell, cell) {
                let cost = from.cost + u64::from((link.cost * STRAIGHT as f32) as u32);
                reach(Visit { cell, tag: component, cost });
            }
        }
    }
}
