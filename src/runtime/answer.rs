//! What comes of a request for a plan.

use std::sync::Arc;
use std::time::Duration;

use crate::certify::Plan;
use crate::model::{Blockage, Blocker, Failure, Status};
use crate::planner::Panic;

/// Why a host has no plan to give.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum PlanError {
    #[error(transparent)]
    Planner(#[from] Failure),
    /// The goal's own cell is blocked, and the goal may not move.
    #[error(transparent)]
    GoalInWall(Failure),
    #[error(transparent)]
    Panic(#[from] Panic),
    #[error("{0}")]
    NoTransform(String),
    #[error("{0}")]
    UnknownPlace(String),
    #[error("{0}")]
    NoMap(String),
    #[error("{0}")]
    NoMask(String),
    #[error("{0}")]
    BadRequest(String),
    #[error("the request has no goals")]
    NoGoals,
    #[error("the follower gave up: {0}")]
    Abandoned(String),
    #[error("too many requests are waiting")]
    Busy,
    #[error("the plan was withdrawn: {}", match .0.as_deref() {
        Some(Blockage { by: Blocker::Wall, at, .. }) => format!("the map or the robot has changed, and a wall is too near it at {at}"),
        Some(Blockage { by, at, .. }) => format!("{by} is now too near it at {at}"),
        None => "it no longer keeps its distance".into(),
    })]
    Withdrawn(Option<Box<Blockage>>),
    #[error("the plan was withdrawn: the clock has jumped back")]
    Rewound,
    #[error("the plan was withdrawn: a change is taking longer than follow.planner_timeout to check")]
    Unchecked,
}

impl PlanError {
    /// The fixed name that outputs give it.
    pub fn status(&self) -> String {
        match self {
            Self::Planner(failure) | Self::GoalInWall(failure) => return failure.status().to_string(),
            Self::NoTransform(_) => "no_transform",
            Self::NoMap(_) => "no_map",
            Self::UnknownPlace(_) => "unknown_place",
            Self::NoMask(_) => "no_mask",
            Self::Abandoned(_) => "abandoned",
            Self::BadRequest(_) | Self::NoGoals => "bad_request",
            Self::Panic(_) => "internal_error",
            Self::Busy => "busy",
            Self::Withdrawn(_) | Self::Rewound | Self::Unchecked => "withdrawn",
        }
        .to_owned()
    }

    /// What is in the way, and where, if anything is.
    pub fn blockage(&self) -> Option<Blockage> {
        match self {
            Self::Planner(failure) | Self::GoalInWall(failure) => failure.blockage(),
            Self::Withdrawn(blockage) => blockage.as_deref().cloned(),
            _ => None,
        }
    }

    /// Whether obstacles are the cause, so that a newer map might open a way.
    pub fn is_obstructed(&self) -> bool {
        matches!(self, Self::Planner(failure) | Self::GoalInWall(failure) if is_obstruction(failure))
    }
}

/// Whether obstacles are the cause of `failure`.
pub(super) fn is_obstruction(failure: &Failure) -> bool {
    matches!(failure.status(), Status::StartOccupied | Status::GoalOccupied | Status::NoPath)
}

/// A plan or the reason that there is none, and how long that took.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Answer {
    pub outcome: Result<Arc<Plan>, PlanError>,
    pub planning_time: Duration,
}

impl From<PlanError> for Answer {
    fn from(error: PlanError) -> Self {
        Self { outcome: Err(error), planning_time: Duration::ZERO }
    }
}
