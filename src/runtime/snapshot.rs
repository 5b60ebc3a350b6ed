//! One version of the prepared map and the parameters, to plan on while changes go on.

use std::sync::Arc;

use super::answer::PlanError;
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
    /// Refuses it, with the cause, once it is no longer safe.
    pub fn check(&self, planner: &mut Planner) -> Result<(), PlanError> {
        let Self { plan, passed } = self;
        let check = |planner: &mut Planner| match planner.is_safe_from(plan, *passed) {
            true => Ok(()),
            false => Err(PlanError::Withdrawn(planner.in_the_way_of(plan, *passed).map(Box::new))),
        };
        planner.guarded(check).unwrap_or(Err(PlanError::Withdrawn(None)))
    }
}
