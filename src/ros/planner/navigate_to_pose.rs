//! An open `NavigateToPose` goal: its feedback and its result.

use std::time::Duration;

use r2r::geometry_msgs::msg::PoseStamped;
use r2r::nav2_msgs::action::NavigateToPose::{self, Feedback};
use r2r::std_msgs::msg::Header;

use super::action_server::GoalHandle;
use crate::model::Pose;
use crate::nav2::error_codes::{UNKNOWN, code, describe};
use crate::ros::common::convert::{self, duration_message, since_epoch};
use crate::runtime::{GoalState, GoalStatus, Rewind};

pub struct NavigateToPoseGoal {
    handle: GoalHandle<NavigateToPose::Action>,
    began: Duration,
    /// How long it had been navigating when the clock last jumped back.
    earlier: Duration,
}

impl NavigateToPoseGoal {
    pub fn new(handle: GoalHandle<NavigateToPose::Action>, now: Duration) -> Self {
        Self { handle, began: now, earlier: Duration::ZERO }
    }

    pub fn rewind(&mut self, Rewind { from, to }: Rewind) {
        (self.earlier, self.began) = (self.elapsed(from), to);
    }

    fn elapsed(&self, now: Duration) -> Duration {
        self.earlier + now.saturating_sub(self.began)
    }

    /// Sends feedback while the goal is open, and then the result.
    pub fn report(self, status: &GoalStatus, header: Header) -> Option<Self> {
        let summary = || format!("{}: {}", status.state, status.message);
        let (error_code, error_msg) = match (status.state, &status.cause) {
            (GoalState::Active | GoalState::Blocked, _) => {
                self.send_feedback(status, header);
                return Some(self);
            }
            (GoalState::Arrived, _) => (0, String::new()),
            (GoalState::ArrivedAtMovedGoal, _) => (0, summary()),
            (_, Some(error)) => (code(error), describe(error)),
            (_, None) => (UNKNOWN, summary()),
        };
        self.handle.finish(error_code == 0, NavigateToPose::Result { error_code, error_msg });
        None
    }

    fn send_feedback(&self, status: &GoalStatus, header: Header) {
        let Some(Pose { position, yaw }) = status.robot else { return };
        let remaining = Duration::try_from_secs_f64(status.remaining_time).unwrap_or_default();
        self.handle.feedback(Feedback {
            navigation_time: duration_message(self.elapsed(since_epoch(&header.stamp))),
            current_pose: PoseStamped { header, pose: convert::pose(position, yaw.unwrap_or_default()) },
            estimated_time_remaining: duration_message(remaining),
            number_of_recoveries: status.times_blocked.try_into().unwrap_or(i16::MAX),
            distance_remaining: status.remaining_distance as f32,
        });
    }
}
