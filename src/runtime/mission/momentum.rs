//! A moving robot cannot take a sudden turn, so its new plan first continues the old one.

use crate::certify::Plan;
use crate::geometry::{Planar, Point, Vector, wrapped};
use crate::model::{Budget, Pose, Progress, Request};
use crate::planner::Planner;

/// Speed is measured over at least this many seconds, since poses arrive unevenly.
const WINDOW: f64 = 0.25;
/// This many m/s are not worth a longer path.
const NEGLIGIBLE: f64 = 0.04;
/// A run-out allows for braking at this share of `robot.max_decel`.
const GENTLY: f64 = 0.8;
/// A lead-in is tried at these shares of the way to stop, the shortest first, and then a straight run-out.
const LEAD_INS: [f64; 4] = [0.3, 0.55, 0.8, 1.1];
const RUN_OUTS: [f64; 4] = [1.0, 0.8, 0.6, 0.4];
/// A body may have to stop and turn at the end of either. That takes an excess of this share of its speed.
const WORTH_A_STOP: f64 = 0.6;
/// This share of a lead-in is along the robot's heading.
const STRAIGHT: f64 = 0.4;
/// The rest joins the old plan, if that is within this many metres and radians of the robot.
const NEAR: f64 = 0.25;
const ALIGNED: f64 = 0.4;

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

    /// Whether the robot is too fast to take up `plan`.
    pub fn is_too_fast_for(&self, plan: &Plan, reaction_time: f64) -> bool {
        self.speed > Progress::new(plan).speed_limit(plan, reaction_time) + NEGLIGIBLE
    }

    /// `plan`, or one that continues the `old` one if the robot is too fast for it.
    pub fn allow_for(
        &self,
        planner: &mut Planner,
        request: &Request,
        mut plan: Plan,
        (old, progress): &(Plan, Progress),
        reaction_time: f64,
        budget: &Budget,
    ) -> Plan {
        let robot = planner.config().robot.clone();
        // It may have sped up since it was measured.
        let speed =
            (self.speed + 2.0 * WINDOW * robot.max_accel).min(progress.speed_limit(old, reaction_time));
        let excess = |plan: &Plan| speed - Progress::new(plan).speed_limit(plan, reaction_time);
        let to_stop = speed * reaction_time + speed * speed / (2.0 * GENTLY * robot.max_decel);
        let leading_in = |share| Request {
            lead_in: lead_in(request.start, old, progress, share * to_stop),
            ..request.clone()
        };
        let running_out = |share| Request { run_out: share * to_stop, ..request.clone() };
        // It must not overshoot a via point, and then come back for it.
        let to_via =
            request.via.first().map_or(f64::INFINITY, |via| via.position.distance(request.start.position));
        let fits = |share: &f64| share * to_stop < to_via;
        let lead_ins = LEAD_INS.into_iter().filter(fits).map(leading_in);
        for request in lead_ins.chain(RUN_OUTS.into_iter().filter(fits).map(running_out)) {
            if self.speed <= NEGLIGIBLE || excess(&plan) <= NEGLIGIBLE {
                break;
            }
            let is_better = |gentler: &Plan| {
                excess(gentler) < excess(&plan) - NEGLIGIBLE
                    && (stops(gentler) <= stops(&plan) || excess(&plan) > WORTH_A_STOP * speed)
            };
            plan = planner.replan_within(&request, &plan, budget).ok().filter(is_better).unwrap_or(plan);
        }
        plan
    }
}

fn stops(plan: &Plan) -> usize {
    plan.waypoints.windows(2).filter(|pair| pair[1].is_stop_after(&pair[0])).count()
}

/// The corners of a way of `length` metres that begins along the robot's heading and joins the `old` plan.
fn lead_in(robot: Pose, old: &Plan, progress: &Progress, length: f64) -> Vec<Point> {
    let Some(yaw) = robot.yaw else { return Vec::new() };
    let ahead = |metres: f64| robot.position + Vector::from_heading(yaw) * metres;
    let rest = &old.waypoints[progress.index()..];
    let is_on_it = progress.off_path() < NEAR && wrapped(rest[0].yaw - yaw).abs() < ALIGNED;
    let joined = rest.iter().find(|at| at.distance >= progress.distance() + length).filter(|_| is_on_it);
    vec![ahead(STRAIGHT * length), joined.map_or(ahead(length), |at| at.position)]
}
