//! Routes over an eight-connected grid, in which a diagonal step needs both flanking cells free.

mod astar;

mod corridor;
mod dstar_lite;
pub(crate) mod endpoints;
mod frontier;
mod jps;
mod leg;
mod octile;
mod open_list;
mod retrace;

pub(crate) use open_list::OpenList;

use crate::config::{Algorithm, SearchConfig};
pub use crate::map::Mask;
use crate::map::{Cell, PreparedMap, TraversalCost};
use crate::model::{Budget, Cancel, Failure};

use dstar_lite::{Terrain, Tree};
use frontier::{Frontier, Visit};
use octile::{CellKeys, Heuristic};

/// How to search, and for how long.
#[derive(Clone, Debug)]
pub struct Options {
    algorithm: Algorithm,
    weight: f64,
    pub(crate) budget: Budget,
}

impl Options {
    /// Options whose time limit runs from now.
    pub fn new(config: &SearchConfig) -> Self {
        Self::cancellable(config, Cancel::default())
    }

    /// The same, with a flag that stops the search.
    pub fn cancellable(config: &SearchConfig, cancel: Cancel) -> Self {
        Self::within(config, Budget::new(config.time_limit, cancel))
    }

    /// Options for one of several searches that share `budget`.
    pub(crate) fn within(config: &SearchConfig, budget: Budget) -> Self {
        let weight = if config.algorithm == Algorithm::Dijkstra { 0.0 } else { config.heuristic_weight };
        // Where these need a route on the grid, it is made as the default makes it.
        let algorithm = match config.algorithm {
            Algorithm::Roadmap | Algorithm::Hybrid => Algorithm::Jps,
            on_the_grid => on_the_grid,
        };
        Self { algorithm, weight, budget }
    }

    /// For work on the map, which no request's time limit applies to.
    pub(crate) fn unhurried() -> Self {
        Self { algorithm: Algorithm::Jps, weight: 1.0, budget: Budget::new(f64::INFINITY, Cancel::default()) }
    }
}

/// What every algorithm finds.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    /// The ends and the turns; each lies straight or diagonally from the one before.
    pub corners: Vec<Cell>,
    /// What the search minimised, in integer units.
    pub cost: u64,
    /// How many nodes it expanded.
    pub expansions: u64,
}

impl Route {
    /// The route through `nodes`, moving diagonally first between each pair.
    fn through(nodes: &[Cell], cost: u64, expansions: u64) -> Self {
        let mut corners: Vec<Cell> = Vec::with_capacity(2 * nodes.len());
        corners.extend(nodes.first());
        for pair in nodes.windows(2) {
            let (from, to) = (pair[0], pair[1]);
            let ((dx, dy), slant) = (heading(from, to), (to.x - from.x).abs().min((to.y - from.y).abs()));
            for next in [from.offset(dx * slant, dy * slant), to] {
                match corners[..] {
                    [.., last] if last == next => {}
                    [.., before, ref mut last] if heading(before, *last) == heading(*last, next) => {
                        *last = next
                    }
                    _ => corners.push(next),
                }
            }
        }
        Self { corners, cost, expansions }
    }

    /// The length in cells.
    pub fn length(&self) -> f64 {
        self.corners.windows(2).map(|pair| pair[0].centre().distance(pair[1].centre())).sum()
    }
}

/// The single step that leads from `from` towards `to`.
pub(crate) fn heading(from: Cell, to: Cell) -> (i32, i32) {
    ((to.x - from.x).signum(), (to.y - from.y).signum())
}

/// Working memory for searches. Reuse one, and a short query does no work that grows with the map.
#[derive(Clone, Debug, Default)]
pub struct Search {
    frontier: Frontier,
    /// D* Lite's work towards the last goal, and the version of the world that it has seen.
    tree: Option<(Tree, u64)>,
}

impl Search {
    /// A shortest route, or `None` if there is none.
    pub fn find(
        &mut self,
        mask: &Mask,
        from: Cell,
        to: Cell,
        options: &Options,
    ) -> Result<Option<Route>, Failure> {
        self.find_cheapest(mask, None, from, to, options)
    }

    /// A route on `world`: the cheapest by its tolls, or the shortest for JPS, which knows none.
    ///
    /// While the goal stays, D* Lite repairs its last search instead of starting again.
    pub fn find_in(
        &mut self,
        map: &PreparedMap,
        from: Cell,
        to: Cell,
        options: &Options,
    ) -> Result<Option<Route>, Failure> {
        let (mask, traversal_cost) =
            (map.mask(), Some(map.traversal_cost()).filter(|traversal_cost| !traversal_cost.is_flat()));
        if options.algorithm != Algorithm::DStarLite {
            self.tree = None;
            return self.find_cheapest(mask, traversal_cost, from, to, options);
        }
        if !mask.is_free(from) || !mask.is_free(to) {
            return Ok(None);
        }
        let kept = self.tree.take().filter(|(tree, _)| tree.serves(to));
        let kept = kept.and_then(|(tree, seen)| Some((tree, map.changes_since(seen)?)));
        let (mut tree, changes) = kept.unwrap_or_else(|| (Tree::new(mask, to), &[]));
        let terrain = Terrain { mask, traversal_cost };
        for &area in changes {
            options.budget.check()?;
            tree.repair(&terrain, area);
        }
        self.tree.insert((tree, map.version())).0.route(&terrain, from, &options.budget)
    }

    /// A search from nothing, in which algorithms that know costs pay `toll`.
    fn find_cheapest(
        &mut self,
        mask: &Mask,
        traversal_cost: Option<TraversalCost>,
        from: Cell,
        to: Cell,
        options: &Options,
    ) -> Result<Option<Route>, Failure> {
        if !mask.is_free(from) || !mask.is_free(to) {
            return Ok(None);
        }
        let (heuristic, keys) = (Heuristic::new(to, options.weight), CellKeys::new(mask));
        let (start, budget) = (Visit { cell: from, tag: jps::ANY_HEADING, cost: 0 }, &options.budget);
        let found = match options.algorithm {
            Algorithm::Jps | Algorithm::Roadmap | Algorithm::Hybrid => {
                jps::search(&mut self.frontier, &jps::Jumps { mask, heuristic, keys }, start, budget)
            }
            Algorithm::AStar | Algorithm::Dijkstra => self.frontier.search(
                &astar::Steps { mask, traversal_cost, heuristic, keys },
                start,
                to,
                budget,
            ),
            Algorithm::DStarLite => {
                return Tree::new(mask, to).route(&Terrain { mask, traversal_cost }, from, budget);
            }
        }?;
        Ok(found.map(|(nodes, cost)| Route::through(&nodes, cost, self.frontier.expansions)))
    }

    /// Cells about a block apart along the cheapest corridor, from near `from` to near `to`.
    pub(crate) fn find_corridor(
        &mut self,
        map: &PreparedMap,
        from: Cell,
        to: Cell,
        options: &Options,
    ) -> Result<Option<Vec<Cell>>, Failure> {
        let abstract_graph = map.abstract_graph();
        let (Some(first), Some(last)) = (abstract_graph.node_of(from), abstract_graph.node_of(to)) else {
            return Ok(None);
        };
        let heuristic = Heuristic::new(last.cell, options.weight);
        let graph = corridor::Hops { abstract_graph, tiling: map.mask().rows.tiling(), heuristic };
        let start = Visit { cell: first.cell, tag: first.component, cost: 0 };
        Ok(self.frontier.search(&graph, start, last.cell, &options.budget)?.map(|(cells, _)| cells))
    }
}
