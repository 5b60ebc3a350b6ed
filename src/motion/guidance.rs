//! The grid's distance to the nearest of some targets, worked out only as far as it is asked for.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::geometry::GridPoint;
use crate::map::abstract_graph::NodeId;
use crate::map::{Cell, PreparedMap};
use crate::search::endpoints::attachments;

/// What the grid knows about a place.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outlook {
    /// What it costs from there to a target, for a round robot as wide as the body.
    pub cost: f64,
    /// There is no room nearby to turn the body round.
    pub is_narrow: bool,
}

#[derive(Clone, Copy)]
struct Entry {
    cost: f64,
    /// The next point on the way, and the cost from there.
    next: (GridPoint, f64),
    /// Known once the cost is final.
    is_narrow: Option<bool>,
}

/// A* backwards over the corridor graph, which resumes whenever a node is not settled yet.
pub struct Guidance<'a> {
    map: &'a PreparedMap,
    /// The search heads for this point, near which most questions come.
    focus: GridPoint,
    /// The clearance at which the body can turn round.
    wide: f64,
    open: BinaryHeap<Reverse<(u64, Cell, u8)>>,
    entries: FxHashMap<Cell, Entry>,
}

impl<'a> Guidance<'a> {
    /// `targets` are points with what it costs to go on from each.
    pub fn new(
        map: &'a PreparedMap,
        targets: impl Iterator<Item = (GridPoint, f64)>,
        focus: GridPoint,
        wide: f64,
    ) -> Self {
        let mut guidance = Self { map, focus, wide, open: BinaryHeap::new(), entries: FxHashMap::default() };
        for (point, cost) in targets {
            let cell = attachments(map, point).next().map(|(node, _)| node.cell);
            if let Some(node) = cell.and_then(|cell| map.abstract_graph().node_of(cell)) {
                let traversal_cost = f64::from(map.traversal_cost().at(node.cell));
                guidance.offer(
                    node,
                    cost + traversal_cost * point.distance(node.cell.centre()),
                    (point, cost),
                );
            }
        }
        guidance
    }

    /// `None` at the very edge of where the robot fits, and where no target can be reached.
    pub fn at(&mut self, point: GridPoint) -> Option<Outlook> {
        let node = self.map.abstract_graph().node_of(Cell::containing(point))?;
        loop {
            if let Some(&Entry { cost, next, is_narrow: Some(is_narrow) }) = self.entries.get(&node.cell) {
                let traversal_cost =
                    ((cost - next.1) / next.0.distance(node.cell.centre()).max(1e-9)).max(1.0);
                return Some(Outlook { cost: next.1 + traversal_cost * next.0.distance(point), is_narrow });
            }
            self.settle_next()?;
        }
    }

    fn settle_next(&mut self) -> Option<()> {
        let (map, Reverse((_, cell, component))) = (self.map, self.open.pop()?);
        let (links, entry) =
            (map.abstract_graph().links(NodeId { cell, component }), self.entries.get_mut(&cell)?);
        if entry.is_narrow.is_none() {
            let is_tight = |cell| map.obstacles().field.at(cell) < self.wide;
            entry.is_narrow =
                Some(is_tight(cell) && links.iter().all(|link| is_tight(link.target(cell).cell)));
            let cost = entry.cost;
            for link in links {
                self.offer(link.target(cell), cost + f64::from(link.cost), (cell.centre(), cost));
            }
        }
        Some(())
    }

    fn offer(&mut self, node: NodeId, cost: f64, next: (GridPoint, f64)) {
        let entry =
            self.entries.entry(node.cell).or_insert(Entry { cost: f64::INFINITY, next, is_narrow: None });
        if cost < entry.cost && entry.is_narrow.is_none() {
            (entry.cost, entry.next) = (cost, next);
            let estimate = cost + node.cell.centre().distance(self.focus);
            self.open.push(Reverse((estimate.to_bits(), node.cell, node.component)));
        }
    }
}
