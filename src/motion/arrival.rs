//! Where a body stops for a goal or a via point: there if it fits, and otherwise as near as it does.

use std::f64::consts::TAU;

use ordered_float::OrderedFloat;

use super::end_pose::{EndPose, poses_at};
use super::motion_model::MotionModel;
use super::primitive::Primitive;
use super::refine::sample;
use crate::geometry::{GridPose, Planar, SAME_POINT, Vector};
use crate::map::{Cell, MOST_SHORTFALL};
use crate::model::{End, Failure, Pose};
use crate::search::endpoints::{Stop, crosses_an_obstacle, occupied};

/// Positions are tried on rings half a cell apart, and on at most this many rings.
const RINGS: f64 = 20.0;
/// A goal within this many metres may be missed by a little. This many arcs to either side are tried.
const CLOSE_BY: f64 = 1.0;
const ARCS: i32 = 10;

pub struct Arrival {
    pub end: End,
    pub asked: Pose,
    /// How far it may move, in metres.
    pub tolerance: f64,
}

impl Arrival {
    /// The nearest place at which the body has `spare` cells beyond its margin. A place that has moved
    /// is not across an obstacle, and is joined to the cell `from`.
    pub fn nearest_fit(&self, model: &MotionModel, spare: f64, from: Cell) -> Option<EndPose> {
        let (map, body) = (model.map, model.map.body());
        let (asked, tolerance) = (map.frame().to_grid(self.asked.position), map.cells(self.tolerance));
        let heading = self.asked.yaw.map(|yaw| yaw - map.frame().yaw());
        let step = (tolerance / RINGS).max(0.5);
        let ring = |ring: u32| {
            let count = (TAU * f64::from(ring)).ceil().max(1.0);
            (0..count as u32).map(move |at| {
                asked + Vector::from_heading(TAU * f64::from(at) / count) * step * f64::from(ring)
            })
        };
        let fits = |pose: &GridPose| {
            let incentre = body.incentre(*pose);
            map.obstacles().probe(incentre).bound() + MOST_SHORTFALL >= map.inflation().radius + spare
                && map.body_fits(*pose, model.needed + spare)
                && (pose.point == asked
                    || (Stop::joined_to(map, incentre, from).is_some()
                        && !crosses_an_obstacle(map, asked, incentre)))
        };
        let points = (0..=(tolerance / step - 1e-6).max(0.0) as u32).flat_map(ring);
        let pose = points.flat_map(|point| poses_at(point, heading)).find(fits)?;
        let is_passed = heading.is_some() && self.end != End::Goal;
        Some(EndPose { is_passed, ..EndPose::standing(model, pose, heading.is_some()) })
    }

    /// The arc from `start` that ends nearest `goal`, if that is within the arrival tolerance, and if the exact
    /// way, of `exact_length`, is a loop.
    pub fn near_miss(
        &self,
        model: &MotionModel,
        start: GridPose,
        goal: &EndPose,
        exact_length: f64,
    ) -> Option<Vec<GridPose>> {
        let (map, allowed, gap) = (model.map, &model.config.goal, start.point.distance(goal.point));
        let is_loop = !model.can_spin() && exact_length > gap + model.radius;
        if !is_loop || map.metres(gap) >= CLOSE_BY || self.tolerance == 0.0 {
            return None;
        }
        // Half, since the robot's own error comes on top.
        let (distance, angle) =
            (map.cells(allowed.arrival_distance.min(self.tolerance)) / 2.0, allowed.arrival_angle / 2.0);
        let miss = |arc: &Primitive| {
            let end = arc.after(start);
            let off = end.turn_to(goal.snap(end)).abs() / angle;
            OrderedFloat(off.max(end.point.distance(map.frame().to_grid(self.asked.position)) / distance))
        };
        let length = (goal.point - start.point).dot(&start.facing()).abs();
        let turns = (-ARCS..=ARCS).map(|share| length / model.radius * f64::from(share) / f64::from(ARCS));
        let arcs = model
            .primitives(length, turns, 0.0)
            .filter(|arc| length > SAME_POINT && model.roll_out(model.probe(start), [*arc]).is_some());
        let best = arcs.chain([Primitive::default()]).min_by_key(miss).filter(|arc| *miss(arc) <= 1.0)?;
        Some(sample(model, start, &[best]))
    }

    /// Itself with its nearest fit, or why the body fits nowhere near.
    pub fn place(self, model: &MotionModel, from: Cell) -> Result<(Self, EndPose), Failure> {
        if let Some(pose) = self.nearest_fit(model, 0.0, from) {
            return Ok((self, pose));
        }
        let (map, at) = (model.map, self.asked.position);
        let poses = poses_at(map.frame().to_grid(at), self.asked.yaw.map(|yaw| yaw - map.frame().yaw()));
        let clearance = |pose| map.body().exact_clearance(&map.obstacles().blocked, pose, model.needed);
        let most = map.metres(poses.map(clearance).fold(0.0, f64::max));
        Err(occupied(map, self.end, at, most, self.tolerance, model.config))
    }
}
