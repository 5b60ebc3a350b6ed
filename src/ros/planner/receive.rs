//! Each ROS event, as a call of the runtime.

use std::time::{Duration, Instant, UNIX_EPOCH};

use r2r::action_msgs::msg::GoalStatus;
use r2r::clearway::srv::FailGoal;
use r2r::std_srvs::srv::Trigger;

use super::closures;
use super::context::Context;
use super::edits::Edit;
use super::events::Event;
use super::navigation::Navigation;
use super::node::PlannerNode;
use super::publishers::SIGNATURE;
use super::requests::{Client, PlanRequest};
use super::waypoint_tour::WaypointTour;
use crate::model::Cancel;
use crate::nav2::Body;
use crate::ros::common::parameters::Call;
use crate::ros::common::subscriptions::{Events, confirm, outcome, respond};
use crate::runtime::{Change, ForeignLimit, Host, MaskKind, PendingRequest, PlanError, Purpose};

impl PlannerNode {
    pub fn receive(&mut self, event: Event, events: &Events<Event>) {
        let Self { runtime, context, publishers, .. } = self;
        let map_frame = &context.settings.node.map_frame;
        let busy = || Err(PlanError::Busy.to_string());
        match event {
            Event::Goal(goal) => self.begin_goal(Ok(PlanRequest::from_goal(goal)), Cancel::default()),
            Event::Navigate(goals, client) => {
                let (count, request) =
                    (goals.len(), PlanRequest { client: Client::Robot, start: None, goals });
                if let Some(flaw) = request.flaw() {
                    return client.refuse(&flaw);
                }
                self.begin_goal(Ok(request), client.cancel_flag());
                self.navigation = Some(Navigation::new(client, count, self.context.clock.now()));
            }
            Event::FollowWaypoints(goal, handle) => {
                if let Some(mut tour) = WaypointTour::new(goal, handle) {
                    self.send_to_next_stop(&mut tour);
                    self.tour = Some(tour);
                }
            }
            Event::GoalPlace(name) => {
                let goal = context.road_files.places.named(&name).map(|it| PlanRequest::from_place(it.pose));
                let goal = goal.map_err(|unknown| PlanError::UnknownPlace(unknown.to_string()));
                self.begin_goal(goal, Cancel::default());
            }
            Event::Cancel(call) => {
                let verdict = runtime.cancel_goal();
                self.carry_out_effects();
                confirm(call, verdict);
            }
            Event::Replan(call) => confirm(call, runtime.replan()),
            Event::FailGoal(call) => {
                let FailGoal::Request { goal_id, reason } = call.message.clone();
                let (success, message) = outcome(runtime.fail_goal(goal_id, reason));
                self.carry_out_effects();
                respond(call, FailGoal::Response { success, message });
            }
            Event::SaveSnapshot(call) => {
                self.snapshots.save(runtime.recording(), &context.settings.snapshots, |saved| {
                    let success = saved.is_ok();
                    let message = saved.map_or_else(|why| why, |path| path.display().to_string());
                    respond(call, Trigger::Response { success, message });
                });
            }
            Event::PlanQuery(request) => self.begin_query(request),
            Event::ActionCancelled => {
                runtime.drop_cancelled();
                if self.tour.as_ref().is_some_and(WaypointTour::is_cancelled) {
                    drop(runtime.cancel_goal());
                }
            }

            Event::Clock(message) => context.clock.set(&message.clock),
            Event::Transforms { message, is_static } => {
                for transform in &message.transforms {
                    if let Err(fault) = context.frames.insert(transform, is_static) {
                        publishers.complain(&fault);
                    }
                }
                self.forward_scans();
            }
            Event::Map(message, channel) => match context.maps.read(message, channel, map_frame) {
                Ok(Some(grid)) => {
                    context.costmap.watchdog.hear(context.clock.now());
                    let toggled = context.costmap.keepout.on_costmap(&grid);
                    toggled.into_iter().for_each(|mask| runtime.on_change(Change::Mask(mask)));
                    runtime.on_change(Change::Map(grid));
                }
                Ok(None) => {}
                Err(fault) => context.maps.refuse(fault, publishers),
            },
            Event::Patch(message) => match context.maps.read_patch(message, map_frame) {
                Ok(patch) => {
                    context.costmap.watchdog.hear(context.clock.now());
                    patch.iter().for_each(|patch| runtime.on_patch(patch));
                }
                Err(fault) => context.maps.refuse_patch(fault, publishers),
            },
            Event::Scan(scan) => {
                self.scans.push(scan);
                self.forward_scans();
            }
            Event::Footprint(footprint) => self.take_body(footprint.map(Body::Polygon)),
            Event::CostmapOutline(message) => {
                let Context { costmap, frames, settings, clock, .. } = context;
                let body = costmap.new_body(&message, frames, settings, clock.now());
                body.into_iter().for_each(|body| self.take_body(body));
            }
            Event::FilterInfo(kind, info) => {
                if let Err(fault) = context.masks.subscribe(kind, info, map_frame, events, Event::Mask) {
                    self.refuse_mask(kind, fault);
                }
            }
            Event::Mask(_, Ok(mask)) => {
                if context.settings.nav2.keepout_filter {
                    context.costmap.keepout.on_mask(&mask);
                }
                runtime.on_change(Change::Mask(mask));
            }
            Event::Mask(kind, Err(fault)) => self.refuse_mask(kind, fault),
            Event::ClearObstacles(call) if runtime.is_busy() => confirm(call, busy()),
            Event::ClearObstacles(call) => runtime.on_change(Change::Edit(Edit::ClearObstacles(call))),
            Event::Closures(call) if runtime.is_busy() => call.answer(busy()),
            Event::Closures(call) => runtime.on_change(Change::Edit(Edit::Closures(call))),
            Event::ListClosures(call) => closures::list(call, &self.closures),
            Event::ParameterRead(read) if runtime.is_busy() => {
                publishers.complain(&format!("refused to read parameters: {}", PlanError::Busy));
                read.refuse();
            }
            Event::ParameterRead(read) => runtime.on_call(Call::Read(read)),
            Event::ParameterWrite(write) if runtime.is_busy() => write.refuse(PlanError::Busy.to_string()),
            Event::ParameterWrite(write) => runtime.on_change(Change::Edit(Edit::Parameters(write))),

            Event::Nav2Status(action, status) => {
                let open = GoalStatus::STATUS_ACCEPTED as i8..=GoalStatus::STATUS_CANCELING as i8;
                let is_active = status.status_list.iter().any(|goal| open.contains(&goal.status));
                runtime.on_nav2_status(action, is_active, context);
            }
            Event::SpeedLimit(message) if message.header.frame_id == SIGNATURE => {}
            Event::SpeedLimit(message) => {
                let limit = ForeignLimit::new(message.speed_limit, message.percentage);
                runtime.on_foreign_limit(limit, context);
            }
        }
    }

