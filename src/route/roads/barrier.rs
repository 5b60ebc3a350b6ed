//! The polygon that closes an edge.

use super::network::Edge;
use super::prepared::Roads;
use crate::geometry::{GridPoint, Planar, Point, Segment, Vector};
use crate::map::{Cell, MAX_REACH, PreparedMap};

/// A thin bar across the middle of the edge with this id. It reaches the wall on each side, but stops
/// short of the other lanes that a user drew.
pub fn barrier(map: &PreparedMap, roads: &Roads, id: u32) -> Option<Vec<Point>> {
    let in_cells = |(edge, ends): (_, [Point; 2])| (edge, ends.map(|end| map.frame().to_grid(end)));
    let lines: Vec<(&Edge, [GridPoint; 2])> = roads.network.lines().map(in_cells).collect();
    let &(edge, [a, b]) = lines.iter().find(|(edge, _)| edge.id == id)?;
    let (middle, along) = (a.midpoint(b), Vector::from_heading((b - a).heading()));
    let is_near = |[a, b]: [GridPoint; 2], point| {
        Segment::new(a, b).distance_squared(point) < (map.inflation().radius + 4.0).powi(2)
    };
    // A road may bend round, and come by again.
    let others = lines
        .iter()
        .filter(|(other, ends)| roads.is_drawn() && (other.road != edge.road || !is_near(*ends, middle)));
    let is_on_another_lane = |point: GridPoint| others.clone().any(|(_, ends)| is_near(*ends, point));
    let is_wall = |point| {
        let value = map.layers().grid.get(Cell::containing(point));
        value.is_none_or(|value| value >= map.inflation().occupied_threshold)
    };
    let [left, right] = [along.left(), -along.left()].map(|side| {
        let at = |cells: i32| middle + side * f64::from(cells);
        at((1..2 * MAX_REACH)
            .find(|&cells| is_wall(at(cells)) || is_on_another_lane(at(cells)))
            .unwrap_or(2 * MAX_REACH))
    });
    Some([left - along, left + along, right + along, right - along].map(|at| map.frame().to_world(at)).into())
}
