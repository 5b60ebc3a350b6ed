//! A planner's decisions: what each event leads to, and which work runs next. It never blocks or plans.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::answer::{Answer, PlanError};
use super::clock::{ClockEvent, ClockWatch};
use super::effect::Effect;
use super::goal::Goal;
use super::governor::{ForeignLimit, Governor, Nav2Action};
use super::host::Host;
use super::job::{Barrier, Change, Job, JobDone, Mask, Report, Task};
use super::mission::Update;
use super::patches::Patch;
use super::query::{Draft, PendingRequest, Purpose, Query};
use super::queue::{Next, Queue};
use super::replanning::{MissionStepDone, Replanning};
use super::snapshot::Snapshot;
use crate::model::{Cancel, Status};
use crate::planner::Recording;

/// After each event, a host carries out the effects, calls [`dispatch`](Self::dispatch), and carries out those.
pub struct Coordinator<H: Host> {
    goal: Goal,
    governor: Governor,
    queue: Queue<H>,
    replanning: Replanning<H::Call>,
    clock: ClockWatch,
    /// When the job in hand began.
    updating_since: Option<Instant>,
    is_querying: bool,
    /// From the job that has just ended, for the next mission step.
    snapshot: Option<Snapshot>,
    /// Of the newest plan or failure.
    recording: Option<Arc<Recording>>,
    off_map: BTreeSet<String>,
    effects: Vec<Effect<H>>,
}

impl<H: Host> Default for Coordinator<H> {
    fn default() -> Self {
        let (goal, mut effects) = (Goal::default(), Vec::new());
        goal.report(&mut effects);
        Self {
            goal,
            governor: Governor::default(),
            queue: Queue::new(),
            replanning: Replanning::new(),
            clock: ClockWatch::default(),
            updating_since: None,
            is_querying: false,
            snapshot: None,
            recording: None,
            off_map: BTreeSet::new(),
            effects,
        }
    }
}

/// Goals and queries.
impl<H: Host> Coordinator<H> {
    /// Replaces the robot's goal. The new one's id is at least `least_id`.
    pub fn on_goal(&mut self, goal: Result<PendingRequest<H>, PlanError>, least_id: u64, host: &H) {
        // The new goal's status would pass for a heartbeat, and keep the old plan in use.
        let timeout = host.config().follow.planner_timeout;
        if self.updating_since.is_some_and(|since| (host.now().wall - since).as_secs_f64() > timeout) {
            self.goal.withdraw(PlanError::Unchecked, &mut self.effects);
        }
        let cancel = goal.as_ref().map_or_else(|_| Cancel::default(), |goal| goal.cancel.clone());
        self.goal.begin(least_id, cancel, &mut self.effects);
        match goal {
            Ok(goal) => self.queue.push_request(goal),
            Err(error) => self.goal.fail(error, Duration::ZERO, &mut self.effects),
        }
    }

    /// Takes a request that leaves the goal alone. A `flaw` is what no amount of waiting would mend.
    pub fn on_query(&mut self, query: PendingRequest<H>, flaw: Option<PlanError>, host: &H) {
        match flaw.or_else(|| self.queue.is_full_of_requests().then_some(PlanError::Busy)) {
            Some(error) => self.answer(query, error.into(), host),
            None => self.queue.push_request(query),
        }
    }

    /// Cancels the goal, or says that there is none.
    pub fn cancel_goal(&mut self) -> Result<(), String> {
        self.goal.check_open(None).map(|()| self.goal.cancel("the goal was cancelled", &mut self.effects))
    }

    /// Drops the goal and the queries whose clients have set their [`Cancel`] flags.
    pub fn drop_cancelled(&mut self) {
        self.queue.drop_cancelled();
        if self.goal.is_called_off() {
            drop(self.cancel_goal());
        }
    }

