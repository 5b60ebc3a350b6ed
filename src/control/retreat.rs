//! Ends a stand-off for a body, which cannot step aside: it pulls out of the other's way along an arc or an S-bend.

use std::iter::successors;

use nalgebra::Isometry2;

use super::stand_off::is_waiting;
use super::yielding::Disc;
use crate::config::Config;
use crate::geometry::{Point, Vector};
use crate::model::{Gear, Waypoint};
use crate::perceive::{Track, Velocity};

/// A retreat has a pose every this many metres, and so many of them.
const SPACING: f64 = 0.1;
const LEAST_POSES: usize = 6;
const MOST_POSES: usize = 30;
/// It bends by one of these, in 1/m, for one of these numbers of poses, and then as far back.
const CURVATURES: [f64; 7] = [0.0, 0.4, -0.4, 0.8, -0.8, 1.4, -1.4];
const BENDS: [usize; 4] = [5, 9, 13, MOST_POSES];
/// It keeps this many metres from everything, and comes no nearer to what is nearer, but for this much noise.
const GAP: f64 = 0.12;
const NOISE: f64 = 0.02;
/// The other's way is this many metres long, and this many wider to either side than they are.
const WAY_LENGTH: f64 = 4.0;
const PASSING_GAP: f64 = 0.25;
/// Each metre that the body still reaches into it is as bad as this many more of driving.
const IN_THE_WAY: f64 = 10.0;
/// The plan's limit is the highest within this many metres, since that at a stop says nothing of the floor.
const NEARBY: f64 = 1.0;
/// The body's outline is checked every this many metres.
const OUTLINE_SPACING: f64 = 0.3;

/// The surroundings of a robot that must give way.
pub struct Retreat<'a> {
    /// Of the base, in the map frame.
    pose: Isometry2<f64>,
    /// All else is in the base frame. The waypoints nearby, nearest first, tell which floor may be driven on.
    planned: Vec<(Isometry2<f64>, &'a Waypoint)>,
    /// Each with the gap that it must keep.
    obstacles: Vec<(Disc, f64)>,
    waiting: Vec<&'a Track>,
    outline: Vec<Point>,
    config: &'a Config,
}

impl<'a> Retreat<'a> {
    /// `hits` and `tracks` are in the base frame.
    pub fn new(
        pose: Isometry2<f64>,
        plan: &'a [Waypoint],
        hits: &[Point],
        tracks: &'a [Track],
        config: &'a Config,
    ) -> Self {
        let reach = MOST_POSES as f64 * SPACING + config.robot.outer_radius() + GAP;
        let mut planned: Vec<_> = (plan.iter())
            .filter(|at| at.position.distance(pose * Point::ORIGIN) < reach)
            .map(|at| (pose.inv_mul(&Isometry2::new(at.position.coords, at.yaw)), at))
            .collect();
        planned.sort_by(|a, b| a.0.translation.vector.norm().total_cmp(&b.0.translation.vector.norm()));
        let obstacles = Disc::all(hits, tracks)
            .filter(|disc| disc.centre.coords.norm() < reach + disc.radius)
            .map(|disc| (disc, GAP.min(config.robot.distance_to(disc.centre) - disc.radius - NOISE)))
            .collect();
        let waiting = tracks.iter().filter(|track| is_waiting(track, config)).collect();
        Self { pose, planned, obstacles, waiting, outline: config.robot.outline(OUTLINE_SPACING), config }
    }

    /// The shortest retreat that lets them by, or else the one that makes most room, in the map frame.
    pub fn best(&self) -> Option<Vec<Waypoint>> {
        let gears = [Gear::Reverse, Gear::Forward].into_iter();
        let gears = gears.filter(|&gear| gear == Gear::Forward || self.config.may_reverse());
        let curvatures =
            CURVATURES.into_iter().filter(|each| each.abs() * self.config.robot.min_turning_radius < 1.0);
        let curves = gears.flat_map(|gear| {
            curvatures
                .clone()
                .flat_map(move |curvature| BENDS.map(|bend| (gear, curve(gear, curvature, bend))))
        });
        let (_, gear, poses) = curves
            .filter_map(|(gear, mut poses)| {
                let (cost, last) = self.best_end(&poses)?;
                poses.truncate(last + 1);
                Some((cost, gear, poses))
            })
            .min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(self.waypoints(gear, &poses))
    }

