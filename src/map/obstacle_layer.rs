//! What scans have seen: obstacles that the map lacks, and unknown cells that are empty.

mod expiry;

use std::collections::HashMap;

pub use expiry::Expired;

use super::tile::{Area, Tile, TileBits, Tiled, Tiling};
use super::{Cell, Echo, Frame, OccupancyGrid, Scan};
use crate::config::Config;
use crate::geometry::{GridPoint, Vector};

/// A cell where something was seen, and when, in seconds.
pub type MarkedCell = (Cell, f64);

#[derive(Clone, Debug)]
pub struct ObstacleLayer {
    seen: HashMap<Cell, f64>,
    pub marked: SparseBits,
    pub cleared: SparseBits,
}

/// A set of cells that takes memory only for the tiles it has touched.
#[derive(Clone, Debug)]
pub struct SparseBits {
    tiles: Tiled<Option<Box<TileBits>>>,
    /// Cells that were added or removed since the world last caught up.
    changed: Vec<Cell>,
}

impl SparseBits {
    fn empty(frame: &Frame) -> Self {
        Self {
            tiles: Tiled::filled(Tiling::covering(frame.width(), frame.height()), None),
            changed: Vec::new(),
        }
    }

    pub fn is_used(&self) -> bool {
        self.tiles.values().iter().any(Option::is_some)
    }

    pub fn tile(&self, tile: Tile) -> Option<&TileBits> {
        self.tiles[tile].as_deref()
    }

    /// Says whether that changed anything.
    #[inline]
    fn set(&mut self, cell: Cell, is_set: bool) -> bool {
        let (tile, row, bit) = (Tile::containing(cell), (cell.y & 63) as usize, 1 << (cell.x & 63));
        let differs = self.tile(tile).is_some_and(|bits| bits[row] & bit != 0) != is_set;
        if differs {
            self.tiles[tile].get_or_insert_with(|| Box::new([0; 64]))[row] ^= bit;
            self.changed.push(cell);
        }
        differs
    }
}

impl ObstacleLayer {
    pub fn empty(frame: &Frame) -> Self {
        Self { seen: HashMap::new(), marked: SparseBits::empty(frame), cleared: SparseBits::empty(frame) }
    }

    pub fn has_marks(&self) -> bool {
        !self.seen.is_empty()
    }

    /// Clears along every beam, and then marks where they end, so that no beam erases another's hit.
    pub fn observe(&mut self, grid: &OccupancyGrid, scan: &Scan, config: &Config, now: f64) {
        let (frame, origin) = (grid.frame(), scan.origin());
        let (sensor, tolerance) = (frame.to_grid(origin), config.scan.wall_tolerance / frame.resolution());
        let is_wall =
            |cell| grid.get(cell).is_some_and(|value| i64::from(value) >= config.map.occupied_threshold);
        if scan.check(&config.scan).is_err() {
            return;
        }
        let mut hits = Vec::new();
        // What is too close to measure has no place on the map. The safety filter stops for it.
        for beam in scan.beams(&config.scan).filter(|beam| beam.echo != Echo::TooClose) {
            let is_in_range = (beam.end - origin).norm() <= config.scan.max_range;
            let end = frame.to_grid(origin + (beam.end - origin).cap_magnitude(config.scan.max_range));
            // What lies behind a mapped wall was seen only through an error of localisation.
            for cell in crossed(sensor, end).take_while(|&cell| !is_wall(cell)) {
                let Some(value) = grid.get(cell) else { continue };
                if self.marked.set(cell, false) {
                    self.seen.remove(&cell);
                }
                if value < 0 && beam.echo != Echo::None {
                    self.cleared.set(cell, true);
                }
            }
            let cell = Cell::containing(end);
            if beam.echo == Echo::Obstacle && is_in_range && frame.contains(cell) {
                let mut nearby = Area::around(cell, tolerance as i32 + 1).cells();
                let is_within = |cell: Cell| cell.square().distance_squared(end) <= tolerance.powi(2);
                if !nearby.any(|cell| is_wall(cell) && is_within(cell)) {
                    hits.push((cell, now));
                }
            }
        }
        self.restore(&hits);
    }

    /// Removes the marks whose time is `due`, and hands them over in a fixed order.
    pub fn take(&mut self, is_due: impl Fn(f64) -> bool) -> Vec<MarkedCell> {
        let mut taken: Vec<MarkedCell> = self.seen.extract_if(|_, seen| is_due(*seen)).collect();
        taken.sort_unstable_by_key(|mark| mark.0);
        for (cell, _) in &taken {
            self.marked.set(*cell, false);
        }
        taken
    }

    pub fn restore(&mut self, marks: &[MarkedCell]) {
        for &(cell, seen) in marks {
            self.seen.insert(cell, seen);
            self.marked.set(cell, true);
        }
    }

    /// Brings marks that seem to lie in the future back to `now`, after the clock has jumped back.
    pub fn rewind_to(&mut self, now: f64) {
        self.seen.values_mut().for_each(|seen| *seen = seen.min(now));
    }

    /// The same marks on the cells of another frame. What was cleared has to be seen again.
    pub fn moved(&self, from: &Frame, to: &Frame) -> Self {
        let mut moved = Self::empty(to);
        for (&cell, &seen) in &self.seen {
            let corners = cell.square().grown(-0.01).corners();
            let corners = corners.map(|corner| Cell::containing(to.to_grid(from.to_world(corner))));
            let covered = Area::bounding(corners.into_iter().filter(|&cell| to.contains(cell)));
            moved.restore(
                &covered.into_iter().flat_map(Area::cells).map(|cell| (cell, seen)).collect::<Vec<_>>(),
            );
        }
        moved
    }

    /// The tiles that changed since the last call.
    pub fn take_changes(&mut self) -> Vec<Area> {
        let cells = self.marked.changed.drain(..).chain(self.cleared.changed.drain(..));
        let mut tiles: Vec<Tile> = cells.map(Tile::containing).collect();
        tiles.sort_unstable();
        tiles.dedup();
        tiles.into_iter().map(Tile::area).collect()
    }
}

/// The cells that a segment crosses, from the first to the one before the last.
fn crossed(from: GridPoint, to: GridPoint) -> impl Iterator<Item = Cell> {
    let (mut cell, last, delta) = (Cell::containing(from), Cell::containing(to), to - from);
    let (dx, dy) = (if delta.x < 0.0 { -1 } else { 1 }, if delta.y < 0.0 { -1 } else { 1 });
    // The share of the segment at which it next crosses a column's side, and a row's.
    let side = cell.centre() + Vector::new(dx.into(), dy.into()) / 2.0 - from;
    let stride = Vector::new(1.0 / delta.x.abs().max(1e-12), 1.0 / delta.y.abs().max(1e-12));
    let mut next = Vector::new(side.x.abs() * stride.x, side.y.abs() * stride.y);
    (0..u64::from(cell.x.abs_diff(last.x)) + u64::from(cell.y.abs_diff(last.y))).map(move |_| {
        let current = cell;
        if cell.y == last.y || (cell.x != last.x && next.x < next.y) {
            (cell.x, next.x) = (cell.x + dx, next.x + stride.x);
        } else {
            (cell.y, next.y) = (cell.y + dy, next.y + stride.y);
        }
        current
    })
}
