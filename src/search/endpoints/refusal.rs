//! Why an end cannot be used.

use crate::config::Config;
use crate::geometry::Point;
use crate::map::{Cell, PreparedMap};
use crate::model::{End, Failure};

/// Why an end with this `clearance` cannot be used or moved.
pub fn occupied(
    map: &PreparedMap,
    end: End,
    at: Point,
    clearance: f64,
    tolerance: f64,
    config: &Config,
) -> Failure {
    if is_only_unknown(map, at) {
        return Failure::InUnknown { end, at };
    }
    let [from_walls, from_all] = [map.walls(), &map.obstacles().blocked]
        .map(|bits| bits.distance_to_point(map.frame().to_grid(at), map.inflation().radius));
    if from_all < from_walls && from_walls == map.inflation().radius {
        return Failure::InZone { end, at };
    }
    Failure::GoalOccupied { end, at, clearance, needed: config.required_clearance(), tolerance }
}

/// Why a start with this `clearance` has no way out.
pub fn stuck(map: &PreparedMap, at: Point, clearance: f64, config: &Config) -> Failure {
    if is_only_unknown(map, at) {
        return Failure::InUnknown { end: End::Start, at };
    }
    let (needed, reach) = (config.required_clearance(), config.start.escape_distance);
    Failure::StartOccupied { at, clearance, needed, reach }
}

pub fn clearance_at(map: &PreparedMap, at: Point) -> f64 {
    map.metres(map.obstacles().clearance(map.frame().to_grid(at), f64::INFINITY))
}

/// Whether the robot would fit at `at` if unknown space were free, and does not now.
pub fn is_only_unknown(map: &PreparedMap, at: Point) -> bool {
    let cell = Cell::containing(map.frame().to_grid(at));
    !map.is_passable(cell)
        && map.through_unknown().is_some_and(|through_unknown| through_unknown.component(cell).is_some())
}
