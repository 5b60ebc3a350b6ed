//! D* Lite (Koenig and Likhachev, 2002): a search from the goal that is repaired, not repeated, when
//! the map changes or the start moves.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::cell_route::CellRoute;
use super::frontier::MAX_NODES;
use super::octile::{CellKeys, STEPS, octile};
use super::terrain::Terrain;
use crate::map::{Area, Cell, Mask};
use crate::model::{Budget, Failure};

const PAGE: usize = 64;
/// The cost from a cell with no known way. Adding to it cannot overflow.
const NO_WAY: u64 = u64::MAX / 2;

/// D* Lite's work towards the last goal, and the version of the map that it has seen.
#[derive(Debug, Default)]
pub struct IncrementalSearch(Option<(Tree, u64)>);

impl IncrementalSearch {
    /// A cheapest route. While the goal stays, the last search is repaired instead of begun again.
    pub fn find(
        &mut self,
        terrain: Terrain,
        from: Cell,
        to: Cell,
        budget: &Budget,
    ) -> Result<Option<CellRoute>, Failure> {
        if !terrain.mask.is_free(from) || !terrain.mask.is_free(to) {
            return Ok(None);
        }
        let Some(map) = terrain.map else { return Tree::new(terrain.mask, to).route(&terrain, from, budget) };
        let kept = self.0.take().filter(|(tree, _)| tree.serves(to));
        let kept = kept.and_then(|(tree, seen)| Some((tree, map.changes_since(seen)?)));
        let (mut tree, changes) = kept.unwrap_or_else(|| (Tree::new(terrain.mask, to), &[]));
        for &area in changes {
            budget.check()?;
            tree.repair(&terrain, area);
        }
        self.0.insert((tree, map.version())).0.route(&terrain, from, budget)
    }
}

/// A cell's cost to the goal. It waits in the open list while its two figures differ.
#[derive(Clone, Copy, Debug)]
struct Node {
    /// As of its last expansion.
    g: u64,
    /// By way of its best neighbour.
    rhs: u64,
}

const UNREACHED: Node = Node { g: NO_WAY, rhs: NO_WAY };

/// The estimate for a whole route through a cell, then the cell's cost to the goal.
type Priority = (u64, u64);

/// What is known of the ways to one goal.
#[derive(Clone, Debug)]
struct Tree {
    goal: Cell,
    start: Cell,
    /// How far the start has moved in all, which keeps old priorities comparable.
    km: u64,
    keys: CellKeys,
    /// For each block of keys, one more than the index of its page; 0 while it has none.
    page_of: Vec<u32>,
    /// Every neighbour of an expanded cell has a page, so a change elsewhere matters to nothing.
    pages: Vec<[Node; PAGE]>,
    /// Outdated entries stay until they come up.
    open: BinaryHeap<Reverse<(Priority, Cell)>>,
}

impl Tree {
    /// `goal` must be on the mask.
    fn new(mask: &Mask, goal: Cell) -> Self {
        let keys = CellKeys::new(mask);
        let (page_of, pages, open) = (vec![0; keys.count / PAGE], Vec::new(), BinaryHeap::new());
        let mut tree = Self { goal, start: goal, km: 0, keys, page_of, pages, open };
        tree.set_rhs(goal, 0);
        tree
    }

    /// Whether the tree leads to `goal`, and is not so clogged by repairs that a new one is better.
    fn serves(&self, goal: Cell) -> bool {
        self.goal == goal && self.open.len() <= 4 * PAGE * self.pages.len()
    }

    /// Takes note that passability or traversal cost may have changed within `area`.
    fn repair(&mut self, terrain: &Terrain, area: Area) {
        // A cell bears on the steps into it, and on the diagonals that it flanks.
        let rows = &terrain.mask.rows;
        for cell in area.grown(1).within(rows.width(), rows.height()).cells() {
            if self.page_of[self.keys.of(cell) / PAGE] != 0 {
                self.reconsider(terrain, cell);
            }
        }
    }

