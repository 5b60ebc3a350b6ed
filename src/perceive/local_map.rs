//! What scans have shown about the robot: hits and free floor, in the frame of its dead reckoning.

use std::collections::VecDeque;

use super::dead_reckoning::DeadReckoning;
use super::view::View;
use crate::config::Config;
use crate::geometry::Point;
use crate::map::{Echo, Scan};

/// Seconds for which floor that was seen free, or driven over, is taken to be free.
pub const MEMORY: f64 = 3.0;
/// More views than this, from a flood of scans, are not kept.
const MOST_VIEWS: usize = 400;

#[derive(Clone, Copy, Debug)]
struct Hit {
    point: Point,
    seen: f64,
    lidar: usize,
}

#[derive(Clone, Debug, Default)]
pub struct LocalMap {
    pub motion: DeadReckoning,
    /// With the time at which each sweep ended, newest first.
    views: VecDeque<(f64, View)>,
    /// Those of the newest scans, and older ones at which no lidar has looked since.
    hits: Vec<Hit>,
    /// A hit within this many metres of the base is kept until a lidar looks at it again, however long that takes.
    lasting_within: f64,
}

impl LocalMap {
    /// Takes in a `scan` whose sensor is given in the base frame. Each beam starts where the robot then was.
    pub fn insert(&mut self, lidar: usize, stamp: f64, scan: &Scan, config: &Config) {
        let (robot, seen) = (&config.robot, stamp + scan.duration().max(0.0));
        let (mut ends, mut hits) = (Vec::with_capacity(scan.ranges.len()), Vec::new());
        for beam in scan.beams(&config.scan) {
            let pose = self.motion.pose_at(stamp + beam.delay);
            let hit = match beam.echo {
                Echo::TooClose if robot.distance_to(beam.end) <= 0.0 => continue,
                Echo::TooClose => Some(first_outside(scan.origin(), beam.end, config)),
                Echo::Obstacle => Some(beam.end),
                Echo::Harmless | Echo::None => None,
            };
            ends.push(pose * hit.unwrap_or(beam.end));
            hits.extend(hit.map(|hit| Hit { point: pose * hit, seen, lidar }));
        }
        let middle = self.motion.pose_at(stamp + scan.duration() / 2.0);
        let view = View::new(middle * scan.origin(), ends.into_iter(), scan.angle_increment);

        self.hits.retain(|hit| {
            let (age, local) = (seen - hit.seen, hit.point.relative_to(&middle));
            let is_old = age > config.follow.input_timeout;
            let is_replaced =
                view.coverage(hit.point).is_some_and(|at| is_old || (hit.lidar == lidar && !at.is_bridged));
            let is_lasting = || local.coords.norm() < self.lasting_within && robot.distance_to(local) > 0.0;
            !is_replaced && (age <= MEMORY || is_lasting())
        });
        self.hits.append(&mut hits);
        self.views.retain(|(time, _)| seen - time <= MEMORY);
        self.views.truncate(MOST_VIEWS);
        self.views.push_front((seen, view));
    }

    /// Keeps the hits within this many metres of the base for as long as no lidar looks at them.
    pub fn keep_hits_within(&mut self, metres: f64) {
        self.lasting_within = metres;
    }

    pub fn hits(&self) -> impl Iterator<Item = Point> {
        self.hits.iter().map(|hit| hit.point)
    }

    /// Whether a scan has shown `point` to be free since `time`.
    pub fn was_seen_free(&self, point: Point, time: f64) -> bool {
        self.views_since(time).any(|view| view.coverage(point).is_some_and(|at| at.is_free))
    }

    /// Whether any valid beam has pointed towards `point` since `time`.
    pub fn was_looked_at(&self, point: Point, time: f64) -> bool {
        self.views_since(time).any(|view| view.coverage(point).is_some())
    }

    /// Whether the body has been over `point` since `time`.
    pub fn was_driven_over(&self, point: Point, time: f64, config: &Config) -> bool {
        self.motion.since(time).any(|pose| config.robot.distance_to(point.relative_to(&pose)) <= 1e-6)
    }

    fn views_since(&self, time: f64) -> impl Iterator<Item = &View> {
        self.views.iter().filter(move |(seen, _)| *seen >= time).map(|(_, view)| view)
    }
}

/// Where a beam leaves the body, which is the nearest that an obstacle on it can be.
fn first_outside(from: Point, to: Point, config: &Config) -> Point {
    const STEPS: u32 = 16;
    let mut points = (1..STEPS).map(|step| from.lerp(to, f64::from(step) / f64::from(STEPS)));
    points.find(|&point| config.robot.distance_to(point) > 0.0).unwrap_or(to)
}
