//! Speed limits, and the times that follow from them.

use crate::config::Config;
use crate::geometry::{greater, lesser};
use crate::model::{Gear, Waypoint};

/// The turning that slows the robot at one waypoint.
#[derive(Clone, Copy, Debug)]
pub struct Bend {
    /// The peak over the intervals on both sides, in 1/m.
    pub curvature: f64,
    /// Radians turned on the spot before the next waypoint.
    pub spin: f64,
}

/// What the whole body allows the base at one waypoint.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// In m/s. It is under `robot.min_speed` where a corner moves that much faster than the base.
    pub speed: f64,
    /// In rad/s, for the turn on the spot.
    pub yaw_rate: f64,
}

/// The speed that a passage with this many metres to spare allows.
#[inline]
pub fn passage_speed(spare: f64, config: &Config) -> f64 {
    let (top, path, spare) = (config.robot.max_speed, &config.path, spare.max(0.0));
    if spare >= path.narrow_margin {
        top
    } else {
        (path.narrow_speed + (top - path.narrow_speed) * spare / path.narrow_margin).min(top)
    }
}

/// Gives each waypoint its limit, at most the one in `limits`. Limits brake for what is coming, but do
/// not ramp up from the start, since the robot may already be moving.
pub fn limit_speeds(waypoints: &mut [Waypoint], bends: &[Bend], limits: &[Limit], config: &Config) {
    let (robot, goal) = (&config.robot, &config.goal);
    let braking = |speed_squared: f64, distance: f64| speed_squared + 2.0 * robot.max_decel * distance;
    let (mut next_squared, mut next_remaining) = (f64::INFINITY, 0.0);
    let required = config.required_clearance();
    for (index, (bend, limit)) in bends.iter().zip(limits).enumerate().rev() {
        let (radius_of_bend, must_stop) = (1.0 / bend.curvature, is_stop(waypoints, index));
        let waypoint = &mut waypoints[index];
        let squared_limits = [
            passage_speed(waypoint.clearance - required, config).powi(2),
            if must_stop { 0.0 } else { f64::INFINITY },
            if waypoint.direction == Gear::Reverse { robot.max_reverse_speed.powi(2) } else { f64::INFINITY },
            robot.max_lateral_accel * radius_of_bend,
            (robot.max_yaw_rate * radius_of_bend).powi(2),
            braking(goal.approach_speed.powi(2), (waypoint.remaining - goal.approach_distance).max(0.0)),
        ];
        let own = greater(
            squared_limits.into_iter().fold(f64::INFINITY, |least, limit| lesser(limit, least)),
            robot.min_speed.powi(2),
        );
        next_squared =
            lesser(braking(next_squared, waypoint.remaining - next_remaining), own.min(limit.speed.powi(2)));
        next_remaining = waypoint.remaining;
        waypoint.speed_limit = next_squared.sqrt().min(robot.max_speed);
    }
}

#[inline]
fn is_stop(waypoints: &[Waypoint], index: usize) -> bool {
    waypoints[index].is_stop_after(&waypoints[index.saturating_sub(1)])
}

/// Gives each waypoint its time for a drive from rest to rest, and returns the duration.
pub fn time(waypoints: &mut [Waypoint], bends: &[Bend], limits: &[Limit], config: &Config) -> f64 {
    let robot = &config.robot;
    let last = waypoints.len() - 1;
    let step = |index: usize| waypoints[index + 1].distance - waypoints[index].distance;
    let (mut squared, mut reached) = (vec![0.0; last + 1], 0.0);
    for index in 1..last {
        let limit = if is_stop(waypoints, index) { 0.0 } else { waypoints[index].speed_limit.powi(2) };
        reached = lesser(reached + 2.0 * robot.max_accel * step(index - 1), limit);
        squared[index] = reached;
    }
    reached = 0.0;
    for index in (0..last).rev() {
        reached = lesser(reached + 2.0 * robot.max_decel * step(index), squared[index]);
        squared[index] = reached;
    }

    let (mut clock, mut speed) = (0.0, 0.0);
    for index in 0..last {
        let (here, next, next_speed) = (&waypoints[index], &waypoints[index + 1], squared[index + 1].sqrt());
        let step = next.distance - here.distance;
        // A speed for the middle of the step, so that one from rest to rest takes a finite time.
        let reachable =
            lesser(squared[index] + robot.max_accel * step, squared[index + 1] + robot.max_decel * step);
        let middle =
            lesser(reachable.sqrt(), here.speed_limit.midpoint(next.speed_limit)).max(f64::MIN_POSITIVE);
        let spinning = if bends[index].spin > 0.0 { bends[index].spin / limits[index].yaw_rate } else { 0.0 };
        clock += spinning + step / (speed + middle) + step / (middle + next_speed);
        (waypoints[index + 1].time, speed) = (clock, next_speed);
    }
    waypoints[last].time += bends[last].spin / limits[last].yaw_rate;
    waypoints[last].time
}
