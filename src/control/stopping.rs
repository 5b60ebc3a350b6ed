//! Whether the robot can stop from a velocity, in space that its sensors show to be free.

use nalgebra::Isometry2;

use super::limits::braking_time;
use crate::config::Config;
use crate::geometry::{Point, Vector};
use crate::perceive::{Coverage, LocalMap, MEMORY, Velocity};

/// A hit near the body is looked at again when it has moved this many metres.
const FINEST: f64 = 0.004;
/// A hit within this many metres of the body may be a part of it.
const TOUCHING: f64 = 0.03;
/// The floor is looked at every this many metres across the way of travel, and along it.
const ACROSS: f64 = 0.02;
const ALONG: f64 = 0.1;

/// Why the robot could not stop safely from some velocity.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Hazard {
    #[error("an obstacle is {gap:.2} m from its body{}",
        if *gap < TOUCHING { "; if the lidar sees the robot itself, raise scan.min_range" } else { "" })]
    Obstacle { gap: f64 },
    #[error("an obstacle hides the floor that it would drive over")]
    Hidden,
    #[error(
        "no sensor has valid readings of the floor ahead of the whole body; if a lidar reports no echo as NaN, \
         0 or more than range_max, set scan.dropout_is_free to true"
    )]
    UnseenAhead,
    #[error(
        "no lidar sees the floor behind it; if the base guards its own rear, set follow.rear_guarded to true"
    )]
    UnseenBehind,
}

/// The robot as a command begins to act, in one local map.
pub struct StoppingCheck<'a> {
    map: &'a LocalMap,
    pose: Isometry2<f64>,
    config: &'a Config,
    now: f64,
    /// Seconds for which the command acts before the next can.
    period: f64,
    /// Each hit in the base frame.
    hits: Vec<Point>,
    /// From the base to the farthest part of the body.
    reach: f64,
}

impl<'a> StoppingCheck<'a> {
    /// For a command that is sent `now`, and acts `delay` seconds later.
    pub fn new(map: &'a LocalMap, now: f64, delay: f64, period: f64, config: &'a Config) -> Self {
        let pose = map.motion.pose_at(now + delay);
        let hits = map.hits().map(|hit| hit.relative_to(&pose)).collect();
        Self { map, pose, config, now, period, hits, reach: config.robot.outer_radius() }
    }

    /// Seconds at `velocity` that cover as much of its arc as one step and then braking do.
    fn horizon(&self, velocity: Velocity) -> f64 {
        self.period + braking_time(velocity, &self.config.robot) / 2.0
    }

    /// The body must stay `follow.stop_margin` from every hit. One that is already nearer stops only a
    /// motion that brings it nearer still.
    pub fn clears_hits(&self, velocity: Velocity) -> Result<(), Hazard> {
        let (Config { robot, follow, .. }, horizon) = (self.config, self.horizon(velocity));
        let within = self.reach + follow.stop_margin + velocity.linear.abs() * horizon;
        for hit in self.hits.iter().filter(|hit| hit.coords.norm_squared() < within * within) {
            let gap = robot.distance_to(*hit);
            let least = gap.min(follow.stop_margin) - 1e-9;
            // Seen from the robot, the hit circles the centre of the turn. Turning brings a disc no nearer.
            let turning = if robot.footprint.is_some() { velocity.angular } else { 0.0 };
            let speed = Vector::new(velocity.linear - hit.y * turning, hit.x * turning).norm();
            let (mut time, mut clearance) = (0.0, gap);
            while clearance - least < speed * (horizon - time) {
                time = (time + (clearance - least).max(FINEST) / speed).min(horizon);
                clearance = robot.distance_to(hit.relative_to(&velocity.displacement(time)));
                if clearance < least {
                    return Err(Hazard::Obstacle { gap });
                }
            }
        }
        Ok(())
    }

    /// The floor that the body's leading edge sweeps must be known to be free. `sensors` are in the base frame.
    pub fn stays_in_sight(&self, velocity: Velocity, sensors: &[Point]) -> Result<(), Hazard> {
        let (follow, horizon) = (&self.config.follow, self.horizon(velocity));
        if velocity.linear == 0.0 || (velocity.linear < 0.0 && follow.rear_guarded) {
            return Ok(());
        }
        // A lidar that has just gone blind ahead may have been covered by someone.
        let (sign, memory, unseen) = match velocity.linear > 0.0 {
            true => (1.0, follow.input_timeout, Hazard::UnseenAhead),
            false => (-1.0, MEMORY, Hazard::UnseenBehind),
        };
        // What lies beside the body, behind the leading sensor, is swept only by turning.
        let lead = sensors.iter().map(|sensor| sign * sensor.x).fold(f64::MIN, f64::max);
        let edge = self.leading_edge(sign);
        let steps = (velocity.linear.abs() * horizon / ALONG).ceil();
        for step in (1..=steps as u32).rev() {
            let moved = velocity.displacement(horizon * f64::from(step) / steps);
            for local in edge.iter().map(|&point| moved * point).filter(|local| sign * local.x > lead) {
                let (point, since) = (self.pose * local, self.now - memory);
                let was = |since, how| self.map.was_covered(point, since, how);
                // Scattered dropouts move from sweep to sweep. Those on something dark stay on it.
                let is_free = was(since, Coverage::Free)
                    || self.config.robot.distance_to(local) <= 0.0
                    || (was(since, Coverage::Bridged) && was(self.now - MEMORY, Coverage::Free))
                    || self.map.was_driven_over(point, self.now - MEMORY, self.config);
                if !is_free {
                    return Err(if was(since, Coverage::Hidden) { Hazard::Hidden } else { unseen });
                }
            }
        }
        Ok(())
    }

    /// The points of the outline that face forwards, or for a negative `sign` backwards.
    fn leading_edge(&self, sign: f64) -> Vec<Point> {
        let robot = &self.config.robot;
        let is_leading = |point: &Point| robot.distance_to(*point + Vector::x() * sign * 1e-3) > 1e-5;
        robot.outline(ACROSS).into_iter().filter(is_leading).collect()
    }
}
