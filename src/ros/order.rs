//! A request for a plan as ROS delivers it, and what comes of it.

use std::sync::Arc;
use std::time::Duration;

use r2r::ServiceRequest;
use r2r::geometry_msgs::msg::PoseStamped;
use r2r::nav_msgs::srv::GetPlan;
use tokio::time::Instant;

use super::actions::{Asker, Question};
use crate::certify::Plan;
use crate::config::{Config, NodeConfig};
use crate::model::{Cancel, Failure, Pose, Request};
use crate::planner::Panic;
use crate::ros::common::convert::{self, check_frame};
use crate::ros::common::tf::{Frames, TfError};
use crate::route::roads::{Places, UnknownPlace};

/// The most poses that one request may pass through.
const MOST_GOALS: usize = 10_000;

/// Who asked, and so where the answer goes.
pub enum Client {
    /// `goal_pose` or `NavigateToPose`: the robot is to go there, so its plans are published.
    Robot,
    /// `make_plan`: only a question, whose answer must not move the robot.
    Service(Box<ServiceRequest<GetPlan::Service>>),
    /// A planning action: a question too, which is likely to be asked again as the robot drives.
    Action(Asker),
}

/// A time on both clocks.
#[derive(Clone, Copy)]
pub struct Moment {
    pub wall: Instant,
    pub stamp: Duration,
}

/// Leave to plan again, on a costmap that is newer than the request.
#[derive(Clone, Copy)]
pub struct SecondTry {
    pub asked: Moment,
    /// When it stops waiting for that costmap.
    pub deadline: Instant,
}

pub struct Order {
    pub client: Client,
    pub cancel: Cancel,
    /// When it stops waiting for a map or a transform.
    pub deadline: Instant,
    /// Takes the place of `goal.tolerance`.
    pub tolerance: Option<f64>,
    pub second_try: Option<SecondTry>,
    /// On plans that a change overtook.
    pub time_spent: Duration,
    /// `None` for wherever the robot is when planning begins.
    start: Option<PoseStamped>,
    /// The via points, and then the goal.
    goals: Vec<PoseStamped>,
}

impl Order {
    fn new(client: Client, goals: Vec<PoseStamped>, cancel: Cancel, node: &NodeConfig) -> Self {
        let deadline = Instant::now() + Duration::from_secs_f64(node.wait);
        Self {
            client,
            cancel,
            deadline,
            tolerance: None,
            second_try: None,
            time_spent: Duration::ZERO,
            start: None,
            goals,
        }
    }

    pub fn from_goal(goal: PoseStamped, cancel: Cancel, node: &NodeConfig) -> Self {
        Self::new(Client::Robot, vec![goal], cancel, node)
    }

    pub fn from_place(Pose { position, yaw }: Pose, cancel: Cancel, node: &NodeConfig) -> Self {
        let mut pose = convert::pose(position, yaw.unwrap_or_default());
        if yaw.is_none() {
            // An all-zero quaternion means any heading.
            pose.orientation.w = 0.0;
        }
        Self::from_goal(PoseStamped { pose, ..Default::default() }, cancel, node)
    }

    pub fn from_call(call: ServiceRequest<GetPlan::Service>, node: &NodeConfig) -> Self {
        let GetPlan::Request { start, goal, tolerance } = call.message.clone();
        let tolerance = (tolerance != 0.0).then_some(tolerance.into());
        let order = Self::new(Client::Service(Box::new(call)), vec![goal], Cancel::default(), node);
        Self { tolerance, start: Some(start), ..order }
    }

    pub fn from_question(Question { asker, start, goals }: Question, config: &Config, now: Duration) -> Self {
        let (asked, cancel) = (Moment { wall: Instant::now(), stamp: now }, asker.cancel_flag());
        let deadline = asked.wall + Duration::from_secs_f64(config.nav2.costmap_wait);
        let second_try = config.nav2.enabled.then_some(SecondTry { asked, deadline });
        Self { start, second_try, ..Self::new(Client::Action(asker), goals, cancel, &config.node) }
    }

    /// The same order, for another attempt after `time_spent` in all.
    pub fn after(self, time_spent: Duration) -> Self {
        Self { time_spent, ..self }
    }