    fn begin_goal(&mut self, goal: Result<PlanRequest, PlanError>, cancel: Cancel) {
        // Counting from the time of day keeps a restarted node from using an id again.
        let least_id = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        let goal = goal.map(|goal| self.pending(goal, Purpose::Goal, cancel));
        self.runtime.on_goal(goal, least_id, &self.context);
        // The old goal's client is told now, before the new one's takes its place.
        self.carry_out_effects();
    }

    /// Makes the stop that is due on `tour` the robot's goal.
    pub fn send_to_next_stop(&mut self, tour: &mut WaypointTour) {
        if let Some(stop) = tour.take_due() {
            self.begin_goal(Ok(PlanRequest::from_goal(stop)), Cancel::default());
        }
    }

    fn begin_query(&mut self, request: PlanRequest) {
        let nav2 = &self.context.settings.nav2;
        let purpose = match request.client {
            Client::MakePlan(_) | Client::WaypointPath(_) => Purpose::Query,
            _ if nav2.enabled && request.start.is_none() => Purpose::ControllerPath,
            _ => Purpose::SteadyQuery,
        };
        let (flaw, cancel) = (request.flaw(), request.client.cancel_flag());
        let mut query = self.pending(request, purpose, cancel);
        if nav2.enabled && purpose != Purpose::Query {
            query = query.with_second_try(self.context.now(), Duration::from_secs_f64(nav2.costmap_wait));
        }
        self.runtime.on_query(query, flaw, &self.context);
    }

    fn pending(&self, request: PlanRequest, purpose: Purpose, cancel: Cancel) -> PendingRequest<Context> {
        let deadline = Instant::now() + Duration::from_secs_f64(self.context.settings.node.wait);
        PendingRequest::new(request, purpose, cancel, deadline)
    }

    /// Sends each scan whose transforms have arrived towards the obstacle layer.
    fn forward_scans(&mut self) {
        let Context { settings, clock, frames, maps, .. } = &self.context;
        for sweep in self.scans.take_sweeps(frames, &settings.node.map_frame, settings, clock.now()) {
            if maps.missing().is_none() {
                self.runtime.on_change(Change::Sweep(sweep));
            }
        }
    }

    fn take_body(&mut self, body: Result<Body, String>) {
        match body {
            Ok(body) => {
                self.footprint_fault = None;
                self.runtime.on_change(Change::Edit(Edit::Body(body)));
            }
            Err(fault) => self.refuse_footprint(fault),
        }
    }

    pub fn refuse_footprint(&mut self, fault: String) {
        if self.footprint_fault.as_ref() != Some(&fault) {
            self.publishers.log.warn(self.footprint_fault.insert(fault));
        }
    }

    fn refuse_mask(&mut self, kind: MaskKind, fault: String) {
        self.publishers.complain(&format!("refused a {kind} mask: {fault}"));
        self.context.masks.refuse(kind, fault);
    }
}
