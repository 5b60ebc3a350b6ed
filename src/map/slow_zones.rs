//! The limits of the speed mask and of slow closures under a moving body.

use super::{Body, Cell, Frame, PreparedMap, SpeedMask};
use crate::config::Config;
use crate::geometry::{Aabb, GridPose, polygon};
use crate::model::Waypoint;

/// The body is looked at each time that it has moved this many metres, with half that to spare all round.
const STRIDE: f64 = 0.05;

/// The slow zones as one robot meets them, step after step.
#[derive(Clone)]
pub struct SlowZones<'a> {
    map: &'a PreparedMap,
    /// Of a round robot, in metres; 0 for a footprint.
    radius: f64,
    mask: Option<MaskUnderBody<'a>>,
}

impl<'a> SlowZones<'a> {
    /// `None` if the map has none.
    pub fn of(map: &'a PreparedMap, config: &Config) -> Option<Self> {
        let (layers, robot) = (map.layers(), &config.robot);
        let mask = layers.speed_mask.as_ref().map(|mask| MaskUnderBody::new(mask, config));
        let radius = if robot.footprint.is_some() { 0.0 } else { robot.radius };
        (mask.is_some() || layers.traffic_zones.iter().any(|zone| zone.speed_limit.is_some()))
            .then_some(Self { map, radius, mask })
    }

    /// The lowest limit within `slack` metres of all that the body sweeps on its next step.
    pub fn lowest_limit(&mut self, from: &Waypoint, to: &Waypoint, slack: f64) -> f64 {
        let (map, within) = (self.map, self.radius + slack);
        let mut lowest = f64::INFINITY;
        if let Some(mask) = &mut self.mask {
            for (pose, within) in looks(mask.mask.grid.frame(), &mask.body, [from, to], within) {
                mask.last = mask.lowest_near(pose, within);
                lowest = lowest.min(mask.last);
            }
        }
        for (pose, within) in looks(map.frame(), map.body(), [from, to], within) {
            for zone in map.layers().traffic_zones.iter() {
                let is_near = || {
                    zone.bounds.distance_squared(pose.point) <= (map.body().reach + within).powi(2)
                        && polygon::are_near(&map.body().placed(pose), &zone.outline, within)
                };
                lowest = zone.speed_limit.filter(|&limit| limit < lowest && is_near()).unwrap_or(lowest);
            }
        }
        lowest
    }
}

/// Poses along a step, each with the cells about the body that cover its part of it and `within` metres more.
fn looks(
    frame: &Frame,
    body: &Body,
    step: [&Waypoint; 2],
    within: f64,
) -> impl Iterator<Item = (GridPose, f64)> + use<> {
    let [from, to] = step.map(|at| frame.to_grid_pose(at.position, at.yaw));
    let travel = body.travel_between(from, to);
    let parts = (travel * frame.resolution() / STRIDE).ceil().max(1.0);
    let within = within / frame.resolution() + travel / parts / 2.0;
    (0..parts as u32).map(move |part| (from.lerp(to, (f64::from(part) + 0.5) / parts), within))
}

/// Distances are in the mask's cells.
#[derive(Clone)]
struct MaskUnderBody<'a> {
    mask: &'a SpeedMask,
    body: Body,
    top_speed: f64,
    /// The limit at the last look, which stays while any of the body is on an unknown cell.
    last: f64,
}

impl<'a> MaskUnderBody<'a> {
    fn new(mask: &'a SpeedMask, config: &Config) -> Self {
        let body = Body::new(mask.grid.frame(), config.robot.footprint.as_ref());
        Self { mask, body, top_speed: config.full_speed(), last: f64::INFINITY }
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
