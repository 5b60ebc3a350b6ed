//! A request for a plan as ROS delivers it, and what comes of it.

use std::time::Duration;

use r2r::ServiceRequest;
use r2r::geometry_msgs::msg::PoseStamped;
use r2r::nav_msgs::srv::GetPlan;
use tokio::time::Instant;

use super::tf::{Frames, TfError};
use crate::config::NodeConfig;
use crate::{Cancel, Failure, Plan, Request};

/// Who asked, and so where the answer goes.
pub enum Client {
    /// `goal_pose`: the robot is to go there, so the goal is followed and its plans are published.
    Robot,
    /// `make_plan`: only a question, whose answer must not move the robot.
    Service(Box<ServiceRequest<GetPlan::Service>>),
}

pub struct Order {
    pub client: Client,
    pub cancel: Cancel,
    /// When it stops waiting for a map or a transform.
    pub deadline: Instant,
    /// Takes the place of `goal.tolerance`.
    pub tolerance: Option<f64>,
    /// `None` for wherever the robot is when planning begins.
    start: Option<PoseStamped>,
    goal: PoseStamped,
}

impl Order {
    pub fn from_goal(goal: PoseStamped, node: &NodeConfig) -> Self {
        let deadline = Instant::now() + Duration::from_secs_f64(node.wait);
        Self {
            client: Client::Robot,
            cancel: Cancel::default(),
            deadline,
            tolerance: None,
            start: None,
            goal,
        }
    }

    pub fn from_call(call: ServiceRequest<GetPlan::Service>, node: &NodeConfig) -> Self {
        let GetPlan::Request { start, goal, tolerance } = call.message.clone();
        let tolerance = (tolerance != 0.0).then_some(tolerance.into());
        Self {
            client: Client::Service(Box::new(call)),
            tolerance,
            start: Some(start),
            ..Self::from_goal(goal, node)
        }
    }

    /// The same request in the map frame.
    pub fn request(&self, frames: &Frames, node: &NodeConfig, now: Duration) -> Result<Request, TfError> {
        let start = match &self.start {
            Some(start) => frames.place(start, node, now)?,
            None => frames.robot(node, now)?,
        };
        let goal = frames.place(&self.goal, node, now)?;
        Ok(Request { cancel: self.cancel.clone(), ..Request::new(start, goal) })
    }
}

/// Why an order gave no plan.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(transparent)]
    Planner(#[from] Failure),
    #[error(transparent)]
    Transform(#[from] TfError),
    #[error("there is no map yet; publish one on the topic map, or set map.file")]
    NoMap,
    #[error("there is no map, because the last one was refused: {0}")]
    BadMap(String),
    #[error("{0}")]
    NoMask(String),
    #[error("the follower gave up: {0}")]
    Abandoned(String),
    #[error("the request's tolerance is refused: {0}")]
    BadTolerance(String),
    #[error("too many requests are waiting")]
    Busy,
    #[error("the plan was withdrawn: since the map or a parameter changed, it no longer keeps its distance")]
    Withdrawn,
}

impl Refusal {
    pub fn status(&self) -> String {
        match self {
            Self::Planner(failure) => return failure.status().to_string(),
            Self::Transform(_) => "no_transform",
            Self::NoMap | Self::BadMap(_) => "no_map",
            Self::NoMask(_) => "no_mask",
            Self::Abandoned(_) => "abandoned",
            Self::BadTolerance(_) => "bad_request",
            Self::Busy => "busy",
            Self::Withdrawn => "withdrawn",
        }
        .to_owned()
    }
}

pub struct Answer {
    pub outcome: Result<Plan, Refusal>,
    pub planning_time: Duration,
}

impl From<Refusal> for Answer {
    fn from(refusal: Refusal) -> Self {
        Self { outcome: Err(refusal), planning_time: Duration::ZERO }
    }
}
