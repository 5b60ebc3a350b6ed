//! Where a body stops for a goal or a via point: there if it fits, and otherwise as near as it does.

use std::f64::consts::TAU;

use super::driver::Driver;
use super::port::{Port, stances_at};
use crate::geometry::{GridPose, Planar, Vector};
use crate::map::{Cell, MOST_SHORTFALL};
use crate::model::{End, Failure, Pose};
use crate::route::endpoints::{Stop, crosses_an_obstacle, occupied};

/// Positions are tried on rings half a cell apart, and on at most this many rings.
const RINGS: f64 = 20.0;

pub struct Arrival {
    pub end: End,
    pub asked: Pose,
    /// How far it may move, in metres.
    pub tolerance: f64,
}

impl Arrival {
    /// The nearest place at which the body has `spare` cells beyond its margin. A place that has moved
    /// is not across an obstacle, and is joined to the cell `from`.
    pub fn port(&self, driver: &Driver, spare: f64, from: Cell) -> Option<Port> {
        let (world, body) = (driver.world, &driver.world.body);
        let (asked, tolerance) = (world.frame().to_grid(self.asked.position), world.cells(self.tolerance));
        let heading = self.asked.yaw.map(|yaw| yaw - world.frame().yaw());
        let step = (tolerance / RINGS).max(0.5);
        let ring = |ring: u32| {
            let count = (TAU * f64::from(ring)).ceil().max(1.0);
            (0..count as u32).map(move |at| {
                asked + Vector::from_heading(TAU * f64::from(at) / count) * step * f64::from(ring)
            })
        };
        let fits = |stance: &GridPose| {
            let hub = body.hub(*stance);
            world.obstacles.probe(hub).bound() + MOST_SHORTFALL >= world.needs.radius + spare
                && body.fits(world, *stance, driver.needed + spare)
                && (stance.point == asked
                    || (Stop::joined_to(world, hub, from).is_some()
                        && !crosses_an_obstacle(world, asked, hub)))
        };
        let points = (0..=(tolerance / step - 1e-6).max(0.0) as u32).flat_map(ring);
        let stance = points.flat_map(|point| stances_at(point, heading)).find(fits)?;
        Some(Port::standing(driver, stance, heading.is_some()))
    }

    /// Why there is no port.
    pub fn failure(&self, driver: &Driver) -> Failure {
        let (world, at) = (driver.world, self.asked.position);
        let stances =
            stances_at(world.frame().to_grid(at), self.asked.yaw.map(|yaw| yaw - world.frame().yaw()));
        let rooms =
            stances.map(|stance| world.body.exact_room(&world.obstacles.blocked, stance, driver.needed));
        occupied(world, self.end, at, world.metres(rooms.fold(0.0, f64::max)), self.tolerance, driver.config)
    }
}
