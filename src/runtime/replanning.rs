//! The robot's own planning: when its mission is updated, and which calls wait for that.

use std::mem::take;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::host::Host;
use super::mission::{Mission, Update};
use super::snapshot::{Snapshot, Version};
use crate::model::{Cancel, Pose, Request};
use crate::planner::{Expiry, Panic, Planner, Recording, Workspace};

/// One call of [`Mission::update`], to be made on another thread: the first plan, a check of it, or a new one.
pub struct MissionStep {
    mission: Mission,
    cancel: Cancel,
    snapshot: Snapshot,
    robot: Pose,
    now: f64,
}

/// What came of a [`MissionStep`]. It counts only if the goal has not been cancelled meanwhile.
pub struct MissionStepDone {
    mission: Mission,
    cancel: Cancel,
    pub(super) update: Result<Update, Panic>,
    pub(super) expiry: Option<Expiry>,
    pub(super) recording: Option<Arc<Recording>>,
    pub(super) planning_time: Duration,
    pub(super) made_on: Version,
}

impl MissionStep {
    /// Updates the mission, which may take as long as `search.time_limit`.
    pub fn run(self, workspace: &mut Workspace) -> MissionStepDone {
        let (Self { mut mission, cancel, snapshot, robot, now }, began) = (self, Instant::now());
        let mut made_on = snapshot.version;
        mission.set_traffic(snapshot.traffic);
        let outcome = workspace.run(snapshot.planner, |planner| {
            let step = |planner: &mut Planner| {
                planner.noting_expiry(|planner| mission.update(planner, robot, now, &cancel))
            };
            let ((update, expiry), recording) = planner.recording(step, |(update, _)| update.outcome());
            // A scan may meanwhile have shown again what expired here, and left the original's version as it was.
            if !expiry.is_empty() {
                made_on.map = planner.map().version();
            }
            (update, expiry, recording)
        });
        let (update, expiry, recording) = match outcome {
            Ok((update, expiry, recording)) => (Ok(update), Some(expiry), recording.map(Arc::new)),
            Err(panic) => (Err(panic), None, None),
        };
        MissionStepDone {
            mission,
            cancel,
            update,
            expiry,
            recording,
            planning_time: began.elapsed(),
            made_on,
        }
    }
}

/// Keeps at most one mission step in progress. A `Call` is held until the mission has dealt with all
/// that came before it.
pub struct Replanning<Call> {
    /// The flag of the goal that was last taken up.
    goal: Option<Cancel>,
    /// `None` also while it is on the replanning thread.
    mission: Option<Mission>,
    is_due: bool,
    wants_new_plan: bool,
    last_seen: Option<Version>,
    /// The calls that wait for the mission step in progress, if there is one.
    in_progress: Option<Vec<Call>>,
    waiting: Vec<Call>,
    released: Vec<Call>,
}

impl<Call> Replanning<Call> {
    pub fn new() -> Self {
        Self {
            goal: None,
            mission: None,
            is_due: false,
            wants_new_plan: false,
            last_seen: None,
            in_progress: None,
            waiting: Vec::new(),
            released: Vec::new(),
        }
    }

    pub fn start_mission(&mut self, Request { goal, via, exact, cancel, .. }: Request) {
        (self.goal, self.mission) = (Some(cancel), Some(Mission::new(goal, via).keeping_exact(exact)));
        self.ask_for_new_plan();
    }

    pub fn has_mission(&self) -> bool {
        self.goal.as_ref().is_some_and(|cancel| !cancel.is_cancelled())
    }

    pub fn ask_for_step(&mut self) {
        self.is_due = true;
    }

    pub fn ask_for_new_plan(&mut self) {
        (self.is_due, self.wants_new_plan) = (true, true);
    }

    pub fn hold(&mut self, call: Call) {
        self.waiting.push(call);
        self.ask_for_step();
    }

    /// The calls that may be answered now, oldest first.
    pub fn release(&mut self) -> Vec<Call> {
        if self.in_progress.is_none() && !self.has_mission() {
            self.released.append(&mut self.waiting);
        }
        take(&mut self.released)
    }

    /// The mission step to start, if one is due. `has_plan` says whether the robot has one to follow.
    pub fn next_step(&mut self, snapshot: Snapshot, has_plan: bool, host: &impl Host) -> Option<MissionStep> {
        if self.in_progress.is_some() {
            return None;
        }
        let Some(robot) = host.robot().ok().filter(|_| self.has_mission()) else {
            self.released.append(&mut self.waiting);
            return None;
        };
        if !take(&mut self.is_due) && Some(snapshot.version) == self.last_seen {
            return None;
        }
        let (mut mission, cancel) = (self.mission.take()?, self.goal.clone()?);
        let has_new_rules = self.last_seen.is_some_and(|seen| seen.rules != snapshot.version.rules);
        // The plan is taken away while the robot is lost.
        if take(&mut self.wants_new_plan) || has_new_rules || (!has_plan && mission.plan().is_some()) {
            mission.ask_for_new_plan();
        }
        (self.last_seen, self.in_progress) = (Some(snapshot.version), Some(take(&mut self.waiting)));
        mission.set_reaction_time(host.controller().reaction_time);
        Some(MissionStep { mission, cancel, snapshot, robot, now: host.now().stamp.as_secs_f64() })
    }

    /// Ends the mission step in progress, and gives the update to publish. `is_outdated` says that its
    /// plan has not outlived the changes that came meanwhile.
    pub fn finish(&mut self, done: MissionStepDone, is_outdated: bool) -> Option<Result<Update, Panic>> {
        let MissionStepDone { mission, cancel, update, .. } = done;
        let calls = self.in_progress.take().unwrap_or_default();
        if cancel.is_cancelled() {
            self.released.extend(calls);
            return None;
        }
        self.mission = Some(mission);
        if is_outdated || update == Ok(Update::Withdrawn) {
            self.waiting.splice(..0, calls);
            self.ask_for_new_plan();
        } else {
            self.released.extend(calls);
        }
        (!is_outdated).then_some(update)
    }
}
