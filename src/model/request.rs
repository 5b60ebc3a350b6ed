//! What a caller asks for, in metres and radians in the map frame.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::geometry::Point;

/// In metres, as for `goal.tolerance`.
const MOST_TOLERANCE: f64 = 10.0;

/// A position and, where it matters, a heading.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize, serde::Serialize)]
pub struct Pose {
    /// Where the robot's base is.
    pub position: Point,
    /// Radians counter-clockwise from the x axis; `None` means any heading.
    pub yaw: Option<f64>,
}

impl Pose {
    /// A pose with any heading.
    pub const fn at(x: f64, y: f64) -> Self {
        Self { position: Point::new(x, y), yaw: None }
    }

    /// The same position, facing `yaw`.
    pub const fn facing(self, yaw: f64) -> Self {
        Self { yaw: Some(yaw), ..self }
    }
}

impl From<Point> for Pose {
    fn from(position: Point) -> Self {
        Self { position, yaw: None }
    }
}

/// One planning job.
#[derive(Clone, Debug, Default, serde::Deserialize, serde::Serialize)]
pub struct Request {
    /// Where the robot stands.
    pub start: Pose,
    /// Where it should arrive.
    pub goal: Pose,
    /// Poses to pass through on the way, in order.
    pub via: Vec<Pose>,
    /// A goal or via point on one of these, such as a named place, is never moved to make it reachable.
    pub exact: Vec<Point>,
    /// Where the robot has been, newest first. From inside a keep-out zone it leaves that way.
    pub trail: Vec<Point>,
    /// The path first runs this many metres along the start's heading, if that is safe.
    pub run_out: f64,
    /// Or it first rounds these corners, if that is safe.
    pub lead_in: Vec<Point>,
    /// Takes the place of `goal.tolerance`, in metres. More than 10 counts as 10.
    pub tolerance: Option<f64>,
    /// Keep a clone to stop the job from another thread.
    #[serde(skip)]
    pub cancel: Cancel,
}

impl Request {
    /// A job from `start` straight to `goal`.
    pub fn new(start: Pose, goal: Pose) -> Self {
        Self { start, goal, ..Self::default() }
    }

    /// How many metres the goal or via point `at` may be moved, where others may by the `usual`.
    pub(crate) fn tolerance(&self, at: Point, usual: f64) -> f64 {
        if self.exact.contains(&at) {
            0.0
        } else {
            self.tolerance.map_or(usual, |own| if own > 0.0 { own.min(MOST_TOLERANCE) } else { 0.0 })
        }
    }
}

/// A flag that stops a plan in progress. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Makes the plan end with [`Failure::Cancelled`](crate::Failure::Cancelled).
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called on any clone.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
