//! A tour as the robot drives it: one goal for each stop, and on to the next if one is missed.

use super::answer::PlanError;
use super::goal_status::{GoalState, GoalStatus};
use super::query::MOST_GOALS;

/// Which of its stops the robot is heading for.
#[derive(Clone, Debug)]
pub struct Tour {
    count: usize,
    current: usize,
    loops_left: u32,
    /// Since the last stop that was reached.
    missed_in_a_row: usize,
    has_reached_any: bool,
    /// The index of each stop that was missed, once, with the newest cause.
    pub missed: Vec<(usize, Option<PlanError>)>,
}

/// What a report on the current goal means for the tour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TourEvent {
    /// The robot is on its way.
    Driving,
    /// It should be sent to the stop that is now current.
    NextStop,
    /// The tour is over, and some stops were reached.
    Finished,
    /// It is over, since no stop can be reached.
    Hopeless,
    /// Its goal was cancelled or replaced.
    Interrupted,
}

impl Tour {
    /// Through `count` stops from the one at `first`, and then `loops` more times through all.
    pub fn new(count: usize, first: usize, loops: u32) -> Result<Self, PlanError> {
        match count {
            0 => Err(PlanError::NoGoals),
            _ if count > MOST_GOALS => Err(PlanError::BadRequest(format!(
                "the tour has {count} stops, over the limit of {MOST_GOALS}"
            ))),
            _ if first >= count => {
                Err(PlanError::BadRequest(format!("the tour has no stop with the index {first}")))
            }
            _ => Ok(Self {
                count,
                current: first,
                loops_left: loops,
                missed_in_a_row: 0,
                has_reached_any: false,
                missed: Vec::new(),
            }),
        }
    }

    /// The index of the stop that is the goal.
    pub fn current(&self) -> usize {
        self.current
    }

    /// Takes in a report on that goal.
    pub fn advance(&mut self, status: &GoalStatus) -> TourEvent {
        match status.state {
            GoalState::Idle | GoalState::Active | GoalState::Blocked => return TourEvent::Driving,
            GoalState::Cancelled => return TourEvent::Interrupted,
            GoalState::Arrived | GoalState::ArrivedAtMovedGoal => {
                (self.missed_in_a_row, self.has_reached_any) = (0, true)
            }
            GoalState::Failed => {
                self.missed.retain(|(index, _)| *index != self.current);
                self.missed.push((self.current, status.cause.clone()));
                self.missed_in_a_row += 1;
            }
        }
        let is_last = self.current + 1 == self.count;
        if self.missed_in_a_row == self.count || (is_last && self.loops_left == 0) {
            let is_hopeless = self.missed_in_a_row == self.count || !self.has_reached_any;
            return if is_hopeless { TourEvent::Hopeless } else { TourEvent::Finished };
        }
        self.loops_left -= u32::from(is_last);
        self.current = (self.current + 1) % self.count;
        TourEvent::NextStop
    }
}