    /// A cheapest route from `start`. Both it and the goal must be free.
    ///
    /// When the budget runs out, the work so far is kept for the next call.
    fn route(
        &mut self,
        terrain: &Terrain,
        start: Cell,
        budget: &Budget,
    ) -> Result<Option<CellRoute>, Failure> {
        self.km += octile(std::mem::replace(&mut self.start, start), start);
        let mut expansions = 0;
        for turn in 1u64.. {
            if turn.is_multiple_of(512) {
                budget.check()?;
            }
            if self.pages.len() * PAGE > MAX_NODES {
                return Err(Failure::SearchTooLarge { limit: MAX_NODES });
            }
            let Some((queued, cell)) = self.pop_before_start() else { break };
            let Node { g, rhs } = self.node(cell);
            if g == rhs {
                continue;
            } else if queued < self.priority(cell) {
                self.enqueue(cell);
                continue;
            } else if rhs < g {
                self.lower(terrain, cell, rhs);
            } else {
                self.raise(terrain, cell, g);
            }
            expansions += 1;
        }
        let cost = self.node(start).g;
        Ok((cost < NO_WAY).then(|| CellRoute::through(&self.descend(terrain), cost, expansions)))
    }

    /// The first open entry, unless it comes too late to matter to the start.
    fn pop_before_start(&mut self) -> Option<(Priority, Cell)> {
        let &Reverse(entry) = self.open.peek().filter(|first| first.0.0 <= self.priority(self.start))?;
        self.open.pop();
        Some(entry)
    }

    /// Makes an overconsistent `cell` consistent, and updates its neighbours.
    fn lower(&mut self, terrain: &Terrain, cell: Cell, cost: u64) {
        self.node_mut(cell).g = cost;
        for (dx, dy) in &STEPS[4..] {
            // Shut neighbours need pages too, for when they open. The four corners span them all.
            self.node_mut(Cell::new((cell.x + dx).max(0), (cell.y + dy).max(0)));
        }
        for next in terrain.neighbours(cell) {
            let known = self.node(next).rhs;
            if known > cost {
                self.set_rhs(next, known.min(cost + terrain.cost(next, cell)));
            }
        }
    }

    /// Withdraws a cost that no longer holds, from `cell` and from the neighbours that relied on it.
    fn raise(&mut self, terrain: &Terrain, cell: Cell, cost: u64) {
        self.node_mut(cell).g = NO_WAY;
        self.enqueue(cell);
        for next in terrain.neighbours(cell) {
            if self.node(next).rhs == cost + terrain.cost(next, cell) {
                self.reconsider(terrain, next);
            }
        }
    }

    fn reconsider(&mut self, terrain: &Terrain, cell: Cell) {
        if cell != self.goal {
            let best = terrain.mask.is_free(cell).then(|| self.best_step(terrain, cell)).flatten();
            self.set_rhs(cell, best.map_or(NO_WAY, |(cost, _)| cost));
        }
    }

    /// The neighbour that leads most cheaply to the goal, after the cost that way.
    fn best_step(&self, terrain: &Terrain, cell: Cell) -> Option<(u64, Cell)> {
        let ways = terrain.neighbours(cell).map(|next| (self.node(next).g, next));
        let ways = ways.filter(|&(rest, _)| rest < NO_WAY);
        ways.map(|(rest, next)| (rest + terrain.cost(cell, next), next)).min_by_key(|&(cost, _)| cost)
    }

    /// Every cheapest route is consistent, so the same one is picked whatever the tree has been through.
    fn descend(&self, terrain: &Terrain) -> Vec<Cell> {
        let next = |&cell: &Cell| Some(self.best_step(terrain, cell).filter(|_| cell != self.goal)?.1);
        std::iter::successors(Some(self.start), next).collect()
    }

    fn set_rhs(&mut self, cell: Cell, cost: u64) {
        if std::mem::replace(&mut self.node_mut(cell).rhs, cost) != cost {
            self.enqueue(cell);
        }
    }

    fn enqueue(&mut self, cell: Cell) {
        let Node { g, rhs } = self.node(cell);
        if g != rhs {
            self.open.push(Reverse((self.priority(cell), cell)));
        }
    }

    fn priority(&self, cell: Cell) -> Priority {
        let Node { g, rhs } = self.node(cell);
        let cost = g.min(rhs);
        (cost + octile(self.start, cell) + self.km, cost)
    }

    fn node(&self, cell: Cell) -> Node {
        let key = self.keys.of(cell);
        let page = self.page_of[key / PAGE].checked_sub(1);
        page.map_or(UNREACHED, |page| self.pages[page as usize][key % PAGE])
    }

    fn node_mut(&mut self, cell: Cell) -> &mut Node {
        let key = self.keys.of(cell);
        let page = &mut self.page_of[key / PAGE];
        if *page == 0 {
            self.pages.push([UNREACHED; PAGE]);
            *page = self.pages.len() as u32;
        }
        &mut self.pages[*page as usize - 1][key % PAGE]
    }
}
