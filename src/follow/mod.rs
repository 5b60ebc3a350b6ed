//! A local planner that obeys a plan's speed limits: the Dynamic Window Approach for a round robot that
//! turns on the spot, and a tracker for any other.

mod arc;
mod guard;
mod lane;
mod leg;
mod state;
mod stretch;
mod tracker;
mod window;

use std::collections::VecDeque;

use crate::path::wrapped;
use crate::{Config, Path, Point};
use guard::Guard;
pub use state::{State, Velocity};
use stretch::Stretch;
use tracker::Tracker;
use window::{Aim, Window};

/// Off its way by more than this many radians, a moving robot stops and turns; a standing one sooner.
const FACING_AWAY: (f64, f64) = (1.0, 0.35);
/// It drives on when it is within this many radians.
const FACING_AHEAD: f64 = 0.1;
/// The robot counts as standing below this many m/s.
const STANDING: f64 = 0.03;
/// Moving this many metres counts as progress.
const PROGRESS: f64 = 0.15;

/// How the follower is getting on.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// It has no plan.
    Idle,
    /// It is on its way.
    Driving,
    /// It stands at the end of the plan, facing as the plan says.
    Arrived,
    /// It has made no progress for `follow.patience` and the time of a half turn, or it has strayed from a
    /// plan that it must track, and stands. This is said once.
    WantsNewPlan,
    /// It has made none for twice that, for this reason, and has dropped the plan.
    Stuck(String),
}

/// Drives one plan after another.
#[derive(Clone, Debug, Default)]
pub struct Follower {
    /// The plan from stop to stop; the first is being driven.
    stretches: VecDeque<Stretch>,
    /// The same plan, for a robot whose heading matters. A footprint can arrive in mid-plan.
    tracker: Tracker,
    command: Velocity,
    is_turning: bool,
    /// How far to the left of the path it is steering, to pass something.
    swerve: f64,
    /// Where it last made progress, and the seconds since.
    mark: Point,
    stalled: f64,
}

impl Follower {
    /// Follows `path` from now on. An empty one means stop.
    pub fn set_plan(&mut self, path: &Path) {
        if self.stretches.is_empty() || self.has_arrived() {
            self.stalled = 0.0;
        }
        (self.stretches, self.swerve) = (Stretch::split(path), 0.0);
        self.tracker = Tracker::new(path);
    }

    /// Drops the plan, so that the robot brakes to a stop.
    pub fn clear(&mut self) {
        self.stretches.clear();
        self.tracker = Tracker::default();
    }

    /// Notes that the robot was told to stand, in place of a step.
    pub fn halt(&mut self) {
        self.command = Velocity::default();
    }

    /// The velocity to command for the next `dt` seconds.
    pub fn step(&mut self, state: &State, dt: f64, config: &Config) -> (Velocity, Outcome) {
        self.command = if config.heading_matters() {
            self.tracker.choose(self.command, state, dt, config)
        } else {
            self.choose(&Window::new(self.command, state, dt, config), state, config)
        };
        (self.command, self.outcome(state, dt, config))
    }

    fn choose(&mut self, window: &Window, state: &State, config: &Config) -> Velocity {
        let is_last = self.stretches.len() == 1;
        let Some(stretch) = self.stretches.front_mut() else { return window.brake() };
        stretch.follow(state.position, config.follow.goal_distance);
        if stretch.is_done {
            let error = wrapped(stretch.final_yaw() - state.yaw);
            if !is_last && error.abs() <= FACING_AHEAD {
                self.stretches.pop_front();
            }
            stretch_end(window, error, self.stretches.front_mut().filter(|_| is_last), config)
        } else {
            self.swerve = lane::swerve(stretch, state, self.swerve, config);
            let aim = Aim::new(stretch, self.swerve, state, config);
            let error = aim.bearing();
            let is_standing = state.velocity.linear.abs() < STANDING && self.command.linear < STANDING;
            let allowed = if is_standing { FACING_AWAY.1 } else { FACING_AWAY.0 };
            self.is_turning = error.abs() > if self.is_turning { FACING_AHEAD } else { allowed };
            if self.is_turning { window.turn(error) } else { window.best(&aim) }
        }
    }

    fn has_arrived(&self) -> bool {
        self.tracker.has_arrived() || (self.stretches.len() == 1 && self.stretches[0].is_aligned)
    }

    fn outcome(&mut self, state: &State, dt: f64, config: &Config) -> Outcome {
        if self.stretches.is_empty() {
            return Outcome::Idle;
        }
        if self.has_arrived() && self.command == Velocity::default() {
            return Outcome::Arrived;
        }
        let is_standing = self.command == Velocity::default() && state.velocity.linear.abs() < STANDING;
        if is_standing && self.tracker.asks_for_new_plan() {
            return Outcome::WantsNewPlan;
        }
        if state.position.distance(self.mark) >= PROGRESS {
            (self.mark, self.stalled) = (state.position, 0.0);
        }
        // A half turn on the spot is progress too.
        let patience = config.follow.patience + std::f64::consts::PI / config.robot.max_yaw_rate;
        let before = self.stalled;
        self.stalled += dt;
        if self.stalled >= 2.0 * patience {
            self.clear();
            let room = Guard::new(state, config).room();
            let cause = if room < config.robot.safety_margin + PROGRESS {
                format!("an obstacle is {room:.2} m from its body")
            } else {
                "it does not move as it is told to".into()
            };
            Outcome::Stuck(format!(
                "the robot has made no progress at {} for {:.0} s: {cause}",
                state.position, self.stalled
            ))
        } else if before < patience && self.stalled >= patience {
            Outcome::WantsNewPlan
        } else {
            Outcome::Driving
        }
    }
}

/// Turns on the spot by `error`. At the goal, `last` notes when that is done.
fn stretch_end(window: &Window, error: f64, last: Option<&mut Stretch>, config: &Config) -> Velocity {
    let Some(last) = last else { return window.turn(error) };
    // Once aligned, noise in the heading must not set it turning again.
    last.is_aligned = error.abs() <= config.follow.goal_angle * if last.is_aligned { 3.0 } else { 1.0 };
    if last.is_aligned { window.brake() } else { window.turn(error) }
}
