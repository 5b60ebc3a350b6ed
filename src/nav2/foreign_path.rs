//! Another planner's path as waypoints: smooth enough to have a curvature, with limits of its own.

use std::f64::consts::FRAC_PI_2;

use nalgebra::Isometry2;

use crate::config::Config;
use crate::geometry::{GridPoint, Planar, Point, Polyline, Vector, turn, wrapped};
use crate::model::{Gear, Path, SPIN_GAP, Waypoint};
use crate::shape::{SPOT_TURN, limit_given};

/// Metres between the waypoints of a path that is smoothed.
const SPACING: f64 = 0.05;
/// Each is averaged with its neighbours this many times, which takes out a grid's steps and cuts a right angle by 7 cm.
const PASSES: u32 = 12;
/// Where it turns by more than this many radians within this many waypoints, the robot stops and turns.
const HAIRPIN: f64 = 1.9;
const HAIRPIN_SPAN: usize = 4;
/// A pose that faces within this many radians of its step, or of the reverse, has a heading that is meant.
const ALONG: f64 = 0.5;
/// Nothing is known of the clearance beside the path, so the hits decide.
const OPEN_FLOOR: f64 = 10.0;

/// The waypoints along `poses`, of which there is at least one, for a robot that faces `yaw`.
pub fn waypoints(poses: &[Isometry2<f64>], yaw: f64, config: &Config) -> Path {
    let mut waypoints =
        oriented(poses).filter(|_| config.heading_matters()).unwrap_or_else(|| smoothed(poses));
    let first = waypoints[0];
    if config.heading_matters()
        && config.robot.min_turning_radius == 0.0
        && wrapped(first.yaw - yaw).abs() > ALONG
    {
        waypoints[0].turn_in_place = true;
        waypoints.insert(0, Waypoint { yaw, ..first });
    }
    for at in &mut waypoints {
        (at.free_left, at.free_right) = (config.path.max_free_width, config.path.max_free_width);
        (at.clearance, at.speed_limit) = (OPEN_FLOOR, f64::INFINITY);
    }
    limit_given(&mut waypoints, None, config);
    Path { waypoints, ..Path::default() }
}

fn waypoint(pose: &Isometry2<f64>) -> Waypoint {
    Waypoint { position: *pose * Point::ORIGIN, yaw: pose.rotation.angle(), ..Waypoint::default() }
}

/// The poses as they are, with their gears and turns on the spot, if a kinematic planner has made them.
fn oriented(poses: &[Isometry2<f64>]) -> Option<Vec<Waypoint>> {
    let mut waypoints: Vec<_> = poses.iter().map(waypoint).collect();
    let (mut gear, mut unaligned) = (Gear::Forward, 0.0);
    for index in (1..waypoints.len()).rev() {
        let (from, to) = (waypoints[index - 1], waypoints[index]);
        let (step, turn) = (to.position - from.position, wrapped(to.yaw - from.yaw));
        let slip = Vector::from_heading(from.yaw + turn / 2.0).turn_to(step).abs();
        if step.norm() < 2.0 * SPIN_GAP {
            waypoints[index].turn_in_place = turn != 0.0;
        } else if (slip - FRAC_PI_2).abs() > FRAC_PI_2 - ALONG {
            gear = if slip < FRAC_PI_2 { Gear::Forward } else { Gear::Reverse };
        } else {
            unaligned += step.norm();
        }
        waypoints[index - 1].direction = gear;
    }
    if let [.., before, last] = &mut waypoints[..] {
        last.direction = before.direction;
    }
    // NavFn leaves all but the last heading at zero, even on a path that runs straight west.
    let is_unset = poses[..poses.len() - 1].iter().all(|pose| pose.rotation.angle() == 0.0);
    (unaligned < 2.0 * SPACING && !is_unset).then_some(waypoints)
}

/// Forwards along the positions, to the last pose's heading.
fn smoothed(poses: &[Isometry2<f64>]) -> Vec<Waypoint> {
    let (points, goal) = (evenly(poses), waypoint(&poses[poses.len() - 1]));
    let (mut waypoints, mut first) = (Vec::new(), 0);
    for last in hairpins(&points).chain([points.len() - 1]) {
        let piece = averaged(points[first..=last].to_vec());
        waypoints.pop();
        waypoints.extend((0..piece.len()).map(|index| {
            let [before, after] =
                [index.saturating_sub(1), (index + 1).min(piece.len() - 1)].map(|at| piece[at]);
            let turn_in_place = index == 0 && first > 0;
            Waypoint {
                position: piece[index],
                yaw: (after - before).heading(),
                turn_in_place,
                ..Waypoint::default()
            }
        }));
        first = last;
    }
    let arrival = waypoints.pop().filter(|_| !waypoints.is_empty()).unwrap_or(goal);
    waypoints.push(Waypoint { turn_in_place: wrapped(goal.yaw - arrival.yaw).abs() > SPOT_TURN, ..goal });
    waypoints
}

fn evenly(poses: &[Isometry2<f64>]) -> Vec<Point> {
    let line =
        Polyline::new(poses.iter().map(|it| GridPoint::ORIGIN + it.translation.vector / SPACING).collect());
    let parts = line.length().ceil();
    let at = |part: u32| line.at(line.length() * f64::from(part) / parts.max(1.0));
    (0..=parts as u32).map(|part| Point::ORIGIN + at(part).coords * SPACING).collect()
}

fn hairpins(points: &[Point]) -> impl Iterator<Item = usize> {
    let turns: Vec<f64> = (points.windows(2 * HAIRPIN_SPAN + 1))
        .map(|around| turn(around[0], around[HAIRPIN_SPAN], around[2 * HAIRPIN_SPAN]).abs())
        .collect();
    let mut indices: Vec<usize> = (0..turns.len()).filter(|&index| turns[index] > HAIRPIN).collect();
    // The tip of each is where it has come farthest.
    let reach = |index: usize| {
        points[index].distance(points[index + HAIRPIN_SPAN])
            + points[index + HAIRPIN_SPAN].distance(points[index + 2 * HAIRPIN_SPAN])
    };
    indices = (indices.chunk_by(|a, b| b - a <= HAIRPIN_SPAN))
        .filter_map(|run| run.iter().copied().max_by(|&a, &b| reach(a).total_cmp(&reach(b))))
        .collect();
    indices.into_iter().map(|index| index + HAIRPIN_SPAN)
}

/// The ends stay where they are.
fn averaged(mut points: Vec<Point>) -> Vec<Point> {
    for _ in 0..PASSES {
        let inner: Vec<_> =
            points.windows(3).map(|three| three[1].midpoint(three[0].midpoint(three[2]))).collect();
        points.iter_mut().skip(1).zip(inner).for_each(|(point, average)| *point = average);
    }
    points
}
