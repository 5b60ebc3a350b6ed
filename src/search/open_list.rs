//! The open list of every best-first search whose costs are lengths.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ordered_float::OrderedFloat;

/// A queue that gives the least priority first and, among equals, the least item.
#[derive(Clone, Debug)]
pub struct OpenList<T>(BinaryHeap<Reverse<(OrderedFloat<f64>, T)>>);

impl<T: Ord> Default for OpenList<T> {
    fn default() -> Self {
        Self(BinaryHeap::new())
    }
}

impl<T: Ord> OpenList<T> {
    #[inline]
    pub fn push(&mut self, priority: f64, item: T) {
        self.0.push(Reverse((OrderedFloat(priority), item)));
    }

    #[inline]
    pub fn pop(&mut self) -> Option<(f64, T)> {
        self.0.pop().map(|Reverse((priority, item))| (priority.0, item))
    }
}
