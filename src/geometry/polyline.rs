//! Chains of straight segments, in cells.

use super::angle::Planar;
use super::position::{GridPoint, Position};

/// Points closer than this many cells are one point.
pub const SAME_POINT: f64 = 1e-6;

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

    pub fn length(&self) -> f64 {
        self.distances[self.distances.len() - 1]
    }

    /// The index of the last point at or before `distance`.
    pub fn index_at(&self, distance: f64) -> usize {
        self.distances.partition_point(|&reached| reached <= distance).saturating_sub(1)
    }

    /// The point `distance` along the chain, which stops at its ends.
    pub fn at(&self, distance: f64) -> GridPoint {
        self.after_point(self.index_at(distance), distance)
    }

    /// The same for distances that never fall, without a search.
    pub fn cursor(&self) -> impl FnMut(f64) -> GridPoint {
        let mut index = 0;
        move |distance| {
            while self.distances.get(index + 1).is_some_and(|&next| next <= distance) {
                index += 1;
            }
            self.after_point(index, distance)
        }
    }

    #[inline]
    fn after_point(&self, index: usize, distance: f64) -> GridPoint {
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

/// The turn at `b` on the way from `a` to `c`.
pub fn turn<Unit: Copy>(a: Position<Unit>, b: Position<Unit>, c: Position<Unit>) -> f64 {
    (b - a).turn_to(c - b)
}

/// All the turning along `points`, left and right alike.
pub fn total_turning(points: &[GridPoint]) -> f64 {
    points.windows(3).map(|three| turn(three[0], three[1], three[2]).abs()).sum()
}
