//! Drives a plan leg by leg: turns on the spot, runs by a local planner, and the last centimetres of each.

use std::collections::VecDeque;

use nalgebra::Isometry2;

use super::leg::{Leg, Run};
use super::limits::{approach_speed, braked};
use super::local_planner::{LocalPlanner, Proposal, Situation};
use super::path_tracker::PathTracker;
use super::retreat::Retreat;
use super::safety_filter::{Command, STANDING, SafetyFilter};
use super::sidestep::Sidestep;
use super::stall::{Stall, StallWatchdog};
use super::stand_off::StandOff;
use super::stopping::Hazard;
use super::yielding::{may_swing, yield_to_tracks};
use crate::config::{Config, FollowAlgorithm, local_planners};
use crate::geometry::{Planar, Point, wrapped};
use crate::model::{Gear, Path, Waypoint};
use crate::perceive::{Sweep, Track, Tracker, Velocity};

/// Off its way by more than this many radians, a moving robot stops and turns; a standing one sooner.
const FACING_AWAY: f64 = 1.0;
const FACING_AWAY_STANDING: f64 = 0.35;
/// It drives on when it is within this many radians. A body's planned turn is done only within `ALIGNED`.
const FACING_AHEAD: f64 = 0.1;
const ALIGNED: f64 = 0.02;
/// A moving robot takes an optional turn of up to this many radians without stopping.
const TURN_IN: f64 = 0.5;
/// Within this many metres of a run's end, a round robot makes straight for it.
const HOMING: f64 = 0.15;
/// If it has passed the end by less than this many times `follow.goal_distance`, it does not turn back.
const NEAR_MISS: f64 = 2.5;
/// Short of the end, it drives on until it is within `follow.goal_distance` divided by this.
const CLOSING_IN: f64 = 3.0;
/// A body drives to within this many metres of a run's end, or half of `follow.goal_distance` if that is less.
const BODY_END: f64 = 0.01;
/// A body that is this many metres or radians beyond the free width that its plan reports needs a new one.
const ASTRAY_DISTANCE: f64 = 0.2;
const ASTRAY_ANGLE: f64 = 0.6;
/// Each metre of free width allows a radian more, up to this many.
const MOST_EXTRA_ANGLE: f64 = 1.0;
/// Near people, these shares of a turn's rate are tried in turn.
const SWING_SHARES: [f64; 3] = [1.0, 0.5, 0.25];

