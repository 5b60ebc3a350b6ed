//! Axis-aligned boxes on a grid, and exact distances to them.

use super::angle::Vector;
use super::polygon;
use super::position::GridPoint;
use super::segment::Segment;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    pub min: GridPoint,
    pub max: GridPoint,
}

impl Aabb {
    /// The least box that holds both points.
    #[inline]
    pub fn spanning(a: GridPoint, b: GridPoint) -> Self {
        Self {
            min: GridPoint::new(a.x.min(b.x), a.y.min(b.y)),
            max: GridPoint::new(a.x.max(b.x), a.y.max(b.y)),
        }
    }

    /// The least box that holds all of `points`, of which there is at least one.
    pub fn bounding(points: &[GridPoint]) -> Self {
        let (min, max) = points
            .iter()
            .fold((*points[0], *points[0]), |(min, max), point| (min.inf(point), max.sup(point)));
        Self { min: min.into(), max: max.into() }
    }

    pub fn centre(self) -> GridPoint {
        self.min.midpoint(self.max)
    }

    /// Whether it is inside the polygon with these `corners`, or `within` this distance of its outline.
    pub fn is_near_polygon(self, corners: &[GridPoint], within: f64) -> bool {
        polygon::contains(corners, self.centre())
            || polygon::edges(corners).any(|edge| self.distance_squared_to_segment(edge) <= within * within)
    }

    /// The squares of the cells in these `columns` and `rows`.
    #[inline]
    pub fn of_cells(columns: std::ops::Range<i32>, rows: std::ops::Range<i32>) -> Self {
        let corner = |x: i32, y: i32| GridPoint::new(x.into(), y.into());
        Self { min: corner(columns.start, rows.start), max: corner(columns.end, rows.end) }
    }

    #[inline]
    pub fn grown(self, by: f64) -> Self {
        Self { min: self.min - Vector::new(by, by), max: self.max + Vector::new(by, by) }
    }

    /// Counter-clockwise from the least.
    #[inline]
    pub fn corners(self) -> [GridPoint; 4] {
        [self.min, GridPoint::new(self.max.x, self.min.y), self.max, GridPoint::new(self.min.x, self.max.y)]
    }

    /// Touching counts.
    pub fn overlaps(self, other: Self) -> bool {
        self.distance_squared_to_box(other) == 0.0
    }

    #[inline]
    pub fn distance_squared(self, point: GridPoint) -> f64 {
        self.distance_squared_to_box(Self { min: point, max: point })
    }

    #[inline]
    pub fn distance_squared_to_box(self, other: Self) -> f64 {
        let (before, beyond) = (self.min - other.max, other.min - self.max);
        before.x.max(beyond.x).max(0.0).powi(2) + before.y.max(beyond.y).max(0.0).powi(2)
    }

    /// Unless they meet, the nearest pair holds an end of the segment or a corner of the box.
    pub fn distance_squared_to_segment(self, segment: Segment) -> f64 {
        let (corners, Segment { start, end }) = (self.corners(), segment);
        let sides = corners.map(|corner| segment.side(corner));
        let line_crosses = sides.iter().any(|&side| side <= 0.0) && sides.iter().any(|&side| side >= 0.0);
        if line_crosses && self.overlaps(Self::spanning(start, end)) {
            return 0.0;
        }
        let from_ends = self.distance_squared(start).min(self.distance_squared(end));
        corners.iter().fold(from_ends, |least, &corner| least.min(segment.distance_squared(corner)))
    }
}
