//! All that the node says: topics, diagnostics and the log.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use r2r::clearway::msg::{self as own, WaypointPath};
use r2r::diagnostic_msgs::msg::{DiagnosticArray, DiagnosticStatus};
use r2r::nav_msgs::msg as nav;
use r2r::nav2_msgs::msg::SpeedLimit;
use r2r::rcl_interfaces::msg::ParameterEvent;
use r2r::std_msgs::msg::Header;
use r2r::visualization_msgs::msg::MarkerArray;
use r2r::{Publisher, QosProfile, WrappedTypesupport};

use super::markers;
use super::roads::RoadView;
use crate::certify::Plan;
use crate::geometry::Point;
use crate::io::NodeSettings;
use crate::map::OccupancyGrid;
use crate::nav2::error_codes::describe;
use crate::perceive::Track;
use crate::ros::common::clock::NodeClock;
use crate::ros::common::convert;
use crate::ros::common::log::{Health, Log};
use crate::ros::common::parameter_events::ParameterEvents;
use crate::ros::common::planned_robot;
use crate::ros::common::subscriptions::LATCHED;
use crate::runtime::{Answer, GoalStatus, PlanError};

/// What Nav2's controllers take to mean that there is no limit.
const NO_LIMIT: f64 = 0.0;
/// The `header.frame_id` of a speed limit, which tells it from those of other writers.
pub const SIGNATURE: &str = "clearway";
/// The least time between complaints about a stream of bad messages.
const QUIET: Duration = Duration::from_secs(5);

pub struct Publishers {
    node_name: String,
    pub log: Log,
    parameter_events: ParameterEvents,
    robot: Publisher<ParameterEvent>,
    map_frame: String,
    clock: NodeClock,
    plan: Publisher<nav::Path>,
    waypoints: Publisher<WaypointPath>,
    markers: Publisher<MarkerArray>,
    cause: Publisher<MarkerArray>,
    roads: Publisher<MarkerArray>,
    tracks: Publisher<MarkerArray>,
    obstacles: Publisher<nav::GridCells>,
    status: Publisher<own::GoalStatus>,
    speed_limit: Publisher<SpeedLimit>,
    /// Only for a map that comes from a file.
    map: Option<Publisher<nav::OccupancyGrid>>,
    diagnostics: Publisher<DiagnosticArray>,
    last_answer: Health,
    last_complaint: Option<Instant>,
}

impl Publishers {
    pub fn new(node: &mut r2r::Node, settings: &NodeSettings, clock: NodeClock) -> r2r::Result<Self> {
        // In a Nav2 stack, `plan` is planner_server's.
        let plan = if settings.nav2.enabled { "~/plan" } else { "plan" };
        let publishers = Self {
            node_name: node.fully_qualified_name()?,
            log: Log::of(node)?,
            parameter_events: ParameterEvents::new(node, settings)?,
            robot: node.create_publisher(&format!("~/{}", planned_robot::TOPIC), LATCHED)?,
            map_frame: convert::frame_name(&settings.node.map_frame).to_owned(),
            clock,
            plan: node.create_publisher(plan, LATCHED)?,
            waypoints: node.create_publisher("plan_waypoints", LATCHED)?,
            markers: node.create_publisher("plan_markers", LATCHED)?,
            cause: node.create_publisher("~/cause", LATCHED)?,
            roads: node.create_publisher("~/roads", LATCHED)?,
            tracks: node.create_publisher("~/tracks", QosProfile::default())?,
            obstacles: node.create_publisher("~/obstacles", QosProfile::default())?,
            status: node.create_publisher("goal_status", LATCHED)?,
            speed_limit: node.create_publisher("speed_limit", QosProfile::default())?,
            map: (!settings.config.map.file.is_empty())
                .then(|| node.create_publisher("map", LATCHED))
                .transpose()?,
            diagnostics: node.create_publisher("/diagnostics", QosProfile::default())?,
            last_answer: Health::Ok("nothing has been asked yet".into()),
            last_complaint: None,
        };
        publishers.publish_robot(settings);
        Ok(publishers)
    }

    /// Tells the follower and other listeners of the `settings` that are now in force.
    pub fn announce(&mut self, settings: &NodeSettings) {
        if self.parameter_events.update(settings) {
            self.publish_robot(settings);
        }
    }

