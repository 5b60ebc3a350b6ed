//! A place at which a searched stretch may begin or end.

use std::f64::consts::TAU;

use super::driver::Driver;
use super::moves::Move;
use crate::geometry::{GridPoint, GridPose};

/// The finest search tells this many headings apart.
pub const HEADINGS: u8 = 72;

#[derive(Clone, Copy, Debug)]
pub struct Port {
    pub point: GridPoint,
    /// `None` means any in which the body fits.
    pub heading: Option<f64>,
    /// Where the body's hub is there, in one such heading.
    pub hub: GridPoint,
    /// What using it costs, against the other ports of its side.
    pub cost: f64,
    /// How far it is from the trouble, along the path.
    pub distance: f64,
    /// The robot drives through it, and does not stand there.
    pub is_passed: bool,
}

impl Port {
    /// A place at which the robot stands as `stance` says, or in any heading unless `is_fixed`.
    pub fn standing(driver: &Driver, pose: GridPose, is_fixed: bool) -> Self {
        let (heading, hub) = (is_fixed.then_some(pose.heading), driver.map.body().hub(pose));
        Self { point: pose.point, heading, hub, cost: 0.0, distance: 0.0, is_passed: false }
    }

    pub fn passed(driver: &Driver, pose: GridPose) -> Self {
        Self { is_passed: true, ..Self::standing(driver, pose, true) }
    }

    /// Whether a robot at `stance` is at this port.
    pub fn takes(&self, pose: GridPose) -> bool {
        let is_facing = |heading| pose.turn_to(GridPose { heading, ..pose }).abs() < 1e-9;
        pose.point == self.point && self.heading.is_none_or(is_facing)
    }

    /// `stance`, which is at this port but for rounding, without that.
    pub fn exactly(&self, pose: GridPose) -> GridPose {
        GridPose { point: self.point, heading: self.heading.unwrap_or(pose.heading) }
    }

    /// Rids `path`, which ends at this port, of its rounding. A last turn on the spot stays on one spot.
    pub fn end(&self, path: &mut [GridPose]) {
        let [.., last] = path else { return };
        let rounded = std::mem::replace(last, self.exactly(*last)).point;
        let on_the_spot = path.iter_mut().rev().skip(1).take_while(|pose| pose.point == rounded);
        on_the_spot.for_each(|pose| pose.point = self.point);
    }

    /// Stances in which the body fits there; fewer do where any would.
    pub fn poses(&self, driver: &Driver) -> impl Iterator<Item = GridPose> {
        let map = driver.map;
        let is_roomy = map.obstacles().probe(self.point).bound() >= map.body().reach + driver.needed;
        let poses = poses_at(self.point, self.heading).step_by(if is_roomy { 4 } else { 1 });
        poses.filter(|&pose| self.heading.is_some() || driver.fits(pose))
    }

    /// How the robot is moving there.
    pub fn motion(&self, driver: &Driver) -> Move {
        Move::straight(if self.is_passed { driver.sense } else { 0.0 })
    }
}

/// The pose at `point` with `heading` or, without one, a pose for each of [`HEADINGS`].
pub fn poses_at(point: GridPoint, heading: Option<f64>) -> impl Iterator<Item = GridPose> {
    let headings = (0..if heading.is_some() { 1 } else { HEADINGS }).map(f64::from);
    headings
        .map(move |notch| GridPose { point, heading: heading.unwrap_or(notch * TAU / f64::from(HEADINGS)) })
}
