//! Why an end cannot be used.

use crate::config::Config;
use crate::geometry::{GridPoint, Point};
use crate::map::{Area, Cell, PreparedMap};
use crate::model::{Cause, End, Failure};

/// Why an end with this `clearance` cannot be used or moved.
pub fn occupied(
    map: &PreparedMap,
    end: End,
    at: Point,
    clearance: f64,
    tolerance: f64,
    config: &Config,
) -> Failure {
    let (point, reach) = (map.frame().to_grid(at), map.cells(tolerance));
    let near =
        Area::around(Cell::containing(point), reach as i32).within(map.frame().width(), map.frame().height());
    let is_beyond = |cell: Cell| {
        cell.centre().distance(point) <= reach
            && map.is_passable(cell)
            && crosses_an_obstacle(map, point, cell.centre())
    };
    let has_room_beyond_wall = config.robot.footprint.is_none() && near.cells().any(is_beyond);
    let (needed, cause) = (config.required_clearance(), Cause::default());
    Failure::GoalOccupied { end, at, clearance, needed, tolerance, has_room_beyond_wall, cause }
}

/// Why a start with this `clearance` has no way out.
pub fn stuck(at: Point, clearance: f64, config: &Config) -> Failure {
    let (needed, reach) = (config.required_clearance(), config.start.escape_distance);
    Failure::StartOccupied { at, clearance, needed, reach, cause: Cause::default() }
}

pub fn clearance_at(map: &PreparedMap, at: Point) -> f64 {
    map.metres(map.obstacles().clearance(map.frame().to_grid(at), f64::INFINITY))
}

/// Whether the line touches a blocked square once it has left the obstacle that it starts in.
pub fn crosses_an_obstacle(map: &PreparedMap, from: GridPoint, to: GridPoint) -> bool {
    let blocked = &map.obstacles().blocked;
    let parts = (from.distance(to) * 4.0).ceil().max(1.0);
    let points = (0..=parts as u32).map(|part| from.lerp(to, f64::from(part) / parts));
    let outside: Vec<_> = points.skip_while(|&point| blocked.distance_to_point(point, 1.0) == 0.0).collect();
    outside.windows(2).any(|pair| blocked.distance_to_segment(pair[0], pair[1], 1.0) == 0.0)
}