    /// Plans again from where the robot is, or says that there is no goal.
    pub fn replan(&mut self) -> Result<(), String> {
        self.goal.check_open(None).map(|()| self.queue.push(Task::Barrier(Barrier::Replan)))
    }

    /// Fails the goal that the follower has given up, unless that is no longer open.
    pub fn fail_goal(&mut self, id: u64, reason: String) -> Result<(), String> {
        self.goal.check_open(Some(id))?;
        self.goal.fail(PlanError::Abandoned(reason), Duration::ZERO, &mut self.effects);
        Ok(())
    }

    /// The recording of the newest plan or failure, for a snapshot.
    pub fn recording(&self) -> Option<Arc<Recording>> {
        self.recording.clone()
    }

    /// Leaves no plan and no limit of its own in force.
    pub fn stop(&mut self, host: &H) {
        self.goal.cancel("the planner was stopped", &mut self.effects);
        if self.governor.is_governing() {
            self.governor.release(host, &mut self.effects);
        }
    }
}

/// Changes, calls and Nav2.
impl<H: Host> Coordinator<H> {
    /// Lines up a change.
    pub fn on_change(&mut self, change: Change<H>) {
        if let Change::Mask(Mask::Speed(mask)) = &change {
            self.governor.mask.clone_from(mask);
        }
        self.queue.push(Task::Apply(change));
    }

    /// Lines up a patch to the newest map.
    pub fn on_patch(&mut self, patch: &Patch) {
        self.queue.push_patch(patch);
    }

    /// Whether so much waits that calls should be refused.
    pub fn is_busy(&self) -> bool {
        self.queue.is_full()
    }

    /// Releases `call` once all that has arrived is in force, and the robot's plan has dealt with it.
    pub fn on_call(&mut self, call: H::Call) {
        self.queue.push(Task::Barrier(Barrier::Call(call)));
    }

    /// The same, for the call whose edit has just been applied.
    pub fn hold_call(&mut self, call: H::Call) {
        self.replanning.hold(call);
    }

    /// Lines up a [`Query::Roads`].
    pub fn update_roads(&mut self) {
        self.queue.push(Task::Barrier(Barrier::Query(Query::Roads)));
    }

    /// Takes note of whether one of Nav2's actions has an open goal.
    pub fn on_nav2_status(&mut self, action: Nav2Action, is_active: bool, host: &H) {
        if self.governor.watch(action, is_active) {
            self.governor.release(host, &mut self.effects);
        }
    }

    /// Takes note of another writer's speed limit.
    pub fn on_foreign_limit(&mut self, limit: ForeignLimit, host: &H) {
        self.governor.hear(limit, host, &mut self.effects);
    }
}

/// Timers.
impl<H: Host> Coordinator<H> {
    /// Whether [`heartbeat`](Self::heartbeat) is needed.
    pub fn has_open_goal(&self) -> bool {
        self.goal.is_open()
    }

    /// Whether [`monitor_robot`](Self::monitor_robot) is needed.
    pub fn is_monitoring(&self) -> bool {
        self.goal.is_open() || self.governor.is_governing()
    }

    /// When [`dispatch`](Self::dispatch) is needed even if nothing happens.
    pub fn deadline(&self) -> Option<Instant> {
        self.queue.deadline(!self.is_querying).filter(|_| self.updating_since.is_none())
    }

    /// Looks after the robot on its way, whoever sent it.
    pub fn monitor_robot(&mut self, host: &H) {
        if self.goal.is_open() {
            self.goal.monitor(host, &mut self.effects);
            self.queue.push(Task::Barrier(Barrier::MissionStep));
        } else {
            self.governor.govern(host, &mut self.effects);
        }
    }

    /// A follower drives on only while it hears the status. So while it has a plan, the status waits
    /// until that has been checked against every change that has arrived.
    pub fn heartbeat(&mut self) {
        if self.goal.has_plan() {
            self.queue.push(Task::Barrier(Barrier::Heartbeat));
        } else {
            self.goal.report(&mut self.effects);
        }
    }

