//! Polygons, given as their corners in order, either way round.

use super::position::Position;
use super::segment::Segment;

pub fn edges<Unit: Copy>(corners: &[Position<Unit>]) -> impl Iterator<Item = Segment<Unit>> + Clone {
    let next = corners.iter().skip(1).chain(corners.first());
    corners.iter().zip(next).map(|(&start, &end)| Segment::new(start, end))
}

/// By the even-odd rule.
pub fn contains<Unit: Copy>(corners: &[Position<Unit>], point: Position<Unit>) -> bool {
    edges(corners).filter(|edge| edge.x_at(point.y).is_some_and(|x| x > point.x)).count() % 2 == 1
}

pub fn crosses_itself<Unit: Copy>(corners: &[Position<Unit>]) -> bool {
    edges(corners).enumerate().any(|(index, a)| edges(corners).take(index).any(|b| a.crosses(b)))
}

/// The distance from the outline to `point`; negative inside.
pub fn signed_distance<Unit: Copy>(corners: &[Position<Unit>], point: Position<Unit>) -> f64 {
    let distance =
        edges(corners).map(|edge| edge.distance_squared(point)).fold(f64::INFINITY, f64::min).sqrt();
    if contains(corners, point) { -distance } else { distance }
}

/// Whether two polygons overlap, or come `within` this distance of each other. Each has a corner or more.
pub fn are_near<Unit: Copy>(a: &[Position<Unit>], b: &[Position<Unit>], within: f64) -> bool {
    let has_corner_near = |one: &[Position<Unit>], other: &[Position<Unit>]| {
        one.iter().any(|&corner| signed_distance(other, corner) <= within)
    };
    has_corner_near(a, b)
        || has_corner_near(b, a)
        || edges(a).any(|one| edges(b).any(|other| one.crosses(other)))
}
