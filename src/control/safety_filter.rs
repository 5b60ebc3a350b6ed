//! The one gate for velocity commands.
//!
//! A base acts on a command at once, `follow.reaction_time` late, or in between. So a command must be safe
//! both for the robot that odometry shows, and for one that has followed every command that late. The
//! second needs neither odometry nor localisation, and no fault in those can mislead it.

use std::collections::BTreeMap;
use std::sync::Arc;

use nalgebra::Isometry2;

use super::limits::{braked, reachable};
use super::stopping::{Hazard, StoppingCheck};
use crate::config::Config;
use crate::geometry::Point;
use crate::perceive::{LocalMap, Observation, Sweep, Velocity};

/// It does not speed up while odometry is over this many m/s behind, as when the base is held.
const MOST_LEAD: f64 = 0.25;
/// Odometry beyond this many times the robot's limits, plus this many m/s or rad/s, is a fault.
const PLAUSIBLE: f64 = 1.5;
const ODOMETRY_NOISE: f64 = 0.5;
/// The robot counts as standing below this many m/s.
pub const STANDING: f64 = 0.03;
/// Where no proposal is safe, these shares of the way from the first to full braking are tried.
const EASINGS: [f64; 3] = [0.25, 0.5, 0.75];
/// A hit that the tail could swing into is remembered, and up to this many metres beyond.
const SWING_MARGIN: f64 = 0.3;

/// A velocity that is within the robot's limits, and from which it can stop in free space.
/// Only the [`SafetyFilter`] makes one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Command(Velocity);

impl Command {
    /// Standing still, which needs no check.
    pub const STOP: Self = Self(Velocity { linear: 0.0, angular: 0.0 });

    /// What the wheels are to do.
    pub fn velocity(self) -> Velocity {
        self.0
    }
}

/// An input without which the robot does not drive.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum MissingInput {
    #[error("no usable odometry has arrived")]
    Odometry,
    #[error("odometry says {linear:.1} m/s and {angular:.1} rad/s, which is far beyond the robot's limits")]
    Implausible { linear: f64, angular: f64 },
    #[error("no usable scan has arrived")]
    Scan,
    #[error("no usable scan has arrived on {topic}")]
    Topic { topic: String },
    #[error("{input} has stopped, or is {age:.1} s off this node's clock, beyond follow.input_timeout")]
    Stale { input: String, age: f64 },
}

impl MissingInput {
    /// For a pose of the robot that is `age` seconds off the clock.
    pub(crate) fn stale_pose(age: f64) -> Self {
        Self::Stale { input: "the robot's transform".into(), age }
    }
}

/// A lidar or a depth camera.
#[derive(Clone, Copy, Debug)]
struct Sensor {
    /// In the base frame.
    origin: Point,
    /// When its newest sweep ended.
    seen: f64,
}

/// Turns what a local planner proposes into a [`Command`]. Times are in seconds on one clock.
#[derive(Clone, Debug, Default)]
pub struct SafetyFilter {
    /// Placed by odometry.
    measured: LocalMap,
    /// Placed by the commands.
    commanded: LocalMap,
    /// The newest plausible reading, and its stamp.
    odometry: Option<(f64, Velocity)>,
    /// A newer one that was not.
    implausible: Option<Velocity>,
    sensors: BTreeMap<Arc<str>, Sensor>,
    /// The topics that it needs, and whether each has brought a sweep.
    topics: BTreeMap<Arc<str>, bool>,
    is_blind: bool,
    /// The last command, and when it was made.
    last: Option<(f64, Velocity)>,
    /// It has commanded zero from speed, and the base has yet to stand.
    is_halting: bool,
}

impl SafetyFilter {
    /// For a robot without a range sensor, which only its limits and its plan keep safe.
    pub fn blind() -> Self {
        Self { is_blind: true, ..Self::default() }
    }