macro_rules! constructor {
    ($($(#[$doc:meta])* $variant:ident = $word:literal => $file:ident::$planner:ident,)*) => {
        fn local_planner(algorithm: FollowAlgorithm) -> Box<dyn LocalPlanner> {
            match algorithm { $(FollowAlgorithm::$variant => Box::new(super::$file::$planner::default()),)* }
        }
    };
}
local_planners!(constructor);

/// How the follower is getting on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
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

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Phase {
    #[default]
    Driving,
    /// On a run, it has stopped to face its way.
    Turning,
    /// It brakes, and will then ask for a new plan.
    Astray,
    AwaitingPlan,
}

/// Drives one plan after another.
#[derive(Debug, Default)]
pub struct Follower {
    plan: Vec<Waypoint>,
    /// What is left of it. The first is being driven.
    legs: VecDeque<Leg>,
    phase: Phase,
    local_planner: Option<(FollowAlgorithm, Box<dyn LocalPlanner>)>,
    sidestep: Sidestep,
    stand_off: StandOff,
    /// The run by which a body is making way for someone. It comes before any plan.
    retreat: Option<Run>,
    watchdog: StallWatchdog,
    /// In the frame of odometry.
    tracker: Tracker,
    /// A limit from outside the plan, in m/s.
    cap: Option<f64>,
}

/// What a step knows before it has a run to steer along.
struct Step<'a> {
    pose: Isometry2<f64>,
    velocity: Velocity,
    filter: &'a SafetyFilter,
    /// In the base frame: the hits on what stands, and what moves.
    hits: &'a [Point],
    tracks: &'a [Track],
    /// What may move, but has yet to show how.
    newcomers: &'a [Track],
    dt: f64,
    config: &'a Config,
}

impl Follower {
    /// Follows `path` from now on. An empty one means stop. Anyone may have made it, so it is checked.
    pub fn set_plan(&mut self, path: &Path, config: &Config) -> Result<(), String> {
        validate_plan(&path.waypoints, config).inspect_err(|_| self.clear())?;
        if self.legs.is_empty() {
            self.watchdog = StallWatchdog::default();
        }
        (self.plan, self.legs) = (path.waypoints.clone(), Leg::split(&path.waypoints));
        self.retreat.take_if(|_| self.plan.is_empty());
        self.phase = if self.phase == Phase::Turning { Phase::Turning } else { Phase::Driving };
        Ok(())
    }

    /// Drops the plan, so that the robot brakes to a stop.
    pub fn clear(&mut self) {
        (self.sidestep, self.retreat) = (Sidestep::default(), None);
        self.plan.clear();
        self.legs.clear();
    }

    /// Gives `filter` a sweep in the base frame, and tracks what moves in it.
    pub fn observe(&mut self, filter: &mut SafetyFilter, sweep: Sweep, config: &Config) {
        self.tracker.update(&filter.observe(sweep, config));
    }

    /// Keeps to `limit` m/s as well as to the plan's limits, braking to it as hard as it may.
    pub fn limit_speed(&mut self, limit: Option<f64>) {
        self.cap = limit;
    }

    /// What moves, in the base frame.
    pub fn tracks(&self, filter: &SafetyFilter, now: f64) -> Vec<Track> {
        let (base, _) = filter.surroundings(now);
        self.tracker.tracks(now).map(|track| track.relative_to(&base)).collect()
    }

    /// What keeps the robot from going on, if its sensors do.
    pub fn hazard(&self) -> Option<Hazard> {
        self.watchdog.hazard
    }

    /// One step of control, for a robot at `pose` in the map frame.
    pub fn step(
        &mut self,
        filter: &mut SafetyFilter,
        pose: Isometry2<f64>,
        now: f64,
        config: &Config,
    ) -> (Command, Outcome) {
        let Ok(velocity) = filter.inputs(now, config) else {
            return (filter.halt(now, config), Outcome::Driving);
        };
        let dt = filter.step_time(now, config);
        let ((base, hits), tracks) = (filter.surroundings(now), self.tracks(filter, now));
        let hits: Vec<_> =
            hits.filter(|&hit| !self.tracker.is_moving(hit)).map(|hit| hit.relative_to(&base)).collect();
        let newcomers = Vec::from_iter(self.tracker.newcomers(now).map(|it| it.relative_to(&base)));
        let step =
            Step { pose, velocity, filter, hits: &hits, tracks: &tracks, newcomers: &newcomers, dt, config };
        let proposals = self.give_way(&step).unwrap_or_else(|| self.propose(&step));
        let (command, hazard) = filter.command(&proposals, now, config);

        let outcome = match self.phase {
            _ if self.plan.is_empty() => Outcome::Idle,
            Phase::Astray if command == Command::STOP && velocity.linear.abs() < STANDING => {
                self.phase = Phase::AwaitingPlan;
                Outcome::WantsNewPlan
            }
            Phase::Driving if command == Command::STOP && self.legs.is_empty() => Outcome::Arrived,
            _ => match self.watchdog.watch(pose * Point::ORIGIN, hazard, dt, config) {
                None => Outcome::Driving,
                Some(Stall::Began) => Outcome::WantsNewPlan,
                Some(Stall::Hopeless(reason)) => {
                    self.clear();
                    Outcome::Stuck(reason)
                }
            },
        };
        (command, outcome)
    }

    /// The velocities of a body that is making way for someone, if it is. Afterwards it needs a new plan.
    fn give_way(&mut self, step: &Step) -> Option<Vec<Velocity>> {
        let Step { pose, hits, tracks, dt, config, .. } = *step;
        if config.heading_matters() && !self.legs.is_empty() && self.stand_off.watch(pose, tracks, dt, config)
        {
            self.stand_off.restart();
            let waypoints = Retreat::new(pose, &self.plan, hits, tracks, config).best();
            self.retreat = waypoints.map(|waypoints| Run::new(&waypoints, waypoints[0].direction));
        }
        let run = self.retreat.as_mut()?;
        self.phase = Phase::Driving;
        run.advance(pose * Point::ORIGIN);
        run.cap = self.cap.unwrap_or(f64::INFINITY);
        if step.has_finished(run) || step.is_astray(run) {
            (self.retreat, self.phase) = (None, Phase::Astray);
            return None;
        }
        Some(step.steer(run, |situation| PathTracker.propose(situation)).velocities)
    }

    /// The velocities that serve the plan, best first.
    fn propose(&mut self, step: &Step) -> Vec<Velocity> {
        let (config, position, yaw) = (step.config, step.pose * Point::ORIGIN, step.pose.rotation.angle());
        while matches!(self.phase, Phase::Driving | Phase::Turning) {
            let is_last = self.legs.len() == 1;
            match self.legs.front_mut() {
                Some(Leg::Run(run)) => {
                    run.advance(position);
                    run.cap = self.cap.unwrap_or(f64::INFINITY);
                    if step.is_astray(run) {
                        self.phase = Phase::Astray;
                    } else if step.has_finished(run) {
                        self.legs.pop_front();
                    } else {
                        let Proposal { bearing, velocities } = step.steer(run, |situation| {
                            run_local_planner(situation, &mut self.local_planner, &mut self.sidestep)
                        });
                        let must_turn = step.must_turn(bearing, self.phase);
                        self.phase = if must_turn { Phase::Turning } else { Phase::Driving };
                        return if must_turn { step.turn(bearing, f64::INFINITY) } else { velocities };
                    }
                }
                Some(Leg::Spin(spin)) => {
                    let (left, can_spin) = (spin.follow(yaw), config.robot.min_turning_radius == 0.0);
                    // Only a body may have to turn the long way round.
                    let left = if config.heading_matters() { left } else { wrapped(left) };
                    let tolerance = match () {
                        () if is_last => config.follow.goal_angle,
                        () if spin.is_optional && step.filter.last().linear.abs() > STANDING => TURN_IN,
                        () if config.heading_matters() => ALIGNED,
                        () => FACING_AHEAD,
                    };
                    if left.abs() <= tolerance || (is_last && !can_spin) {
                        self.legs.pop_front();
                    } else if !can_spin
                        || (config.heading_matters() && spin.position.distance(position) > ASTRAY_DISTANCE)
                    {
                        self.phase = Phase::Astray;
                    } else {
                        return step.turn(left, spin.rate);
                    }
                }
                None => {
                    let is_off = |goal: &Waypoint| {
                        goal.position.distance(position) > config.goal.arrival_distance
                            || wrapped(goal.yaw - yaw).abs() > config.goal.arrival_angle
                    };
                    self.phase =
                        if self.plan.last().is_some_and(is_off) { Phase::Astray } else { Phase::Driving };
                    break;
                }
            }
        }
        Vec::new()
    }
}

impl Step<'_> {
    /// A body is safe only in the poses that were planned, and within the free width beside them.
    fn is_astray(&self, run: &Run) -> bool {
        let here = run.station(0.0);
        let side =
            if here.offset_of(self.pose * Point::ORIGIN) > 0.0 { here.free_left } else { here.free_right };
        let heading_error = self.pose.inverse_transform_vector(&(here.tangent * run.sign())).heading();
        self.config.heading_matters()
            && (run.progress.off_path() > side + ASTRAY_DISTANCE
                || heading_error.abs()
                    > ASTRAY_ANGLE + here.free_left.min(here.free_right).min(MOST_EXTRA_ANGLE))
    }

    fn has_finished(&self, run: &mut Run) -> bool {
        let (end, tolerance) = (run.end().relative_to(&self.pose), self.config.follow.goal_distance);
        if self.config.heading_matters() {
            return run.remaining() <= BODY_END.min(tolerance / 2.0);
        }
        let miss = if end.x > 0.0 { tolerance / CLOSING_IN } else { NEAR_MISS * tolerance };
        let (is_homing, distance) = (run.remaining() < HOMING, end.coords.norm());
        run.has_come_near |=
            is_homing && distance <= NEAR_MISS * tolerance && self.velocity.linear > STANDING;
        // Only localisation can then move the end aside, and the robot would turn after it for ever.
        is_homing && (distance <= miss || (run.has_come_near && end.coords.heading().abs() > FACING_AWAY))
    }

    /// What `planner` proposes for `run`, slowed for what moves.
    fn steer(&self, run: &Run, planner: impl FnOnce(&Situation) -> Proposal) -> Proposal {
        let Self { pose, velocity, filter, hits, tracks, newcomers, dt, config } = *self;
        // It stands before it changes direction.
        if filter.last().linear * run.sign() < 0.0 || velocity.linear * run.sign() < -STANDING {
            return Proposal::default();
        }
        let situation = Situation { run, pose, velocity, command: filter.last(), hits, tracks, dt, config };
        let mut proposal = planner(&situation);
        proposal
            .velocities
            .iter_mut()
            .for_each(|velocity| *velocity = yield_to_tracks(&situation, newcomers, *velocity));
        proposal
    }

    fn must_turn(&self, bearing: f64, phase: Phase) -> bool {
        let is_standing = self.velocity.linear.abs().max(self.filter.last().linear.abs()) < STANDING;
        let allowed = match phase {
            Phase::Turning => FACING_AHEAD,
            _ if is_standing => FACING_AWAY_STANDING,
            _ => FACING_AWAY,
        };
        self.config.robot.min_turning_radius == 0.0 && bearing.abs() > allowed
    }

    /// Stops, and then turns on the spot by `angle` radians, at no more than `most` rad/s.
    fn turn(&self, angle: f64, most: f64) -> Vec<Velocity> {
        let Config { robot, follow, .. } = self.config;
        let still_rolls = self.config.heading_matters() && self.velocity.linear.abs() > STANDING;
        if still_rolls || braked(self.filter.last(), self.dt, robot).linear.abs() > STANDING {
            return Vec::new();
        }
        let rate = approach_speed(angle.abs(), robot.max_yaw_accel, follow.reaction_time);
        let rates = SWING_SHARES.map(|share| share * rate.min(most).copysign(angle)).into_iter();
        let careful = rates.filter(|&rate| may_swing(rate, self.tracks, self.config));
        careful.take(1).map(|angular| Velocity { linear: 0.0, angular }).collect()
    }
}

