//! The error codes of Nav2's `ComputePathToPose`.

#![allow(missing_docs, reason = "the names are Nav2's")]

use crate::model::Status;
use crate::runtime::PlanError;

pub const UNKNOWN: u16 = 200;
pub const TF_ERROR: u16 = 202;
pub const START_OUTSIDE_MAP: u16 = 203;
pub const GOAL_OUTSIDE_MAP: u16 = 204;
pub const GOAL_OCCUPIED: u16 = 206;
pub const TIMEOUT: u16 = 207;
pub const NO_VALID_PATH: u16 = 208;
pub const NO_VIAPOINTS_GIVEN: u16 = 209;
/// Those of `ComputePathThroughPoses` are this much higher.
pub const THROUGH_POSES: u16 = 100;

/// The true cause, which the code may hide.
pub fn describe(error: &PlanError) -> String {
    match &*error.status() {
        // Its message says so already.
        "withdrawn" => error.to_string(),
        status => format!("{status}: {error}"),
    }
}

/// The code that NavFn would give, since a behavior tree runs recoveries only for some.
pub fn code(error: &PlanError) -> u16 {
    match error {
        PlanError::GoalInWall(_) => GOAL_OCCUPIED,
        PlanError::Planner(failure) => match failure.status() {
            Status::StartOutsideMap => START_OUTSIDE_MAP,
            Status::GoalOutsideMap => GOAL_OUTSIDE_MAP,
            Status::StartOccupied | Status::GoalOccupied | Status::NoPath => NO_VALID_PATH,
            Status::Timeout => TIMEOUT,
            Status::Ok | Status::Cancelled => UNKNOWN,
        },
        PlanError::NoTransform(_) => TF_ERROR,
        PlanError::NoMap(_) | PlanError::NoMask(_) => TIMEOUT,
        PlanError::NoGoals => NO_VIAPOINTS_GIVEN,
        _ => UNKNOWN,
    }
}
