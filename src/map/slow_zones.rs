//! The limits of a speed mask under a moving body.

use super::{Body, Cell, SpeedMask};
use crate::config::Config;
use crate::geometry::{Aabb, GridPose};
use crate::model::Waypoint;

/// The body is looked at each time that it has moved this many metres, with half that to spare all round.
const STRIDE: f64 = 0.05;

/// A mask as one robot meets it, step after step. Distances are in the mask's cells.
pub struct SlowZones<'a> {
    mask: &'a SpeedMask,
    body: Body,
    /// Of a round robot; 0 for a footprint.
    radius: f64,
    top_speed: f64,
    /// The limit at the last look, which stays while any of the body is on an unknown cell.
    last: f64,
}

impl<'a> SlowZones<'a> {
    pub fn new(mask: &'a SpeedMask, config: &Config) -> Self {
        let robot = &config.robot;
        let (frame, footprint) = (mask.grid.frame(), robot.footprint.as_ref());
        Self {
            mask,
            body: Body::new(frame, footprint),
            radius: if footprint.is_some() { 0.0 } else { robot.radius / frame.resolution() },
            top_speed: config.full_speed(),
            last: f64::INFINITY,
        }
    }

    /// The lowest limit within `slack` metres of all that the body sweeps on its next step.
    pub fn lowest_limit(&mut self, from: &Waypoint, to: &Waypoint, slack: f64) -> f64 {
        let frame = self.mask.grid.frame();
        let [from, to] = [from, to].map(|at| frame.to_grid_pose(at.position, at.yaw));
        let travel = self.body.travel_between(from, to);
        let parts = (travel * frame.resolution() / STRIDE).ceil().max(1.0);
        let within = self.radius + slack / frame.resolution() + travel / parts / 2.0;
        let limits = (0..parts as u32).map(|part| {
            self.last = self.lowest_near(from.lerp(to, (f64::from(part) + 0.5) / parts), within);
            self.last
        });
        limits.fold(f64::INFINITY, f64::min)
    }

    fn lowest_near(&self, pose: GridPose, within: f64) -> f64 {
        let (grid, corners) = (&self.mask.grid, self.body.placed(pose));
        let bounds = Aabb::bounding(&corners).grown(within);
        let [min, max] = [bounds.min, bounds.max].map(Cell::containing);
        let [left, right] = [min.x, max.x + 1].map(|x| x.clamp(0, grid.frame().width()));
        let mut lowest = f64::INFINITY;
        for y in min.y.max(0)..=max.y.min(grid.frame().height() - 1) {
            let mut x = left;
            for run in grid.row(y)[left as usize..right as usize].chunk_by(PartialEq::eq) {
                let strip = Aabb::of_cells(x..x + run.len() as i32, y..y + 1);
                let limit = self.mask.limit_of(run[0], self.top_speed).unwrap_or(self.last);
                if limit < lowest && strip.is_near_polygon(&corners, within) {
                    lowest = limit;
                }
                x += run.len() as i32;
            }
        }
        lowest
    }
}
