//! Giving the worker its jobs, and passing on what comes of them.

use super::PlannerNode;
use crate::config::Algorithm;
use crate::ros::actions::is_shut_in;
use crate::ros::engine::{Consequence, Job, Report, Situation};
use crate::ros::footprints;
use crate::ros::inbox::confirm;
use crate::ros::order::{Answer, Client, Order, Refusal};
use crate::ros::queue::Next;
use crate::ros::roads::RoadView;
use crate::{Request, Update};

impl PlannerNode {
    /// Gives an idle worker its next job, and fails the orders that have waited long enough.
    pub(super) fn dispatch(&mut self) {
        self.queue.release_held(|asked| self.maps.is_newer_than(asked));
        while self.worker.is_idle() {
            let now = self.outbox.now();
            let resolve = |order: &Order| -> Result<Request, Refusal> {
                match self.maps.missing().or_else(|| self.masks.missing().map(Refusal::NoMask)) {
                    Some(refusal) => Err(refusal),
                    None => order.request(&self.frames, &self.places, &self.settings.config.node, now),
                }
            };
            match self.queue.pop(resolve) {
                Some(Next::Run(job)) => {
                    let (robot, latched) = (self.robot().ok(), self.goal.plan().or(self.governor.shown()));
                    self.worker.start(job, Situation { now: now.as_secs_f64(), robot, latched });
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

    pub(super) fn conclude(&mut self, (report, consequence): (Report, Consequence)) {
        // First, so that whoever asked for a change hears back only when the robot's plan respects it.
        self.heed(consequence);
        let may_change_roads = matches!(
            report,
            Report::MapSet(_) | Report::Patched(_) | Report::MaskSet(_) | Report::Configured { .. }
        );
        match report {
            Report::Nothing | Report::Patched(Ok(())) => {}
            Report::Patched(Err(fault)) => self.maps.refuse_patch(fault, &mut self.outbox),
            Report::MapSet(Ok(frame)) => self.maps.accept(frame, &self.outbox),
            Report::MapSet(Err(fault)) => self.maps.refuse(fault, &self.outbox),
            Report::FootprintSet(Ok(footprint)) => {
                self.settings.config.robot.footprint = Some(footprint);
                self.outbox.inform(&footprints::describe(&self.settings.config));
            }
            Report::FootprintSet(Err(fault)) => self.refuse_footprint(footprints::refusal(fault)),
            Report::MaskSet(filter) => self.masks.accept(filter),
            Report::Cleared(call) => confirm(call, Ok(())),
            Report::Amended(amendment, amended) => amendment.answer(amended.map(|all| self.closures = all)),
            Report::Configured { change, verdicts, config, new_map, places } => {
                (self.settings.config, self.places) = (*config, places);
                if let Some(grid) = new_map {
                    self.maps.accept_file(&grid, &self.outbox);
                }
                verdicts
                    .iter()
                    .filter_map(|verdict| verdict.as_ref().err())
                    .for_each(|why| self.outbox.warn(why));
                change.answer(verdicts);
            }
            Report::Planned(order, _) if order.cancel.is_cancelled() => {}
            // Nav2 retries at once after it clears its costmap, but publishes the result only later.
            Report::Planned(order, Answer { outcome: Err(why), .. })
                if order.second_try.is_some() && is_shut_in(&why) =>
            {
                self.queue.hold(*order)
            }
            Report::Planned(order, answer) => self.answer(*order, answer),
            Report::Roads(view) if view == self.roads => {}
            Report::Roads(view) => {
                self.outbox.show_roads(&view, &self.roads);
                self.roads = view;
            }
        }
        if may_change_roads {
            self.view_roads();
        }
    }

    pub(super) fn view_roads(&mut self) {
        let is_used =
            self.settings.config.search.algorithm == Algorithm::Roadmap || !self.places.list().is_empty();
        if self.maps.missing().is_none() && (is_used || self.roads != RoadView::default()) {
            self.queue.push(Job::ViewRoads);
        }
    }

    fn heed(&mut self, consequence: Consequence) {
        match consequence {
            Consequence::None => {}
            // A goal that was replaced meanwhile has left its plan latched, and nobody has checked that.
            Consequence::Mission { cancel, .. } if cancel.is_cancelled() => {
                self.queue.push_first(Job::Follow)
            }
            Consequence::Mission { update: Err(panic), .. } => {
                self.goal.fail(Refusal::from(panic).into(), &mut self.outbox)
            }
            Consequence::Mission { update: Ok(update), planning_time, .. } => {
                let is_new_plan = matches!(*update, Update::Planned(_));
                if *update == Update::Withdrawn {
                    self.queue.push(Job::Follow);
                }
                self.goal.update(*update, planning_time, &mut self.outbox);
                if is_new_plan {
                    self.track();
                }
            }
            Consequence::Spoiled if self.goal.is_open() => {
                self.goal.block(Refusal::Withdrawn, &mut self.outbox)
            }
            Consequence::Spoiled => self.governor.withdraw(&self.outbox),
        }
    }
}
