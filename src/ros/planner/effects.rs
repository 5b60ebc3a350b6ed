//! Each of the runtime's effects, as a message, an answer or work for a thread.

use super::context::Context;
use super::edits::{Edited, InForce};
use super::node::{PlannerNode, QueryResult};
use super::roads::RoadView;
use crate::io::SnapshotKeeper;
use crate::ros::common::footprints;
use crate::ros::common::parameters::Call;
use crate::ros::common::scan_buffer::ScanBuffer;
use crate::ros::common::subscriptions::confirm;
use crate::runtime::{Applied, Effect};

impl PlannerNode {
    pub fn carry_out_effects(&mut self) {
        for effect in self.runtime.take_effects() {
            self.carry_out(effect);
        }
        if let Some(mut tour) = self.tour.take() {
            self.send_to_next_stop(&mut tour);
            self.tour = Some(tour);
        }
    }

    fn carry_out(&mut self, effect: Effect<Context>) {
        let Self { context, publishers, .. } = self;
        match effect {
            Effect::PublishPlan { goal_id, answer } => publishers.publish_plan(goal_id, &answer),
            Effect::ClearPlan { goal_id, status, message } => publishers.clear_plan(goal_id, status, message),
            Effect::PublishStatus(status) => {
                publishers.publish_status(&status);
                self.navigation =
                    self.navigation.take().and_then(|it| it.report(&status, publishers.header()));
                self.tour = self.tour.take().and_then(|tour| tour.report(&status));
            }
            Effect::LimitSpeed(limit) => publishers.limit_speed(limit),
            Effect::Warn(text) => publishers.log.warn(&text),
            Effect::KeepFailure(recording) => {
                let log = publishers.log.clone();
                let report = move |saved| {
                    SnapshotKeeper::describe(saved)
                        .map_or_else(|why| log.warn(&why), |note| log.inform(&note))
                };
                self.snapshots.keep_failure(recording, &context.settings.snapshots, report);
            }
            Effect::Answer(request, answer) => {
                publishers.log_answer(&answer);
                request.client.answer(publishers.header(), &answer);
            }
            Effect::AnswerCall(call) => call.answer(&context.settings),
            Effect::Applied(applied) => {
                match applied {
                    Applied::Map(Ok(frame)) => context.maps.accept(frame, publishers),
                    Applied::Map(Err(fault)) => context.maps.refuse(fault, publishers),
                    Applied::Patches(Err(fault)) => context.maps.refuse_patch(fault, publishers),
                    Applied::Mask(kind) => context.masks.accept(kind),
                    Applied::Patches(Ok(())) => {}
                    Applied::Edit(edited) => return self.take_edited(edited),
                    Applied::Sweep { tracks, obstacles, resolution } => {
                        return publishers.show_surroundings(&tracks, &obstacles, resolution);
                    }
                }
                self.update_roads();
            }
            Effect::ClosuresChanged(closures) => self.closures = closures,
            Effect::ClockRewound(rewind) => {
                publishers.log.warn(&format!("the clock has jumped back by {:.1?}", rewind.from - rewind.to));
                context.frames.rewind();
                context.maps.rewind();
                self.scans = ScanBuffer::default();
                self.navigation.iter_mut().for_each(|navigation| navigation.rewind(rewind));
            }
            Effect::RunJob(job) => self.map_updater.start(*job),
            Effect::RunMissionStep(step) => self.replanner.start(*step),
            Effect::RunQuery(query, snapshot) => {
                self.queries.start((query, *snapshot, context.road_files.clone()))
            }
        }
    }

    fn take_edited(&mut self, edited: Edited) {
        let Self { context, publishers, .. } = self;
        match edited {
            Edited::Body { outcome: Err(fault), .. } => self.refuse_footprint(footprints::refusal(fault)),
            Edited::Body { outcome: Ok(body), unsaved } => {
                footprints::adopt(&body, &mut context.settings.config, &publishers.log);
                publishers.announce(&context.settings);
                unsaved.iter().for_each(|why| publishers.complain(why));
            }
            Edited::ObstaclesCleared(call) => confirm(call, Ok(())),
            Edited::Closures(call, verdict) => call.answer(verdict),
            Edited::ClosuresRead(verdict) => {
                let fault = verdict.err();
                fault
                    .iter()
                    .filter(|_| fault != self.closure_fault)
                    .for_each(|fault| publishers.log.warn(fault));
                self.closure_fault = fault;
            }
            Edited::Parameters { change, verdicts, unsaved, in_force } => {
                let InForce { settings, road_files, new_map } = *in_force;
                new_map.iter().for_each(|grid| context.maps.accept_file(grid, publishers));
                (context.settings, context.road_files) = (settings, road_files);
                publishers.announce(&context.settings);
                let refusals = verdicts.iter().filter_map(|verdict| verdict.as_ref().err());
                refusals.chain(&unsaved).for_each(|why| publishers.log.warn(why));
                if !change.is_empty() {
                    self.update_roads();
                }
                self.runtime.hold_call(Call::Write(change, verdicts));
            }
        }
    }

    pub fn update_roads(&mut self) {
        let Context { settings, road_files, maps, .. } = &self.context;
        let is_used = settings.config.uses_roads() || !road_files.places.list().is_empty();
        if maps.missing().is_none() && (is_used || self.roads != RoadView::default()) {
            self.runtime.update_roads();
        }
    }

    pub fn take_query_result(&mut self, result: QueryResult) {
        match result {
            QueryResult::Plan(draft) => self.runtime.on_query_done(Some(*draft)),
            QueryResult::Roads(view) => {
                self.runtime.on_query_done(None);
                if view != self.roads {
                    self.publishers.show_roads(&view, &self.roads);
                    self.roads = view;
                }
            }
        }
    }
}
