//! The velocities that the robot can reach in one step, and the choice among them.

use super::State;
use super::arc::Arc;
use super::stretch::{Station, Stretch, vector};
use crate::config::Config;
use crate::control::{STANDING, Velocity};
use crate::geometry::{Planar, Vector};

const LINEAR_SAMPLES: u32 = 4;
const ANGULAR_SAMPLES: u32 = 11;
/// An arc is judged over this many metres, plus the distance covered in this many seconds.
const LOOKAHEAD: (f64, f64) = (0.2, 0.38);
/// A planned stop uses this share of the robot's braking, to leave some for errors.
const GENTLY: f64 = 0.85;

/// Weights of the score's terms. Distances count per metre, speed per width of the window.
const PATH_DISTANCE: f64 = 4.0;
const PROGRESS: f64 = 1.0;
const CLEARANCE: f64 = 6.0;
const SPEED: f64 = 0.03;
const SMOOTHNESS: f64 = 0.005;
const BEYOND_FREE_WIDTH: f64 = 10.0;

/// What the robot steers for, in its own frame.
pub struct Aim {
    /// The path at the end of the lookahead.
    station: Station,
    target: Vector,
    top_speed: f64,
}

impl Aim {
    pub fn new(stretch: &Stretch, swerve: f64, state: &State, config: &Config) -> Self {
        let (robot, follow) = (&config.robot, &config.follow);
        let far =
            stretch.station(LOOKAHEAD.0 + LOOKAHEAD.1 * state.velocity.linear.abs() + swerve.abs() / 2.0);
        let local = |vector: Vector| nalgebra::Rotation2::new(-state.yaw) * vector;
        let here = vector(state.position);
        let station =
            Station { position: local(far.position - here), direction: local(far.direction), ..far };
        let in_lane = station.position + station.direction.left() * far.within_free_width(swerve);
        let target = if stretch.is_homing() { local(stretch.end() - here) } else { in_lane };

        let to_stop = approach(stretch.remaining(), robot.max_decel, follow.reaction_time);
        let passing = if swerve == 0.0 { f64::INFINITY } else { config.path.narrow_speed };
        let top_speed =
            stretch.speed_limit(follow.reaction_time).min(robot.max_speed).min(to_stop).min(passing);
        Self { station, target, top_speed }
    }

    /// The turn that would make the robot face its target.
    pub fn bearing(&self) -> f64 {
        self.target.heading()
    }

    /// The curvature of the arc through the target.
    fn curvature(&self) -> f64 {
        2.0 * self.target.y / self.target.norm_squared().max(1e-9)
    }
}

pub struct Window<'a> {
    config: &'a Config,
    current: Velocity,
    linear: (f64, f64),
    angular: (f64, f64),
    /// The obstacles that matter, in the robot's frame.
    obstacles: Vec<Vector>,
}

impl<'a> Window<'a> {
    pub fn new(state: &State, dt: f64, config: &'a Config) -> Self {
        let (robot, current) = (&config.robot, state.command);
        let (linear, angular) =
            (current.linear.max(0.0), current.angular.clamp(-robot.max_yaw_rate, robot.max_yaw_rate));
        let fastest = linear + robot.max_accel * dt;
        let reach = 2.0 * (LOOKAHEAD.0 + LOOKAHEAD.1 * fastest) + config.required_clearance();
        let turn = robot.max_yaw_accel * dt;
        Self {
            config,
            current: Velocity { linear, angular },
            linear: ((linear - robot.max_decel * dt).max(0.0), fastest),
            angular: ((angular - turn).max(-robot.max_yaw_rate), (angular + turn).min(robot.max_yaw_rate)),
            obstacles: state
                .hits
                .iter()
                .map(|hit| Vector::new(hit.x, hit.y))
                .filter(|hit| hit.norm_squared() < reach * reach)
                .collect(),
        }
    }

    /// Stops, and then turns on the spot by `error` radians.
    pub fn turn(&self, error: f64) -> Vec<Velocity> {
        if self.linear.0 > STANDING {
            return Vec::new();
        }
        let rate = approach(error.abs(), self.config.robot.max_yaw_accel, self.config.follow.reaction_time);
        vec![Velocity { linear: self.linear.0, angular: self.reachable(rate.copysign(error)) }]
    }

    /// The velocities of the window, best first.
    pub fn ranked(&self, aim: &Aim) -> Vec<Velocity> {
        let speeds =
            spread((self.linear.0, self.linear.1.min(aim.top_speed).max(self.linear.0)), LINEAR_SAMPLES);
        let candidates = speeds.filter(|&linear| linear > 0.0).flat_map(|linear| {
            // Even samples are too coarse for a door, so the arc through the target is one more.
            let rates =
                spread(self.angular, ANGULAR_SAMPLES).chain([self.reachable(linear * aim.curvature())]);
            rates.map(move |angular| Velocity { linear, angular })
        });
        let mut scored: Vec<_> = candidates.map(|velocity| (self.cost(velocity, aim), velocity)).collect();
        scored.sort_by(|a, b| a.0.total_cmp(&b.0));
        scored.into_iter().map(|(_, velocity)| velocity).chain(self.turn(aim.bearing())).collect()
    }

    fn cost(&self, velocity: Velocity, aim: &Aim) -> f64 {
        let (arc, needed) = (arc_of(velocity), self.config.required_clearance());
        let half_turn = aim.bearing().abs().max(1e-6);
        let length = aim.target.norm() * half_turn / half_turn.sin().max(0.5 * half_turn);
        let end = arc.after(length);
        let (offset, miss) = (aim.station.offset_of(end), end - aim.target);
        // To first order, so that an arc that curls up on the spot does not seem to stay on the path.
        let sideways = (arc.curvature() - aim.curvature()).abs() * length * length / 2.0;
        // Slowing down must pay when the window cannot turn sharply enough at this speed.
        let speed_range = (self.linear.1 - self.linear.0).max(1e-9);
        PATH_DISTANCE * sideways
            + PROGRESS * aim.station.direction.dot(&miss).abs()
            + BEYOND_FREE_WIDTH * (offset - aim.station.within_free_width(offset)).abs()
            + CLEARANCE * (needed - arc.clearance(&self.obstacles, length, needed)).powi(2) / needed.max(0.1)
            + SPEED * (self.linear.1 - velocity.linear) / speed_range
            + SMOOTHNESS * (velocity.angular - self.current.angular).abs()
    }

    fn reachable(&self, angular: f64) -> f64 {
        angular.max(self.angular.0).min(self.angular.1)
    }
}

fn arc_of(velocity: Velocity) -> Arc {
    Arc::new(velocity.angular / velocity.linear.max(1e-6))
}

/// The speed from which the robot can react and then brake within what is `left`, in metres or radians.
pub fn approach(left: f64, most_decel: f64, reaction: f64) -> f64 {
    let (decel, lag) = (GENTLY * most_decel, GENTLY * most_decel * reaction);
    (lag * lag + 2.0 * decel * left).sqrt() - lag
}

/// `count` values from one end of a range to the other.
pub fn spread((low, high): (f64, f64), count: u32) -> impl Iterator<Item = f64> {
    (0..count).map(move |index| low + (high - low) * f64::from(index) / f64::from(count - 1))
}
