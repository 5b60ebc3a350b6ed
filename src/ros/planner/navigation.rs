//! An open `NavigateToPose` or `NavigateThroughPoses` goal: its feedback and its result.

use std::time::Duration;

use r2r::geometry_msgs::msg::PoseStamped;
use r2r::nav2_msgs::action::{NavigateThroughPoses, NavigateToPose};
use r2r::std_msgs::msg::Header;

use super::action_server::GoalHandle;
use crate::model::{Cancel, Pose};
use crate::nav2::error_codes::{THROUGH_POSES, UNKNOWN, code, describe};
use crate::ros::common::convert::{self, duration_message, since_epoch};
use crate::runtime::{GoalState, GoalStatus, PlanError, Rewind};

pub enum Navigator {
    ToPose(GoalHandle<NavigateToPose::Action>),
    ThroughPoses(GoalHandle<NavigateThroughPoses::Action>),
}

impl Navigator {
    pub fn cancel_flag(&self) -> Cancel {
        match self {
            Self::ToPose(handle) => handle.cancel.clone(),
            Self::ThroughPoses(handle) => handle.cancel.clone(),
        }
    }

    pub fn refuse(self, error: &PlanError) {
        self.finish(code(error), describe(error));
    }

    fn finish(self, error_code: u16, error_msg: String) {
        match self {
            Self::ToPose(handle) => {
                handle.finish(error_code == 0, NavigateToPose::Result { error_code, error_msg })
            }
            Self::ThroughPoses(handle) => {
                let error_code = if error_code == 0 { 0 } else { error_code + THROUGH_POSES };
                handle.finish(error_code == 0, NavigateThroughPoses::Result { error_code, error_msg });
            }
        }
    }
}

pub struct Navigation {
    client: Navigator,
    /// The poses that the robot has yet to reach.
    poses_left: usize,
    began: Duration,
    /// How long it had been navigating when the clock last jumped back.
    earlier: Duration,
}

impl Navigation {
    pub fn new(client: Navigator, poses_left: usize, now: Duration) -> Self {
        Self { client, poses_left, began: now, earlier: Duration::ZERO }
    }

    pub fn rewind(&mut self, Rewind { from, to }: Rewind) {
        (self.earlier, self.began) = (self.elapsed(from), to);
    }

    fn elapsed(&self, now: Duration) -> Duration {
        self.earlier + now.saturating_sub(self.began)
    }

    /// Sends feedback while the goal is open, and then the result.
    pub fn report(mut self, status: &GoalStatus, header: Header) -> Option<Self> {
        let summary = || format!("{}: {}", status.state, status.message);
        let (error_code, error_msg) = match (status.state, &status.cause) {
            (GoalState::Active | GoalState::Blocked, _) => {
                self.poses_left = status.remaining_vias.map_or(self.poses_left, |vias| vias + 1);
                self.send_feedback(status, header);
                return Some(self);
            }
            (GoalState::Arrived, _) => (0, String::new()),
            (GoalState::ArrivedAtMovedGoal, _) => (0, summary()),
            (_, Some(error)) => (code(error), describe(error)),
            (_, None) => (UNKNOWN, summary()),
        };
        self.client.finish(error_code, error_msg);
        None
    }

    fn send_feedback(&self, status: &GoalStatus, header: Header) {
        let Some(Pose { position, yaw }) = status.robot else { return };
        let remaining = Duration::try_from_secs_f64(status.remaining_time).unwrap_or_default();
        let feedback = NavigateToPose::Feedback {
            navigation_time: duration_message(self.elapsed(since_epoch(&header.stamp))),
            current_pose: PoseStamped { header, pose: convert::pose(position, yaw.unwrap_or_default()) },
            estimated_time_remaining: duration_message(remaining),
            number_of_recoveries: status.times_blocked.try_into().unwrap_or(i16::MAX),
            distance_remaining: status.remaining_distance as f32,
        };
        match &self.client {
            Navigator::ToPose(handle) => handle.feedback(feedback),
            Navigator::ThroughPoses(handle) => handle.feedback(NavigateThroughPoses::Feedback {
                current_pose: feedback.current_pose,
                navigation_time: feedback.navigation_time,
                estimated_time_remaining: feedback.estimated_time_remaining,
                number_of_recoveries: feedback.number_of_recoveries,
                distance_remaining: feedback.distance_remaining,
                number_of_poses_remaining: self.poses_left.try_into().unwrap_or(i16::MAX),
            }),
        }
    }
}
