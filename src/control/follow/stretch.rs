//! A part of a plan that is driven without stopping.

use std::collections::VecDeque;

use crate::geometry::{Planar, Point, Vector};
use crate::model::{Path, Progress, Waypoint};

/// Within this many metres of the end, the distance to it is measured straight.
const HOMING: f64 = 0.15;

#[derive(Clone, Debug)]
pub struct Stretch {
    path: Path,
    progress: Progress,
    /// Straight metres from the robot to the end.
    gap: f64,
    /// The robot stands at the end.
    pub is_done: bool,
    /// And it faces as the plan says.
    pub is_aligned: bool,
}

/// A place on the path.
#[derive(Clone, Copy)]
pub struct Station {
    pub position: Vector,
    pub direction: Vector,
    /// How far the robot may be to the left; negative is to the right.
    pub free: (f64, f64),
}

impl Stretch {
    /// Cuts `path` at each turn on the spot.
    pub fn split(path: &Path) -> VecDeque<Self> {
        let waypoints = &path.waypoints;
        let ends = (0..waypoints.len())
            .filter(|&index| (index > 0 && waypoints[index].turn_in_place) || index + 1 == waypoints.len());
        let mut first = 0;
        ends.map(|last| Self::new(&waypoints[std::mem::replace(&mut first, last)..=last])).collect()
    }

    fn new(waypoints: &[Waypoint]) -> Self {
        let path = section(waypoints);
        Self { progress: Progress::new(&path), path, gap: f64::INFINITY, is_done: false, is_aligned: false }
    }

    /// Notes where the robot is. It is done at the point of its closest approach within `tolerance`.
    pub fn follow(&mut self, robot: Point, tolerance: f64) {
        self.progress.advance(&self.path, robot);
        let before = self.gap;
        self.gap = robot.distance(self.last().position);
        // A robot that was pushed away, or whose localisation jumped, has to come back.
        let is_near = self.gap <= tolerance * if self.is_done { 2.0 } else { 1.0 };
        let is_closest = self.is_done || self.gap <= tolerance / 3.0 || self.gap >= before;
        self.is_done = self.is_homing() && is_near && is_closest;
        self.is_aligned &= self.is_done;
    }

    fn last(&self) -> &Waypoint {
        &self.path.waypoints[self.path.waypoints.len() - 1]
    }

    pub fn end(&self) -> Vector {
        vector(self.last().position)
    }

    pub fn final_yaw(&self) -> f64 {
        self.last().yaw
    }

    /// Whether the robot should now make straight for the end.
    pub fn is_homing(&self) -> bool {
        self.progress.remaining(&self.path) < HOMING
    }

    /// Metres until the robot must stand.
    pub fn remaining(&self) -> f64 {
        if self.is_homing() { self.gap } else { self.progress.remaining(&self.path) }
    }

    pub fn speed_limit(&self, reaction: f64) -> f64 {
        self.progress.speed_limit(&self.path, reaction)
    }

    /// The place this many metres `ahead` of the robot. Past either end the path goes straight on.
    pub fn station(&self, ahead: f64) -> Station {
        let (waypoints, distance) = (&self.path.waypoints, self.progress.distance() + ahead);
        let next = waypoints.partition_point(|at| at.distance <= distance).max(1).min(waypoints.len() - 1);
        let (from, to) = (&waypoints[next.saturating_sub(1)], &waypoints[next]);
        let step = vector(to.position) - vector(from.position);
        let direction = if step == Vector::zeros() { Vector::from_heading(to.yaw) } else { step.normalize() };
        let free = (-from.free_right.min(to.free_right), from.free_left.min(to.free_left));
        Station { position: vector(from.position) + direction * (distance - from.distance), direction, free }
    }
}

impl Station {
    /// How far `point` is to the left of the path here.
    pub fn offset_of(&self, point: Vector) -> f64 {
        self.direction.perp(&(point - self.position))
    }

    /// `offset`, brought within the free width.
    pub fn within_free_width(&self, offset: f64) -> f64 {
        offset.max(self.free.0).min(self.free.1)
    }
}

/// `waypoints` as a path of their own, whose distances begin at zero.
pub fn section(waypoints: &[Waypoint]) -> Path {
    let from_zero = |at: &Waypoint| Waypoint { distance: at.distance - waypoints[0].distance, ..*at };
    Path { waypoints: waypoints.iter().map(from_zero).collect(), ..Path::default() }
}

pub fn vector(point: Point) -> Vector {
    Vector::new(point.x, point.y)
}