    /// For a robot that must not drive until each of `topics` has brought [a sweep](Sweep::on_topic).
    pub fn awaiting<'a>(topics: impl IntoIterator<Item = &'a str>) -> Self {
        Self { topics: topics.into_iter().map(|topic| (topic.into(), false)).collect(), ..Self::default() }
    }

    /// Forgets all that it knows, after the clock has jumped back.
    pub fn reset(&mut self) {
        *self = Self {
            is_blind: self.is_blind,
            is_halting: true,
            ..Self::awaiting(self.topics.keys().map(|topic| &**topic))
        };
    }

    /// Takes in a reading of odometry.
    pub fn measure(&mut self, stamp: f64, velocity: Velocity, now: f64, config: &Config) {
        let is_within = |value: f64, limit: f64| value.abs() <= PLAUSIBLE * limit + ODOMETRY_NOISE;
        let is_plausible = is_within(velocity.linear, config.robot.max_speed)
            && is_within(velocity.angular, config.robot.max_yaw_rate);
        self.implausible = (!is_plausible).then_some(velocity);
        if is_plausible {
            self.odometry = Some((stamp, velocity));
            if (stamp - now).abs() <= config.follow.input_timeout {
                self.measured.motion.measure(stamp, velocity);
            }
        }
    }

    /// Takes in a sweep in the base frame, and gives it back in the frame of odometry.
    pub(super) fn observe(&mut self, sweep: Sweep, config: &Config) -> Arc<Observation> {
        let sweep = sweep.about(&config.robot);
        self.note_sensor(&sweep, sweep.end());
        // Commands say nothing of a robot that is pushed or held, so only odometry's memory lasts.
        self.commanded.insert(sweep.clone(), None, config);
        self.measured.insert(sweep, Some(config.robot.outer_radius() + SWING_MARGIN), config)
    }

    /// Counts the sensor of `sweep` as stale until its next, even once the clock has caught up with its stamp.
    pub(crate) fn note_stale(&mut self, sweep: Sweep, now: f64) {
        self.note_sensor(&sweep, now - (now - sweep.end()).abs());
    }

    fn note_sensor(&mut self, sweep: &Sweep, seen: f64) {
        self.sensors.insert(sweep.sensor.clone(), Sensor { origin: sweep.origin, seen });
        if let Some(is_heard) = sweep.topic.as_ref().and_then(|topic| self.topics.get_mut(topic)) {
            *is_heard = true;
        }
    }

    /// Replaces the obstacles that a local map adds to the sensors' hits. They are in the base frame.
    pub fn set_mapped(&mut self, obstacles: &[Point], now: f64) {
        self.measured.set_mapped(obstacles, now);
        self.commanded.set_mapped(obstacles, now);
    }

    /// Takes note that someone else has commanded zero.
    pub fn note_stop(&mut self, now: f64, config: &Config) {
        self.issue(Velocity::default(), now, config);
    }

    /// The velocity that odometry shows, or the input that is missing or stale.
    pub fn inputs(&self, now: f64, config: &Config) -> Result<Velocity, MissingInput> {
        let stale = |input: String, stamp: f64| {
            let age = (now - stamp).abs();
            if age <= config.follow.input_timeout { Ok(()) } else { Err(MissingInput::Stale { input, age }) }
        };
        let implausible = self
            .implausible
            .map(|Velocity { linear, angular }| MissingInput::Implausible { linear, angular });
        let (stamp, velocity) = self.odometry.ok_or(implausible.clone().unwrap_or(MissingInput::Odometry))?;
        stale("odometry".into(), stamp).map_err(|stale| implausible.unwrap_or(stale))?;
        if let Some((topic, _)) = self.topics.iter().find(|(_, is_heard)| !**is_heard) {
            return Err(MissingInput::Topic { topic: topic.to_string() });
        } else if self.sensors.is_empty() && !self.is_blind {
            return Err(MissingInput::Scan);
        }
        self.sensors
            .iter()
            .try_for_each(|(name, sensor)| stale(format!("the scan from {name}"), sensor.seen))?;
        Ok(velocity)
    }

    /// The base and every hit that it knows of, in the frame of odometry.
    pub(super) fn surroundings(&self, now: f64) -> (Isometry2<f64>, impl Iterator<Item = Point>) {
        (self.odometry_pose(now), self.measured.hits())
    }

    /// The base in the frame of odometry.
    pub(crate) fn odometry_pose(&self, now: f64) -> Isometry2<f64> {
        self.measured.motion.pose_at(now)
    }

    /// The velocity of the last command.
    pub fn last(&self) -> Velocity {
        self.last.map(|(_, velocity)| velocity).unwrap_or_default()
    }

    /// The seconds by which a command made `now` may differ from the last.
    pub fn step_time(&self, now: f64, config: &Config) -> f64 {
        let period = config.follow.rate.recip();
        // A late step must not be made up for with a jump in speed.
        self.last.map(|(time, _)| now - time).filter(|&dt| dt > 0.0 && dt <= 2.0 * period).unwrap_or(period)
    }

    /// The first of `proposals` that is safe once it is within the robot's limits, or else braking. It comes
    /// with what was wrong with the first proposal.
    pub fn command(
        &mut self,
        proposals: &[Velocity],
        now: f64,
        config: &Config,
    ) -> (Command, Option<Hazard>) {
        let Ok(measured) = self.inputs(now, config) else { return (self.halt(now, config), None) };
        self.is_halting &= measured.linear.abs() > STANDING;
        if self.is_halting {
            return (self.issue(Velocity::default(), now, config), None);
        }
        let (last, dt) = (self.last(), self.step_time(now, config));
        let brake = braked(last, dt, &config.robot);
        let (low, high) =
            (last.linear.min(measured.linear - MOST_LEAD), last.linear.max(measured.linear + MOST_LEAD));
        let limited = |wanted: Velocity| {
            reachable(Velocity { linear: wanted.linear.clamp(low, high), ..wanted }, last, dt, config)
        };
        let first = proposals.iter().find_map(|&wanted| limited(wanted));
        let eased = first.into_iter().flat_map(|first| EASINGS.map(|share| first.lerp(brake, share)));

        let ([prompt, late], mut hazard) = (self.checks(now, config), None);
        let origins: Vec<_> = self.sensors.values().map(|sensor| sensor.origin).collect();
        let check = |velocity: Velocity| {
            // A base that is still faster than this needs longer.
            let is_faster = measured.linear * velocity.linear > velocity.linear.powi(2);
            let actual = if is_faster { Velocity { linear: measured.linear, ..velocity } } else { velocity };
            prompt.clears_hits(actual)?;
            late.clears_hits(velocity)?;
            if !self.is_blind {
                prompt.stays_in_sight(actual, &origins)?;
                late.stays_in_sight(velocity, &origins)?;
            }
            Ok(())
        };
        let mut candidates = proposals.iter().copied().chain(eased).filter_map(limited);
        let safe =
            candidates.find(|&velocity| check(velocity).map_err(|why| hazard.get_or_insert(why)).is_ok());
        // The last command left room to brake along its arc.
        (self.issue(safe.unwrap_or(brake), now, config), hazard)
    }

    /// Stops at once. In a bend whose tangent is not clear, it brakes along the bend instead.
    pub fn halt(&mut self, now: f64, config: &Config) -> Command {
        let last = self.last();
        let tangent = Velocity { angular: 0.0, ..last };
        if last.angular != 0.0
            && self.checks(now, config).iter().any(|check| check.clears_hits(tangent).is_err())
        {
            return self.issue(braked(last, self.step_time(now, config), &config.robot), now, config);
        }
        self.is_halting |= last != Velocity::default();
        self.issue(Velocity::default(), now, config)
    }

    fn checks<'a>(&'a self, now: f64, config: &'a Config) -> [StoppingCheck<'a>; 2] {
        let period = config.follow.rate.recip();
        [(&self.measured, 0.0), (&self.commanded, config.follow.reaction_time)]
            .map(|(map, delay)| StoppingCheck::new(map, now, delay, period, config))
    }

    fn issue(&mut self, velocity: Velocity, now: f64, config: &Config) -> Command {
        self.commanded.motion.hold(now + config.follow.reaction_time, velocity);
        self.last = Some((now, velocity));
        Command(velocity)
    }
}
