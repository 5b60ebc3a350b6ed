//! The speed governor: limits for Nav2's stock controllers, on a topic where the last writer wins.

use std::mem::replace;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::answer::{Answer, PlanError};
use super::effect::Effect;
use super::host::Host;
use super::path_limit::{PathLimit, UnderWay};
use super::snapshot::PublishedPlan;
use crate::certify::Plan;
use crate::map::{Closure, SpeedMask};

/// How long a path counts as the robot's while Nav2 does not say that it is navigating.
const GRACE: Duration = Duration::from_secs(3);
/// A limit sent this recently may have crossed another writer's, and overwritten it.
const CROSSING: Duration = Duration::from_secs(1);

/// The actions that say whether the robot is navigating.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString, strum::VariantArray)]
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

impl ForeignLimit {
    /// As `nav2_msgs/SpeedLimit` gives it.
    pub fn new(limit: f64, is_percent: bool) -> Self {
        match limit {
            0.0 => Self::Lifted,
            percent if is_percent => Self::Percent(percent),
            limit => Self::MetresPerSecond(limit),
        }
    }

    /// In m/s, for a controller with this `top` speed; infinite for none.
    pub fn speed(self, top: f64) -> f64 {
        match self {
            Self::Lifted => f64::INFINITY,
            Self::Percent(percent) => percent / 100.0 * top,
            Self::MetresPerSecond(limit) => limit,
        }
    }
}

#[derive(Default)]
pub struct Governor {
    active: Vec<Nav2Action>,
    /// With the time of its plan.
    path: Option<(PathLimit, Instant)>,
    /// The path before that, until the controller has taken a new goal. The newer one may be only a preview.
    driven: Option<PathLimit>,
    published: Option<Arc<Plan>>,
    /// The newest limit from another writer.
    foreign: Option<ForeignLimit>,
    /// The speed filter speaks only at a change. Until it has, this says what it last said.
    pub mask: Option<SpeedMask>,
    /// What the mask said where the robot was last seen.
    of_mask: Option<f64>,
    last_sent: Option<Instant>,
    /// The last limit was one that stops the robot.
    is_stopping: bool,
}

impl Governor {
    pub fn is_governing(&self) -> bool {
        self.path.is_some() || !self.active.is_empty()
    }

    pub fn published(&self) -> Option<PublishedPlan> {
        Some(PublishedPlan { plan: self.published.clone()?, passed: 0 })
    }

    pub fn under_way(&self, host: &impl Host) -> Option<UnderWay> {
        self.path.as_ref().map(|(path, _)| path.under_way(host))
    }

    /// Takes note of an answer that starts where the robot is. After a failure it drives on as before.
    pub fn adopt<H: Host>(&mut self, answer: Answer, host: &H, out: &mut Vec<Effect<H>>) {
        self.published = answer.outcome.as_ref().ok().cloned();
        out.push(Effect::PublishPlan { goal_id: None, answer });
        if let Some(plan) = self.published.clone() {
            let previous = self.path.take().map(|(path, _)| path);
            self.path = Some((PathLimit::new(plan, previous.as_ref()), host.now().wall));
            self.driven =
                self.driven.take().or(previous).filter(|_| self.active.contains(&Nav2Action::FollowPath));
        }
        if self.is_governing() {
            self.govern(host, out);
        }
    }

    /// Takes an unsafe plan back.
    pub fn withdraw(&mut self, why: PlanError, out: &mut Vec<Effect<impl Host>>) {
        if self.published.take().is_some() {
            out.push(Effect::PublishPlan { goal_id: None, answer: why.into() });
        }
    }

    /// Nav2 knows nothing of closures, and may never ask for another path. So the robot is stopped short of one.
    pub fn stop_for<H: Host>(&mut self, closures: &[Closure], host: &H, out: &mut Vec<Effect<H>>) {
        let paths = self.path.iter_mut().map(|(path, _)| path).chain(&mut self.driven);
        let names: Vec<_> = paths.filter_map(|path| path.end_before(closures, host.config())).collect();
        if let Some(name) = names.first() {
            out.push(Effect::Warn(format!(
                "the closure {name:?} crosses the path, so the robot will stop before it unless it is given another"
            )));
        }
        if self.path.is_some() {
            self.govern(host, out);
        }
    }

    /// Hears whether `action` has an open goal. True if navigation has ended.
    pub fn watch(&mut self, action: Nav2Action, is_active: bool) -> bool {
        let was_active = self.active.contains(&action);
        self.active.retain(|&other| other != action);
        self.active.extend(is_active.then_some(action));
        self.driven.take_if(|_| action == Nav2Action::FollowPath);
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
        self.foreign = Some(limit);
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
        let (robot, controller) = (host.robot().ok(), host.controller());
        let top = controller.max_speed.unwrap_or(f64::INFINITY);
        let is_steering = controller.max_speed.is_some() && !controller.has_limits;
        let mut paths: Vec<_> = self.path.iter_mut().map(|(path, _)| path).chain(&mut self.driven).collect();
        let limits: Vec<_> =
            paths.iter_mut().map(|path| (path.limit(robot, host), path.is_left(host))).collect();
        let own = limits
            .iter()
            .find(|(_, is_left)| !is_left)
            .or(limits.first())
            .and_then(|it| it.0)
            .filter(|_| is_steering);
        let stopping =
            paths.iter().filter_map(|path| path.stopping_limit(robot.is_some(), host)).reduce(f64::min);
        let was_stopping = replace(&mut self.is_stopping, stopping.is_some());
        if !(is_steering || self.is_stopping || was_stopping) {
            return;
        }
        self.of_mask = self
            .mask
            .as_ref()
            .and_then(|mask| robot.and_then(|at| mask.limit_at(at.position, top)).or(self.of_mask));
        let foreign = self.foreign.map(|limit| limit.speed(top)).or(self.of_mask);
        let limit = [own, stopping, foreign].into_iter().flatten().fold(top, f64::min);
        // At its top speed or above, DWB would keep the old limit, and RPP and MPPI would speed up.
        out.push(Effect::LimitSpeed((limit < top).then_some(limit)));
        self.last_sent = Some(now);
    }

    /// Forgets the path, and leaves only the other writers' limit in force.
    pub fn release<H: Host>(&mut self, host: &H, out: &mut Vec<Effect<H>>) {
        (self.path, self.driven) = (None, None);
        if self.published.take().is_some() {
            let message = "Nav2 is not navigating".into();
            out.push(Effect::ClearPlan { goal_id: None, status: "ended".into(), message });
        }
        self.govern(host, out);
    }
}
