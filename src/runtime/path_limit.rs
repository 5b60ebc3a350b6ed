//! The robot on a path that Nav2 was given, and the limit that Clearway wants for it there.

use std::sync::Arc;
use std::time::Duration;

use super::host::Host;
use crate::certify::Plan;
use crate::geometry::{Point, wrapped};
use crate::model::{Pose, Progress};

/// A robot that stays within this many metres for `STANDING_TIME` is standing.
const STANDING_DISTANCE: f64 = 0.05;
const STANDING_TIME: Duration = Duration::from_millis(500);
/// It has yet to turn if it faces over this many radians away from the path `LOOKAHEAD` metres on.
const TURN_ANGLE: f64 = 0.5;
const LOOKAHEAD: f64 = 0.3;

pub struct PathLimit {
    plan: Arc<Plan>,
    progress: Progress,
    /// Where the robot has been since when.
    rest: Option<(Point, Duration)>,
}

impl PathLimit {
    pub fn new(plan: Arc<Plan>, previous: Option<Self>) -> Self {
        Self { progress: Progress::new(&plan), plan, rest: previous.and_then(|path| path.rest) }
    }

    /// The limit in m/s, or `None` if the robot is not driving along this path.
    pub fn limit(&mut self, robot: Pose, host: &impl Host) -> Option<f64> {
        self.progress.advance(&self.plan, robot.position);
        // DWB and MPPI turn slower under a limit, while the progress checker counts only distance.
        let is_turning = self.is_standing(robot.position, host.now().stamp) && self.has_yet_to_turn(robot);
        let limit = self.progress.speed_limit(&self.plan, host.controller().reaction_time);
        (!is_turning && self.progress.off_path() <= host.config().replan.max_deviation)
            .then_some(limit.max(host.controller().least_limit))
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
