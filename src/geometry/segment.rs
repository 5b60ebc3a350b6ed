//! The straight line between two positions.

use super::angle::Vector;
use super::position::{Cells, Position};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment<Unit = Cells> {
    pub start: Position<Unit>,
    pub end: Position<Unit>,
}

impl<Unit: Copy> Segment<Unit> {
    #[inline]
    pub fn new(start: Position<Unit>, end: Position<Unit>) -> Self {
        Self { start, end }
    }

    #[inline]
    pub fn step(self) -> Vector {
        self.end - self.start
    }

    /// The point this `share` of the way along.
    #[inline]
    pub fn at(self, share: f64) -> Position<Unit> {
        self.start.lerp(self.end, share)
    }

    /// The share of the way along at which it comes nearest to `point`.
    #[inline]
    pub fn project(self, point: Position<Unit>) -> f64 {
        let along = (point - self.start).dot(&self.step());
        (along / self.step().norm_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
    }

    #[inline]
    pub fn nearest(self, point: Position<Unit>) -> Position<Unit> {
        self.at(self.project(point))
    }

    #[inline]
    pub fn distance_squared(self, point: Position<Unit>) -> f64 {
        self.nearest(point).distance_squared(point)
    }

    /// Positive if `point` is to the left of its line, and negative to the right.
    #[inline]
    pub fn side(self, point: Position<Unit>) -> f64 {
        self.step().perp(&(point - self.start))
    }

    /// Whether each has its ends strictly on either side of the other.
    pub fn crosses(self, other: Self) -> bool {
        let straddles = |a: Self, b: Self| a.side(b.start) * a.side(b.end) < 0.0;
        straddles(self, other) && straddles(other, self)
    }

    /// The x at which it crosses the height `y`. An end at that height counts if the rest is above it.
    #[inline]
    pub fn x_at(self, y: f64) -> Option<f64> {
        let Self { start, end } = self;
        ((start.y > y) != (end.y > y))
            .then(|| start.x + (end.x - start.x) * (y - start.y) / (end.y - start.y))
    }

    /// The y at which it crosses `x`, likewise.
    pub fn y_at(self, x: f64) -> Option<f64> {
        let mirrored = |point: Position<Unit>| Position::<Unit>::new(point.y, point.x);
        Self::new(mirrored(self.start), mirrored(self.end)).x_at(x)
    }

    /// Where the two lines meet, unless they are parallel.
    pub fn line_intersection(self, other: Self) -> Option<Position<Unit>> {
        let closing = self.step().perp(&other.step());
        (closing != 0.0).then(|| other.at(self.step().perp(&(self.start - other.start)) / closing))
    }
}
