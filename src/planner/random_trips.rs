//! Trips to try a site with.

use std::f64::consts::TAU;

use super::Planner;
use super::survey::largest_floor;
use crate::geometry::GridPose;
use crate::model::{Pose, Request};
use crate::search::sampling::Sampler;

/// An end has this many metres to spare.
const SPARE: f64 = 0.05;
/// It gives up after this many draws for each end.
const TRIES: usize = 1000;

impl Planner {
    /// Up to `count` requests between poses that the robot fits in, on the largest stretch of floor. `search.seed` picks them.
    pub fn random_trips(&self, count: usize) -> Vec<Request> {
        let (map, config) = (&self.map, &self.config);
        let Some(floor) = largest_floor(self) else { return Vec::new() };
        // Not the seed itself, or the planners that sample would draw these very points first.
        let mut sampler = Sampler::new(map, floor, !config.search.seed);
        let mut draw = || {
            let pose = GridPose { point: sampler.anywhere()?, heading: TAU * (sampler.rng.f64() - 0.5) };
            let world =
                map.frame().to_world_pose(pose.point, config.heading_matters().then_some(pose.heading));
            map.body_fits(pose, map.cells(config.required_clearance() + SPARE)).then_some(world)
        };
        let mut end = || -> Option<Pose> { (0..TRIES).find_map(|_| draw()) };
        std::iter::from_fn(|| Some(Request::new(end()?, end()?))).take(count).collect()
    }
}
