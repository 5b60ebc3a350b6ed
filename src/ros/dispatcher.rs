//! The client of a `NavigateToPose` goal, and what it is told.

use std::time::Duration;

use r2r::clearway::msg::GoalStatus;
use r2r::geometry_msgs::msg::PoseStamped;
use r2r::nav2_msgs::action::NavigateToPose::{self, Feedback};

use super::action::Ticket;
use crate::model::Pose;
use crate::ros::common::clock::Rewind;
use crate::ros::common::convert::{self, duration_message, since_epoch};

pub struct Dispatcher {
    ticket: Ticket<NavigateToPose::Action>,
    began: Duration,
    /// How long it had been navigating when the clock last jumped back.
    earlier: Duration,
    /// Where the robot was last seen.
    pub robot: Option<Pose>,
    /// How often the goal has been blocked.
    pub recoveries: i16,
}

impl Dispatcher {
    pub fn new(ticket: Ticket<NavigateToPose::Action>, now: Duration) -> Self {
        Self { ticket, began: now, earlier: Duration::ZERO, robot: None, recoveries: 0 }
    }

    pub fn rewind(&mut self, Rewind { from, to }: Rewind) {
        (self.earlier, self.began) = (self.elapsed(from), to);
    }

    fn elapsed(&self, now: Duration) -> Duration {
        self.earlier + now.saturating_sub(self.began)
    }

    pub fn report(&self, status: &GoalStatus) {
        let Some(Pose { position, yaw }) = self.robot else { return };
        let pose = convert::pose(position, yaw.unwrap_or_default());
        let remaining = Duration::try_from_secs_f64(status.remaining_time).unwrap_or_default();
        self.ticket.feedback(Feedback {
            current_pose: PoseStamped { header: status.header.clone(), pose },
            navigation_time: duration_message(self.elapsed(since_epoch(&status.header.stamp))),
            estimated_time_remaining: duration_message(remaining),
            number_of_recoveries: self.recoveries,
            distance_remaining: status.remaining_distance as f32,
        });
    }

    /// An `error_code` of 0 is success.
    pub fn finish(self, error_code: u16, error_msg: String) {
        self.ticket.finish(error_code == 0, NavigateToPose::Result { error_code, error_msg });
    }
}
