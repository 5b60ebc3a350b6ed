//! Exact distances to blocked squares, in cells, straight from the bits.

use kurbo::{Rect, Vec2};

use super::bits::{BitGrid, runs};
use super::tile::TILE;
use super::{Cell, GridPoint};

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
        let bounds = Rect::from_points(a, b);
        let reach = bounds.inflate(limit, limit);
        let (min, max) = (Cell::containing(reach.origin()), Cell::containing((reach.x1, reach.y1).into()));
        let mut best = limit * limit;
        for y in min.y..=max.y {
            for column in min.x >> 6..=max.x >> 6 {
                let x0 = column * TILE;
                let wanted = u64::MAX << (min.x - x0).max(0) & u64::MAX >> (x0 + 63 - max.x).max(0);
                for run in runs(self.word(column, y) & wanted) {
                    let strip =
                        Rect::new((x0 + run.start).into(), y.into(), (x0 + run.end).into(), (y + 1).into());
                    if between_boxes_squared(bounds, strip) < best {
                        best = best.min(segment_to_box_squared(a, b, strip));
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

#[inline]
pub fn point_to_box_squared(point: GridPoint, rect: Rect) -> f64 {
    Vec2::new(gap(point.x, rect.x0, rect.x1), gap(point.y, rect.y0, rect.y1)).hypot2()
}

#[inline]
pub fn between_boxes_squared(a: Rect, b: Rect) -> f64 {
    Vec2::new((a.x0 - b.x1).max(b.x0 - a.x1).max(0.0), (a.y0 - b.y1).max(b.y0 - a.y1).max(0.0)).hypot2()
}

/// The point of the segment from `a` to `b` that is nearest to `point`.
#[inline]
pub fn nearest_on(a: GridPoint, b: GridPoint, point: GridPoint) -> GridPoint {
    let along = (point - a).dot(b - a) / (b - a).hypot2().max(f64::MIN_POSITIVE);
    a.lerp(b, along.clamp(0.0, 1.0))
}

/// The squared distance from `point` to the segment from `a` to `b`.
#[inline]
pub fn point_to_segment_squared(point: GridPoint, a: GridPoint, b: GridPoint) -> f64 {
    nearest_on(a, b, point).distance_squared(point)
}

/// Unless they meet, the nearest pair holds an end of the segment or a corner of the box.
pub fn segment_to_box_squared(a: GridPoint, b: GridPoint, rect: Rect) -> f64 {
    let corners =
        [(rect.x0, rect.y0), (rect.x1, rect.y0), (rect.x0, rect.y1), (rect.x1, rect.y1)].map(GridPoint::from);
    let sides = corners.map(|corner| (b - a).cross(corner - a));
    let line_crosses = sides.iter().any(|&side| side <= 0.0) && sides.iter().any(|&side| side >= 0.0);
    if line_crosses && between_boxes_squared(Rect::from_points(a, b), rect) == 0.0 {
        return 0.0;
    }
    let from_ends = point_to_box_squared(a, rect).min(point_to_box_squared(b, rect));
    corners.iter().fold(from_ends, |least, &corner| least.min(point_to_segment_squared(corner, a, b)))
}
