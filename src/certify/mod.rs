//! The promise: every point of a plan is at least radius plus margin from every blocked square, and
//! a footprint keeps the margin wherever it sweeps.
//!
//! Only this module can make a [`Plan`]. It trusts no earlier stage, and checks the very coordinates
//! that will be published.

mod swept;
mod turning;

use std::ops::Deref;

pub use swept::WayOut;
pub use turning::keeps_turning_radius;

use crate::config::Config;
use crate::geometry::{GridPose, Point};
use crate::map::PreparedMap;
use crate::model::{Failure, Path};

/// Metres of rounding forgiven when a way out is compared with the start's own clearance.
const ROUNDING: f64 = 1e-7;

/// A path that the certifier has checked.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan(Path);

impl Deref for Plan {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

/// Checks `path` for the robot of `config`, and fills in `min_clearance` and `escape_length`.
pub fn certify(map: &PreparedMap, mut path: Path, config: &Config) -> Result<Plan, Failure> {
    let waypoints = path.waypoints.iter().map(|waypoint| (waypoint.position, waypoint.yaw));
    (path.min_clearance, path.escape_length) = check(map, waypoints, config, true)?;
    turning::check(map, &path.waypoints, config.robot.min_turning_radius)?;
    // Some outputs give the key points alone, to be driven from one to the next.
    if !path.key_points.is_empty() {
        let keys = path.key_points.iter().map(|key| (key.position, key.yaw.unwrap_or(f64::NAN)));
        check(map, keys, config, false)?;
    }
    Ok(Plan(path))
}

/// Whether `poses` would pass as the beginning of a plan.
pub fn leads_out_safely(map: &PreparedMap, grid_poses: &[GridPose], config: &Config) -> bool {
    let frame = map.frame();
    let poses = grid_poses.iter().map(|pose| (frame.to_world(pose.point), pose.heading + frame.yaw()));
    check(map, poses, config, false).is_ok()
}

fn check(
    map: &PreparedMap,
    poses: impl Iterator<Item = (Point, f64)>,
    config: &Config,
    measured: bool,
) -> Result<(f64, f64), Failure> {
    let required = config.required_clearance();
    match config.robot.footprint {
        Some(_) => swept::check(map, poses, required, measured),
        None => check_round(map, poses.map(|(position, _)| position), required, measured),
    }
}

/// The least clearance along `points`, if it is to be `measured`, and the length of their way out.
///
/// A robot that starts too close must never get closer than it stands, and must get out. That goes
/// for the walls by themselves too, which is all that binds it inside a zone. From the first point
/// that is out, the promise holds in full.
fn check_round(
    map: &PreparedMap,
    mut points: impl Iterator<Item = Point>,
    required: f64,
    measured: bool,
) -> Result<(f64, f64), Failure> {
    let (obstacles, frame) = (map.obstacles(), map.frame());
    // A hair above the requirement, so that a bound that passes is still enough in metres.
    let enough = map.cells(required + ROUNDING / 2.0);
    let keeps_promise = |room: f64| room >= required && room > 0.0;
    let room_at = |point| map.metres(obstacles.clearance(point, enough));
    let refuse = |at, room| Failure::Uncertified { at, room, needed: required };

    let start = points.next().ok_or(refuse(Point::default(), 0.0))?;
    let mut from = obstacles.probe(frame.to_grid(start));
    let at_start = room_at(from.point);
    let walls_at_start =
        if keeps_promise(at_start) { enough } else { map.walls().distance_to_point(from.point, enough) };
    let (mut least, mut escape_length, mut is_out) = (at_start, 0.0, keeps_promise(at_start));
    for point in points {
        let to = obstacles.probe(frame.to_grid(point));
        // Room beyond the least so far changes nothing, so it is not measured.
        let of_interest = if measured { map.cells(least).max(enough + 1.0) } else { enough + 1.0 };
        let room = map.metres(obstacles.least_clearance(from, to, enough, of_interest));
        let is_leading_out = || {
            let from_walls = map.walls().distance_to_segment(from.point, to.point, enough);
            let is_in_zone = room_at(from.point) == 0.0;
            !is_out
                && room >= at_start - ROUNDING
                && (room > 0.0 || is_in_zone)
                && from_walls > 0.0
                && map.metres(from_walls - walls_at_start) >= -ROUNDING
        };
        if !keeps_promise(room) && !is_leading_out() {
            return Err(refuse(point, room));
        }
        if !is_out {
            escape_length += map.metres(from.point.distance(to.point));
            is_out = keeps_promise(room_at(to.point));
        }
        (least, from) = (least.min(room), to);
    }
    if is_out { Ok((least, escape_length)) } else { Err(refuse(start, least)) }
}
