//! Limits and times for waypoints that have their shape from elsewhere: another planner's, or two plans' joined.

use super::body_limits::body_limits;
use super::speed::{Bend, Limit, limit_speeds, time};
use crate::config::Config;
use crate::geometry::wrapped;
use crate::map::PreparedMap;
use crate::model::{SPIN_GAP, Waypoint};

/// Gives `waypoints` their distances, limits and times, and returns the duration. There must be one or more.
///
/// No limit is above the one that it had. With a `map`, its slow zones count.
pub fn limit_given(waypoints: &mut [Waypoint], map: Option<&PreparedMap>, config: &Config) -> f64 {
    let spin_rates = Vec::from_iter(waypoints.windows(2).map(|step| step[0].spin_rate(&step[1])));
    (waypoints[0].distance, waypoints[0].time) = (0.0, 0.0);
    for index in 1..waypoints.len() {
        let before = waypoints[index - 1];
        waypoints[index].distance = before.distance + before.position.distance(waypoints[index].position);
    }
    let length = waypoints[waypoints.len() - 1].distance;
    waypoints.iter_mut().for_each(|at| at.remaining = length - at.distance);
    let (bends, count) = (bends(waypoints), waypoints.len());
    let mut limits = match map {
        Some(map) => body_limits(map, waypoints, &bends, &vec![f64::INFINITY; count], config),
        None => vec![Limit { speed: f64::INFINITY, yaw_rate: config.robot.max_yaw_rate }; count],
    };
    for (limit, at) in limits.iter_mut().zip(&*waypoints) {
        limit.speed = limit.speed.min(at.speed_limit);
    }
    for (limit, rate) in limits.iter_mut().zip(spin_rates) {
        limit.yaw_rate = limit.yaw_rate.min(rate.unwrap_or(f64::INFINITY));
    }
    limit_speeds(waypoints, &bends, &limits, config);
    time(waypoints, &bends, &limits, config)
}

/// Takes away the limits that only brake for the end of `waypoints`.
pub fn lift_approach(waypoints: &mut [Waypoint], config: &Config) {
    let (mut unbent, count) = (waypoints.to_vec(), waypoints.len());
    let straight = vec![Bend { curvature: 0.0, spin: 0.0 }; count];
    limit_speeds(&mut unbent, &straight, &vec![Limit { speed: f64::INFINITY, yaw_rate: 0.0 }; count], config);
    for (waypoint, unbent) in waypoints.iter_mut().zip(unbent) {
        if waypoint.speed_limit > unbent.speed_limit - 1e-9 {
            waypoint.speed_limit = f64::INFINITY;
        }
    }
}

fn bends(waypoints: &[Waypoint]) -> Vec<Bend> {
    let mut bends: Vec<_> =
        waypoints.iter().map(|at| Bend { curvature: at.curvature.abs(), spin: 0.0 }).collect();
    for (index, (from, to)) in waypoints.iter().zip(&waypoints[1..]).enumerate() {
        let (turn, length) = (wrapped(to.yaw - from.yaw).abs(), to.distance - from.distance);
        if length < 2.0 * SPIN_GAP {
            bends[index].spin = turn;
        } else if to.turn_in_place {
            bends[index + 1].spin = turn;
        } else {
            bends[index..=index + 1]
                .iter_mut()
                .for_each(|bend| bend.curvature = bend.curvature.max(turn / length));
        }
    }
    bends
}
