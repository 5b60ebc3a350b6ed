//! Giving the workers their jobs, and passing on what comes of them.

use super::PlannerNode;
use crate::model::Request;
use crate::ros::actions::is_shut_in;
use crate::ros::common::footprints;
use crate::ros::common::parameters::Call;
use crate::ros::common::subscriptions::confirm;
use crate::ros::engine::{Done, Job, Report, Situation, Step};
use crate::ros::order::{Answer, Client, Order, Refusal};
use crate::ros::questions::{Draft, Finding, Inquiry};
use crate::ros::queue::Next;
use crate::ros::replanning::Reviewed;
use crate::ros::roads::RoadView;
use crate::ros::snapshot::Snapshot;
use crate::runtime::Update;

impl PlannerNode {
    /// Gives an idle engine its next job, and fails the orders that have waited long enough.
    pub(super) fn dispatch(&mut self) {
        self.queue.release_held(|asked| self.maps.is_newer_than(asked));
        while self.engine.is_idle() {
            let now = self.outbox.now();
            let resolve = |order: &Order| -> Result<Request, Refusal> {
                match self.maps.missing().or_else(|| self.masks.missing().map(Refusal::NoMask)) {
                    Some(refusal) => Err(refusal),
                    None => order.request(&self.frames, &self.places, &self.settings.config.node, now),
                }
            };
            match self.queue.pop(resolve, self.answerer.is_idle()) {
                Some(Next::Run(job)) => {
                    let latched = self.goal.latched(self.robot().ok()).or(self.governor.shown());
                    let has_goal = self.replanning.has_goal();
                    self.engine.start((job, Situation { now: now.as_secs_f64(), has_goal, latched }));
                }
                Some(Next::Refuse(order, refusal)) => self.answer(*order, refusal.into()),
                None => break,
            }
        }
    }

    pub(super) fn answer(&mut self, order: Order, answer: Answer) {
        let is_for_controller = self.settings.config.nav2.enabled && order.starts_at_robot();
        match order.client {
            Client::Robot => self.goal.fail(answer, &mut self.outbox),
            Client::Service(call) => self.outbox.answer_call(*call, &answer),
            Client::Action(asker) => {
                asker.answer(self.outbox.header(), &answer);
                self.outbox.note(&answer);
                if is_for_controller {
                    self.governor.adopt(&answer, &self.outbox);
                    if self.governor.is_governing() {
                        self.govern();
                    }
                }
            }
        }
    }

    pub(super) fn conclude(&mut self, Done { report, is_latched_safe, closures, snapshot }: Done) {
        // First, so that whoever asked for a change hears back only when the robot's plan respects it.
        if !is_latched_safe {
            self.withdraw();
        }
        if let Some(closures) = closures {
            self.closures = closures;
        }
        let may_change_roads = match &report {
            Report::Configured { change, .. } => !change.is_empty(),
            other => matches!(other, Report::MapSet(_) | Report::Patched(_) | Report::MaskSet(_)),
        };
        match report {
            Report::Nothing | Report::Patched(Ok(())) => {}
            Report::Patched(Err(fault)) => self.maps.refuse_patch(fault, &mut self.outbox),
            Report::MapSet(Ok(frame)) => self.maps.accept(frame, &self.outbox),
            Report::MapSet(Err(fault)) => self.maps.refuse(fault, &self.outbox),
            Report::FootprintSet { verdict: Err(fault), .. } => {
                self.refuse_footprint(footprints::refusal(fault))
            }
            Report::FootprintSet { verdict: Ok(()), unsaved } => {
                if self.settings.config != *snapshot.planner.config() {
                    self.settings.config = snapshot.planner.config().clone();
                    self.outbox.inform(&footprints::describe(&self.settings.config));
                }
                unsaved.iter().for_each(|why| self.outbox.complain(why));
            }
            Report::MaskSet(filter) => self.masks.accept(filter),
            Report::Cleared(call) => confirm(call, Ok(())),
            Report::Amended(amendment, verdict) => amendment.answer(verdict),
            Report::ClosuresRead(verdict) => self.note_closure_file(verdict.err()),
            Report::Configured { change, verdicts, unsaved } => {
                let planner = &snapshot.planner;
                if planner.config().map.file != self.settings.config.map.file {
                    self.maps.accept_file(planner.grid(), &self.outbox);
                }
                (self.settings.config, self.places) = (planner.config().clone(), planner.places().clone());
                let refusals = verdicts.iter().filter_map(|verdict| verdict.as_ref().err());
                refusals.chain(&unsaved).for_each(|why| self.outbox.warn(why));
                self.replanning.hold(Call::Change(change, verdicts));
            }
            Report::Reached(step) => self.take_step(step, &snapshot),
            Report::Drafted { draft, is_outdated } => self.deliver(*draft, is_outdated),
            Report::Reviewed { reviewed, is_outdated } => self.heed(*reviewed, is_outdated),
        }
        if may_change_roads {
            self.view_roads();
        }

        let (has_plan, now) = (self.goal.has_plan(), self.outbox.now().as_secs_f64());
        if let Some(review) = self.replanning.next(snapshot, self.robot().ok(), has_plan, now) {
            self.replanner.start(review);
        }
        self.replanning.release().into_iter().for_each(|call| call.answer(&self.settings));
    }

