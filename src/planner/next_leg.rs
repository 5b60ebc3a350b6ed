//! A route that is asked for leg by leg, as Nav2 asks for one through poses. Each leg continues the last.

use std::f64::consts::FRAC_PI_2;

use ordered_float::OrderedFloat;

use super::Planner;
use crate::certify::Plan;
use crate::geometry::{Planar, Vector, wrapped};
use crate::model::{Budget, Failure, Path, Pose, Request, Waypoint};
use crate::shape::{lift_approach, limit_given};

/// A leg that leaves within this many radians of the heading at the joint has no kink.
const ALIGNED: f64 = 0.05;
/// Otherwise a corner this many metres ahead is tried, and a U-turn there.
const SIZES: [f64; 3] = [0.8, 0.4, 0.2];
/// A turn of this many radians from one step to the next is a kink.
const KINK: f64 = 0.35;

impl Planner {
    /// The pose in which a robot leaves the end of `path`. A round one does not turn to the goal's heading there.
    pub(crate) fn pose_after(&self, path: &Path) -> Pose {
        let last = path.waypoints[path.waypoints.len() - 1];
        let step = path.waypoints.iter().nth_back(1).filter(|_| !self.config.is_steered());
        Pose {
            position: last.position,
            yaw: Some(step.map_or(last.yaw, |at| (last.position - at.position).heading())),
        }
    }

    /// `before` and then `leg` as one plan, with `leg` bent to meet it where there is room.
    /// `leg` answers `request`, which starts at [`pose_after`](Self::pose_after) `before`.
    pub(crate) fn continue_with(
        &mut self,
        before: &Plan,
        leg: &Plan,
        request: &Request,
        budget: &Budget,
    ) -> Result<Plan, Failure> {
        let Pose { position, yaw } = request.start;
        let ahead = Vector::from_heading(yaw.unwrap_or_default());
        let first = leg.waypoints.iter().find(|at| at.distance > 0.01);
        let turn = first.map_or(0.0, |at| ahead.turn_to(at.position - position));
        let mut lead_ins = Vec::new();
        for size in SIZES.into_iter().filter(|&size| turn.abs() > ALIGNED && size < leg.length) {
            let corner = position + ahead * size;
            lead_ins.push(vec![corner]);
            lead_ins.extend(
                (turn.abs() > FRAC_PI_2)
                    .then(|| vec![corner, corner + ahead.left() * (1.5 * size).copysign(turn)]),
            );
        }
        let bent = lead_ins.into_iter().filter_map(|lead_in| {
            let request = Request { lead_in, ..request.clone() };
            self.standing_at(request.start, |planner| planner.run_stages(&request, Some(leg), budget, None))
                .ok()
        });
        let legs: Vec<_> = bent.chain([leg.clone()]).collect();
        let joint = before.waypoints.len() - 1;
        let joined = legs.iter().map(|leg| self.joined(before, leg));
        let best = joined.min_by_key(|path| {
            (has_kink(&path.waypoints[joint.saturating_sub(1)..]), OrderedFloat(path.duration))
        });
        self.at_start_of(before, |planner| planner.certify(best.unwrap_or_default()))
    }

    /// The part of `plan` that leads to its last via point, of which it must have one.
    pub(crate) fn up_to_last_via(&mut self, plan: &Plan) -> Result<Plan, Failure> {
        let mut path = Path {
            key_points: Vec::new(),
            steps: Vec::new(),
            milestones: Vec::new(),
            goal_offset: 0.0,
            ..Path::clone(plan)
        };
        path.length = path.via_distances.pop().unwrap_or(plan.length);
        path.waypoints.truncate(plan.waypoints.partition_point(|at| at.distance <= path.length + 1e-9));
        path.duration = limit_given(&mut path.waypoints, Some(&self.map), &self.config);
        self.at_start_of(plan, |planner| planner.certify(path))
    }

    fn joined(&self, before: &Path, leg: &Path) -> Path {
        let mut waypoints = before.waypoints.clone();
        lift_approach(&mut waypoints, &self.config);
        // A body's turn on the spot is marked where it ends, and a round robot's where it drives off.
        let end = waypoints.pop().filter(|_| self.config.is_steered());
        let turn_in_place = end.unwrap_or(leg.waypoints[0]).turn_in_place;
        waypoints.push(Waypoint { turn_in_place, ..leg.waypoints[0] });
        waypoints.extend(&leg.waypoints[1..]);
        let duration = limit_given(&mut waypoints, Some(&self.map), &self.config);
        let later_vias = [0.0].iter().chain(&leg.via_distances).map(|distance| before.length + distance);
        Path {
            length: waypoints[0].remaining,
            duration,
            goal_offset: leg.goal_offset,
            via_offset: before.via_offset.max(before.goal_offset).max(leg.via_offset),
            via_distances: before.via_distances.iter().copied().chain(later_vias).collect(),
            fallbacks: [&before.fallbacks[..], &leg.fallbacks].concat(),
            steps: [&before.steps[..], &leg.steps].concat(),
            waypoints,
            ..Path::default()
        }
    }
}

/// The last waypoint has the goal's heading, whatever the path's.
fn has_kink(waypoints: &[Waypoint]) -> bool {
    waypoints[..waypoints.len() - 1].windows(2).any(|step| wrapped(step[1].yaw - step[0].yaw).abs() > KINK)
}
