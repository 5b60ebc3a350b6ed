//! A pose at which a searched stretch may begin or end.

use std::f64::consts::TAU;

use super::motion_model::MotionModel;
use crate::geometry::{GridPoint, GridPose};

/// The finest search tells this many headings apart.
pub const HEADINGS: u8 = 72;

#[derive(Clone, Copy, Debug)]
pub struct EndPose {
    pub point: GridPoint,
    /// `None` means any in which the body fits.
    pub heading: Option<f64>,
    /// Where the body's incentre is, in one such heading.
    pub incentre: GridPoint,
    /// What using it costs, against the others at the same end of the search.
    pub cost: f64,
    /// How far it is from the infeasible segment, along the path.
    pub distance: f64,
    /// The robot drives through it, and does not stand there.
    pub is_passed: bool,
}

/// A pose from which a body may set off.
#[derive(Clone, Debug)]
pub struct Departure {
    pub pose: EndPose,
    /// The poses before it: a way out, a run-out, or none.
    pub way_out: Vec<GridPose>,
}

impl EndPose {
    /// The robot stands at `pose`, or there in any heading unless `is_fixed`.
    pub fn standing(model: &MotionModel, pose: GridPose, is_fixed: bool) -> Self {
        let (heading, incentre) = (is_fixed.then_some(pose.heading), model.map.body().incentre(pose));
        Self { point: pose.point, heading, incentre, cost: 0.0, distance: 0.0, is_passed: false }
    }

    pub fn passed(model: &MotionModel, pose: GridPose) -> Self {
        Self { is_passed: true, ..Self::standing(model, pose, true) }
    }

    /// Whether a robot at `pose` is here.
    pub fn matches(&self, pose: GridPose) -> bool {
        let is_facing = |heading| pose.turn_to(GridPose { heading, ..pose }).abs() < 1e-9;
        pose.point == self.point && self.heading.is_none_or(is_facing)
    }

    /// `pose`, which is here but for rounding, without that.
    pub fn snap(&self, pose: GridPose) -> GridPose {
        GridPose { point: self.point, heading: self.heading.unwrap_or(pose.heading) }
    }

    /// Rids `path`, which ends here, of its rounding. A last turn on the spot stays on one spot.
    pub fn snap_last(&self, path: &mut [GridPose]) {
        let [.., last] = path else { return };
        let rounded = std::mem::replace(last, self.snap(*last)).point;
        let on_the_spot = path.iter_mut().rev().skip(1).take_while(|pose| pose.point == rounded);
        on_the_spot.for_each(|pose| pose.point = self.point);
    }

    /// Poses in which the body fits here; fewer do where any would.
    pub fn poses(&self, model: &MotionModel) -> impl Iterator<Item = GridPose> {
        let map = model.map;
        let can_turn_round = map.obstacles().probe(self.point).bound() >= map.body().reach + model.needed;
        let poses = poses_at(self.point, self.heading).step_by(if can_turn_round { 4 } else { 1 });
        poses.filter(|&pose| self.heading.is_some() || model.fits(pose))
    }
}

/// The pose at `point` with `heading` or, without one, a pose for each of [`HEADINGS`].
pub fn poses_at(point: GridPoint, heading: Option<f64>) -> impl Iterator<Item = GridPose> {
    let headings = (0..if heading.is_some() { 1 } else { HEADINGS }).map(f64::from);
    headings
        .map(move |index| GridPose { point, heading: heading.unwrap_or(index * TAU / f64::from(HEADINGS)) })
}
