//! The best-first loop of A*, JPS and the abstract graph, with storage that grows with the search, not the map.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::buckets::Buckets;
use crate::map::Cell;
use crate::model::{Budget, Failure};

/// An open-list entry is its estimate above the index of its node, in one word.
const INDEX_BITS: u32 = 26;
/// The most nodes that one search may hold: about 2 GB.
pub const MAX_NODES: usize = (1 << INDEX_BITS) - (1 << 20);
const PAGE: usize = 64;

/// A place that a search has reached.
#[derive(Clone, Copy, Debug)]
pub struct Visit {
    pub cell: Cell,
    /// Whatever else the graph needs to expand it.
    pub tag: u8,
    /// The cost from the start.
    pub cost: u64,
}

/// What a search explores.
pub trait Graph {
    /// Whether a way that is a fraction of a cell too long will do, which spares the heap.
    const IS_ROUGH: bool = false;

    /// A number below [`key_count`](Self::key_count) for each place; close for close places.
    fn key(&self, visit: Visit) -> usize;
    fn key_count(&self) -> usize;
    /// The cost that remains from `cell`, at least.
    fn estimate(&self, cell: Cell) -> u64;
    fn expand(&self, from: Visit, reach: &mut impl FnMut(Visit));
}

#[derive(Clone, Debug)]
struct Node {
    cost: u64,
    cell: Cell,
    parent: u32,
    tag: u8,
    closed: bool,
}

/// How greedily to search, and for how long.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The heuristic's weight.
    pub weight: f64,
    pub budget: &'a Budget,
}

/// The open and closed lists. Reuse one, and a short query does no work that grows with the map.
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// For each run of `PAGE` keys, one more than the index of its page; 0 while it has none.
    page_of: Vec<u32>,
    /// For each key, one more than the index of its node.
    pages: Vec<[u32; PAGE]>,
    paged: Vec<u32>,
    nodes: Vec<Node>,
    open: BinaryHeap<Reverse<u64>>,
    /// The best entry pushed since the last pop. It is often the next, and then never enters the heap.
    newest: Option<u64>,
    buckets: Buckets,
    pub(super) expansions: u64,
}

impl Search {
    /// The places along a cheapest way from `start` to `goal`, and its cost.
    #[inline(always)]
    pub(super) fn best_first<G: Graph>(
        &mut self,
        graph: &G,
        start: Visit,
        goal: Cell,
        budget: &Budget,
    ) -> Result<Option<(Vec<Cell>, u64)>, Failure> {
        self.reset(graph.key_count());
        self.push(graph, start, 0);
        while let Some(index) = G::IS_ROUGH.then(|| self.buckets.pop()).flatten().or_else(|| self.pop()) {
            let node = &mut self.nodes[index as usize];
            if std::mem::replace(&mut node.closed, true) {
                continue;
            }
            let visit = Visit { cell: node.cell, tag: node.tag, cost: node.cost };
            if visit.cell == goal {
                return Ok(Some((self.trace(index), visit.cost)));
            }
            self.expansions += 1;
            if self.expansions.is_multiple_of(512) {
                budget.check()?;
            }
            if self.nodes.len() > MAX_NODES {
                return Err(Failure::SearchTooLarge { limit: MAX_NODES });
            }
            graph.expand(visit, &mut |next| self.push(graph, next, index));
        }
        Ok(None)
    }

    fn reset(&mut self, key_count: usize) {
        self.paged.drain(..).for_each(|page| self.page_of[page as usize] = 0);
        if self.page_of.len() <= key_count / PAGE {
            // Zeroed memory costs nothing until it is touched.
            self.page_of = vec![0; key_count / PAGE + 1];
        }
        self.pages.clear();
        self.nodes.clear();
        self.open.clear();
        self.buckets.clear();
        self.newest = None;
        self.expansions = 0;
    }

    #[inline(always)]
    fn push<G: Graph>(&mut self, graph: &G, visit: Visit, parent: u32) {
        let key = graph.key(visit);
        let page = &mut self.page_of[key / PAGE];
        if *page == 0 {
            self.pages.push([0; PAGE]);
            self.paged.push((key / PAGE) as u32);
            *page = self.pages.len() as u32;
        }
        let slot = &mut self.pages[*page as usize - 1][key % PAGE];
        let node = Node { cost: visit.cost, cell: visit.cell, parent, tag: visit.tag, closed: false };
        if *slot == 0 {
            self.nodes.push(node);
            *slot = self.nodes.len() as u32;
        } else {
            let known = &mut self.nodes[*slot as usize - 1];
            if known.cost <= visit.cost || known.closed {
                return;
            }
            *known = node;
        }
        // Among equal estimates the newest node comes first, which heads for the goal.
        let estimate = (visit.cost + graph.estimate(visit.cell)).min(u64::MAX >> INDEX_BITS);
        if G::IS_ROUGH && self.buckets.push(estimate, *slot - 1) {
            return;
        }
        let entry = estimate << INDEX_BITS | u64::from(!(*slot - 1)) & ((1 << INDEX_BITS) - 1);
        if let Some(other) = self.newest.replace(entry) {
            self.newest = Some(entry.min(other));
            self.open.push(Reverse(entry.max(other)));
        }
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<u32> {
        let entry = match self.newest.take() {
            None => self.open.pop()?.0,
            Some(newest) => match self.open.peek_mut() {
                Some(mut first) if first.0 < newest => std::mem::replace(&mut first.0, newest),
                _ => newest,
            },
        };
        Some((!entry & ((1 << INDEX_BITS) - 1)) as u32)
    }

    fn trace(&self, last: u32) -> Vec<Cell> {
        let indices = std::iter::successors(Some(last), |&i| (i != 0).then(|| self.nodes[i as usize].parent));
        let mut cells: Vec<_> = indices.map(|index| self.nodes[index as usize].cell).collect();
        cells.reverse();
        cells
    }
}
