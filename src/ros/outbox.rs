//! All that the node says: topics, answers, diagnostics and the log.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use r2r::clearway::msg::{GoalStatus, WaypointPath};
use r2r::diagnostic_msgs::msg::{DiagnosticArray, DiagnosticStatus};
use r2r::nav_msgs::msg as nav;
use r2r::nav_msgs::srv::GetPlan;
use r2r::nav2_msgs::msg::SpeedLimit;
use r2r::std_msgs::msg::Header;
use r2r::visualization_msgs::msg::MarkerArray;
use r2r::{Publisher, QosProfile, ServiceRequest, WrappedTypesupport};

use super::markers;
use super::order::Answer;
use super::roads::RoadView;
use crate::certify::Plan;
use crate::map::OccupancyGrid;
use crate::ros::common::arguments::Settings;
use crate::ros::common::clock::NodeClock;
use crate::ros::common::convert;
use crate::ros::common::log::{Health, printable};
use crate::ros::common::subscriptions::{LATCHED, respond};

/// What Nav2's controllers take to mean that there is no limit.
pub const NO_LIMIT: f64 = 0.0;
/// The `header.frame_id` of a speed limit, which tells it from those of other writers.
pub const SIGNATURE: &str = "clearway";
/// The least time between complaints about a stream of bad messages.
const QUIET: Duration = Duration::from_secs(5);

pub struct Outbox {
    node_name: String,
    logger: String,
    map_frame: String,
    pub clock: NodeClock,
    plan: Publisher<nav::Path>,
    waypoints: Publisher<WaypointPath>,
    markers: Publisher<MarkerArray>,
    roads: Publisher<MarkerArray>,
    status: Publisher<GoalStatus>,
    speed_limit: Publisher<SpeedLimit>,
    /// Only for a map that comes from a file.
    map: Option<Publisher<nav::OccupancyGrid>>,
    diagnostics: Publisher<DiagnosticArray>,
    is_limiting: bool,
    last_answer: Health,
    last_complaint: Option<Instant>,
}

impl Outbox {
    pub fn new(node: &mut r2r::Node, Settings { config, use_sim_time }: &Settings) -> r2r::Result<Self> {
        // In a Nav2 stack, `plan` is planner_server's.
        let plan = if config.nav2.enabled { "~/plan" } else { "plan" };
        Ok(Self {
            node_name: node.fully_qualified_name()?,
            logger: node.logger().to_owned(),
            map_frame: convert::frame_name(&config.node.map_frame).to_owned(),
            clock: NodeClock::new(*use_sim_time),
            plan: node.create_publisher(plan, LATCHED)?,
            waypoints: node.create_publisher("plan_waypoints", LATCHED)?,
            markers: node.create_publisher("plan_markers", LATCHED)?,
            roads: node.create_publisher("~/roads", LATCHED)?,
            status: node.create_publisher("goal_status", LATCHED)?,
            speed_limit: node.create_publisher("speed_limit", QosProfile::default())?,
            map: (!config.map.file.is_empty()).then(|| node.create_publisher("map", LATCHED)).transpose()?,
            diagnostics: node.create_publisher("/diagnostics", QosProfile::default())?,
            is_limiting: false,
            last_answer: Health::Ok("nothing has been asked yet".into()),
            last_complaint: None,
        })
    }

    /// The time on the clock that stamps messages, which may be a simulator's.
    pub fn now(&self) -> Duration {
        self.clock.now()
    }

    pub fn answer_call(&mut self, call: ServiceRequest<GetPlan::Service>, answer: &Answer) {
        self.note(answer);
        let plan = convert::path_message(self.header(), answer.outcome.as_deref().ok());
        respond(call, GetPlan::Response { plan });
    }

    /// Gives the robot a plan, or the empty path and the reason.
    pub fn publish_answer(&mut self, goal_id: u64, answer: &Answer) {
        self.note(answer);
        self.show(goal_id, answer);
    }

    /// The same, with nothing said in the log.
    pub fn show(&self, goal_id: u64, answer: &Answer) {
        self.publish_plan(
            &convert::waypoints_message(self.header(), goal_id, answer),
            answer.outcome.as_deref().ok(),
        );
    }

