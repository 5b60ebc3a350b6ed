//! What is left of a round robot's path, with its first metres bent to begin where the robot is.

use ordered_float::OrderedFloat;

use super::given::limit_given;
use super::resample::Sample;
use super::speed::{Limit, limit_speeds};
use super::waypoints::waypoints;
use crate::config::Config;
use crate::geometry::{Planar, Point, Vector};
use crate::map::PreparedMap;
use crate::model::{KeyPoint, Path, Pose, Waypoint};

/// The robot may be this many metres beside the path.
const MOST_OFFSET: f64 = 0.2;
/// The way back to it bends by this many radians a metre, and takes at least this many metres.
const CURVATURE: f64 = 0.1;
const LEAST_LENGTH: f64 = 1.0;
/// The last metres, which line up with the goal, are left alone.
const AT_GOAL: f64 = 2.0;

/// The rest of `old` from `start`, unless that is far from it, or near a stop or the goal. It is not yet certified.
pub fn rejoin(map: &PreparedMap, old: &Path, start: Pose, config: &Config) -> Option<Path> {
    let nearest = old.waypoints[old.nearest_waypoint(start.position)?];
    let from = (nearest.distance
        + (start.position - nearest.position).dot(&Vector::from_heading(nearest.yaw)))
    .max(0.0);
    let first = old.waypoints.partition_point(|at| at.distance <= from) - 1;
    let wanted = (6.0 * start.position.distance(nearest.position) / CURVATURE).sqrt().max(LEAST_LENGTH);
    let joint = old.waypoints.partition_point(|at| at.distance < from + wanted);
    let stretch = old.waypoints.get(first..=joint).filter(|it| it[joint - first].remaining > AT_GOAL)?;
    let (offset, length) =
        (start.position - interpolate(stretch, from).0, old.waypoints[joint].distance - from);
    if offset.norm() > MOST_OFFSET || stretch.iter().any(|at| at.turn_in_place) {
        return None;
    }

    // Enough steps for the outer side of a bend.
    let steps = (length * (1.01 + 1.5 * offset.norm() / length) / config.spacing()).ceil();
    let leftwards = Vector::from_heading(nearest.yaw).perp(&offset);
    let sample = |step: u32| {
        let share = f64::from(step) / steps;
        let (point, curvature) = interpolate(stretch, from + share * length);
        let point = map.frame().to_grid(point + offset * (1.0 - share * share * (3.0 - 2.0 * share)));
        let curvature = map.metres(curvature + leftwards * (12.0 * share - 6.0) / length.powi(2));
        Sample { point, along: 0.0, curvature, peak_curvature: curvature.abs(), is_corner: false }
    };
    let samples = Vec::from_iter((0..=steps as u32).map(sample));
    let (mut head, bends) = waypoints(map, &samples, [start, old.waypoints[joint].position.into()], config);
    head.iter_mut().for_each(|at| at.remaining += old.waypoints[joint].remaining);
    let unlimited = vec![Limit { speed: f64::INFINITY, yaw_rate: config.robot.max_yaw_rate }; head.len()];
    limit_speeds(&mut head, &bends, &unlimited, config);

    let mut waypoints = [&head[..head.len() - 1], &old.waypoints[joint..]].concat();
    let duration = limit_given(&mut waypoints, Some(map), config);
    (!head[0].turn_in_place).then(|| Path {
        length: waypoints[0].remaining,
        duration,
        goal_offset: old.goal_offset,
        fallbacks: old.fallbacks.clone(),
        key_points: key_points_ahead(&old.key_points, start.position),
        waypoints,
        ..Path::default()
    })
}

/// The point and the curvature at `distance`, on the cubic through the waypoints about it.
fn interpolate(stretch: &[Waypoint], distance: f64) -> (Point, f64) {
    let next = stretch.partition_point(|at| at.distance <= distance).clamp(1, stretch.len() - 1);
    let (a, b) = (stretch[next - 1], stretch[next]);
    let (t, chord) = ((distance - a.distance) / (b.distance - a.distance), b.position - a.position);
    let bulge =
        chord.left() * chord.norm() * t * (1.0 - t) * (a.curvature * (2.0 - t) + b.curvature * (1.0 + t))
            / 6.0;
    (a.position + chord * t - bulge, a.curvature + (b.curvature - a.curvature) * t)
}

fn key_points_ahead(keys: &[KeyPoint], start: Point) -> Vec<KeyPoint> {
    let excess = |&next: &usize| {
        let (a, b) = (keys[next - 1].position, keys[next].position);
        OrderedFloat(a.distance(start) + start.distance(b) - a.distance(b))
    };
    let ahead = &keys[(1..keys.len()).min_by_key(excess).unwrap_or(keys.len())..];
    keys.first()
        .map(|&first| KeyPoint { position: start, ..first })
        .into_iter()
        .chain(ahead.iter().copied())
        .collect()
}
