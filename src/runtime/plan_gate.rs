//! Lets the follower drive only plans that were made for its robot.

use std::time::Duration;

use super::supervisor::Supervisor;
use crate::config::{Config, RobotConfig};
use crate::model::Path;

/// A published footprint reaches the two nodes within this time of each other. A planner that takes longer to
/// put it in force sends no heartbeat meanwhile.
const DELIVERY: Duration = Duration::from_millis(300);

/// Stands between the planner's messages and a [`Supervisor`].
///
/// A plan for a smaller body or a tighter turn than the follower's is refused. A larger body may be a load
/// that only the planner was told of, so the follower guards that body too.
pub struct PlanGate {
    config: Config,
    /// Why the planner's plans do not suit the robot.
    mismatch: Option<String>,
    /// The first heartbeat that has come in spite of that.
    doubted_since: Option<Duration>,
    newest: Option<Offer>,
}

struct Offer {
    goal_id: u64,
    stamp: Duration,
    /// Until the supervisor has it.
    path: Option<Result<Path, String>>,
}

impl PlanGate {
    /// The gate of a follower with its `own` parameters. Plans from a source that names no robot are taken to be for that one.
    pub fn new(own: &Config) -> Self {
        Self { config: own.clone(), mismatch: None, doubted_since: None, newest: None }
    }

    /// The parameters to drive by.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Why no plan is driven, if that is so.
    pub fn mismatch(&self) -> Option<&str> {
        self.mismatch.as_deref()
    }

    /// Call this when the follower's `own` parameters change, or the robot that plans are made for.
    pub fn compare(&mut self, own: &Config, planned_for: Option<&RobotConfig>, supervisor: &mut Supervisor) {
        (self.config, self.mismatch) = (own.clone(), mismatch(&own.robot, planned_for));
        if let Some(planned_for) = planned_for.filter(|_| self.mismatch.is_none()) {
            let robot = &mut self.config.robot;
            (robot.radius, robot.footprint) = (planned_for.radius, planned_for.footprint.clone());
            robot.min_turning_radius = planned_for.min_turning_radius;
            self.doubted_since = None;
        }
        self.pass_on(supervisor);
    }

    /// As [`Supervisor::on_plan`]. During a mismatch the plan waits.
    pub fn on_plan(
        &mut self,
        goal_id: u64,
        stamp: Duration,
        path: Result<Path, String>,
        supervisor: &mut Supervisor,
    ) {
        self.newest = Some(Offer { goal_id, stamp, path: Some(path) });
        self.pass_on(supervisor);
    }

    /// As [`Supervisor::on_empty_plan`].
    pub fn on_empty_plan(&mut self, supervisor: &mut Supervisor) {
        (self.newest, self.doubted_since) = (None, None);
        supervisor.on_empty_plan();
    }

    /// Gives the goal up if a mismatch outlasts a footprint's delivery.
    pub fn on_heartbeat(&mut self, supervisor: &mut Supervisor) {
        let Some(why) = self.mismatch.as_ref().filter(|_| self.newest.is_some()) else { return };
        let now = supervisor.now();
        let has_lasted = now.abs_diff(*self.doubted_since.get_or_insert(now)) > DELIVERY;
        if let Some(Offer { goal_id, stamp, .. }) = self.newest.take_if(|_| has_lasted) {
            self.doubted_since = None;
            supervisor.on_plan(goal_id, stamp, Err(why.clone()), &self.config);
        }
    }

    fn pass_on(&mut self, supervisor: &mut Supervisor) {
        if self.mismatch.is_none()
            && let Some(Offer { goal_id, stamp, path }) = &mut self.newest
            && let Some(path) = path.take()
        {
            supervisor.on_plan(*goal_id, *stamp, path, &self.config);
        }
    }
}

fn mismatch(own: &RobotConfig, planned_for: Option<&RobotConfig>) -> Option<String> {
    let planned_for = planned_for?;
    let suits = planned_for.covers(own) && planned_for.min_turning_radius >= own.min_turning_radius;
    (!suits).then(|| {
        format!(
            "the planner plans for {}, but the follower drives {}; give both nodes the same robot",
            planned_for.describe(),
            own.describe()
        )
    })
}
