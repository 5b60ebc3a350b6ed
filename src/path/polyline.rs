//! Chains of straight segments, in cells.

use kurbo::Vec2;

use crate::Source;
use crate::map::GridPoint;

/// Points closer than this many cells are one point.
pub const SAME_POINT: f64 = 1e-6;

/// A key point while the path is being shaped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key {
    pub point: GridPoint,
    pub source: Source,
    /// The curve passes exactly through a pinned point, and is straight there.
    pub pinned: bool,
    /// The clearance that the path had won here, and that smoothing should keep.
    pub won: f64,
}

impl Key {
    pub fn pin(point: GridPoint, source: Source) -> Self {
        Self { point, source, pinned: true, won: 0.0 }
    }

    pub fn corner(point: GridPoint, source: Source, won: f64) -> Self {
        Self { point, source, pinned: false, won }
    }
}

/// Points with the distance along the chain to each.
#[derive(Clone, Debug)]
pub struct Polyline {
    pub points: Vec<GridPoint>,
    pub distances: Vec<f64>,
}

impl Polyline {
    /// `points` must not be empty.
    pub fn new(points: Vec<GridPoint>) -> Self {
        let mut distances = Vec::with_capacity(points.len());
        distances.push(0.0);
        distances.extend(points.windows(2).scan(0.0, |total, pair| {
            *total += pair[0].distance(pair[1]);
            Some(*total)
        }));
        Self { points, distances }
    }

    pub fn through(keys: &[Key]) -> Self {
        Self::new(keys.iter().map(|key| key.point).collect())
    }

    pub fn length(&self) -> f64 {
        self.distances[self.distances.len() - 1]
    }

    /// The index of the last point at or before `distance`.
    pub fn index_at(&self, distance: f64) -> usize {
        self.distances.partition_point(|&reached| reached <= distance).saturating_sub(1)
    }

    /// The point `distance` along the chain, which stops at its ends.
    pub fn at(&self, distance: f64) -> GridPoint {
        let index = self.index_at(distance);
        let Some(&next) = self.points.get(index + 1) else { return self.points[index] };
        let span = self.distances[index + 1] - self.distances[index];
        self.points[index].lerp(next, ((distance - self.distances[index]) / span).max(0.0))
    }

    /// The points strictly between two distances.
    pub fn between(&self, from: f64, to: f64) -> impl Iterator<Item = GridPoint> {
        let first = self.index_at(from) + 1;
        let later = self.points[first..].iter().zip(&self.distances[first..]);
        later.take_while(move |&(_, &distance)| distance < to).map(|(&point, _)| point)
    }
}

/// Drops repeats, but keeps both ends exactly.
pub fn without_repeats(mut points: Vec<GridPoint>) -> Vec<GridPoint> {
    let Some(last) = points.pop() else { return points };
    points.dedup_by(|next, kept| next.distance(*kept) < SAME_POINT);
    if points.len() > 1 {
        points.pop_if(|point| point.distance(last) < SAME_POINT);
    }
    points.push(last);
    points
}

/// The angle from one direction to another; positive is to the left.
pub fn angle_between(from: Vec2, to: Vec2) -> f64 {
    from.cross(to).atan2(from.dot(to))
}

/// The turn at `b` on the way from `a` to `c`.
pub fn turn(a: GridPoint, b: GridPoint, c: GridPoint) -> f64 {
    angle_between(b - a, c - b)
}

/// All the turning along `points`, left and right alike.
pub fn total_turning(points: &[GridPoint]) -> f64 {
    points.windows(3).map(|three| turn(three[0], three[1], three[2]).abs()).sum()
}

/// From one end of an arc to the other, if it sets off at `heading` and turns by `turn` in `length`.
pub fn chord_of_arc(heading: f64, length: f64, turn: f64) -> Vec2 {
    let half = turn / 2.0;
    Vec2::from_angle(heading + half) * if half.abs() < 1e-7 { length } else { length * half.sin() / half }
}
