//! Speed limits for Nav2's stock controllers, on a topic where the last writer wins.

use std::sync::Arc;
use std::time::{Duration, Instant};

use r2r::action_msgs::msg::{GoalStatus, GoalStatusArray};
use r2r::nav2_msgs::msg::SpeedLimit;

use super::trip::Trip;
use super::{CONTROLLER, NAVIGATION};
use crate::certify::Plan;
use crate::config::Config;
use crate::map::SpeedMask;
use crate::model::Pose;
use crate::ros::order::{Answer, Refusal};
use crate::ros::outbox::{NO_LIMIT, Outbox, SIGNATURE};
use crate::ros::snapshot::Latched;

/// How long a path counts as the robot's while Nav2 does not say that it is navigating.
const GRACE: Duration = Duration::from_secs(3);
/// A limit sent this recently may have crossed another writer's, and overwritten it.
const CROSSING: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Governor {
    /// For each of [`NAVIGATION`].
    is_active: [bool; NAVIGATION.len()],
    /// With the time of its plan.
    trip: Option<(Trip, Instant)>,
    /// The plan on the latched topics.
    shown: Option<Arc<Plan>>,
    /// The newest limit from another writer in m/s, which is infinite for none.
    others: Option<f64>,
    /// The speed filter speaks only at a change. Until it has, this says what it last said.
    pub mask: Option<SpeedMask>,
    last_sent: Option<Instant>,
}

impl Governor {
    pub fn is_governing(&self) -> bool {
        self.trip.is_some() || self.is_active.contains(&true)
    }

    pub fn shown(&self) -> Option<Latched> {
        Some(Latched { plan: self.shown.clone()?, passed: 0 })
    }

    /// Takes note of an answer that starts where the robot is. After a failure it drives on as before.
    pub fn adopt(&mut self, answer: &Answer, outbox: &Outbox) {
        self.shown = answer.outcome.as_ref().ok().cloned();
        outbox.show(0, answer);
        if let Some(plan) = self.shown.clone() {
            self.trip = Some((Trip::new(plan, self.trip.take().map(|(trip, _)| trip)), Instant::now()));
        }
    }

    /// Takes an unsafe plan off the latched topics.
    pub fn withdraw(&mut self, outbox: &Outbox) {
        if self.shown.is_some() {
            self.adopt(&Refusal::Withdrawn.into(), outbox);
        }
    }

    /// Hears the status of one of [`NAVIGATION`]. True if navigation has ended.
    pub fn watch(&mut self, action: usize, GoalStatusArray { status_list }: &GoalStatusArray) -> bool {
        let open = GoalStatus::STATUS_ACCEPTED as i8..=GoalStatus::STATUS_CANCELING as i8;
        let was_active = self.is_active[action];
        self.is_active[action] = status_list.iter().any(|goal| open.contains(&goal.status));
        // A navigator may stop the controller for a recovery, and then go on.
        let is_recovering = NAVIGATION[action] == CONTROLLER && self.is_active.contains(&true);
        let has_ended = was_active && !self.is_active[action] && !is_recovering;
        if has_ended {
            self.is_active.fill(false);
        }
        has_ended
    }

    /// Hears a message on `speed_limit`. True if the limit must be sent again.
    pub fn hear(&mut self, message: &SpeedLimit, config: &Config) -> bool {
        if message.header.frame_id == SIGNATURE {
            return false;
        }
        self.others = Some(match message.speed_limit {
            NO_LIMIT => f64::INFINITY,
            percent if message.percentage => percent / 100.0 * config.nav2.controller_max_speed,
            limit => limit,
        });
        self.is_governing() || self.last_sent.is_some_and(|sent| sent.elapsed() < CROSSING)
    }

    /// Sends the limit for the robot's place.
    pub fn govern(&mut self, robot: Option<Pose>, config: &Config, outbox: &mut Outbox) {
        let is_idle = !self.is_active.contains(&true);
        if is_idle && self.trip.as_ref().is_some_and(|(_, planned)| planned.elapsed() > GRACE) {
            return self.release(robot, config, outbox);
        }
        let top = config.nav2.controller_max_speed;
        let own = self.trip.as_mut().and_then(|(trip, _)| trip.limit(robot?, outbox.now(), config));
        let others = self.others.or_else(|| self.mask.as_ref()?.limit_at(robot?.position, top));
        let limit = [own, others].into_iter().flatten().fold(top, f64::min);
        // At its top speed or above, DWB would keep the old limit, and RPP and MPPI would speed up.
        outbox.limit_speed(if limit < top { limit } else { NO_LIMIT });
        self.last_sent = Some(Instant::now());
    }

    /// Forgets the path, and leaves only the other writers' limit in force.
    pub fn release(&mut self, robot: Option<Pose>, config: &Config, outbox: &mut Outbox) {
        self.trip = None;
        if self.shown.take().is_some() {
            outbox.retire_plan(0, "ended".into(), "Nav2 is not navigating");
        }
        self.govern(robot, config, outbox);
    }
}
