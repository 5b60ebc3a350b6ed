//! D* Lite (Koenig and Likhachev, 2002): a search from the goal that is repaired, not repeated, when
//! the map changes or the start moves.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Route;
use super::astar::step_cost;
use super::frontier::MAX_NODES;
use super::octile::{CellKeys, STEPS, octile};
use crate::map::{Area, Cell, Mask, TraversalCost};
use crate::model::{Budget, Failure};

const PAGE: usize = 64;
/// The cost from a cell with no known way. Adding to it cannot overflow.
const NO_WAY: u64 = u64::MAX / 2;

/// Where the robot may step, and what that costs.
#[derive(Clone, Copy)]
pub struct Terrain<'a> {
    pub mask: &'a Mask,
    pub traversal_cost: Option<TraversalCost<'a>>,
}

impl Terrain<'_> {
    fn neighbours(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        let steps = STEPS.into_iter().filter(move |&(dx, dy)| self.mask.allows_step(cell, dx, dy));
        steps.map(move |(dx, dy)| cell.offset(dx, dy))
    }

    fn cost(&self, from: Cell, to: Cell) -> u64 {
        step_cost(self.traversal_cost.as_ref(), from, to)
    }
}

/// A cell's cost to the goal. It waits in the open list while its two figures differ.
#[derive(Clone, Copy, Debug)]
struct Node {
    /// As of its last expansion; the paper's g.
    settled: u64,
    /// By way of its best neighbour; the paper's rhs.
    offered: u64,
}

const UNREACHED: Node = Node { settled: NO_WAY, offered: NO_WAY };

/// The estimate for a whole route through a cell, then the cell's cost to the goal.
type Priority = (u64, u64);

/// What is known of the ways to one goal.
#[derive(Clone, Debug)]
pub struct Tree {
    goal: Cell,
    start: Cell,
    /// How far the start has moved in all, which keeps old priorities comparable; the paper's km.
    drift: u64,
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
    pub fn new(mask: &Mask, goal: Cell) -> Self {
        let keys = CellKeys::new(mask);
        let (page_of, pages, open) = (vec![0; keys.count / PAGE], Vec::new(), BinaryHeap::new());
        let mut tree = Self { goal, start: goal, drift: 0, keys, page_of, pages, open };
        tree.offer(goal, 0);
        tree
    }

    /// Whether the tree leads to `goal`, and is not so clogged by repairs that a new one is better.
    pub fn serves(&self, goal: Cell) -> bool {
        self.goal == goal && self.open.len() <= 4 * PAGE * self.pages.len()
    }

    /// Takes note that passability or toll may have changed within `area`.
    pub fn repair(&mut self, terrain: &Terrain, area: Area) {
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
    pub fn route(
        &mut self,
        terrain: &Terrain,
        start: Cell,
        budget: &Budget,
    ) -> Result<Option<Route>, Failure> {
        self.drift += octile(std::mem::replace(&mut self.start, start), start);
        let mut expansions = 0;
        for turn in 1u64.. {
            if turn.is_multiple_of(512) {
                budget.check()?;
            }
            if self.pages.len() * PAGE > MAX_NODES {
                return Err(Failure::SearchTooLarge { limit: MAX_NODES });
            }
            let Some((queued, cell)) = self.pop_before_start() else { break };
            let Node { settled, offered } = self.node(cell);
            if settled == offered {
                continue;
            } else if queued < self.priority(cell) {
                self.enqueue(cell);
                continue;
            } else if offered < settled {
                self.lower(terrain, cell, offered);
            } else {
                self.raise(terrain, cell, settled);
            }
            expansions += 1;
        }
        let cost = self.node(start).settled;
        Ok((cost < NO_WAY).then(|| Route::through(&self.descend(terrain), cost, expansions)))
    }

    /// The first open entry, unless it comes too late to matter to the start.
    fn pop_before_start(&mut self) -> Option<(Priority, Cell)> {
        let &Reverse(entry) = self.open.peek().filter(|first| first.0.0 <= self.priority(self.start))?;
        self.open.pop();
        Some(entry)
    }

    /// Settles `cell` at a lower cost, and offers that to its neighbours.
    fn lower(&mut self, terrain: &Terrain, cell: Cell, cost: u64) {
        self.node_mut(cell).settled = cost;
        for (dx, dy) in &STEPS[4..] {
            // Shut neighbours need pages too, for when they open. The four corners span them all.
            self.node_mut(Cell::new((cell.x + dx).max(0), (cell.y + dy).max(0)));
        }
        for next in terrain.neighbours(cell) {
            let known = self.node(next).offered;
            if known > cost {
                self.offer(next, known.min(cost + terrain.cost(next, cell)));
            }
        }
    }

    /// Withdraws a cost that no longer holds, from `cell` and from the neighbours that relied on it.
    fn raise(&mut self, terrain: &Terrain, cell: Cell, cost: u64) {
        self.node_mut(cell).settled = NO_WAY;
        self.enqueue(cell);
        for next in terrain.neighbours(cell) {
            if self.node(next).offered == cost + terrain.cost(next, cell) {
                self.reconsider(terrain, next);
            }
        }
    }

    fn reconsider(&mut self, terrain: &Terrain, cell: Cell) {
        if cell != self.goal {
            let best = terrain.mask.is_free(cell).then(|| self.best_step(terrain, cell)).flatten();
            self.offer(cell, best.map_or(NO_WAY, |(cost, _)| cost));
        }
    }

    /// The neighbour that leads most cheaply to the goal, after the cost that way.
    fn best_step(&self, terrain: &Terrain, cell: Cell) -> Option<(u64, Cell)> {
        let ways = terrain.neighbours(cell).map(|next| (self.node(next).settled, next));
        let ways = ways.filter(|&(rest, _)| rest < NO_WAY);
        ways.map(|(rest, next)| (rest + terrain.cost(cell, next), next)).min_by_key(|&(cost, _)| cost)
    }

    /// Every cheapest route is settled, so the same one is picked whatever the tree has been through.
    fn descend(&self, terrain: &Terrain) -> Vec<Cell> {
        let next = |&cell: &Cell| Some(self.best_step(terrain, cell).filter(|_| cell != self.goal)?.1);
        std::iter::successors(Some(self.start), next).collect()
    }

    fn offer(&mut self, cell: Cell, cost: u64) {
        if std::mem::replace(&mut self.node_mut(cell).offered, cost) != cost {
            self.enqueue(cell);
        }
    }

    fn enqueue(&mut self, cell: Cell) {
        let Node { settled, offered } = self.node(cell);
        if settled != offered {
            self.open.push(Reverse((self.priority(cell), cell)));
        }
    }

    fn priority(&self, cell: Cell) -> Priority {
        let Node { settled, offered } = self.node(cell);
        let cost = settled.min(offered);
        (cost + octile(self.start, cell) + self.drift, cost)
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
