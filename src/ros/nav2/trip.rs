//! The robot on a path that Nav2 was given, and the limit that Clearway wants for it there.

use std::sync::Arc;
use std::time::Duration;

use crate::certify::Plan;
use crate::config::Config;
use crate::geometry::{Point, wrapped};
use crate::model::{Pose, Progress};

/// A robot that stays within this many metres for this long is standing.
const STANDING: (f64, Duration) = (0.05, Duration::from_millis(500));
/// It has yet to turn if it faces over this many radians away from the path this many metres ahead.
const TURN: (f64, f64) = (0.5, 0.3);

pub struct Trip {
    plan: Arc<Plan>,
    progress: Progress,
    /// Where the robot has been since when.
    spot: Option<(Point, Duration)>,
}

impl Trip {
    pub fn new(plan: Arc<Plan>, previous: Option<Self>) -> Self {
        Self { progress: Progress::new(&plan), plan, spot: previous.and_then(|trip| trip.spot) }
    }

    /// The limit in m/s, or `None` if the robot is not driving along this path.
    pub fn limit(&mut self, robot: Pose, now: Duration, config: &Config) -> Option<f64> {
        self.progress.advance(&self.plan, robot.position);
        // DWB and MPPI turn slower under a limit, while the progress checker counts only distance.
        let is_turning = self.is_standing(robot.position, now) && self.has_yet_to_turn(robot);
        let limit = self.progress.speed_limit(&self.plan, config.node.reaction_time);
        (!is_turning && self.progress.off_path() <= config.replan.max_deviation)
            .then_some(limit.max(config.nav2.least_speed_limit))
    }

    fn is_standing(&mut self, robot: Point, now: Duration) -> bool {
        let same = self.spot.filter(|&(spot, since)| spot.distance(robot) <= STANDING.0 && since <= now);
        now - self.spot.insert(same.unwrap_or((robot, now))).1 >= STANDING.1
    }

    fn has_yet_to_turn(&self, robot: Pose) -> bool {
        let waypoints = &self.plan.waypoints;
        let ahead = waypoints.iter().find(|at| at.distance >= self.progress.distance() + TURN.1);
        let headings = ahead.or(waypoints.last()).zip(robot.yaw);
        headings.is_some_and(|(ahead, yaw)| wrapped(ahead.yaw - yaw).abs() > TURN.0)
    }
}
