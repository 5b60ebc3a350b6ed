//! The promise near docks: on a dock's straight its own margin applies, and nowhere else.

use super::round::Findings;
use crate::config::Config;
use crate::map::PreparedMap;
use crate::model::{Dock, Failure, Pose};

/// A pose is on a straight within this many metres and, for a footprint, radians.
const ON_STRAIGHT: f64 = 1e-3;

/// Checks each stretch of `poses` with its own margin. `None` if no step is on a straight with a smaller one.
pub fn check(
    map: &PreparedMap,
    poses: impl Iterator<Item = Pose>,
    config: &Config,
    check_stretch: impl Fn(&[Pose], f64) -> Result<Findings, Failure>,
) -> Option<Result<Findings, Failure>> {
    let usual = config.required_clearance();
    let tight: Vec<&Dock> =
        map.layers().docks.iter().filter(|dock| config.required_clearance_at(dock) < usual).collect();
    let poses: Vec<Pose> = (!tight.is_empty()).then(|| poses.collect())?;
    let is_on = |dock: &Dock, pose: Pose| {
        pose.position.distance(dock.position) <= dock.approach.length + ON_STRAIGHT && {
            let offset = dock.offset_of(pose);
            offset.distance <= ON_STRAIGHT
                && (offset.angle <= ON_STRAIGHT || config.robot.footprint.is_none())
        }
    };
    let required = |from: usize| {
        let step = &poses[from..poses.len().min(from + 2)];
        let docks = tight.iter().filter(|dock| step.iter().all(|&pose| is_on(dock, pose)));
        docks.map(|dock| config.required_clearance_at(dock)).fold(usual, f64::min)
    };
    let required: Vec<f64> = (0..poses.len().saturating_sub(1).max(1)).map(required).collect();
    (!poses.is_empty() && required.iter().any(|&step| step < usual))
        .then(|| check_stretches(&poses, &required, check_stretch))
}

/// Only the first stretch may begin with a way out.
fn check_stretches(
    poses: &[Pose],
    required: &[f64],
    check_stretch: impl Fn(&[Pose], f64) -> Result<Findings, Failure>,
) -> Result<Findings, Failure> {
    let (mut all, mut first) = (Findings { min_clearance: f64::INFINITY, escape_length: 0.0 }, 0);
    for steps in required.chunk_by(PartialEq::eq) {
        let stretch = &poses[first..poses.len().min(first + steps.len() + 1)];
        let Findings { min_clearance, escape_length } = check_stretch(stretch, steps[0])?;
        if first > 0 && escape_length > 0.0 {
            let at = stretch[0].position;
            return Err(Failure::Uncertified { at, clearance: min_clearance, needed: steps[0] });
        }
        all.min_clearance = all.min_clearance.min(min_clearance);
        all.escape_length += escape_length;
        first += steps.len();
    }
    Ok(all)
}