    /// Call this after each event, if the host's clock can be reset.
    pub fn watch_clock(&mut self, host: &H) {
        let Some(event) = self.clock.observe(host.now().stamp) else { return };
        if let ClockEvent::Rewound(rewind) = event {
            self.effects.push(Effect::ClockRewound(rewind));
            self.goal.rewind();
            self.goal.withdraw(PlanError::Rewound, &mut self.effects);
        }
        // Again once the clock has moved on, since a follower takes only a plan stamped after the jump.
        self.queue.push(Task::Barrier(Barrier::Replan));
    }
}

/// Giving out work, and taking in what comes of it.
impl<H: Host> Coordinator<H> {
    /// What the calls since the last have led to, in order.
    pub fn take_effects(&mut self) -> Vec<Effect<H>> {
        std::mem::take(&mut self.effects)
    }

    /// Starts the mission step and the job that are due, and fails the requests that have waited long enough.
    pub fn dispatch(&mut self, host: &H) {
        if let Some(snapshot) = self.snapshot.take() {
            let step = self.replanning.next_step(snapshot, self.goal.has_plan(), host);
            self.effects.extend(step.map(Box::new).map(Effect::RunMissionStep));
        }
        self.effects.extend(self.replanning.release().into_iter().map(Effect::AnswerCall));
        self.queue.release_held(host);
        while self.updating_since.is_none() {
            match self.queue.pop(host, !self.is_querying) {
                Some(Next::Run(task)) => {
                    let published = self.goal.published(host.robot().ok()).or(self.governor.published());
                    let (now, has_mission) = (host.now(), self.replanning.has_mission());
                    let job = Job { task, now: now.stamp.as_secs_f64(), has_mission, published };
                    self.effects.push(Effect::RunJob(Box::new(job)));
                    self.updating_since = Some(now.wall);
                }
                Some(Next::Fail(pending, error)) => self.answer(*pending, error.into(), host),
                None => break,
            }
        }
    }

    /// Takes in what came of an [`Effect::RunMissionStep`].
    pub fn on_mission_step_done(&mut self, done: MissionStepDone) {
        self.queue.push(Task::CheckMissionStep(Box::new(done)));
    }

    /// Takes in what came of an [`Effect::RunQuery`]: a draft, if it was for a plan.
    pub fn on_query_done(&mut self, draft: Option<Draft<H>>) {
        self.is_querying = false;
        draft.into_iter().for_each(|draft| self.queue.push(Task::CheckAnswer(Box::new(draft))));
    }

    /// Takes in what came of an [`Effect::RunJob`].
    pub fn on_job_done(&mut self, JobDone { report, spoilt, closures, snapshot }: JobDone<H>, host: &H) {
        (self.updating_since, self.snapshot) = (None, snapshot);
        self.watch_zones();
        // First, so that whoever asked for a change hears back only when the robot's plan respects it.
        if let Some(why) = spoilt {
            self.withdraw_plan(why);
        }
        if let Some(closures) = closures {
            self.governor.stop_for(&closures, host, &mut self.effects);
            self.effects.push(Effect::ClosuresChanged(closures));
        }
        match report {
            Report::Nothing => {}
            Report::Applied(applied) => self.effects.push(Effect::Applied(applied)),
            Report::Passed(barrier) => self.after_barrier(barrier, host),
            Report::AnswerChecked { draft, is_outdated } => self.deliver_answer(*draft, is_outdated, host),
            Report::MissionStepChecked { done, is_outdated } => {
                self.publish_mission_update(*done, is_outdated, host)
            }
        }
    }

    /// What there is to say of each mask and closure that lies wholly off the map.
    pub fn zones_off_map(&self) -> &BTreeSet<String> {
        &self.off_map
    }

