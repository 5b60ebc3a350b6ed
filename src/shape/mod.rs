//! From a safe route to a path: relax, compress, smooth, and limit the speed.

mod body_limits;
mod chain;
mod clearance;
mod compress;
mod curve;
mod docking;
mod envelope;
mod given;
mod headings;
mod key;
mod portals;
mod reference_path;
mod relax;
mod resample;

mod shaper;
mod smooth;
mod speed;
mod spurs;
mod steered;
mod steered_keys;
mod straighten;
#[cfg(test)]
mod tests;
mod waypoints;

pub(crate) use {
    docking::Docking, envelope::Envelope, given::lift_approach, given::limit_given, reference_path::Passage,
    reference_path::ReferencePath, relax::relax, resample::Sample, shaper::Shaper, speed::passage_speed,
    steered::Steered, straighten::straighten, waypoints::SPOT_TURN,
};
