//! When a robot counts as having arrived.

use crate::config::GoalConfig;
use crate::geometry::wrapped;
use crate::model::Pose;

/// Within this many metres and radians, it has arrived at once.
const EXACT_DISTANCE: f64 = 0.02;
const EXACT_ANGLE: f64 = 0.04;
/// Otherwise it has when it is within tolerance and has come no nearer for this many seconds.
const SETTLING: f64 = 1.5;
/// Coming nearer means by this many metres, with a radian of heading counted as `METRES_PER_RADIAN`.
const NEARER: f64 = 0.005;
const METRES_PER_RADIAN: f64 = 0.3;

/// A robot that settles farther than this many metres from a dock has missed it.
const DOCKED: f64 = 0.08;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    NotYet,
    Arrived,
    /// It must leave the dock, and enter it again.
    MissedDock,
}

/// Waits for the local planner to finish, whatever tolerance it stops at.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arrival {
    /// The least error so far, and when that was.
    best: Option<(f64, f64)>,
}

impl Arrival {
    pub fn judge(
        &mut self,
        robot: Pose,
        goal: Pose,
        is_dock: bool,
        now: f64,
        config: &GoalConfig,
    ) -> Verdict {
        let distance = robot.position.distance(goal.position);
        let angle = robot.yaw.zip(goal.yaw).map_or(0.0, |(actual, wanted)| wrapped(actual - wanted).abs());
        if distance > config.arrival_distance || angle > config.arrival_angle {
            self.best = None;
            return Verdict::NotYet;
        }
        let error = distance + METRES_PER_RADIAN * angle;
        let still_best = self.best.filter(|&(least, since)| error > least - NEARER && since <= now);
        let (_, since) = *self.best.insert(still_best.unwrap_or((error, now)));
        if (distance > EXACT_DISTANCE || angle > EXACT_ANGLE) && now - since < SETTLING {
            Verdict::NotYet
        } else if is_dock && distance > DOCKED {
            self.best = None;
            Verdict::MissedDock
        } else {
            Verdict::Arrived
        }
    }
}
