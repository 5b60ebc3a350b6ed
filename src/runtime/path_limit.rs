//! The robot on a path that Nav2 was given, and the limit that Clearway wants for it there.

use std::sync::Arc;
use std::time::Duration;

use nalgebra::Isometry2;

use super::host::{Controller, Host};
use super::mission::Momentum;
use crate::certify::Plan;
use crate::config::Config;
use crate::control::approach_speed;
use crate::geometry::polygon::signed_distance;
use crate::geometry::{Point, wrapped};
use crate::map::Closure;
use crate::model::{Pose, Progress, Waypoint};

/// A robot that stays within this many metres for `STANDING_TIME` is standing.
const STANDING_DISTANCE: f64 = 0.05;
const STANDING_TIME: Duration = Duration::from_millis(500);
/// It has yet to turn if it faces over this many radians away from the path `LOOKAHEAD` metres on.
const TURN_ANGLE: f64 = 0.5;
const LOOKAHEAD: f64 = 0.3;
/// It stops this many metres before a closure's margin, under a limit of this many m/s: 0 would mean none.
const STOPPING_GAP: f64 = 0.2;
const STANDSTILL: f64 = 0.001;
/// The body's outline is looked at every this many metres.
const OUTLINE_SPACING: f64 = 0.05;

/// A robot on a path, for a new plan to continue that.
pub struct UnderWay {
    pub momentum: Momentum,
    pub path: (Plan, Progress),
    pub reaction_time: f64,
}

pub struct PathLimit {
    plan: Arc<Plan>,
    progress: Progress,
    /// Where the robot has been since when.
    rest: Option<(Point, Duration)>,
    momentum: Momentum,
    /// The limit where it was last seen on its path.
    held: Option<f64>,
    /// Metres along the path at which a closure ends it.
    barrier: Option<f64>,
}

impl PathLimit {
    pub fn new(plan: Arc<Plan>, previous: Option<&Self>) -> Self {
        let (rest, momentum, held) = previous.map(|it| (it.rest, it.momentum, it.held)).unwrap_or_default();
        Self { progress: Progress::new(&plan), plan, rest, momentum, held, barrier: None }
    }

    pub fn under_way(&self, host: &impl Host) -> UnderWay {
        let (path, reaction_time) =
            ((Plan::clone(&self.plan), self.progress), host.controller().reaction_time);
        UnderWay { momentum: self.momentum, path, reaction_time }
    }

    /// The limit in m/s, or `None` while the robot turns on the spot. A `robot` that is lost or astray keeps its last.
    pub fn limit(&mut self, robot: Option<Pose>, host: &impl Host) -> Option<f64> {
        let Some(robot) = robot else { return self.held };
        self.progress.advance(&self.plan, robot.position);
        self.momentum.observe(robot, host.now().stamp.as_secs_f64());
        // DWB and MPPI turn slower under a limit, while the progress checker counts only distance.
        let is_turning = self.is_standing(robot.position, host.now().stamp) && self.has_yet_to_turn(robot);
        if self.is_left(host) {
            return self.held;
        }
        let Controller { reaction_time, least_limit, scaling_distance, .. } = host.controller();
        let share = (self.progress.remaining(&self.plan) / scaling_distance).min(1.0);
        self.held = Some((self.progress.speed_limit(&self.plan, reaction_time) / share).max(least_limit));
        self.held.filter(|_| !is_turning)
    }

    /// Whether the robot was astray when it was last seen.
    pub fn is_left(&self, host: &impl Host) -> bool {
        self.progress.off_path() > host.config().replan.max_deviation
    }

    /// Finds where the path first comes within the margin of one of `closures`, and names that one.
    /// Its way out of one does not count.
    pub fn end_before<'a>(&mut self, closures: &'a [Closure], config: &Config) -> Option<&'a str> {
        let (robot, outline) = (&config.robot, config.robot.outline(OUTLINE_SPACING));
        let is_too_near = |at: &Waypoint, area: &[Point]| {
            let (pose, margin) = (Isometry2::new(at.position.coords, at.yaw), robot.safety_margin - 1e-6);
            signed_distance(area, at.position) < robot.outer_radius() + margin
                && (outline.iter().any(|&point| signed_distance(area, pose * point) < margin)
                    || area.iter().any(|corner| robot.distance_to(corner.relative_to(&pose)) < margin))
        };
        let shut = || closures.iter().filter(|closure| closure.is_shut());
        let ahead = self.plan.waypoints[self.progress.index()..].iter();
        let mut ahead = ahead.filter(|at| at.distance >= self.plan.escape_length);
        let found = ahead.find_map(|at| Some((at.distance, shut().find(|it| is_too_near(at, &it.polygon))?)));
        self.barrier = found.map(|(distance, _)| distance);
        found.map(|(_, closure)| &*closure.name)
    }

    /// The limit that stops the robot before a closure, once it is near. `is_seen` tells whether its place is known.
    pub fn stopping_limit(&self, is_seen: bool, host: &impl Host) -> Option<f64> {
        let (robot, controller) = (&host.config().robot, host.controller());
        let left =
            if is_seen { self.barrier? - self.progress.distance() } else { self.barrier.and(Some(0.0))? };
        let limit = approach_speed((left - STOPPING_GAP).max(0.0), robot.max_decel, controller.reaction_time);
        match controller.max_speed {
            Some(top) => (limit < top).then_some(limit.max(STANDSTILL)),
            // Any other limit might speed the controller up.
            None => (limit < robot.max_speed).then_some(STANDSTILL),
        }
    }

    fn is_standing(&mut self, robot: Point, now: Duration) -> bool {
        let same = self.rest.filter(|&(at, since)| at.distance(robot) <= STANDING_DISTANCE && since <= now);
        let (_, since) = *self.rest.insert(same.unwrap_or((robot, now)));
        now - since >= STANDING_TIME
    }

    fn has_yet_to_turn(&self, robot: Pose) -> bool {
        let waypoints = &self.plan.waypoints;
        let ahead = waypoints.iter().find(|at| at.distance >= self.progress.distance() + LOOKAHEAD);
        let headings = ahead.or(waypoints.last()).zip(robot.yaw);
        headings.is_some_and(|(ahead, yaw)| wrapped(ahead.yaw - yaw).abs() > TURN_ANGLE)
    }
}
