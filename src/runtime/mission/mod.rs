//! One goal from its first plan to its end: follow the robot, recheck the path, replan only with cause.

mod arrival;
mod encounters;
mod expiry;
mod footprint_clearing;
mod momentum;
mod progress_checker;

#[cfg(test)]
mod tests;

use super::answer::is_obstruction;
use crate::certify::Plan;
use crate::config::Config;
use crate::geometry::Point;
use crate::model::{Budget, Cancel, Failure, Pose, Progress, Request};
use crate::perceive::Traffic;
use crate::planner::Planner;

use arrival::{Arrival, Verdict};
use encounters::Encounters;
use footprint_clearing::clear_footprint;
pub(super) use momentum::Momentum;
use progress_checker::ProgressChecker;

/// The robot's trail has a point every this many metres, and this many points.
const TRAIL_SPACING: f64 = 0.1;
const TRAIL_POINTS: usize = 120;
/// A step of more than this many metres is a jump of localisation, which ends the trail.
const JUMP: f64 = 1.0;
/// A narrow place that has lost this many metres since it was planned needs new limits.
const LOST_CLEARANCE: f64 = 0.08;
/// A moved goal is planned for again once it can come this many metres nearer to where it was given.
const NEARER_GOAL: f64 = 0.08;
/// The share of an update's time that expiry may take. The rest is for a plan that the robot needs.
const EXPIRY_SHARE: f64 = 0.5;

/// What came of one [`Mission::update`].
#[derive(Clone, Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "one is made in each update, and it is not stored")]
pub enum Update {
    /// The last update still holds.
    Unchanged,
    /// The robot should follow this plan from now on.
    Planned(Plan),
    /// The plan has become unsafe, and the robot must stop. Update again at once, for another.
    Withdrawn,
    /// There is no way for now, and the robot must stop. The mission goes on trying.
    Blocked(Failure),
    /// The mission is over.
    Arrived {
        /// How far from the goal as it was given; 0 unless it had to move.
        goal_offset: f64,
    },
    /// The mission is over, for this reason.
    Failed(Failure),
}

