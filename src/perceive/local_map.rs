//! What scans have shown about the robot: hits and free floor, in the frame of its dead reckoning.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::dead_reckoning::DeadReckoning;
use super::observation::{Coverage, Observation};
use super::sweep::Sweep;
use crate::config::Config;
use crate::geometry::Point;

/// Seconds for which floor that was seen free, or driven over, is taken to be free.
pub const MEMORY: f64 = 3.0;
/// More views than this, from a flood of scans, are not kept.
const MOST_VIEWS: usize = 400;
/// Of the hits that outlast `MEMORY`, one is kept in each square of this many metres. A parked robot adds more for ever.
const THINNING: f64 = 0.005;

#[derive(Clone, Debug, Default)]
pub struct LocalMap {
    pub motion: DeadReckoning,
    /// Newest first.
    views: VecDeque<Arc<Observation>>,
    /// Those of the newest sweeps, and older ones at which no sensor has looked since, by the sweep that made them.
    hits: Vec<(Sweep, Vec<Point>)>,
    /// What another's map says is in the way. It counts as hits do.
    mapped: Vec<Point>,
}

impl LocalMap {
    /// Takes in a `sweep` in the base frame. Each beam starts where the robot then was. A hit within `lasting`
    /// metres of the base is kept until a sensor looks at it again, however long that takes.
    pub fn insert(&mut self, sweep: Sweep, lasting: f64, config: &Config) -> Arc<Observation> {
        let (stamp, duration) = (sweep.stamp, sweep.duration);
        let new =
            Arc::new(Observation::new(sweep.placed(|phase| self.motion.pose_at(stamp + phase * duration))));
        let pose = self.motion.pose_at(new.time());
        let mut squares = FxHashSet::default();
        self.hits.retain_mut(|(old, points)| {
            let (age, is_own) = (new.time() - old.end(), old.sensor == new.sweep.sensor);
            let is_stale = age > config.follow.input_timeout;
            points.retain(|&point| {
                let is_replaced = (is_stale || is_own)
                    && new.supersedes(old, point)
                    && match new.coverage(point) {
                        Coverage::Free | Coverage::Hidden => true,
                        Coverage::Bridged => is_stale,
                        Coverage::Unseen => false,
                    };
                let is_lasting =
                    |local: Point| local.coords.norm() < lasting && config.robot.distance_to(local) > 0.0;
                let mut is_first_in_square = || {
                    squares
                        .insert((old.is_planar, [point.x, point.y].map(|at| (at / THINNING).floor() as i64)))
                };
                !is_replaced
                    && (age <= MEMORY || (is_lasting(point.relative_to(&pose)) && is_first_in_square()))
            });
            !points.is_empty()
        });
        self.hits.push((new.sweep.without_beams(), new.hits.iter().map(|hit| hit.point).collect()));
        self.views.retain(|view| new.time() - view.time() <= MEMORY);
        self.views.truncate(MOST_VIEWS);
        self.views.push_front(new.clone());
        new
    }

    /// Replaces the mapped obstacles with `points`, which are in the base frame at `time`.
    pub fn set_mapped(&mut self, points: &[Point], time: f64) {
        let pose = self.motion.pose_at(time);
        self.mapped = points.iter().map(|&point| pose * point).collect();
    }

    pub fn hits(&self) -> impl Iterator<Item = Point> {
        self.hits.iter().flat_map(|(_, points)| points).chain(&self.mapped).copied()
    }

    /// Whether a sweep since `time` has covered `point` in this way.
    pub fn was_covered(&self, point: Point, time: f64, how: Coverage) -> bool {
        self.views.iter().any(|view| view.time() >= time && view.coverage(point) == how)
    }

    /// Whether the body has been over `point` since `time`.
    pub fn was_driven_over(&self, point: Point, time: f64, config: &Config) -> bool {
        self.motion.since(time).any(|pose| config.robot.distance_to(point.relative_to(&pose)) <= 1e-6)
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{Isometry3, Point3};

    use super::*;
    use crate::perceive::{Cloud, Scan};

    /// The hits that a standing robot has after 20 s of sweeps, and after 40 s.
    fn counts(sweep: impl Fn(f64) -> Sweep) -> [usize; 2] {
        let (mut map, config) = (LocalMap::default(), Config::default());
        [0..160, 160..320].map(|steps| {
            steps.for_each(|step| drop(map.insert(sweep(f64::from(step) / 8.0), 0.5, &config)));
            map.hits().count()
        })
    }

    #[test]
    fn hits_that_nothing_supersedes_do_not_pile_up_beside_a_parked_robot() {
        let (sensor, config) = (Isometry3::translation(0.0, 0.0, 0.5), Config::default().scan);
        // The last beam borders on the blind sector.
        let scan =
            Scan { sensor, angle_increment: 0.02, range_max: 8.0, ranges: vec![0.4; 100], ..Scan::default() };
        let [early, late] = counts(|time| scan.sweep("lidar", time, &config).unwrap());
        assert_eq!(early, late);
        // The obstacle is nearer than the nearest floor.
        let cloud = Cloud { sensor, points: vec![Point3::new(0.4, 0.0, 0.0), Point3::new(0.0, 2.0, -0.5)] };
        let [early, late] = counts(|time| cloud.sweep("camera", time, &config).unwrap());
        assert_eq!(early, late);
    }
}
