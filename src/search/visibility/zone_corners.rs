//! The points at which a path bends to go round a zone that is costly or one-way.

use rustc_hash::FxHashSet;

use crate::geometry::{Aabb, GridPoint, Vector};
use crate::map::TraversalCost;
use crate::map::tile::Tile;
use crate::model::{Budget, Failure};
use crate::search::FreeSpace;

/// They lie this many cells outside the zone, along each axis.
const OUTSIDE: f64 = 1.5;
/// A slanted edge has a corner at every step, of which one in each square of this many cells is kept.
const SPACING: i32 = 4;
/// Only this many count: those that are least out of the way.
const MOST: usize = 200;

pub fn zone_corners(
    space: FreeSpace,
    [from, to]: [GridPoint; 2],
    budget: &Budget,
) -> Result<Vec<GridPoint>, Failure> {
    let (map, cost) = (space.map, space.map.traversal_cost());
    let is_free = |&point: &GridPoint| map.walls().covers(point) && map.is_clear(point, point);
    let one_way = map.layers().traffic_zones.iter().filter(|zone| zone.direction.is_some());
    let mut points = Vec::from_iter(
        one_way
            .flat_map(|zone| &zone.outline)
            .flat_map(|&corner| Aabb::spanning(corner, corner).grown(OUTSIDE).corners())
            .filter(is_free),
    );
    let tiles = map.walls().tiling().tiles().take_while(|_| cost.has_zones());
    for tile in tiles.filter(|&tile| map.layers().zones.touches(tile)) {
        budget.check()?;
        points.extend(costly_corners(cost, tile).into_iter().filter(is_free));
    }
    let detour = |point: &GridPoint| point.distance(from) + point.distance(to);
    points.sort_by(|a, b| detour(a).total_cmp(&detour(b)));
    points.truncate(MOST);
    Ok(points)
}

/// The points just outside the corners that costly zones have in `tile`.
fn costly_corners(cost: TraversalCost, tile: Tile) -> Vec<GridPoint> {
    let (mut points, mut taken) = (Vec::new(), FxHashSet::default());
    for cell in tile.area().cells().filter(|&cell| cost.grade(cell) > 0) {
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
    points
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;
    use crate::geometry::Point;
    use crate::map::{Closure, Frame, OccupancyGrid};
    use crate::planner::Planner;

    #[test]
    fn only_tiles_with_zones_are_scanned_and_each_counts_against_the_budget() {
        let frame = Frame::new(256, 256, 0.1, Point::ORIGIN, 0.0).unwrap();
        let grid = OccupancyGrid::new(frame, vec![0; 256 * 256]).unwrap();
        let mut planner = Planner::new(grid.into(), Config::default()).unwrap();
        let polygon = [(2.0, 2.0), (9.0, 2.0), (9.0, 4.0), (2.0, 4.0)].map(|(x, y)| Point::new(x, y)).into();
        planner.set_closures(&[Closure { polygon, cost: Some(50.0), ..Closure::default() }]);
        let within = |checks| {
            let (ends, budget) = ([GridPoint::new(9.0, 9.0); 2], Budget::unlimited().at_most(checks));
            zone_corners(FreeSpace::new(planner.map()), ends, &budget).map(|corners| corners.len()).ok()
        };
        assert_eq!([within(1), within(2)], [None, Some(4)]);
    }
}
