//! What scans have seen: obstacles that the map lacks, and unknown cells that are empty.

mod expiry;

use std::collections::HashMap;

pub use expiry::Expired;

use super::tile::{Area, Tile, TileBits, Tiled, Tiling};
use super::{Cell, Frame, OccupancyGrid};
use crate::config::Config;
use crate::geometry::{GridPoint, Point, Vector};

/// No ray clears a mark for this many seconds. Rays graze the edges of things, which would flicker.
const FRESH: f64 = 0.4;

/// A cell where something was seen, and when, in seconds.
pub type MarkedCell = (Cell, f64);

#[derive(Clone, Debug)]
pub struct ObstacleLayer {
    seen: HashMap<Cell, f64>,
    pub marked: SparseBits,
    pub cleared: SparseBits,
    /// The cells that a cloud has marked, where a lidar's plane may pass above or below the obstacle.
    off_plane: SparseBits,
}

/// Floor that a beam has shown to be free.
pub struct Ray {
    pub start: Point,
    pub end: Point,
    /// Glass and black surfaces give none, so silence does not prove an unknown cell empty.
    pub has_echo: bool,
    pub ends_on_unknown_wall: bool,
}

/// A set of cells that takes memory only for the tiles it has touched.
#[derive(Clone, Debug)]
pub struct SparseBits {
    tiles: Tiled<Option<Box<TileBits>>>,
    /// Cells that were added or removed since the prepared map last caught up.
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

    #[inline]
    pub fn has(&self, cell: Cell) -> bool {
        self.tile(Tile::containing(cell))
            .is_some_and(|bits| bits[(cell.y & 63) as usize] >> (cell.x & 63) & 1 == 1)
    }

    #[inline]
    fn set(&mut self, cell: Cell, is_set: bool) {
        if self.has(cell) != is_set {
            let bits = self.tiles[Tile::containing(cell)].get_or_insert_with(|| Box::new([0; 64]));
            bits[(cell.y & 63) as usize] ^= 1 << (cell.x & 63);
            self.changed.push(cell);
        }
    }
}

impl ObstacleLayer {
    pub fn empty(frame: &Frame) -> Self {
        let [marked, cleared, off_plane] = [(); 3].map(|()| SparseBits::empty(frame));
        Self { seen: HashMap::new(), marked, cleared, off_plane }
    }

    pub fn has_marks(&self) -> bool {
        !self.seen.is_empty()
    }

    pub fn marks(&self) -> impl Iterator<Item = Cell> {
        self.seen.keys().copied()
    }

    /// The unknown cells that scans have shown to be empty.
    pub fn cleared_cells(&self) -> impl Iterator<Item = Cell> {
        let tiles = self.cleared.tiles.tiling().tiles().filter(|&tile| self.cleared.tile(tile).is_some());
        tiles.flat_map(|tile| tile.area().cells()).filter(|&cell| self.cleared.has(cell))
    }

    pub fn restore_cleared(&mut self, cells: &[Cell]) {
        cells.iter().for_each(|&cell| self.cleared.set(cell, true));
    }

    /// Clears the marks and the unknown cells on `ray`, of a lidar if it `is_planar` and else of a cloud.
    pub fn clear_along(
        &mut self,
        grid: &OccupancyGrid,
        ray: &Ray,
        is_planar: bool,
        now: f64,
        config: &Config,
    ) {
        let cells = crossed(grid.frame().to_grid(ray.start), grid.frame().to_grid(ray.end));
        let mut unknown_run = Vec::new();
        for (cell, value) in cells.filter_map(|cell| Some((cell, grid.get(cell)?))) {
            // What lies behind a mapped wall was seen only through an error of localisation.
            if i64::from(value) >= config.map.occupied_threshold {
                break;
            }
            let is_fresh = |&seen: &f64| seen < now && now < seen + FRESH;
            if self.marked.has(cell)
                && !(is_planar && self.off_plane.has(cell))
                && !self.seen.get(&cell).is_some_and(is_fresh)
            {
                self.unmark(cell);
            }
            if value >= 0 {
                unknown_run.drain(..).for_each(|cell| self.cleared.set(cell, true));
            } else if ray.has_echo {
                unknown_run.push(cell);
            }
        }
        // The same error would carve into a wall that the map shows as unknown.
        if !ray.ends_on_unknown_wall {
            unknown_run.into_iter().for_each(|cell| self.cleared.set(cell, true));
        }
    }

    /// Clears the marks within `radius` metres of `centre`.
    pub fn clear_within(&mut self, frame: &Frame, centre: Point, radius: f64) {
        let (centre, radius) = (frame.to_grid(centre), radius / frame.resolution());
        for cell in Area::around(Cell::containing(centre), radius as i32 + 1)
            .within(frame.width(), frame.height())
            .cells()
        {
            if self.marked.has(cell) && cell.centre().distance(centre) <= radius {
                self.unmark(cell);
            }
        }
    }

    /// Marks `hits`, and gives those that were not marked before.
    pub fn mark(&mut self, frame: &Frame, hits: &[Point], is_planar: bool, now: f64) -> Vec<Point> {
        let mut new = Vec::new();
        for &hit in hits {
            let cell = Cell::containing(frame.to_grid(hit));
            if frame.contains(cell) {
                new.extend((!self.marked.has(cell)).then_some(hit));
                self.off_plane.set(cell, !is_planar || (self.marked.has(cell) && self.off_plane.has(cell)));
                self.restore(&[(cell, now)]);
            }
        }
        self.off_plane.changed.clear();
        new
    }

    fn unmark(&mut self, cell: Cell) {
        self.seen.remove(&cell);
        self.marked.set(cell, false);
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
            for new in covered.into_iter().flat_map(Area::cells) {
                moved.restore(&[(new, seen)]);
                moved.off_plane.set(new, moved.off_plane.has(new) || self.off_plane.has(cell));
            }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lidar_does_not_clear_what_a_cloud_has_marked_even_after_the_map_has_grown() {
        let [old, new] = [0.0, -1.0].map(|x| Frame::new(100, 40, 0.05, Point::new(x, 0.0), 0.0).unwrap());
        let mut layer = ObstacleLayer::empty(&old);
        layer.mark(&old, &[Point::new(2.02, 1.02)], false, 0.0);
        let (mut layer, grid) = (layer.moved(&old, &new), OccupancyGrid::new(new, vec![0; 4000]).unwrap());
        let [start, end] = [0.5, 3.5].map(|x| Point::new(x, 1.02));
        for (is_planar, is_left) in [(true, true), (false, false)] {
            let ray = Ray { start, end, has_echo: true, ends_on_unknown_wall: false };
            layer.clear_along(&grid, &ray, is_planar, 1.0, &Config::default());
            assert_eq!(layer.has_marks(), is_left);
        }
    }
}