    pub fn is_question(&self) -> bool {
        !matches!(self.client, Client::Robot)
    }

    pub fn starts_at_robot(&self) -> bool {
        self.start.is_none()
    }

    /// What no amount of waiting would mend.
    pub fn flaw(&self) -> Option<Refusal> {
        match self.goals.len() {
            0 => Some(Refusal::NoGoals),
            1..=MOST_GOALS => None,
            count => Some(Refusal::TooManyGoals(count)),
        }
    }

    /// The same request in the map frame. A pose whose frame is a place's name stands for that place.
    pub fn request(
        &self,
        frames: &Frames,
        places: &Places,
        node: &NodeConfig,
        now: Duration,
    ) -> Result<Request, Refusal> {
        let place = |pose: &PoseStamped| {
            let is_in_map_frame = check_frame(&pose.header, &node.map_frame).is_ok();
            let named = (!is_in_map_frame).then(|| places.get(&pose.header.frame_id)).flatten();
            named.map_or_else(|| frames.place(pose, node, now), |place| Ok(place.pose))
        };
        let start = self.start.as_ref().map_or_else(|| frames.robot(node, now), place)?;
        let (goal, via) = self.goals.split_last().ok_or(Refusal::NoGoals)?;
        let via: Vec<_> = via.iter().map(|pose| Ok(place(pose)?.position)).collect::<Result<_, TfError>>()?;
        let goal = place(goal)?;
        let exact =
            via.iter().copied().chain([goal.position]).filter(|&at| places.at(at).is_some()).collect();
        Ok(Request { via, exact, cancel: self.cancel.clone(), ..Request::new(start, goal) })
    }
}

/// Why an order gave no plan.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(transparent)]
    Planner(#[from] Failure),
    /// The goal's own cell is blocked, and the goal may not move.
    #[error(transparent)]
    GoalInWall(Failure),
    #[error(transparent)]
    Transform(#[from] TfError),
    #[error(transparent)]
    Panic(#[from] Panic),
    #[error(transparent)]
    UnknownPlace(#[from] UnknownPlace),
    #[error("there is no map yet; {0}")]
    NoMap(&'static str),
    #[error("there is no map, because the last one was refused: {0}")]
    BadMap(String),
    #[error("{0}")]
    NoMask(String),
    #[error("the follower gave up: {0}")]
    Abandoned(String),
    #[error("the request's tolerance is refused: {0}")]
    BadTolerance(String),
    #[error("the request has no goals")]
    NoGoals,
    #[error("the request has {0} goals, over the limit of {MOST_GOALS}")]
    TooManyGoals(usize),
    #[error("too many requests are waiting")]
    Busy,
    #[error("the plan was withdrawn: since the map or a parameter changed, it no longer keeps its distance")]
    Withdrawn,
    #[error("the plan was withdrawn: the clock has jumped back")]
    Rewound,
    #[error("the plan was withdrawn: a change is taking longer than follow.planner_timeout to check")]
    Unchecked,
}

impl Refusal {
    pub fn status(&self) -> String {
        match self {
            Self::Planner(failure) | Self::GoalInWall(failure) => return failure.status().to_string(),
            Self::Transform(_) => "no_transform",
            Self::NoMap(_) | Self::BadMap(_) => "no_map",
            Self::UnknownPlace(_) => "unknown_place",
            Self::NoMask(_) => "no_mask",
            Self::Abandoned(_) => "abandoned",
            Self::BadTolerance(_) | Self::NoGoals | Self::TooManyGoals(_) => "bad_request",
            Self::Panic(_) => "internal_error",
            Self::Busy => "busy",
            Self::Withdrawn | Self::Rewound | Self::Unchecked => "withdrawn",
        }
        .to_owned()
    }
}

pub struct Answer {
    pub outcome: Result<Arc<Plan>, Refusal>,
    pub planning_time: Duration,
}

impl From<Refusal> for Answer {
    fn from(refusal: Refusal) -> Self {
        Self { outcome: Err(refusal), planning_time: Duration::ZERO }
    }
}