impl Update {
    /// The plan or the failure that it brings, if it brings either.
    pub(super) fn outcome(&self) -> Option<Result<&Plan, &Failure>> {
        match self {
            Self::Planned(plan) => Some(Ok(plan)),
            Self::Blocked(Failure::Waiting { .. })
            | Self::Unchanged
            | Self::Withdrawn
            | Self::Arrived { .. } => None,
            Self::Blocked(failure) | Self::Failed(failure) => Some(Err(failure)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    /// Before the first plan, and after one is withdrawn.
    AwaitingPlan,
    Following,
    Blocked {
        since: f64,
    },
}

/// An active goal.
#[derive(Clone, Debug)]
pub struct Mission {
    /// From where the robot was last, through the via points it has yet to pass.
    request: Request,
    /// The newest plan. Once it is withdrawn or blocked, it serves only to keep the route steady.
    last: Option<(Plan, Progress)>,
    state: State,
    reaction_time: f64,
    wants_new_plan: bool,
    /// What the plan was made under: the parameters, and the version of the slow and one-way zones.
    rules: Option<(Config, u64)>,
    /// The versions of the map on which the plan was last checked, and last compared with a fresh one.
    checked: Option<u64>,
    compared: Option<u64>,
    /// When the slower chores were last done.
    reviewed: Option<f64>,
    arrival: Arrival,
    momentum: Momentum,
    encounters: Encounters,
    progress_checker: ProgressChecker,
}

impl Mission {
    /// The seconds that a robot takes to act on a speed limit, unless the mission is told otherwise.
    pub const REACTION_TIME: f64 = 0.3;

    /// A mission that makes its first plan at the first update.
    pub fn new(goal: Pose, via: Vec<Pose>) -> Self {
        Self {
            request: Request { goal, via, ..Request::default() },
            last: None,
            state: State::AwaitingPlan,
            reaction_time: Self::REACTION_TIME,
            wants_new_plan: true,
            rules: None,
            checked: None,
            compared: None,
            reviewed: None,
            arrival: Arrival::default(),
            momentum: Momentum::default(),
            encounters: Encounters::default(),
            progress_checker: ProgressChecker::default(),
        }
    }

    /// The same mission, with these points as its [`Request::exact`].
    pub fn keeping_exact(mut self, exact: Vec<Point>) -> Self {
        self.request.exact = exact;
        self
    }

    /// Allows for a robot that takes this many seconds to act on a speed limit.
    pub fn set_reaction_time(&mut self, seconds: f64) {
        self.reaction_time = seconds;
    }

    /// Tells it who is about, so that it lets the robot swerve, and waits for those who have only just stopped.
    pub fn set_traffic(&mut self, traffic: Traffic) {
        self.encounters.traffic = traffic;
    }

    /// The plan in force.
    pub fn plan(&self) -> Option<&Plan> {
        self.current().map(|(plan, _)| plan)
    }

    /// The robot's place on it.
    pub fn progress(&self) -> Option<&Progress> {
        self.current().map(|(_, progress)| progress)
    }

    fn current(&self) -> Option<&(Plan, Progress)> {
        self.last.as_ref().filter(|_| self.state == State::Following)
    }

    /// Makes the next update plan again from where the robot is.
    pub fn ask_for_new_plan(&mut self) {
        self.wants_new_plan = true;
    }

    /// Call this after every change to `planner`, and several times a second. `now` is in seconds.
    ///
    /// All the plans that it makes share one `search.time_limit`.
    pub fn update(&mut self, planner: &mut Planner, robot: Pose, now: f64, cancel: &Cancel) -> Update {
        let budget = planner.budget(cancel);
        self.update_within(planner, robot, now, &budget)
    }

    fn update_within(&mut self, planner: &mut Planner, robot: Pose, now: f64, budget: &Budget) -> Update {
        self.locate(robot);
        self.momentum.observe(robot, now);
        if let Some(goal_offset) = self.arrived(planner, now) {
            return Update::Arrived { goal_offset };
        }
        let (at, limit) = (robot.position, planner.config().replan.progress_timeout);
        self.encounters.watch(at, now);
        if self.progress_checker.watch(at, self.state == State::Following, now) > limit {
            return Update::Failed(Failure::NoProgress { at, limit });
        }
        clear_footprint(planner, robot);
        // Before any planning, which may be slow.
        let has_changed = self.checked != Some(planner.map().version()) || planner.check_prepared().is_err();
        if has_changed && self.current().is_some_and(|(plan, at)| !planner.is_safe_from(plan, at.index())) {
            (self.state, self.wants_new_plan) = (State::AwaitingPlan, true);
            return Update::Withdrawn;
        }
        // A clock that jumps back makes the review due, too.
        let period = 0.0..planner.config().replan.period;
        let is_review_due = self.reviewed.is_none_or(|last| !period.contains(&(now - last)));
        if is_review_due {
            self.reviewed = Some(now);
            let rest = self.current().map(|(plan, progress)| &plan.waypoints[progress.index()..]);
            expiry::expire(planner, &self.request, rest, now, &budget.share(EXPIRY_SHARE));
        }

        let has_changed = self.checked != Some(planner.map().version());
        let must_replan = self.wants_new_plan
            || match self.current() {
                Some((plan, progress)) => {
                    self.has_strayed(planner.config(), plan, progress, now)
                        || self.is_outdated(planner, plan, progress, has_changed)
                }
                None => has_changed || is_review_due,
            };
        let update = if must_replan {
            self.replan(planner, now, budget)
        } else if is_review_due && self.compared != Some(planner.map().version()) {
            self.take_a_better_route(planner, budget)
        } else {
            Update::Unchanged
        };
        self.checked = Some(planner.map().version());
        update
    }

    fn locate(&mut self, robot: Pose) {
        let Request { start, trail, via, .. } = &mut self.request;
        *start = robot;
        let moved = trail.first().map_or(f64::INFINITY, |last| last.distance(robot.position));
        if moved >= TRAIL_SPACING {
            trail.truncate(if moved > JUMP { 0 } else { TRAIL_POINTS });
            trail.insert(0, robot.position);
        }
        if let Some((plan, progress)) = &mut self.last {
            progress.advance(plan, robot.position);
            let ahead = plan
                .via_distances
                .iter()
                .filter(|&&distance| distance > progress.distance() + TRAIL_SPACING)
                .count();
            if via.drain(..via.len().saturating_sub(ahead)).next().is_some() {
                self.progress_checker = ProgressChecker::default();
            }
        }
    }

    /// The goal's offset, once the robot is there.
    fn arrived(&mut self, planner: &Planner, now: f64) -> Option<f64> {
        let Request { start, goal, ref via, .. } = self.request;
        let (plan, progress) = self.current().filter(|_| via.is_empty())?;
        let (end, offset) = (Pose { position: plan.waypoints.last()?.position, ..goal }, plan.goal_offset);
        let is_dock = planner.map().layers().docks.iter().any(|dock| dock.is_at(goal));
        let config = &planner.config().goal;
        // It may be on its way out, to enter again.
        if is_dock && progress.remaining(plan) > config.arrival_distance {
            return None;
        }
        let verdict = self.arrival.judge(start, end, is_dock, now, config);
        self.wants_new_plan |= verdict == Verdict::MissedDock;
        (verdict == Verdict::Arrived).then_some(offset)
    }

    fn has_strayed(&self, config: &Config, plan: &Plan, progress: &Progress, now: f64) -> bool {
        progress.off_path() > config.replan.max_deviation && !self.encounters.is_swerving(plan, progress, now)
    }

    fn is_outdated(
        &self,
        planner: &mut Planner,
        plan: &Plan,
        progress: &Progress,
        has_changed: bool,
    ) -> bool {
        let (config, zones) = (planner.config(), planner.map().layers().traffic_version);
        self.rules.as_ref().is_none_or(|rules| (&rules.0, rules.1) != (config, zones))
            || (has_changed && planner.at_start_of(plan, |planner| has_narrowed(planner, plan, progress)))
    }

    fn replan(&mut self, planner: &mut Planner, now: f64, budget: &Budget) -> Update {
        let outcome = match &self.last {
            Some(last) => planner
                .replan_within(&self.request, &last.0, budget)
                .and_then(|plan| self.encounters.weigh(plan, last, now, planner.config())),
            None => planner.plan_within(&self.request, budget),
        };
        self.wants_new_plan = outcome == Err(Failure::Cancelled);
        let failure = match outcome {
            Ok(plan) => return self.adopt(planner, plan, budget),
            Err(failure) => failure,
        };
        let is_transient = planner.has_obstacles() || !planner.map().layers().closures.is_empty();
        let (was_blocked, since) = match self.state {
            State::Blocked { since } => (true, since.min(now)),
            State::AwaitingPlan | State::Following => (false, now),
        };
        self.state = State::Blocked { since };
        let is_hopeless = self.last.is_none() && !was_blocked && !(is_obstruction(&failure) && is_transient);
        if is_hopeless || now - since >= planner.config().replan.patience {
            Update::Failed(failure)
        } else if was_blocked {
            Update::Unchanged
        } else {
            Update::Blocked(failure)
        }
    }

    fn take_a_better_route(&mut self, planner: &mut Planner, budget: &Budget) -> Update {
        let fresh = planner.plan_within(&self.request, budget);
        self.compared = Some(planner.map().version());
        let (Ok(fresh), Some(current @ (plan, progress))) = (fresh, self.current()) else {
            return Update::Unchanged;
        };
        let rest = &plan.waypoints[progress.index()..];
        if planner.is_clearly_better(&fresh.waypoints, rest) {
            // It must still be better once the robot has braked for it.
            let eased =
                self.momentum.allow_for(planner, &self.request, fresh, current, self.reaction_time, budget);
            if planner.is_clearly_better(&eased.waypoints, rest)
                && !self.momentum.is_too_fast_for(&eased, self.reaction_time)
            {
                return self.adopt(planner, eased, budget);
            }
            self.compared = None;
            Update::Unchanged
        } else if fresh.goal_offset < plan.goal_offset - NEARER_GOAL
            || (fresh.goal_offset == 0.0 && plan.goal_offset > 0.0)
        {
            // What had moved the goal is gone.
            let steady = planner.replan_within(&self.request, plan, budget);
            self.adopt(planner, steady.unwrap_or(fresh), budget)
        } else {
            Update::Unchanged
        }
    }

    fn adopt(&mut self, planner: &mut Planner, mut plan: Plan, budget: &Budget) -> Update {
        if let Some(last) = &self.last {
            plan = self.momentum.allow_for(planner, &self.request, plan, last, self.reaction_time, budget);
        }
        self.rules = Some((planner.config().clone(), planner.map().layers().traffic_version));
        (self.state, self.compared) = (State::Following, Some(planner.map().version()));
        let plan = planner.note_detour(plan);
        self.last = Some((plan.clone(), Progress::new(&plan)));
        Update::Planned(plan)
    }
}

/// Whether something has come so near the rest of a safe plan that its limits and free widths mislead.
fn has_narrowed(planner: &Planner, plan: &Plan, progress: &Progress) -> bool {
    let (map, config) = (planner.map(), planner.config());
    let narrow = config.required_clearance() + config.path.narrow_margin;
    plan.waypoints[progress.index()..].iter().any(|waypoint| {
        let pose = map.frame().to_grid_pose(waypoint.position, waypoint.yaw);
        let clearance = map.metres(map.outline_clearance(pose, 0.0, map.cells(narrow)));
        clearance < narrow.min(waypoint.clearance) - LOST_CLEARANCE
    })
}
