//! A request for a plan as ROS delivers it.

use std::time::Duration;

use r2r::ServiceRequest;
use r2r::clearway::srv::GetWaypointPath;
use r2r::geometry_msgs::msg::PoseStamped;
use r2r::nav_msgs::srv::GetPlan;
use r2r::nav2_msgs::action::{ComputePathThroughPoses as ThroughPoses, ComputePathToPose as ToPose};
use r2r::std_msgs::msg::Header;

use super::action_server::GoalHandle;
use crate::config::{Config, Value};
use crate::io::NodeConfig;
use crate::model::{Cancel, Pose, Request};
use crate::nav2::error_codes::{THROUGH_POSES, code, describe};
use crate::ros::common::convert::{self, check_frame};
use crate::ros::common::subscriptions::respond;
use crate::ros::common::tf::{TfBuffer, TfError};
use crate::route::roads::Places;
use crate::runtime::{Answer, MOST_GOALS, PlanError};

/// Who asked, and so where the answer goes.
pub enum Client {
    /// `goal_pose`, `goal_place` or an action that drives, whose plans are published.
    Robot,
    MakePlan(Box<ServiceRequest<GetPlan::Service>>),
    WaypointPath(Box<ServiceRequest<GetWaypointPath::Service>>),
    ToPose(GoalHandle<ToPose::Action>),
    ThroughPoses(GoalHandle<ThroughPoses::Action>),
}

pub struct PlanRequest {
    pub client: Client,
    /// `None` for wherever the robot is when planning begins.
    pub start: Option<PoseStamped>,
    /// The via points, and then the goal.
    pub goals: Vec<PoseStamped>,
}

impl PlanRequest {
    pub fn from_goal(goal: PoseStamped) -> Self {
        Self { client: Client::Robot, start: None, goals: vec![goal] }
    }

    pub fn from_place(Pose { position, yaw }: Pose) -> Self {
        let mut pose = convert::pose(position, yaw.unwrap_or_default());
        if yaw.is_none() {
            // An all-zero quaternion means any heading.
            pose.orientation.w = 0.0;
        }
        Self::from_goal(PoseStamped { pose, ..Default::default() })
    }

    pub fn from_call(call: ServiceRequest<GetPlan::Service>) -> Self {
        let GetPlan::Request { start, goal, .. } = call.message.clone();
        Self { client: Client::MakePlan(Box::new(call)), start: Some(start), goals: vec![goal] }
    }

    pub fn from_full_call(call: ServiceRequest<GetWaypointPath::Service>) -> Self {
        let GetWaypointPath::Request { goals, start, use_start, .. } = call.message.clone();
        Self { client: Client::WaypointPath(Box::new(call)), start: use_start.then_some(start), goals }
    }

    /// Takes the place of `goal.tolerance`.
    fn tolerance(&self) -> Option<f64> {
        let tolerance = match &self.client {
            Client::MakePlan(call) => call.message.tolerance.into(),
            Client::WaypointPath(call) => call.message.tolerance,
            _ => return None,
        };
        (tolerance != 0.0).then_some(tolerance)
    }

    /// What no amount of waiting would mend.
    pub fn flaw(&self) -> Option<PlanError> {
        let check = |tolerance| Config::default().set("goal.tolerance", &Value::Number(tolerance)).err();
        let why = match self.goals.len() {
            0 => return Some(PlanError::NoGoals),
            1..=MOST_GOALS => format!("the request's tolerance is refused: {}", check(self.tolerance()?)?),
            count => format!("the request has {count} goals, over the limit of {MOST_GOALS}"),
        };
        Some(PlanError::BadRequest(why))
    }

    /// A pose whose frame is a place's name stands for that place.
    pub fn in_map_frame(
        &self,
        frames: &TfBuffer,
        places: &Places,
        node: &NodeConfig,
        now: Duration,
    ) -> Result<Request, PlanError> {
        let place = |pose: &PoseStamped| {
            let is_in_map_frame = check_frame(&pose.header, &node.map_frame).is_ok();
            match (!is_in_map_frame).then(|| places.named(&pose.header.frame_id)) {
                Some(Ok(place)) => Ok(place.pose),
                unknown => frames.place(pose, node, now).map_err(|error| match (unknown, error) {
                    (Some(Err(unknown)), TfError::Missing { .. })
                        if !places.list().is_empty() && pose.pose.position == Default::default() =>
                    {
                        PlanError::UnknownPlace(format!(
                            "{unknown}; nor is there a transform from such a frame"
                        ))
                    }
                    (_, error) => error.into(),
                }),
            }
        };
        let start = self.start.as_ref().map_or_else(|| Ok(frames.robot(node, now)?), place)?;
        let (goal, via) = self.goals.split_last().ok_or(PlanError::NoGoals)?;
        let via: Vec<_> =
            via.iter().map(|pose| Ok(place(pose)?.position)).collect::<Result<_, PlanError>>()?;
        let goal = place(goal)?;
        let exact =
            via.iter().copied().chain([goal.position]).filter(|&at| places.at(at).is_some()).collect();
        let via = via.into_iter().map(Pose::from).collect();
        Ok(Request { via, exact, tolerance: self.tolerance(), ..Request::new(start, goal) })
    }
}

impl Client {
    /// The flag that it sets to cancel.
    pub fn cancel_flag(&self) -> Cancel {
        match self {
            Self::Robot | Self::MakePlan(_) | Self::WaypointPath(_) => Cancel::default(),
            Self::ToPose(handle) => handle.cancel.clone(),
            Self::ThroughPoses(handle) => handle.cancel.clone(),
        }
    }

    pub fn answer(self, header: Header, answer @ Answer { outcome, planning_time }: &Answer) {
        let path = convert::path_message(header.clone(), outcome.as_deref().ok());
        let planning_time = convert::duration_message(*planning_time);
        let error = outcome.as_ref().err();
        let error_msg = outcome.as_ref().map_or_else(describe, |plan| plan.notes().join("; "));
        match self {
            Self::Robot => {}
            Self::MakePlan(call) => respond(*call, GetPlan::Response { plan: path }),
            Self::WaypointPath(call) => {
                respond(
                    *call,
                    GetWaypointPath::Response { plan: convert::waypoints_message(header, 0, answer) },
                );
            }
            Self::ToPose(handle) => {
                let error_code = error.map_or(0, code);
                handle.finish(outcome.is_ok(), ToPose::Result { path, planning_time, error_code, error_msg });
            }
            Self::ThroughPoses(handle) => {
                let error_code = error.map_or(0, |error| code(error) + THROUGH_POSES);
                let result = ThroughPoses::Result { path, planning_time, error_code, error_msg };
                handle.finish(outcome.is_ok(), result);
            }
        }
    }
}