    /// Gives the robot the empty path, because its goal is over.
    pub fn retire_plan(&mut self, goal_id: u64, status: String, message: &str) {
        self.inform(message);
        self.last_answer = Health::Ok(message.into());
        let (header, message) = (self.header(), message.into());
        self.publish_plan(&WaypointPath { header, goal_id, status, message, ..Default::default() }, None);
    }

    fn publish_plan(&self, waypoints: &WaypointPath, plan: Option<&Plan>) {
        self.publish(&self.waypoints, waypoints);
        self.publish(&self.plan, &convert::path_message(waypoints.header.clone(), plan));
        self.publish(&self.markers, &markers::message(&self.map_frame, plan));
    }

    /// Draws `view`, and logs those of its notes that the one shown `before` did not have.
    pub fn show_roads(&self, view: &RoadView, before: &RoadView) {
        let known: HashSet<_> = before.notes.iter().collect();
        view.notes.iter().filter(|note| !known.contains(note)).for_each(|note| self.warn(note));
        self.publish(&self.roads, &view.message(&self.map_frame));
    }

    pub fn publish_status(&self, status: GoalStatus) {
        self.publish(&self.status, &status);
    }

    pub fn limit_speed(&mut self, speed_limit: f64) {
        self.is_limiting = speed_limit != NO_LIMIT;
        let header = Header { stamp: self.clock.stamp(), frame_id: SIGNATURE.into() };
        self.publish(&self.speed_limit, &SpeedLimit { header, percentage: false, speed_limit });
    }

    /// Says nothing unless this node has set a limit, since others write to the topic too.
    pub fn lift_speed_limit(&mut self) {
        if self.is_limiting {
            self.limit_speed(NO_LIMIT);
        }
    }

    /// Tells the log and diagnostics.
    pub fn note(&mut self, answer: &Answer) {
        self.last_answer = match &answer.outcome {
            Ok(plan) => {
                let figures = format!("planned {:.2} m in {:.1?}", plan.length, answer.planning_time);
                let summary = [vec![figures], plan.notes()].concat().join("; ");
                self.inform(&summary);
                Health::Ok(summary)
            }
            Err(refusal) => {
                let summary = format!("{}: {refusal}", refusal.status());
                self.warn(&summary);
                Health::Warn(summary)
            }
        };
    }

    /// Publishes `grid`, unless it came from the topic.
    pub fn share_map(&self, grid: &OccupancyGrid) {
        if let Some(publisher) = &self.map {
            self.publish(publisher, &convert::grid_message(self.header(), grid));
        }
    }

    pub fn diagnose(&self, parts: impl IntoIterator<Item = (&'static str, Health)>) {
        let status = |(part, health)| {
            let (level, message) = match health {
                Health::Ok(message) => (DiagnosticStatus::OK as u8, message),
                Health::Warn(message) => (DiagnosticStatus::WARN as u8, message),
                Health::Error(message) => (DiagnosticStatus::ERROR as u8, message),
            };
            let name = format!("{}: {part}", self.node_name.trim_start_matches('/'));
            DiagnosticStatus { level, name, message, hardware_id: "none".into(), values: Vec::new() }
        };
        let parts = parts.into_iter().chain([("planning", self.last_answer.clone())]);
        self.publish(
            &self.diagnostics,
            &DiagnosticArray { header: self.header(), status: parts.map(status).collect() },
        );
    }

    pub fn inform(&self, text: &str) {
        r2r::log_info!(&self.logger, "{}", printable(text));
    }

    pub fn warn(&self, text: &str) {
        r2r::log_warn!(&self.logger, "{}", printable(text));
    }

    /// Warns, unless it has just done so.
    pub fn complain(&mut self, text: &str) {
        if self.last_complaint.is_none_or(|last| last.elapsed() > QUIET) {
            self.last_complaint = Some(Instant::now());
            self.warn(text);
        }
    }

    pub fn header(&self) -> Header {
        Header { stamp: self.clock.stamp(), frame_id: self.map_frame.clone() }
    }

    fn publish<Message: WrappedTypesupport + 'static>(
        &self,
        publisher: &Publisher<Message>,
        message: &Message,
    ) {
        if let Err(error) = publisher.publish(message) {
            self.warn(&format!("could not publish: {error}"));
        }
    }
}
