//! Drives a robot with a footprint or a turning radius, which is safe only in the poses that were planned.
//!
//! It steers by the path's own curvature and corrects what error remains, so it cuts no bend.

use std::collections::VecDeque;

use super::State;
use super::leg::{Leg, Run, Spin};
use super::window::approach;
use crate::config::Config;
use crate::control::{STANDING, Velocity, braked};
use crate::geometry::wrapped;
use crate::model::{Gear, Path, Waypoint};

/// An error dies away over this many metres, plus the distance covered in this many seconds.
const SETTLING: (f64, f64) = (0.2, 0.4);
/// The path's curvature is averaged over this many metres, plus the distance covered while reacting.
const PREVIEW: f64 = 0.02;
/// This many metres or radians off the plan, the robot needs a new one.
const ASTRAY: (f64, f64) = (0.2, 0.6);
/// A moving robot takes an optional turn of up to this many radians without stopping.
const TURN_IN: f64 = 0.5;
/// A turn on the spot that is not the plan's end is done within this many radians.
const ALIGNED: f64 = 0.02;

#[derive(Clone, Debug, Default)]
pub struct Tracker {
    /// The first is being driven.
    legs: VecDeque<Leg>,
    goal: Option<Waypoint>,
    is_astray: bool,
    has_asked: bool,
}

/// One step of control.
struct Step<'a> {
    state: &'a State,
    config: &'a Config,
    current: Velocity,
    dt: f64,
}

impl Tracker {
    pub fn new(path: &Path) -> Self {
        let (mut legs, goal) = (Leg::split(path), path.waypoints.last().copied());
        // To take out what error of heading the last run leaves.
        legs.extend(goal.map(|goal| Leg::Spin(Spin::through(&[goal]))));
        Self { legs, goal, ..Self::default() }
    }

    pub fn has_arrived(&self) -> bool {
        self.goal.is_some() && self.legs.is_empty() && !self.is_astray
    }

    /// True once, when the robot has strayed from its plan.
    pub fn asks_for_new_plan(&mut self) -> bool {
        self.is_astray && !std::mem::replace(&mut self.has_asked, true)
    }

    pub fn propose(&mut self, state: &State, dt: f64, config: &Config) -> Vec<Velocity> {
        if self.is_astray {
            Vec::new()
        } else {
            self.choices(&Step { state, config, current: state.command, dt })
        }
    }

    /// The velocities that serve the plan, best first.
    fn choices(&mut self, step: &Step) -> Vec<Velocity> {
        let Step { state, config, .. } = *step;
        let is_last = self.legs.len() == 1;
        match self.legs.front_mut() {
            Some(Leg::Run(run)) => {
                run.progress.advance(&run.path, state.position);
                self.is_astray = run.progress.off_path() > ASTRAY.0 || run.errors(state).1.abs() > ASTRAY.1;
                if run.progress.remaining(&run.path) > config.follow.goal_distance.min(0.02) / 2.0 {
                    return if self.is_astray { Vec::new() } else { step.along(run) };
                }
            }
            Some(Leg::Spin(spin)) if config.robot.min_turning_radius == 0.0 => {
                self.is_astray = spin.spot.distance(state.position) > ASTRAY.0;
                let left = spin.follow(state.yaw);
                if spin.is_optional && left.abs() < TURN_IN && step.current.linear.abs() > STANDING {
                    self.legs.pop_front();
                    return self.choices(step);
                }
                if left.abs() > if is_last { config.follow.goal_angle } else { ALIGNED } {
                    return if self.is_astray { Vec::new() } else { step.round(left, spin.rate) };
                }
            }
            Some(Leg::Spin(_)) => self.is_astray = !is_last,
            None => {
                self.is_astray = self.goal.is_some_and(|goal| {
                    goal.position.distance(state.position) > config.goal.arrival_distance
                        || wrapped(goal.yaw - state.yaw).abs() > config.goal.arrival_angle
                });
            }
        }
        self.legs.pop_front();
        Vec::new()
    }
}

impl Step<'_> {
    fn along(&self, run: &Run) -> Vec<Velocity> {
        let (Config { robot, follow, .. }, sign) = (self.config, run.sign());
        let speed = self.current.linear * sign;
        if speed < 0.0 || self.state.velocity.linear * sign < -STANDING {
            return Vec::new();
        }
        // Feedback of the fixed axle, critically damped.
        let ((aside, askew), settling) = (run.errors(self.state), SETTLING.0 + SETTLING.1 * speed);
        let correction = -2.0 / settling * (askew + (aside / (2.0 * settling)).atan());
        let sharpest = robot.min_turning_radius.recip();
        let curvature =
            (run.curvature(PREVIEW + speed * follow.reaction_time) + correction).clamp(-sharpest, sharpest);

        let limits = [
            run.progress.speed_limit(&run.path, follow.reaction_time),
            robot.max_speed,
            if run.gear == Gear::Reverse { robot.max_reverse_speed } else { f64::INFINITY },
            approach(run.progress.remaining(&run.path), robot.max_decel, follow.reaction_time),
            robot.max_yaw_rate / curvature.abs(),
        ];
        let slowest = (speed - robot.max_decel * self.dt).max(0.0);
        let fastest = limits.into_iter().fold(speed + robot.max_accel * self.dt, f64::min).max(slowest);
        vec![Velocity { linear: fastest * sign, angular: fastest * curvature }]
    }

    /// On the spot, once the robot stands.
    fn round(&self, left: f64, most: f64) -> Vec<Velocity> {
        let Config { robot, follow, .. } = self.config;
        if braked(self.current, self.dt, robot).linear != 0.0 || self.state.velocity.linear.abs() > STANDING {
            return Vec::new();
        }
        let rate = approach(left.abs(), robot.max_yaw_accel, follow.reaction_time).min(most).copysign(left);
        vec![Velocity { linear: 0.0, angular: rate }]
    }
}
