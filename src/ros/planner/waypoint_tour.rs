//! An open `FollowWaypoints` goal: its stops, its feedback and its result.

use r2r::geometry_msgs::msg::PoseStamped;
use r2r::nav2_msgs::action::FollowWaypoints::{self, Feedback, Goal};
use r2r::nav2_msgs::msg::MissedWaypoint;

use super::action_server::GoalHandle;
use crate::nav2::error_codes::{self, code, describe};
use crate::runtime::{GoalStatus, Tour, TourEvent};

/// The action's own code for any failure.
pub const UNKNOWN: u16 = 600;

pub struct WaypointTour {
    handle: GoalHandle<FollowWaypoints::Action>,
    stops: Vec<PoseStamped>,
    tour: Tour,
    /// The robot has yet to be sent to the current stop.
    is_due: bool,
}

impl WaypointTour {
    /// `None` if the goal is refused.
    pub fn new(
        Goal { number_of_loops, goal_index, poses }: Goal,
        handle: GoalHandle<FollowWaypoints::Action>,
    ) -> Option<Self> {
        match Tour::new(poses.len(), goal_index as usize, number_of_loops) {
            Ok(tour) => Some(Self { handle, stops: poses, tour, is_due: true }),
            Err(error) => {
                let (error_code, error_msg) = (UNKNOWN, describe(&error));
                handle.finish(
                    false,
                    FollowWaypoints::Result { error_code, error_msg, missed_waypoints: Vec::new() },
                );
                None
            }
        }
    }

    pub fn is_cancelled(&self) -> bool {
        self.handle.cancel.is_cancelled()
    }

    /// The stop to send the robot to, if it has yet to be sent.
    pub fn take_due(&mut self) -> Option<PoseStamped> {
        let mut stop = std::mem::take(&mut self.is_due).then(|| self.stops[self.tour.current()].clone())?;
        // Its stamp is long past by the time that its turn comes.
        stop.header.stamp = Default::default();
        Some(stop)
    }

    /// Sends feedback while the tour goes on, and then the result.
    pub fn report(mut self, status: &GoalStatus) -> Option<Self> {
        let event = self.tour.advance(status);
        self.is_due |= event == TourEvent::NextStop;
        if matches!(event, TourEvent::Driving | TourEvent::NextStop) {
            self.handle.feedback(Feedback { current_waypoint: self.tour.current() as u32 });
            return Some(self);
        }
        let (mut missed_waypoints, mut reasons) = (Vec::new(), Vec::new());
        for (index, cause) in &self.tour.missed {
            let error_code = cause.as_ref().map_or(error_codes::UNKNOWN, code);
            missed_waypoints.push(MissedWaypoint {
                index: *index as u32,
                goal: self.stops[*index].clone(),
                error_code,
            });
            reasons.extend(
                cause.as_ref().map(|cause| format!("waypoint {index} was missed: {}", describe(cause))),
            );
        }
        reasons.extend((event == TourEvent::Interrupted).then(|| status.message.clone()));
        let error_code = if event == TourEvent::Finished { 0 } else { UNKNOWN };
        self.handle.finish(
            error_code == 0,
            FollowWaypoints::Result { missed_waypoints, error_code, error_msg: reasons.join("; ") },
        );
        None
    }
}
