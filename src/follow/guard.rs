//! Whether a body can stop before it meets a scanned point, whichever way it moves.

use kurbo::Vec2;

use super::{State, Velocity};
use crate::config::RobotConfig;
use crate::path::chord_of_arc;
use crate::{Config, Point};

/// A point near the body is looked at again when it has moved this many metres.
const FINEST: f64 = 0.004;

pub struct Guard<'a> {
    config: &'a Config,
    /// Each hit in the robot's frame, and its distance from the body.
    hits: Vec<(Vec2, f64)>,
}

impl<'a> Guard<'a> {
    pub fn new(state: &State, config: &'a Config) -> Self {
        let hits = state.local_obstacles().map(|hit| (hit, gap(&config.robot, hit)));
        Self { config, hits: hits.collect() }
    }

    /// Metres from the body to the nearest hit.
    pub fn room(&self) -> f64 {
        self.hits.iter().map(|hit| hit.1).fold(f64::INFINITY, f64::min)
    }

    /// Whether it can react and brake along its arc, and stay `follow.stop_margin` from every hit.
    ///
    /// A hit that is already nearer stops only a motion that brings it nearer still.
    pub fn can_stop(&self, velocity: Velocity) -> bool {
        let Config { robot, follow, .. } = self.config;
        // Braking evenly covers as much as half that time at full speed.
        let horizon = follow.reaction_time + velocity.braking_time(robot) / 2.0;
        self.hits.iter().all(|&(hit, mut room)| {
            let least = room.min(follow.stop_margin) - 1e-9;
            // Seen from the robot, the hit circles the centre of the turn at this speed.
            let speed = (Vec2::new(velocity.linear, 0.0) + hit.turn_90() * velocity.angular).hypot();
            let mut time = 0.0;
            while room >= least && room - least < speed * (horizon - time) {
                time = (time + (room - least).max(FINEST) / speed).min(horizon);
                room = gap(robot, seen_after(hit, velocity, time));
            }
            room >= least
        })
    }
}

fn gap(robot: &RobotConfig, point: Vec2) -> f64 {
    match &robot.footprint {
        Some(footprint) => footprint.distance_to(Point::new(point.x, point.y)),
        None => point.hypot() - robot.radius,
    }
}

/// Where `point` lies in the robot's frame after `time` seconds at `velocity`.
fn seen_after(point: Vec2, velocity: Velocity, time: f64) -> Vec2 {
    let turn = velocity.angular * time;
    let (relative, ahead) = (point - chord_of_arc(0.0, velocity.linear * time, turn), Vec2::from_angle(turn));
    Vec2::new(ahead.dot(relative), ahead.cross(relative))
}
