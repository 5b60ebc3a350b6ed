//! From a safe route to a path: relax, compress, smooth, and limit the speed.

mod body_limits;
mod clearance;
mod compress;
mod curve;
mod envelope;
mod gates;
mod headings;
mod key;
mod keys;
mod reference_path;
mod relax;
mod resample;

mod shaper;
mod smooth;
mod speed;
mod steered;
mod straighten;
#[cfg(test)]
mod tests;
mod waypoints;

pub(crate) use envelope::Envelope;
pub(crate) use resample::Sample;
pub(crate) use shaper::Shaper;
pub(crate) use steered::Steered;
pub(crate) use waypoints::SPOT_TURN;
pub(crate) use {
    reference_path::Passage, reference_path::ReferencePath, relax::relax, speed::passage_speed,
    straighten::straighten,
};
