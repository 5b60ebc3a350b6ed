//! One version of the prepared map and the parameters, to plan on while changes go on.

use std::sync::Arc;

use crate::certify::Plan;
use crate::io::RoadFiles;
use crate::planner::Planner;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Version {
    /// Of the prepared map and the body.
    pub map: u64,
    /// Counts the changes to parameters, the speed mask and the road files.
    pub rules: u64,
}

#[derive(Clone)]
pub struct Snapshot {
    pub planner: Planner,
    pub road_files: Arc<RoadFiles>,
    pub version: Version,
}

/// The plan that the robot is following.
pub struct Latched {
    pub plan: Arc<Plan>,
    /// The index of the last waypoint that it has passed.
    pub passed: usize,
}

impl Latched {
    pub fn is_safe(&self, planner: &mut Planner) -> bool {
        planner.guarded(|planner| planner.is_safe_from(&self.plan, self.passed)) == Ok(true)
    }
}

impl Version {
    /// Whether a `plan` made on this version may be published now that `planner` is at `current`.
    ///
    /// Under other rules it may not, since the certifier knows nothing of speed limits or lanes.
    pub fn still_holds(self, plan: &Plan, planner: &mut Planner, current: Self) -> bool {
        self == current
            || self.rules == current.rules && planner.guarded(|planner| planner.still_safe(plan)) == Ok(true)
    }
}
