//! The promise: every point of a plan is at least radius plus margin from every blocked square, and
//! a footprint keeps the margin wherever it sweeps.
//!
//! Only this module can make a [`Plan`]. It trusts no earlier stage, and checks the very coordinates
//! that will be published.

mod docks;
mod round;
mod swept;
mod turning;

use std::ops::Deref;

pub use swept::WayOut;
pub use turning::keeps_turning_radius;

use crate::config::Config;
use crate::geometry::GridPose;
use crate::map::PreparedMap;
use crate::model::{Detour, Failure, Path, Pose};
use round::Findings;

/// A path that the certifier has checked.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan(Path);

impl Deref for Plan {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

impl Plan {
    /// The same plan with a note, which has no bearing on the promise.
    pub(crate) fn with_detour(mut self, detour: Option<Detour>) -> Self {
        self.0.detour = detour;
        self
    }
}

/// Checks `path` for the robot of `config`, and fills in `min_clearance` and `escape_length`.
pub fn certify(map: &PreparedMap, mut path: Path, config: &Config) -> Result<Plan, Failure> {
    let waypoints = path.waypoints.iter().map(|at| Pose { position: at.position, yaw: Some(at.yaw) });
    Findings { min_clearance: path.min_clearance, escape_length: path.escape_length } =
        check(map, waypoints, config, true)?;
    turning::check(map, &path.waypoints, config.robot.min_turning_radius)?;
    // Some outputs give the key points alone, to be driven from one to the next.
    if !path.key_points.is_empty() {
        let keys = path.key_points.iter().map(|key| Pose { position: key.position, yaw: key.yaw });
        check(map, keys, config, false)?;
    }
    Ok(Plan(path))
}

/// Whether `poses` would pass as the beginning of a plan.
pub fn leads_out_safely(map: &PreparedMap, poses: &[GridPose], config: &Config) -> bool {
    check(
        map,
        poses.iter().map(|pose| map.frame().to_world_pose(pose.point, Some(pose.heading))),
        config,
        false,
    )
    .is_ok()
}

fn check(
    map: &PreparedMap,
    poses: impl Iterator<Item = Pose> + Clone,
    config: &Config,
    measured: bool,
) -> Result<Findings, Failure> {
    let as_usual = || check_with(map, poses.clone(), config.required_clearance(), measured);
    let stretch = |poses: &[Pose], required| check_with(map, poses.iter().copied(), required, measured);
    match docks::check(map, poses.clone(), config, stretch) {
        // A way out may begin on a straight, and go on beyond it.
        Some(at_docks) => at_docks.or_else(|refusal| as_usual().map_err(|_| refusal)),
        None => as_usual(),
    }
}

fn check_with(
    map: &PreparedMap,
    poses: impl Iterator<Item = Pose>,
    required: f64,
    measured: bool,
) -> Result<Findings, Failure> {
    if map.body().reach > 0.0 {
        swept::check(map, poses, required, measured)
    } else {
        round::check(map, poses.map(|pose| pose.position), required, measured)
    }
}