fn run_local_planner(
    situation: &Situation,
    planner: &mut Option<(FollowAlgorithm, Box<dyn LocalPlanner>)>,
    sidestep: &mut Sidestep,
) -> Proposal {
    let algorithm = situation.config.follow.algorithm;
    planner.take_if(|(made_for, _)| *made_for != algorithm);
    let (_, planner) = planner.get_or_insert_with(|| (algorithm, local_planner(algorithm)));
    match (situation.config.heading_matters(), situation.run.remaining() < HOMING) {
        (false, true) => approach_end(situation),
        (true, is_ending) if is_ending || !planner.serves_bodies() => PathTracker.propose(situation),
        (true, _) => planner.propose(situation),
        (false, false) => sidestep.propose(situation).unwrap_or_else(|| planner.propose(situation)),
    }
}

/// Along the arc through the end of the run.
fn approach_end(situation: &Situation) -> Proposal {
    let end = situation.run.end().relative_to(&situation.pose);
    situation.pursue(end, situation.run.top_speed(end.coords.norm(), situation.config))
}

fn validate_plan(waypoints: &[Waypoint], config: &Config) -> Result<(), String> {
    let is_sound = |at: &Waypoint| {
        let sizes = [at.distance, at.speed_limit, at.free_left, at.free_right];
        at.position.is_finite()
            && at.yaw.is_finite()
            && sizes.iter().all(|size| (0.0..f64::INFINITY).contains(size))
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