    /// Warns of each just once, since a map that grows has not reached them for many updates.
    fn watch_zones(&mut self) {
        let Some(Snapshot { planner, .. }) = &self.snapshot else { return };
        let off_map = BTreeSet::from_iter(planner.zones_off_map().into_iter().map(|it| it.message));
        self.effects.extend(off_map.difference(&self.off_map).cloned().map(Effect::Warn));
        self.off_map = off_map;
    }

    fn after_barrier(&mut self, barrier: Barrier<H>, host: &H) {
        match barrier {
            Barrier::Query(query) => match (query, self.snapshot.clone()) {
                (mut query, Some(snapshot)) => {
                    if let Query::Plan(pending, _) = &mut query
                        && pending.purpose == Purpose::ControllerPath
                    {
                        pending.under_way = self.governor.under_way(host);
                    }
                    self.is_querying = true;
                    self.effects.push(Effect::RunQuery(query, Box::new(snapshot)));
                }
                (Query::Plan(pending, _), None) => {
                    self.answer(*pending, PlanError::NoMap("there is no map yet".into()).into(), host);
                }
                (Query::Roads, None) => {}
            },
            Barrier::StartMission(request) => self.replanning.start_mission(request),
            Barrier::Replan => self.replanning.ask_for_new_plan(),
            Barrier::MissionStep => self.replanning.ask_for_step(),
            Barrier::Heartbeat if self.goal.is_open() => self.goal.report(&mut self.effects),
            Barrier::Heartbeat => {}
            Barrier::Call(call) => self.replanning.hold(call),
        }
    }

    fn publish_mission_update(&mut self, mut done: MissionStepDone, is_outdated: bool, host: &H) {
        let (planning_time, recording) = (done.planning_time, done.recording.take());
        match self.replanning.finish(done, is_outdated) {
            None => {}
            Some(Err(panic)) => self.goal.fail(panic.into(), Duration::ZERO, &mut self.effects),
            Some(Ok(update)) => {
                self.keep(recording);
                let is_new_plan = matches!(update, Update::Planned(_));
                self.goal.update(update, planning_time, &mut self.effects);
                if is_new_plan {
                    self.goal.monitor(host, &mut self.effects);
                }
            }
        }
    }

    fn deliver_answer(
        &mut self,
        Draft { pending, answer, recording, .. }: Draft<H>,
        is_outdated: bool,
        host: &H,
    ) {
        match &answer.outcome {
            _ if pending.cancel.is_cancelled() => {}
            _ if is_outdated => {
                self.queue.retry(PendingRequest { time_spent: answer.planning_time, ..pending })
            }
            // Nav2 retries at once after it clears its costmap, but publishes the result only later.
            Err(why) if pending.second_try.is_some() && why.is_obstructed() => self.queue.held.push(pending),
            _ => {
                self.keep(recording);
                self.answer(pending, answer, host);
            }
        }
    }

    fn keep(&mut self, recording: Option<Arc<Recording>>) {
        let Some(recording) = recording else { return };
        if [Status::Ok, Status::Cancelled].iter().all(|status| status.to_string() != recording.status()) {
            self.effects.push(Effect::KeepFailure(recording.clone()));
        }
        self.recording = Some(recording);
    }

    fn answer(
        &mut self,
        PendingRequest { request, purpose, .. }: PendingRequest<H>,
        answer: Answer,
        host: &H,
    ) {
        if let (Purpose::Goal, Err(why)) = (purpose, &answer.outcome) {
            return self.goal.fail(why.clone(), answer.planning_time, &mut self.effects);
        }
        self.effects.push(Effect::Answer(request, answer.clone()));
        if purpose == Purpose::ControllerPath {
            self.governor.adopt(answer, host, &mut self.effects);
        }
    }

    fn withdraw_plan(&mut self, why: PlanError) {
        if self.replanning.has_mission() {
            self.goal.withdraw(why, &mut self.effects);
        } else if self.goal.is_open() {
            self.goal.block(why, &mut self.effects);
        } else {
            self.governor.withdraw(why, &mut self.effects);
        }
    }
}
