//! The grid's distance to the nearest of some targets, worked out only as far as it is asked for.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use crate::geometry::GridPoint;
use crate::map::corridors::Stop;
use crate::map::{Cell, World};
use crate::route::endpoints::attachments;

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
    world: &'a World,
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
        world: &'a World,
        targets: impl Iterator<Item = (GridPoint, f64)>,
        focus: GridPoint,
        wide: f64,
    ) -> Self {
        let mut guidance =
            Self { world, focus, wide, open: BinaryHeap::new(), entries: FxHashMap::default() };
        for (point, cost) in targets {
            let cell = attachments(world, point).next().map(|(stop, _)| stop.cell);
            if let Some(stop) = cell.and_then(|cell| world.corridors.stop_of(cell)) {
                let toll = f64::from(world.toll().at(stop.cell));
                guidance.offer(stop, cost + toll * point.distance(stop.cell.centre()), (point, cost));
            }
        }
        guidance
    }

    /// `None` at the very edge of where the robot fits, and where no target can be reached.
    pub fn at(&mut self, point: GridPoint) -> Option<Outlook> {
        let stop = self.world.corridors.stop_of(Cell::containing(point))?;
        loop {
            if let Some(&Entry { cost, next, is_narrow: Some(is_narrow) }) = self.entries.get(&stop.cell) {
                let toll = ((cost - next.1) / next.0.distance(stop.cell.centre()).max(1e-9)).max(1.0);
                return Some(Outlook { cost: next.1 + toll * next.0.distance(point), is_narrow });
            }
            self.settle_next()?;
        }
    }

    fn settle_next(&mut self) -> Option<()> {
        let (world, Reverse((_, cell, piece))) = (self.world, self.open.pop()?);
        let (links, entry) = (world.corridors.links(Stop { cell, piece }), self.entries.get_mut(&cell)?);
        if entry.is_narrow.is_none() {
            let is_tight = |cell| world.obstacles.field.at(cell) < self.wide;
            entry.is_narrow =
                Some(is_tight(cell) && links.iter().all(|link| is_tight(link.target(cell).cell)));
            let cost = entry.cost;
            for link in links {
                self.offer(link.target(cell), cost + f64::from(link.cost), (cell.centre(), cost));
            }
        }
        Some(())
    }

    fn offer(&mut self, stop: Stop, cost: f64, next: (GridPoint, f64)) {
        let entry =
            self.entries.entry(stop.cell).or_insert(Entry { cost: f64::INFINITY, next, is_narrow: None });
        if cost < entry.cost && entry.is_narrow.is_none() {
            (entry.cost, entry.next) = (cost, next);
            let estimate = cost + stop.cell.centre().distance(self.focus);
            self.open.push(Reverse((estimate.to_bits(), stop.cell, stop.piece)));
        }
    }
}
