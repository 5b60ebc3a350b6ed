//! The points at which a path bends to go round a zone that is costly or one-way.

use rustc_hash::FxHashSet;

use crate::geometry::{Aabb, GridPoint, Vector};
use crate::map::{Area, Cell};
use crate::search::FreeSpace;

/// They lie this many cells outside the zone, along each axis.
const OUTSIDE: f64 = 1.5;
/// A slanted edge has a corner at every step, of which one in each square of this many cells is kept.
const SPACING: i32 = 4;
/// Only this many count: those that are least out of the way.
const MOST: usize = 200;

pub fn zone_corners(space: FreeSpace, [from, to]: [GridPoint; 2]) -> Vec<GridPoint> {
    let (map, cost) = (space.map, space.map.traversal_cost());
    let one_way = map.layers().traffic_zones.iter().filter(|zone| zone.direction.is_some());
    let mut points = Vec::from_iter(
        one_way
            .flat_map(|zone| &zone.outline)
            .flat_map(|&corner| Aabb::spanning(corner, corner).grown(OUTSIDE).corners()),
    );
    let whole =
        Area { min: Cell::default(), max: Cell::new(map.frame().width() - 1, map.frame().height() - 1) };
    let mut taken = FxHashSet::default();
    for cell in whole.cells().take_while(|_| cost.has_zones()).filter(|&cell| cost.grade(cell) > 0) {
        let is_cheaper = |dx, dy| cost.grade(cell.offset(dx, dy)) < cost.grade(cell);
        for (dx, dy) in [(1, 1), (1, -1), (-1, 1), (-1, -1)] {
            if is_cheaper(dx, 0)
                && is_cheaper(0, dy)
                && taken.insert((cell.x / SPACING, cell.y / SPACING, dx, dy))
            {
                points.push(cell.centre() + Vector::new(dx.into(), dy.into()) * OUTSIDE);
            }
        }
    }
    points.retain(|&point| map.walls().covers(point) && map.is_clear(point, point));
    let detour = |point: &GridPoint| point.distance(from) + point.distance(to);
    points.sort_by(|a, b| detour(a).total_cmp(&detour(b)));
    points.truncate(MOST);
    points
}