    fn publish_robot(&self, settings: &NodeSettings) {
        let (stamp, node) = (self.clock.stamp(), self.node_name.clone());
        let new_parameters = planned_robot::parameters(settings);
        self.publish(&self.robot, &ParameterEvent { stamp, node, new_parameters, ..Default::default() });
    }

    /// Gives the robot a plan, or the empty path and the reason. A query's was logged as it was answered.
    pub fn publish_plan(&mut self, goal_id: Option<u64>, answer: &Answer) {
        if goal_id.is_some() {
            self.log_answer(answer);
        }
        let waypoints = convert::waypoints_message(self.header(), goal_id.unwrap_or_default(), answer);
        self.publish_path(&waypoints, answer.outcome.as_deref().ok());
    }

    /// Gives the robot the empty path, because its goal is over.
    pub fn clear_plan(&mut self, goal_id: Option<u64>, status: String, message: String) {
        self.log.inform(&message);
        self.publish(&self.cause, &markers::replacing_all(&self.map_frame, std::iter::empty()));
        self.last_answer = Health::Ok(message.clone());
        let (header, goal_id) = (self.header(), goal_id.unwrap_or_default());
        self.publish_path(&WaypointPath { header, goal_id, status, message, ..Default::default() }, None);
    }

    fn publish_path(&self, waypoints: &WaypointPath, plan: Option<&Plan>) {
        self.publish(&self.waypoints, waypoints);
        self.publish(&self.plan, &convert::path_message(waypoints.header.clone(), plan));
        self.publish(&self.markers, &markers::message(&self.map_frame, plan));
    }

    /// Draws `view`, and logs those of its notes that the one shown `before` did not have.
    pub fn show_roads(&self, view: &RoadView, before: &RoadView) {
        let known: HashSet<_> = before.notes.iter().collect();
        view.notes.iter().filter(|note| !known.contains(note)).for_each(|note| self.log.warn(note));
        self.publish(&self.roads, &view.message(&self.map_frame));
    }

    /// Draws what moves and the obstacle layer, for whoever is watching.
    pub fn show_surroundings(&self, tracks: &[Track], obstacles: &[Point], resolution: f64) {
        if self.tracks.get_inter_process_subscription_count().is_ok_and(|count| count > 0) {
            self.publish(&self.tracks, &markers::tracks(&self.map_frame, tracks));
        }
        if self.obstacles.get_inter_process_subscription_count().is_ok_and(|count| count > 0) {
            let (cells, side) = (obstacles.iter().copied().map(markers::raised).collect(), resolution as f32);
            let header = self.header();
            self.publish(
                &self.obstacles,
                &nav::GridCells { header, cell_width: side, cell_height: side, cells },
            );
        }
    }

    pub fn publish_status(&self, status: &GoalStatus) {
        let message = own::GoalStatus {
            header: self.header(),
            goal_id: status.id,
            state: status.state.to_string(),
            cause: status.cause.as_ref().map(PlanError::status).unwrap_or_default(),
            message: status.message.clone(),
            remaining_distance: status.remaining_distance,
            remaining_time: status.remaining_time,
        };
        self.publish(&self.status, &message);
    }

    pub fn limit_speed(&self, limit: Option<f64>) {
        let header = Header { stamp: self.clock.stamp(), frame_id: SIGNATURE.into() };
        let speed_limit = limit.unwrap_or(NO_LIMIT);
        self.publish(&self.speed_limit, &SpeedLimit { header, percentage: false, speed_limit });
    }

    /// Tells the log and diagnostics, and marks what is in the way.
    pub fn log_answer(&mut self, answer: &Answer) {
        self.publish(&self.cause, &markers::cause(&self.map_frame, answer));
        self.last_answer = match &answer.outcome {
            Ok(plan) => {
                let figures = format!("planned {:.2} m in {:.1?}", plan.length, answer.planning_time);
                let summary = [vec![figures], plan.notes()].concat().join("; ");
                self.log.inform(&summary);
                Health::Ok(summary)
            }
            Err(error) => {
                let summary = describe(error);
                self.log.warn(&summary);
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

    /// Warns, unless it has just done so.
    pub fn complain(&mut self, text: &str) {
        if self.last_complaint.is_none_or(|last| last.elapsed() > QUIET) {
            self.last_complaint = Some(Instant::now());
            self.log.warn(text);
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
            self.log.warn(&format!("could not publish: {error}"));
        }
    }
}
