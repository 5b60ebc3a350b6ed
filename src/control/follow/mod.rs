//! A local planner that obeys a plan's speed limits: the Dynamic Window Approach for a round robot that
//! turns on the spot, and a tracker for any other.

mod arc;
mod lane;
mod leg;
mod state;
mod stretch;
mod tracker;
mod window;

use std::collections::VecDeque;

use crate::config::Config;
use crate::control::{Command, Hazard, STANDING, SafetyFilter, Velocity};
use crate::geometry::{Point, wrapped};
use crate::model::{Gear, Path, Waypoint};
use state::State;
use stretch::Stretch;
use tracker::Tracker;
use window::{Aim, Window};

/// Off its way by more than this many radians, a moving robot stops and turns; a standing one sooner.
const FACING_AWAY: (f64, f64) = (1.0, 0.35);
/// It drives on when it is within this many radians.
const FACING_AHEAD: f64 = 0.1;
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
    /// What has last held it back, since it last made progress.
    hazard: Option<Hazard>,
    is_turning: bool,
    /// How far to the left of the path it is steering, to pass something.
    swerve: f64,
    /// Where it last made progress, and the seconds since.
    mark: Point,
    stalled: f64,
}

impl Follower {
    /// Follows `path` from now on. An empty one means stop. Anyone may have made it, so it is checked.
    pub fn set_plan(&mut self, path: &Path, config: &Config) -> Result<(), String> {
        check(&path.waypoints, config).inspect_err(|_| self.clear())?;
        if self.stretches.is_empty() || self.has_arrived() {
            (self.stalled, self.hazard) = (0.0, None);
        }
        (self.stretches, self.swerve) = (Stretch::split(path), 0.0);
        self.tracker = Tracker::new(path);
        Ok(())
    }

    /// Drops the plan, so that the robot brakes to a stop.
    pub fn clear(&mut self) {
        self.stretches.clear();
        self.tracker = Tracker::default();
    }

    /// What keeps the robot from going on, if its sensors do.
    pub fn hazard(&self) -> Option<Hazard> {
        self.hazard
    }

    /// One step of control, for a robot at `position` and `yaw` in the map frame.
    pub fn step(
        &mut self,
        filter: &mut SafetyFilter,
        (position, yaw): (Point, f64),
        now: f64,
        config: &Config,
    ) -> (Command, Outcome) {
        let Ok(velocity) = filter.inputs(now, config) else {
            return (filter.halt(now, config), Outcome::Driving);
        };
        let state =
            State { position, yaw, velocity, command: filter.last(), hits: filter.hits(now).collect() };
        let dt = filter.step_time(now, config);
        let proposals = if config.heading_matters() {
            self.tracker.propose(&state, dt, config)
        } else {
            self.propose(&Window::new(&state, dt, config), &state, config)
        };
        let (command, hazard) = filter.command(&proposals, now, config);
        self.hazard = hazard.or(self.hazard);
        (command, self.outcome(command, &state, dt, config))
    }

    fn propose(&mut self, window: &Window, state: &State, config: &Config) -> Vec<Velocity> {
        let is_last = self.stretches.len() == 1;
        let Some(stretch) = self.stretches.front_mut() else { return Vec::new() };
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
            let is_standing = state.velocity.linear.abs() < STANDING && state.command.linear < STANDING;
            let allowed = if is_standing { FACING_AWAY.1 } else { FACING_AWAY.0 };
            self.is_turning = error.abs() > if self.is_turning { FACING_AHEAD } else { allowed };
            if self.is_turning { window.turn(error) } else { window.ranked(&aim) }
        }
    }

    fn has_arrived(&self) -> bool {
        self.tracker.has_arrived() || (self.stretches.len() == 1 && self.stretches[0].is_aligned)
    }

    fn outcome(&mut self, command: Command, state: &State, dt: f64, config: &Config) -> Outcome {
        if self.stretches.is_empty() {
            return Outcome::Idle;
        }
        if self.has_arrived() && command == Command::STOP {
            return Outcome::Arrived;
        }
        let is_standing = command == Command::STOP && state.velocity.linear.abs() < STANDING;
        if is_standing && self.tracker.asks_for_new_plan() {
            return Outcome::WantsNewPlan;
        }
        if state.position.distance(self.mark) >= PROGRESS {
            (self.mark, self.stalled, self.hazard) = (state.position, 0.0, None);
        }
        // A half turn on the spot is progress too.
        let patience = config.follow.patience + std::f64::consts::PI / config.robot.max_yaw_rate;
        let before = self.stalled;
        self.stalled += dt;
        if self.stalled >= 2.0 * patience {
            self.clear();
            let cause =
                self.hazard.map_or("it does not move as it is told to".into(), |hazard| hazard.to_string());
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
fn stretch_end(window: &Window, error: f64, last: Option<&mut Stretch>, config: &Config) -> Vec<Velocity> {
    let Some(last) = last else { return window.turn(error) };
    // Once aligned, noise in the heading must not set it turning again.
    last.is_aligned = error.abs() <= config.follow.goal_angle * if last.is_aligned { 3.0 } else { 1.0 };
    if last.is_aligned { Vec::new() } else { window.turn(error) }
}

fn check(waypoints: &[Waypoint], config: &Config) -> Result<(), String> {
    let is_sound = |at: &Waypoint| {
        let sizes = [at.distance, at.speed_limit, at.free_left, at.free_right];
        [at.position.x, at.position.y, at.yaw].iter().chain(&sizes).all(|figure| figure.is_finite())
            && sizes.iter().all(|&size| size >= 0.0)
    };
    if let Some(index) = waypoints.iter().position(|at| !is_sound(at)) {
        Err(format!("waypoint {index} has a figure that is negative or not finite"))
    } else if !waypoints.is_sorted_by_key(|at| at.distance) {
        Err("the waypoints' distances do not rise".into())
    } else if !config.may_reverse() && waypoints.iter().any(|at| at.direction == Gear::Reverse) {
        Err("it backs up, which needs robot.allow_reverse, and a footprint or a turning radius".into())
    } else {
        Ok(())
    }
}
