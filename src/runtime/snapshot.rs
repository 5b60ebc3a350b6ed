//! One version of the prepared map and the parameters, to plan on while changes go on.

use std::sync::Arc;

use crate::certify::Plan;
use crate::perceive::Traffic;
use crate::planner::Planner;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Version {
    /// Of the prepared map and the body.
    pub map: u64,
    /// Counts the changes to parameters, slow and one-way zones, and the road files.
    pub rules: u64,
}

/// The planner as it was when a job ended.
#[derive(Clone)]
pub struct Snapshot {
    /// To be used in a [`Workspace`](super::Workspace).
    pub planner: Planner,
    pub(super) version: Version,
    pub(super) traffic: Traffic,
}

/// The plan that the robot is following.
pub struct PublishedPlan {
    pub plan: Arc<Plan>,
    /// The index of the last waypoint that it has passed.
    pub passed: usize,
}

impl PublishedPlan {
    pub fn is_safe(&self, planner: &mut Planner) -> bool {
        planner.guarded(|planner| planner.is_safe_from(&self.plan, self.passed)) == Ok(true)
    }
}
