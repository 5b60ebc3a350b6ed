//! The turning radius of a robot that cannot turn on the spot.

use crate::geometry::GridPose;
use crate::map::PreparedMap;
use crate::model::{Failure, Waypoint};

/// Cells of rounding forgiven; far-off origins carry that much.
const ROUNDING: f64 = 1e-6;

/// Whether a step turns no more sharply than `radius` allows, and slides no more sideways than an arc's
/// chord does. A radius of 0 allows any step.
pub fn keeps_turning_radius(a: GridPose, b: GridPose, radius: f64) -> bool {
    let chord = b.point - a.point;
    let is_along =
        |end: GridPose| 2.0 * radius * (end.facing().perp(&chord).abs() - ROUNDING) <= chord.norm_squared();
    radius == 0.0 || (radius * a.turn_to(b).abs() <= chord.norm() + ROUNDING && is_along(a) && is_along(b))
}

pub fn check(map: &PreparedMap, waypoints: &[Waypoint], needed: f64) -> Result<(), Failure> {
    let pose = |at: &Waypoint| map.frame().to_grid_pose(at.position, at.yaw);
    let is_too_sharp =
        |pair: &&[Waypoint]| !keeps_turning_radius(pose(&pair[0]), pose(&pair[1]), map.cells(needed));
    let too_sharp = (needed > 0.0).then(|| waypoints.windows(2).find(is_too_sharp)).flatten();
    too_sharp.map_or(Ok(()), |pair| Err(Failure::TooSharp { at: pair[0].position, needed }))
}
