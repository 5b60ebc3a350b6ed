//! One run of the stages, as a recording keeps it.

use std::hash::Hasher;

use rustc_hash::FxHasher;
use serde::{Deserialize, Serialize};

use crate::certify::Plan;
use crate::geometry::Point;
use crate::map::Layers;
use crate::model::{Failure, Request, Status};

/// One run of the stages, and what came of it.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub layers: Layers,
    pub request: Request,
    pub previous: Option<Previous>,
    /// The checks of its budget that had passed when the time ran out.
    pub expired_at: Option<u64>,
    pub outcome: Summary,
}

/// What counts of the path whose route was to be kept.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Previous {
    pub points: Vec<Point>,
    pub roads: Vec<u32>,
}

/// Enough of an outcome to tell whether another is the same.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Summary {
    pub status: String,
    /// Of a failure; for a plan, a digest of every bit of its waypoints.
    pub detail: String,
}

impl Summary {
    pub fn of(outcome: Result<&Plan, &Failure>) -> Self {
        let digest = |plan: &Plan| {
            let mut hasher = FxHasher::default();
            let figures = plan
                .waypoints
                .iter()
                .flat_map(|at| [at.position.x, at.position.y, at.yaw, at.speed_limit, at.time]);
            figures.for_each(|figure| hasher.write_u64(figure.to_bits()));
            format!("{} waypoints, {:016x}", plan.waypoints.len(), hasher.finish())
        };
        match outcome {
            Ok(plan) => Self { status: Status::Ok.to_string(), detail: digest(plan) },
            // The limit that it names may be only what was left of one.
            Err(Failure::Timeout { .. }) => {
                Self { status: Status::Timeout.to_string(), detail: String::new() }
            }
            Err(failure) => Self { status: failure.status().to_string(), detail: failure.to_string() },
        }
    }
}
