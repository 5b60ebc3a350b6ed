//! How far the floor lies under the base frame, which on many robots is on the axle.
//!
//! That is a constant of the robot, and one view may be filled by a platform or a hole. So views from many
//! places vote, each by the lane that the robot drives in. A floor that is found too low only turns more points
//! into obstacles, so the vote leans that way.

use std::collections::VecDeque;

use nalgebra::{Isometry2, Point3};
use rustc_hash::FxHashMap;

use crate::config::ScanConfig;

/// No base frame is more than this many metres up. What lies deeper is a drop, or a reflection.
const DEEPEST: f64 = 0.75;
/// A floor that seems lower by less than this many metres shows only the sensor's noise.
const NOISE: f64 = 0.02;
/// The lane reaches this many metres to either side.
const LANE: f64 = 0.3;
/// Fewer points than this may all be outliers.
const LEAST_POINTS: usize = 10;
/// A new place begins after this many metres plus radians, and this many places vote.
const SPACING: f64 = 0.5;
const MOST_PLACES: usize = 200;

/// Finds the floor in what each sensor sees of it.
#[derive(Clone, Debug, Default)]
pub struct FloorFinder {
    /// By sensor, oldest first.
    votes: FxHashMap<String, VecDeque<Vote>>,
}

#[derive(Clone, Copy, Debug)]
struct Vote {
    robot: Isometry2<f64>,
    height: f64,
}

impl FloorFinder {
    /// The floor's height, never above 0, now that `sensor` has seen `points` in the base frame. The `robot` is in
    /// any frame that does not move.
    pub fn update(
        &mut self,
        sensor: &str,
        points: impl Iterator<Item = Point3<f64>>,
        robot: Isometry2<f64>,
        config: &ScanConfig,
    ) -> f64 {
        let votes = self.votes.entry(sensor.into()).or_default();
        if let Some(height) = height_in_view(points, config) {
            match votes.back_mut().filter(|last| last.is_from_near(robot)) {
                Some(last) => last.height = last.height.min(height),
                None => votes.push_back(Vote { robot, height }),
            }
            votes.drain(..votes.len().saturating_sub(MOST_PLACES));
        }
        let height = lower_quartile(votes.iter().map(|vote| vote.height).collect());
        height.filter(|&height| height < -NOISE).unwrap_or(0.0)
    }
}

impl Vote {
    fn is_from_near(&self, robot: Isometry2<f64>) -> bool {
        let moved = self.robot.inv_mul(&robot);
        moved.translation.vector.norm() + moved.rotation.angle().abs() < SPACING
    }
}

/// By the lane, unless the sensor looks elsewhere.
fn height_in_view(points: impl Iterator<Item = Point3<f64>>, config: &ScanConfig) -> Option<f64> {
    let may_be_floor = |point: &Point3<f64>| {
        (-DEEPEST..config.min_height).contains(&point.z) && point.coords.xy().norm() < config.max_range
    };
    let (mut in_lane, mut beside) = (Vec::new(), Vec::new());
    for point in points.filter(may_be_floor) {
        if point.y.abs() < LANE { in_lane.push(point.z) } else { beside.push(point.z) }
    }
    [in_lane, beside].into_iter().find(|heights| heights.len() >= LEAST_POINTS).and_then(lower_quartile)
}

fn lower_quartile(mut values: Vec<f64>) -> Option<f64> {
    let index = values.len().checked_sub(1)? / 4;
    Some(*values.select_nth_unstable_by(index, f64::total_cmp).1)
}
