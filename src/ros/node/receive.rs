//! What the node does about each event.

use r2r::clearway::srv::FailGoal;

use super::PlannerNode;
use crate::model::Cancel;
use crate::ros::closures;
use crate::ros::common::subscriptions::{Events, confirm, outcome, respond};
use crate::ros::dispatcher::Dispatcher;
use crate::ros::engine::{Job, Step};
use crate::ros::events::Event;
use crate::ros::masks::{Filter, Mask};
use crate::ros::order::{Order, Refusal};

impl PlannerNode {
    pub(super) fn receive(&mut self, event: Event, events: &Events<Event>) {
        let config = &self.settings.config.node;
        let busy = || Err(Refusal::Busy.to_string());
        match event {
            Event::Clock(message) => self.outbox.clock.set(&message.clock),
            Event::Transforms { message, is_static } => {
                for transform in &message.transforms {
                    if let Err(fault) = self.frames.insert(transform, is_static) {
                        self.outbox.complain(&fault);
                    }
                }
                self.place_scans();
            }
            Event::Map(message, channel) => match self.maps.read(message, channel, &config.map_frame) {
                Ok(Some(grid)) => self.queue.push_map(grid),
                Ok(None) => {}
                Err(fault) => self.maps.refuse(fault, &self.outbox),
            },
            Event::Patch(message) => match self.maps.read_patch(message, &config.map_frame) {
                Ok(Some(patch)) => self.queue.push_patch(&patch),
                Ok(None) => {}
                Err(fault) => self.maps.refuse_patch(fault, &mut self.outbox),
            },
            Event::Scan(scan) => {
                self.scans.push(scan);
                self.place_scans();
            }
            Event::Footprint(Ok(footprint)) => {
                self.footprint_fault = None;
                self.queue.push(Job::SetFootprint(footprint));
            }
            Event::Footprint(Err(fault)) => self.refuse_footprint(fault),
            Event::FilterInfo(filter, info) => {
                if let Err(fault) = self.masks.subscribe(filter, info, &config.map_frame, events) {
                    self.refuse_mask(filter, fault);
                }
            }
            Event::Mask(_, Ok(mask)) => {
                if let Mask::Speed(mask) = &mask {
                    self.governor.mask = Some(mask.clone());
                }
                self.queue.push(Job::SetMask(mask));
            }
            Event::Mask(filter, Err(fault)) => self.refuse_mask(filter, fault),
            Event::ClearObstacles(call) if self.queue.is_full() => confirm(call, busy()),
            Event::ClearObstacles(call) => self.queue.push(Job::ClearObstacles(call)),
            Event::Amend(amendment) if self.queue.is_full() => amendment.answer(busy()),
            Event::Amend(amendment) => self.queue.push(Job::Amend(amendment)),
            Event::ListClosures(call) => closures::list(call, &self.closures),
            Event::Goal(goal, ticket) => {
                let cancel = ticket.as_ref().map(|ticket| ticket.cancel.clone()).unwrap_or_default();
                let dispatcher = ticket.map(|ticket| Dispatcher::new(ticket, self.outbox.now()));
                let order = Order::from_goal(goal, cancel.clone(), config);
                self.begin(cancel, dispatcher);
                self.queue.push_order(order);
            }
            Event::GoalPlace(name) => {
                let cancel = Cancel::default();
                self.begin(cancel.clone(), None);
                let config = &self.settings.config.node;
                match self.places.named(&name) {
                    Ok(place) => self.queue.push_order(Order::from_place(place.pose, cancel, config)),
                    Err(unknown) => self.goal.fail(Refusal::from(unknown).into(), &mut self.outbox),
                }
            }
            Event::Cancel(call) => {
                let verdict = self.goal.check_open(None);
                self.goal.cancel("the goal was cancelled", &mut self.outbox);
                confirm(call, verdict);
            }
            Event::Replan(call) => {
                confirm(call, self.goal.check_open(None).map(|()| self.queue.push(Step::Replan.into())));
            }
            Event::FailGoal(call) => {
                let FailGoal::Request { goal_id, reason } = call.message.clone();
                let verdict = self.goal.check_open(Some(goal_id));
                let (success, message) = outcome(
                    verdict.map(|()| self.goal.fail(Refusal::Abandoned(reason).into(), &mut self.outbox)),
                );
                respond(call, FailGoal::Response { success, message });
            }
            Event::MakePlan(call) => self.ask(Order::from_call(call, config)),
            Event::ComputePath(question) => {
                self.ask(Order::from_question(question, &self.settings.config, self.outbox.now()))
            }
            Event::ActionCancelled => {
                self.queue.drop_cancelled();
                if self.goal.is_called_off() {
                    self.goal.cancel("the goal was cancelled", &mut self.outbox);
                }
            }
            Event::Navigation(action, status) => {
                if self.governor.watch(action, &status) {
                    self.release();
                }
            }
            Event::SpeedLimit(message) => {
                if self.governor.hear(&message, &self.settings.config) {
                    self.govern();
                }
            }
            Event::Query(query) => self.queue.push(Step::Read(query).into()),
            Event::Change(change) => self.queue.push(Job::Configure(change)),
        }
    }

    fn begin(&mut self, cancel: Cancel, dispatcher: Option<Dispatcher>) {
        // The new goal's status would pass for a heartbeat, and keep the old plan in use.
        if self.engine.busy_for().as_secs_f64() > self.settings.config.follow.planner_timeout {
            self.goal.withdraw(Refusal::Unchecked, &mut self.outbox);
        }
        self.goal.begin(cancel, dispatcher, &mut self.outbox);
    }

    /// Takes an order that is only a question.
    fn ask(&mut self, order: Order) {
        match order.flaw().or_else(|| self.queue.is_full_of_orders().then_some(Refusal::Busy)) {
            Some(refusal) => self.answer(order, refusal.into()),
            None => self.queue.push_order(order),
        }
    }

    fn place_scans(&mut self) {
        let config = &self.settings.config;
        let placed = self.scans.placed(&self.frames, &config.node.map_frame, config, self.outbox.now());
        for (sensor, _, scan) in placed {
            if self.maps.missing().is_none() {
                self.queue.push(Job::Observe { sensor, scan });
            }
        }
    }

    pub(super) fn refuse_footprint(&mut self, fault: String) {
        if self.footprint_fault.as_ref() != Some(&fault) {
            self.outbox.warn(self.footprint_fault.insert(fault));
        }
    }

    fn refuse_mask(&mut self, filter: Filter, fault: String) {
        self.outbox.complain(&format!("refused a {filter} mask: {fault}"));
        self.masks.refuse(filter, fault);
    }
}
