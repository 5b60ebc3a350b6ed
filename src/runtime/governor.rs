//! The speed governor: limits for Nav2's stock controllers, on a topic where the last writer wins.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::answer::{Answer, PlanError};
use super::effect::Effect;
use super::host::Host;
use super::path_limit::PathLimit;
use super::snapshot::PublishedPlan;
use crate::certify::Plan;
use crate::map::SpeedMask;

/// How long a path counts as the robot's while Nav2 does not say that it is navigating.
const GRACE: Duration = Duration::from_secs(3);
/// A limit sent this recently may have crossed another writer's, and overwritten it.
const CROSSING: Duration = Duration::from_secs(1);

/// The actions that say whether the robot is navigating.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs)]
pub enum Nav2Action {
    NavigateToPose,
    NavigateThroughPoses,
    FollowPath,
}

/// A speed limit from another writer, such as Nav2's speed filter.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum ForeignLimit {
    Lifted,
    Percent(f64),
    MetresPerSecond(f64),
}

#[derive(Default)]
pub struct Governor {
    active: Vec<Nav2Action>,
    /// With the time of its plan.
    path: Option<(PathLimit, Instant)>,
    published: Option<Arc<Plan>>,
    /// The newest limit from another writer in m/s, which is infinite for none.
    foreign: Option<f64>,
    /// The speed filter speaks only at a change. Until it has, this says what it last said.
    pub mask: Option<SpeedMask>,
    last_sent: Option<Instant>,
}

impl Governor {
    pub fn is_governing(&self) -> bool {
        self.path.is_some() || !self.active.is_empty()
    }

    pub fn published(&self) -> Option<PublishedPlan> {
        Some(PublishedPlan { plan: self.published.clone()?, passed: 0 })
    }

    /// Takes note of an answer that starts where the robot is. After a failure it drives on as before.
    pub fn adopt<H: Host>(&mut self, answer: Answer, host: &H, out: &mut Vec<Effect<H>>) {
        self.published = answer.outcome.as_ref().ok().cloned();
        out.push(Effect::PublishPlan { goal_id: None, answer });
        if let Some(plan) = self.published.clone() {
            self.path = Some((PathLimit::new(plan, self.path.take().map(|(path, _)| path)), host.now().wall));
        }
        if self.is_governing() {
            self.govern(host, out);
        }
    }

    /// Takes an unsafe plan back.
    pub fn withdraw(&mut self, out: &mut Vec<Effect<impl Host>>) {
        if self.published.take().is_some() {
            out.push(Effect::PublishPlan { goal_id: None, answer: PlanError::Withdrawn.into() });
        }
    }

    /// Hears whether `action` has an open goal. True if navigation has ended.
    pub fn watch(&mut self, action: Nav2Action, is_active: bool) -> bool {
        let was_active = self.active.contains(&action);
        self.active.retain(|&other| other != action);
        self.active.extend(is_active.then_some(action));
        // A navigator may stop the controller for a recovery, and then go on.
        let is_recovering = action == Nav2Action::FollowPath && !self.active.is_empty();
        let has_ended = was_active && !is_active && !is_recovering;
        if has_ended {
            self.active.clear();
        }
        has_ended
    }

    /// Hears another writer's limit, which has overwritten its own.
    pub fn hear<H: Host>(&mut self, limit: ForeignLimit, host: &H, out: &mut Vec<Effect<H>>) {
        self.foreign = Some(match limit {
            ForeignLimit::Lifted => f64::INFINITY,
            ForeignLimit::Percent(percent) => percent / 100.0 * host.controller().max_speed,
            ForeignLimit::MetresPerSecond(limit) => limit,
        });
        if self.is_governing() || self.last_sent.is_some_and(|sent| host.now().wall - sent < CROSSING) {
            self.govern(host, out);
        }
    }

    /// Sends the limit for the robot's place.
    pub fn govern<H: Host>(&mut self, host: &H, out: &mut Vec<Effect<H>>) {
        let now = host.now().wall;
        if self.active.is_empty() && self.path.as_ref().is_some_and(|(_, planned)| now - *planned > GRACE) {
            return self.release(host, out);
        }
        let (robot, top) = (host.robot().ok(), host.controller().max_speed);
        let own = self.path.as_mut().and_then(|(path, _)| path.limit(robot?, host));
        let foreign = self.foreign.or_else(|| self.mask.as_ref()?.limit_at(robot?.position, top));
        let limit = [own, foreign].into_iter().flatten().fold(top, f64::min);
        // At its top speed or above, DWB would keep the old limit, and RPP and MPPI would speed up.
        out.push(Effect::LimitSpeed((limit < top).then_some(limit)));
        self.last_sent = Some(now);
    }

    /// Forgets the path, and leaves only the other writers' limit in force.
    pub fn release<H: Host>(&mut self, host: &H, out: &mut Vec<Effect<H>>) {
        self.path = None;
        if self.published.take().is_some() {
            let message = "Nav2 is not navigating".into();
            out.push(Effect::ClearPlan { goal_id: None, status: "ended".into(), message });
        }
        self.govern(host, out);
    }
}
