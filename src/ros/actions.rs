//! Nav2's three actions: their goals as events, and Clearway's answers as their results.

use r2r::geometry_msgs::msg::PoseStamped;
use r2r::nav2_msgs::action::{
    ComputePathThroughPoses as ThroughPoses, ComputePathToPose as ToPose, NavigateToPose,
};
use r2r::std_msgs::msg::Header;

use super::action::{self, Handler, Ticket};
use super::events::Event;
use super::order::{Answer, Refusal};
use crate::config::Config;
use crate::model::{Cancel, Status};
use crate::ros::common::clock::NodeClock;
use crate::ros::common::convert;
use crate::ros::common::subscriptions::{Events, Subscriptions};

/// The codes of `ComputePathToPose`.
pub const UNKNOWN: u16 = 200;
const TF_ERROR: u16 = 202;
const START_OUTSIDE_MAP: u16 = 203;
const GOAL_OUTSIDE_MAP: u16 = 204;
const GOAL_OCCUPIED: u16 = 206;
const TIMEOUT: u16 = 207;
const NO_VALID_PATH: u16 = 208;
const NO_VIAPOINTS_GIVEN: u16 = 209;
/// Those of `ComputePathThroughPoses` are this much higher.
const THROUGH_POSES: u16 = 100;

/// Who waits for a path.
pub enum Asker {
    ToPose(Ticket<ToPose::Action>),
    ThroughPoses(Ticket<ThroughPoses::Action>),
}

/// A goal of either planning action.
pub struct Question {
    pub asker: Asker,
    /// `None` for where the robot is.
    pub start: Option<PoseStamped>,
    pub goals: Vec<PoseStamped>,
}

/// Serves the actions under the name of `main`. They get a hidden node of their own, because r2r
/// spins a whole node on one thread, and reading a large map there takes longer than Nav2 waits.
pub fn listen(main: &r2r::Node, config: &Config, clock: &NodeClock) -> r2r::Result<Events<Event>> {
    let hidden = format!("_{}_actions", main.name()?);
    let mut subscriptions =
        Subscriptions::new(r2r::Node::create(r2r::Context::create()?, &hidden, &main.namespace()?)?);
    let prefix = main.fully_qualified_name()?;
    let name = |action| format!("{prefix}/{action}");
    let (cancelled, stopped) = (|| Event::ActionCancelled, || "the planner was stopped".to_owned());

    let to_pose = Handler::<ToPose::Action, _> {
        accepted: |ToPose::Goal { goal, start, use_start, .. }, ticket| {
            let (asker, start) = (Asker::ToPose(ticket), use_start.then_some(start));
            Event::ComputePath(Question { asker, start, goals: vec![goal] })
        },
        cancelled,
        unanswered: ToPose::Result { error_code: UNKNOWN, error_msg: stopped(), ..Default::default() },
    };
    action::serve(&mut subscriptions, &name("compute_path_to_pose"), clock.clone(), to_pose)?;

    let error_code = UNKNOWN + THROUGH_POSES;
    let through_poses = Handler::<ThroughPoses::Action, _> {
        accepted: |ThroughPoses::Goal { goals, start, use_start, .. }, ticket| {
            let (asker, start) = (Asker::ThroughPoses(ticket), use_start.then_some(start));
            Event::ComputePath(Question { asker, start, goals })
        },
        cancelled,
        unanswered: ThroughPoses::Result { error_code, error_msg: stopped(), ..Default::default() },
    };
    action::serve(&mut subscriptions, &name("compute_path_through_poses"), clock.clone(), through_poses)?;

    if !config.nav2.enabled {
        let navigate = Handler::<NavigateToPose::Action, _> {
            accepted: |goal, ticket| Event::Goal(goal.pose, Some(ticket)),
            cancelled,
            unanswered: NavigateToPose::Result { error_code: UNKNOWN, error_msg: stopped() },
        };
        action::serve(&mut subscriptions, &name("navigate_to_pose"), clock.clone(), navigate)?;
    }
    Ok(subscriptions.spin())
}

impl Asker {
    pub fn cancel_flag(&self) -> Cancel {
        match self {
            Self::ToPose(ticket) => ticket.cancel.clone(),
            Self::ThroughPoses(ticket) => ticket.cancel.clone(),
        }
    }

    pub fn answer(self, header: Header, Answer { outcome, planning_time }: &Answer) {
        let path = convert::path_message(header, outcome.as_deref().ok());
        let planning_time = convert::duration_message(*planning_time);
        let refusal = outcome.as_ref().err();
        let error_msg = refusal.map(describe).unwrap_or_default();
        match self {
            Self::ToPose(ticket) => {
                let error_code = refusal.map_or(0, code);
                ticket.finish(outcome.is_ok(), ToPose::Result { path, planning_time, error_code, error_msg });
            }
            Self::ThroughPoses(ticket) => {
                let error_code = refusal.map_or(0, |refusal| code(refusal) + THROUGH_POSES);
                let result = ThroughPoses::Result { path, planning_time, error_code, error_msg };
                ticket.finish(outcome.is_ok(), result);
            }
        }
    }
}

/// The true cause, which the code may hide.
pub fn describe(refusal: &Refusal) -> String {
    format!("{}: {refusal}", refusal.status())
}

/// The code that NavFn would give, since a behavior tree runs recoveries only for some.
pub fn code(refusal: &Refusal) -> u16 {
    match refusal {
        Refusal::GoalInWall(_) => GOAL_OCCUPIED,
        Refusal::Planner(failure) => match failure.status() {
            Status::StartOutsideMap => START_OUTSIDE_MAP,
            Status::GoalOutsideMap => GOAL_OUTSIDE_MAP,
            Status::StartOccupied | Status::GoalOccupied | Status::NoPath => NO_VALID_PATH,
            Status::Timeout => TIMEOUT,
            Status::Ok | Status::Cancelled => UNKNOWN,
        },
        Refusal::Transform(_) => TF_ERROR,
        Refusal::NoMap(_) | Refusal::BadMap(_) | Refusal::NoMask(_) => TIMEOUT,
        Refusal::NoGoals => NO_VIAPOINTS_GIVEN,
        _ => UNKNOWN,
    }
}

/// Whether clearing the costmap might have opened a way.
pub fn is_shut_in(refusal: &Refusal) -> bool {
    matches!(code(refusal), GOAL_OCCUPIED | NO_VALID_PATH)
}