    /// What it costs to stop at the best of `poses` that can be reached, and its index.
    fn best_end(&self, poses: &[Isometry2<f64>]) -> Option<(f64, usize)> {
        let reached = poses.iter().enumerate().skip(1).take_while(|(_, pose)| self.is_free(pose));
        let ends = reached.filter(|&(index, _)| index + 1 >= LEAST_POSES);
        ends.map(|(index, pose)| (index as f64 * SPACING + IN_THE_WAY * self.intrusion(pose), index))
            .min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn is_free(&self, pose: &Isometry2<f64>) -> bool {
        let robot = &self.config.robot;
        let is_clear = |(disc, gap): &(Disc, f64)| {
            let centre = disc.centre.relative_to(pose);
            centre.coords.norm() > robot.outer_radius() + disc.radius + GAP
                || robot.distance_to(centre) - disc.radius >= *gap
        };
        self.obstacles.iter().all(is_clear)
            && self.outline.iter().all(|&point| self.is_allowed(*pose * point))
    }

    /// Whether the body is on `point` already, or the plan reports that free. No sensor shows a keep-out zone.
    fn is_allowed(&self, point: Point) -> bool {
        let robot = &self.config.robot;
        robot.distance_to(point) <= NOISE
            || self.planned.iter().any(|(pose, at)| {
                let local = point.relative_to(pose);
                let aside = Vector::y() * local.y.clamp(-at.free_right, at.free_left);
                robot.distance_to(local) <= at.clearance - self.config.required_clearance()
                    || robot.distance_to(local - aside) <= 0.0
            })
    }

    /// How many metres the body would have to move sideways from `pose`, to be out of everyone's way.
    fn intrusion(&self, pose: &Isometry2<f64>) -> f64 {
        let depth = |track: &&Track| {
            // Whoever has not been seen to go anywhere is taken to be coming at the robot.
            let course =
                track.course.try_normalize(f64::EPSILON).unwrap_or(-track.position.coords.normalize());
            let offsets = (self.outline.iter().map(|&point| *pose * point - track.position))
                .filter(|apart| (0.0..WAY_LENGTH).contains(&apart.dot(&course)))
                .map(|apart| course.perp(&apart));
            let (right, left) =
                offsets.fold((f64::MAX, f64::MIN), |(low, high), at| (low.min(at), high.max(at)));
            (track.radius + PASSING_GAP + left.min(-right)).max(0.0)
        };
        self.waiting.iter().map(depth).sum()
    }

    fn waypoints(&self, direction: Gear, poses: &[Isometry2<f64>]) -> Vec<Waypoint> {
        let limits = self.planned.iter().filter(|(pose, _)| pose.translation.vector.norm() < NEARBY);
        let planned = limits.map(|(_, at)| at.speed_limit).fold(self.config.robot.min_speed, f64::max);
        let speed_limit = planned.min(self.config.robot.max_reverse_speed);
        let waypoint = |(index, pose): (usize, &Isometry2<f64>)| Waypoint {
            position: self.pose * pose * Point::ORIGIN,
            yaw: (self.pose * pose).rotation.angle(),
            distance: index as f64 * SPACING,
            speed_limit,
            direction,
            ..Waypoint::default()
        };
        poses.iter().enumerate().map(waypoint).collect()
    }
}

/// The poses of a robot that turns for `bend` steps, turns back for as many, and goes straight on.
fn curve(gear: Gear, curvature: f64, bend: usize) -> Vec<Isometry2<f64>> {
    let linear = f64::from(i8::from(gear));
    let mut turns =
        (0..MOST_POSES).map(|step| [curvature, -curvature].get(step / bend).copied().unwrap_or(0.0));
    let next = |pose: &Isometry2<f64>| {
        Some(pose * Velocity { linear, angular: turns.next()? }.displacement(SPACING))
    };
    successors(Some(Isometry2::identity()), next).collect()
}
