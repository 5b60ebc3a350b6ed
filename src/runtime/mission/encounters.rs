//! What the people about the robot mean for its plan: a swerve is no deviation, and a wait may beat a detour.

use crate::certify::Plan;
use crate::config::Config;
use crate::geometry::Point;
use crate::model::{Failure, Progress, Waypoint};
use crate::perceive::{Track, Traffic};

/// A robot may be swerving for this many seconds after something has moved within this many metres of it.
const SWERVE_TIME: f64 = 4.0;
const SWERVE_RANGE: f64 = 6.0;
/// It may overshoot the free width by this many metres.
const OVERSHOOT: f64 = 0.2;
/// A detour of fewer seconds is taken at once. No wait is longer than the second figure.
const SHORT_DETOUR: f64 = 3.0;
const LONGEST_WAIT: f64 = 10.0;
/// Whoever stands within this many metres of the robot may be waiting for it to go.
const FACE_TO_FACE: f64 = 0.3;

#[derive(Clone, Debug, Default)]
pub struct Encounters {
    pub traffic: Traffic,
    /// When something last moved near the robot.
    last_encounter: Option<f64>,
    /// Whom it last waited for, and since when.
    waiting: Option<(u64, f64)>,
}

impl Encounters {
    pub fn watch(&mut self, robot: Point, now: f64) {
        if self.traffic.moving.iter().any(|track| track.position.distance(robot) < SWERVE_RANGE) {
            self.last_encounter = Some(now);
        }
    }

    /// Whether the robot is off its path only to pass someone.
    pub fn is_swerving(&self, plan: &Plan, progress: &Progress, now: f64) -> bool {
        let Waypoint { free_left, free_right, .. } = plan.waypoints[progress.index()];
        self.last_encounter.is_some_and(|then| (0.0..SWERVE_TIME).contains(&(now - then)))
            && progress.off_path() < free_left.max(free_right) + OVERSHOOT
    }

    /// `detour`, unless the robot had better wait for someone who stands on its `old` plan.
    ///
    /// To wait for as long as the detour would add costs at most twice the best choice (the ski rental problem).
    pub fn weigh(
        &mut self,
        detour: Plan,
        (old, progress): &(Plan, Progress),
        now: f64,
        config: &Config,
    ) -> Result<Plan, Failure> {
        let rest = &old.waypoints[progress.index()..];
        let is_in_the_way = |track: &&Track| {
            let reach = track.radius + config.required_clearance();
            let is_near =
                |waypoint: &Waypoint, more: f64| waypoint.position.distance(track.position) < reach + more;
            !is_near(&detour.waypoints[0], FACE_TO_FACE) && rest.iter().any(|waypoint| is_near(waypoint, 0.0))
        };
        let extra = detour.duration - (old.duration - rest[0].time);
        let blocker = self.traffic.standing.iter().find(is_in_the_way).filter(|_| extra > SHORT_DETOUR);
        let Some(&Track { id, position, .. }) = blocker else { return Ok(detour) };
        self.waiting.take_if(|(whom, _)| *whom != id);
        let (_, since) = *self.waiting.get_or_insert((id, now));
        let longest = extra.min(LONGEST_WAIT).min(config.replan.patience / 2.0);
        if (0.0..longest).contains(&(now - since)) {
            Err(Failure::Waiting { at: position, extra })
        } else {
            Ok(detour)
        }
    }
}
