//! An open list that spreads a search out: each expansion in a region delays all that still wait there.
//!
//! This is soft duplicate detection. A search with fine bins first covers the ground as a coarse one would,
//! and comes back to a tight place as often as the way on is worth it.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::search::OpenList;

/// A region is exhausted after this many expansions,
const MOST_PER_REGION: usize = 24;
/// or its share of this many, if that is more. A search that is shut in is so the most thorough.
const SHARED: usize = 20_000;

#[derive(Default)]
struct Region {
    /// The first to wait and its priority, and the rest.
    first: Option<(f64, u32)>,
    rest: OpenList<u32>,
    delay: f64,
    expanded: Vec<u32>,
}

pub struct CrowdedList<Key> {
    indices: FxHashMap<Key, usize>,
    regions: Vec<Region>,
    /// Each region by its turn. An entry is stale once that has changed.
    turns: OpenList<usize>,
    /// The region of the node that was taken last, until it has its next turn.
    current: usize,
    reached: usize,
}

impl Region {
    fn turn(&self) -> Option<f64> {
        self.first.map(|(priority, _)| priority + self.delay)
    }
}

impl<Key: Hash + Eq> CrowdedList<Key> {
    pub fn new() -> Self {
        Self {
            indices: FxHashMap::default(),
            regions: Vec::new(),
            turns: OpenList::default(),
            current: 0,
            reached: 0,
        }
    }

    pub fn push(&mut self, key: Key, priority: f64, node: u32) {
        let index = *self.indices.entry(key).or_insert(self.regions.len());
        if index == self.regions.len() {
            self.regions.push(Region::default());
        }
        let region = &mut self.regions[index];
        if region.first.is_some_and(|(first, _)| first <= priority) {
            return region.rest.push(priority, node);
        }
        if let Some((priority, node)) = region.first.replace((priority, node)) {
            region.rest.push(priority, node);
        }
        self.turns.push(priority + region.delay, index);
    }

    /// The next node, which [`settle`](Self::settle) must follow.
    pub fn pop(&mut self) -> Option<u32> {
        let most = (MOST_PER_REGION).max(SHARED / self.reached.max(1));
        loop {
            let (turn, index) = self.turns.pop()?;
            let region = &mut self.regions[index];
            if region.turn() == Some(turn) && region.expanded.len() < most {
                self.current = index;
                return std::mem::replace(&mut region.first, region.rest.pop()).map(|(_, node)| node);
            }
        }
    }

    /// Delays the region of the last node by `delay`, and notes the node if it was `expanded`.
    pub fn settle(&mut self, delay: f64, expanded: Option<u32>) {
        let region = &mut self.regions[self.current];
        self.reached += usize::from(expanded.is_some() && region.expanded.is_empty());
        region.expanded.extend(expanded);
        region.delay += delay;
        if let Some(turn) = region.turn() {
            self.turns.push(turn, self.current);
        }
    }

    /// The nodes that have been expanded in a region, the newest last.
    pub fn expanded_in(&self, key: &Key) -> &[u32] {
        self.indices.get(key).map_or(&[], |&index| &self.regions[index].expanded)
    }

    /// The number of regions in which any has.
    pub fn reached(&self) -> usize {
        self.reached
    }
}
