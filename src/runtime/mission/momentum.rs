//! A moving robot cannot take a sudden turn, so its new plan first runs straight on while it slows.

use crate::certify::Plan;
use crate::geometry::{Planar, Point, Vector};
use crate::model::{Budget, Pose, Progress, Request};
use crate::planner::Planner;

/// Speed is measured over at least this many seconds, since poses arrive unevenly.
const WINDOW: f64 = 0.25;
/// This many m/s are not worth a longer path.
const NEGLIGIBLE: f64 = 0.04;
/// A run-out allows for braking at this share of `robot.max_decel`.
const GENTLY: f64 = 0.8;
/// Where a whole run-out does not fit, these shares of it are tried.
const SHARES: [f64; 4] = [1.0, 0.8, 0.6, 0.4];

#[derive(Clone, Copy, Debug, Default)]
pub struct Momentum {
    /// Where the robot was, and when.
    seen: Option<(Point, f64)>,
    /// Forwards, in m/s.
    speed: f64,
}

impl Momentum {
    pub fn observe(&mut self, robot: Pose, now: f64) {
        let (was, then) = *self.seen.get_or_insert((robot.position, now));
        if !(0.0..WINDOW).contains(&(now - then)) {
            let moved = robot.position - was;
            let forwards =
                robot.yaw.filter(|_| now > then).map_or(0.0, |yaw| moved.dot(&Vector::from_heading(yaw)));
            (self.speed, self.seen) = (forwards / (now - then).abs(), Some((robot.position, now)));
        }
    }

    /// `plan`, or one with a run-out if the robot is too fast for it. It was no faster than `limit`.
    pub fn allow_for(
        &self,
        planner: &mut Planner,
        request: &Request,
        mut plan: Plan,
        limit: f64,
        reaction_time: f64,
        budget: &Budget,
    ) -> Plan {
        let robot = planner.config().robot.clone();
        // It may have sped up since it was measured.
        let speed = (self.speed + 2.0 * WINDOW * robot.max_accel).min(limit);
        let excess = |plan: &Plan| speed - Progress::new(plan).speed_limit(plan, reaction_time);
        let to_stop = speed * reaction_time + speed * speed / (2.0 * GENTLY * robot.max_decel);
        for share in SHARES {
            if self.speed <= NEGLIGIBLE || excess(&plan) <= NEGLIGIBLE {
                break;
            }
            let gentler = planner.replan_within(
                &Request { run_out: share * to_stop, ..request.clone() },
                &plan,
                budget,
            );
            plan =
                gentler.ok().filter(|gentler| excess(gentler) < excess(&plan) - NEGLIGIBLE).unwrap_or(plan);
        }
        plan
    }
}
