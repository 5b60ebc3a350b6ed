//! Exact distances to blocked squares, in cells, straight from the bits.

use super::Cell;
use super::bits::{BitGrid, runs};
use super::tile::TILE;
use crate::geometry::{Aabb, GridPoint, Segment};

impl BitGrid {
    /// The distance from `point` to the nearest square of the set, or `limit` if that is less.
    pub fn distance_to_point(&self, point: GridPoint, limit: f64) -> f64 {
        if !self.covers(point) {
            return 0.0;
        }
        let home = Cell::containing(point);
        let span = limit as i32 + 2;
        let mut best = limit * limit;
        for step in [1, -1] {
            let mut y = home.y + step.min(0);
            loop {
                let dy = gap(point.y, f64::from(y), f64::from(y + 1));
                if dy * dy >= best {
                    break;
                }
                let left = f64::from(self.previous_set(home.x, y, home.x - span) + 1);
                let right = f64::from(self.next_set(home.x, y, home.x + span));
                let dx = (point.x - left).min(right - point.x).max(0.0);
                best = best.min(dx * dx + dy * dy);
                y += step;
            }
        }
        if best < limit * limit { best.sqrt() } else { limit }
    }

    /// The same for a segment. It scans the segment's bounding box, so keep segments short.
    pub fn distance_to_segment(&self, a: GridPoint, b: GridPoint, limit: f64) -> f64 {
        if !self.covers(a) || !self.covers(b) {
            return 0.0;
        }
        let bounds = Aabb::spanning(a, b);
        let reach = bounds.grown(limit);
        let (min, max) = (Cell::containing(reach.min), Cell::containing(reach.max));
        let mut best = limit * limit;
        for y in min.y..=max.y {
            for column in min.x >> 6..=max.x >> 6 {
                let x0 = column * TILE;
                let wanted = u64::MAX << (min.x - x0).max(0) & u64::MAX >> (x0 + 63 - max.x).max(0);
                for run in runs(self.word(column, y) & wanted) {
                    let strip = Aabb::of_cells(x0 + run.start..x0 + run.end, y..y + 1);
                    if bounds.distance_squared_to_box(strip) < best {
                        best = best.min(strip.distance_squared_to_segment(Segment::new(a, b)));
                    }
                }
            }
        }
        if best < limit * limit { best.sqrt() } else { limit }
    }

    /// Whether `point` is on the map.
    pub fn covers(&self, point: GridPoint) -> bool {
        (0.0..self.width().into()).contains(&point.x) && (0.0..self.height().into()).contains(&point.y)
    }
}

/// How far `value` lies outside `low..=high`.
#[inline]
fn gap(value: f64, low: f64, high: f64) -> f64 {
    (low - value).max(value - high).max(0.0)
}
