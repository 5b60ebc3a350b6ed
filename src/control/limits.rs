//! The velocities that a robot can have, and reach in one step.

use crate::config::{Config, RobotConfig};
use crate::perceive::Velocity;

/// Seconds to stop from `velocity` without leaving its arc.
pub fn braking_time(velocity: Velocity, robot: &RobotConfig) -> f64 {
    (velocity.linear.abs() / robot.max_decel).max(velocity.angular.abs() / robot.max_yaw_accel)
}

/// What is left of `velocity` after braking along its arc for `dt` seconds.
pub fn braked(velocity: Velocity, dt: f64, robot: &RobotConfig) -> Velocity {
    let share = dt / braking_time(velocity, robot);
    if share < 1.0 { velocity.lerp(Velocity::default(), share) } else { Velocity::default() }
}

/// The velocity nearest to `wanted` that the robot's limits allow `dt` seconds after `last`, if there is one.
pub fn reachable(wanted: Velocity, last: Velocity, dt: f64, config: &Config) -> Option<Velocity> {
    let robot = &config.robot;
    let backwards = if config.may_reverse() { robot.max_reverse_speed.min(robot.max_speed) } else { 0.0 };
    // It stops before it changes direction.
    let change =
        |speed: f64| if speed < 0.0 { (robot.max_decel * dt).min(-speed) } else { robot.max_accel * dt };
    let speeds = (last.linear - change(-last.linear), last.linear + change(last.linear));
    let linear = within(wanted.linear, [speeds, (-backwards, robot.max_speed)])?;
    let sharpest = match robot.min_turning_radius {
        0.0 => robot.max_yaw_rate,
        radius => robot.max_yaw_rate.min(linear.abs() / radius),
    };
    let turn = robot.max_yaw_accel * dt;
    let angular =
        within(wanted.angular, [(last.angular - turn, last.angular + turn), (-sharpest, sharpest)])?;
    Some(Velocity { linear, angular })
}

/// The nearest to `value` that lies in both ranges.
fn within(value: f64, [a, b]: [(f64, f64); 2]) -> Option<f64> {
    let (low, high) = (a.0.max(b.0), a.1.min(b.1));
    (value.is_finite() && low <= high).then(|| value.clamp(low, high))
}

/// What becomes of `speed` over `metres` at a constant acceleration, which is negative for braking.
pub fn accelerated(speed: f64, accel: f64, metres: f64) -> f64 {
    (speed * speed + 2.0 * accel * metres).max(0.0).sqrt()
}

/// The speed from which the robot can react and then brake within what is `left`, in metres or radians.
pub fn approach_speed(left: f64, most_decel: f64, reaction: f64) -> f64 {
    // A planned stop leaves some braking for errors.
    const GENTLY: f64 = 0.85;
    let (decel, lag) = (GENTLY * most_decel, GENTLY * most_decel * reaction);
    (lag * lag + 2.0 * decel * left).sqrt() - lag
}
