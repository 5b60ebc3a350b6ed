//! What scans have shown about the robot: hits and free floor, in the frame of its dead reckoning.

use std::collections::VecDeque;
use std::sync::Arc;

use nalgebra::Isometry2;
use rustc_hash::FxHashSet;

use super::dead_reckoning::DeadReckoning;
use super::observation::{Coverage, Observation};
use super::sweep::Sweep;
use super::volume::Volume;
use crate::config::Config;
use crate::geometry::Point;

/// Seconds for which floor that was seen free, or driven over, is taken to be free.
pub const MEMORY: f64 = 3.0;
/// More views than this, from a flood of scans, are not kept.
const MOST_VIEWS: usize = 400;
/// Of the hits that outlast `MEMORY`, one is kept in each square of this many metres. A parked robot adds more for ever.
const THINNING: f64 = 0.005;
/// The same for hits with heights, of any age, and in cubes. Far more of those pass out of view.
const VOXEL: f64 = 0.01;
/// A hit with heights lasts within this many metres, or its sensor's blind range if that is more.
const BLIND_RANGE: f64 = 5.0;
/// Dead reckoning may misplace it by this many metres for each metre or radian moved since it was seen, up to this many.
const DRIFT: f64 = 0.02;
const MOST_DRIFT: f64 = 0.1;

#[derive(Clone, Debug, Default)]
pub struct LocalMap {
    pub motion: DeadReckoning,
    /// Newest first.
    views: VecDeque<Arc<Observation>>,
    /// Those of the newest sweeps, and older ones at which no sensor has looked since, by the sweep that made them.
    hits: Vec<(Sweep, Vec<KeptHit>)>,
    /// What another's map says is in the way. It counts as hits do.
    mapped: Vec<Point>,
    /// The base at the newest sweep, and the metres plus radians that it had moved by then.
    pose: Isometry2<f64>,
    odometer: f64,
}

#[derive(Clone, Copy, Debug)]
struct KeptHit {
    point: Point,
    volume: Option<Volume>,
    /// The odometer when a sensor last showed an obstacle there.
    confirmed: f64,
}

impl LocalMap {
    /// Takes in a `sweep` in the base frame. Each beam starts where the robot then was. With a `lasting` distance, a
    /// hit that near the base is kept until a sensor looks at it again, however long that takes. So is one that may
    /// have passed under or over its sensor's view.
    pub fn insert(&mut self, sweep: Sweep, lasting: Option<f64>, config: &Config) -> Arc<Observation> {
        let (stamp, duration) = (sweep.stamp, sweep.duration);
        let new =
            Arc::new(Observation::new(sweep.placed(|phase| self.motion.pose_at(stamp + phase * duration))));
        self.move_to(self.motion.pose_at(new.time()));
        self.look_again(&new, config);
        self.forget_old(new.time(), lasting, config);
        self.add_hits(&new);
        self.views.retain(|view| new.time() - view.time() <= MEMORY);
        self.views.truncate(MOST_VIEWS);
        self.views.push_front(new.clone());
        new
    }

    fn add_hits(&mut self, new: &Observation) {
        let volumes = self.hits.iter().flat_map(|(_, hits)| hits).filter_map(|hit| hit.volume.as_ref());
        let others = Vec::from_iter(volumes.map(|it| (it.point(), it.extent)).chain(new.extents()));
        let kept = new.hits.iter().map(|hit| KeptHit {
            point: hit.point,
            volume: hit.extent.map(|extent| Volume::new(hit.point, extent, &others)),
            confirmed: self.odometer,
        });
        self.hits.push((new.sweep.without_beams(), kept.collect()));
    }

    fn move_to(&mut self, pose: Isometry2<f64>) {
        let moved = std::mem::replace(&mut self.pose, pose).inv_mul(&pose);
        self.odometer += moved.translation.vector.norm() + moved.rotation.angle().abs();
    }

    /// Drops the hits that `new` replaces. Another sensor's are left to it while they are fresh.
    fn look_again(&mut self, new: &Observation, config: &Config) {
        for (old, hits) in &mut self.hits {
            let is_stale = new.time() - old.end() > config.follow.input_timeout;
            let is_own = old.sensor == new.sweep.sensor;
            let is_replaced = |&KeptHit { point, volume, .. }: &KeptHit| match volume {
                Some(volume) => volume.is_gone(new) || (is_own && new.renews(point, &volume.extent)),
                None => {
                    new.supersedes(old, point)
                        && match new.coverage(point) {
                            Coverage::Free | Coverage::Hidden => true,
                            Coverage::Bridged => is_stale,
                            Coverage::Unseen => false,
                        }
                }
            };
            if is_stale || is_own {
                hits.retain(|hit| !is_replaced(hit));
            }
            for KeptHit { volume, confirmed, .. } in hits {
                if volume.as_mut().is_some_and(|volume| volume.confirm(new)) {
                    *confirmed = self.odometer;
                }
            }
        }
    }

    /// Drops the hits beyond `MEMORY` that do not last, and thins the rest.
    fn forget_old(&mut self, now: f64, lasting: Option<f64>, config: &Config) {
        let (mut squares, mut voxels) = (FxHashSet::default(), FxHashSet::default());
        let square = |point: Point, side: f64| [point.x, point.y].map(|at| (at / side).floor() as i64);
        self.hits.retain_mut(|(sweep, hits)| {
            let is_recent = now - sweep.end() <= MEMORY;
            hits.retain(|&KeptHit { point, volume, .. }| {
                let lasts = |blind_range: f64| {
                    let local = point.relative_to(&self.pose);
                    lasting.is_some_and(|near| local.coords.norm() < near + blind_range)
                        && config.robot.distance_to(local) > 0.0
                };
                match volume {
                    None => is_recent || (lasts(0.0) && squares.insert(square(point, THINNING))),
                    Some(Volume { extent, .. }) => {
                        let layer = (!extent.is_tall()).then(|| (extent.bottom() / VOXEL).floor() as i64);
                        (is_recent || lasts(BLIND_RANGE.max(sweep.least_range)))
                            && voxels.insert((square(point, VOXEL), layer))
                    }
                }
            });
            !hits.is_empty()
        });
    }

    /// Replaces the mapped obstacles with `points`, which are in the base frame at `time`.
    pub fn set_mapped(&mut self, points: &[Point], time: f64) {
        let pose = self.motion.pose_at(time);
        self.mapped = points.iter().map(|&point| pose * point).collect();
    }

    /// One with heights may be long out of sight, so it is as near to the base as drift may have brought it.
    pub fn hits(&self) -> impl Iterator<Item = Point> {
        let base = self.pose * Point::ORIGIN;
        let sensed = self.hits.iter().flat_map(|(_, hits)| hits).map(move |hit| {
            let drift = (DRIFT * (self.odometer - hit.confirmed)).min(MOST_DRIFT);
            hit.volume.map_or(hit.point, |_| hit.point + (base - hit.point).cap_magnitude(drift))
        });
        sensed.chain(self.mapped.iter().copied())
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
            steps.for_each(|step| drop(map.insert(sweep(f64::from(step) / 8.0), Some(0.5), &config)));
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