    fn take_step(&mut self, step: Step, snapshot: &Snapshot) {
        match step {
            Step::Ask(inquiry) => self.answerer.start((inquiry, snapshot.clone())),
            Step::Pursue(request) => self.replanning.pursue(request),
            Step::Replan => self.replanning.ask_for_new_plan(),
            Step::Review => self.replanning.ask_for_review(),
            Step::Heartbeat if self.goal.is_open() => self.goal.report(&self.outbox),
            Step::Heartbeat => {}
            Step::Read(query) => self.replanning.hold(Call::Query(query)),
        }
    }

    pub(super) fn take_finding(&mut self, finding: Finding) {
        match finding {
            Finding::Plan(draft) => self.queue.push(Job::CheckAnswer(draft)),
            Finding::Roads(view) if view == self.roads => {}
            Finding::Roads(view) => {
                self.outbox.show_roads(&view, &self.roads);
                self.roads = view;
            }
        }
    }

    fn deliver(&mut self, Draft { order, answer, .. }: Draft, is_outdated: bool) {
        match &answer.outcome {
            _ if order.cancel.is_cancelled() => {}
            _ if is_outdated => self.queue.retry(order.after(answer.planning_time)),
            // Nav2 retries at once after it clears its costmap, but publishes the result only later.
            Err(why) if order.second_try.is_some() && is_shut_in(why) => self.queue.hold(order),
            _ => self.answer(order, answer),
        }
    }

    pub(super) fn view_roads(&mut self) {
        let is_used = self.settings.config.uses_roads() || !self.places.list().is_empty();
        if self.maps.missing().is_none() && (is_used || self.roads != RoadView::default()) {
            self.queue.push(Step::Ask(Inquiry::Roads).into());
        }
    }

    fn heed(&mut self, reviewed: Reviewed, is_outdated: bool) {
        let planning_time = reviewed.planning_time;
        match self.replanning.finish(reviewed, is_outdated) {
            None => {}
            Some(Err(panic)) => self.goal.fail(Refusal::from(panic).into(), &mut self.outbox),
            Some(Ok(update)) => {
                let is_new_plan = matches!(update, Update::Planned(_));
                self.goal.update(update, planning_time, &mut self.outbox);
                if is_new_plan {
                    self.track();
                }
            }
        }
    }

    /// Takes the latched plan away.
    fn withdraw(&mut self) {
        if self.replanning.has_goal() {
            self.goal.withdraw(Refusal::Withdrawn, &mut self.outbox);
        } else if self.goal.is_open() {
            self.goal.block(Refusal::Withdrawn, &mut self.outbox);
        } else {
            self.governor.withdraw(&self.outbox);
        }
    }

    fn note_closure_file(&mut self, fault: Option<String>) {
        let fault = fault.map(|fault| format!("keeping the last good closures: {fault}"));
        if let Some(fault) = fault.as_ref().filter(|_| fault != self.closure_fault) {
            self.outbox.warn(fault);
        }
        self.closure_fault = fault;
    }
}
