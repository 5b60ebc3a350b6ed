//! What has become of the robot's newest goal.

use super::answer::PlanError;
use crate::model::Pose;

/// The states of a goal. It goes between `Active` and `Blocked` until it ends in one of the later ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, strum::Display)]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs)]
pub enum GoalState {
    #[default]
    Idle,
    Active,
    Blocked,
    Arrived,
    ArrivedAtMovedGoal,
    Failed,
    Cancelled,
}

impl GoalState {
    /// Whether the goal has begun and not ended.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Active | Self::Blocked)
    }
}

/// A report on the newest goal.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GoalStatus {
    /// It rises with each goal.
    pub id: u64,
    /// Where it stands.
    pub state: GoalState,
    /// Why it is blocked or has failed.
    pub cause: Option<PlanError>,
    /// The same in words, or notes on its plan.
    pub message: String,
    /// Metres left of its plan.
    pub remaining_distance: f64,
    /// Seconds left of its plan.
    pub remaining_time: f64,
    /// The via points that it has yet to pass, if it has a plan.
    pub remaining_vias: Option<usize>,
    /// Where the robot was last seen on its way.
    pub robot: Option<Pose>,
    /// How often it has been blocked.
    pub times_blocked: u32,
}
