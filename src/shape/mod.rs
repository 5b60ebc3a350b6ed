//! From a safe route to a path: relax, compress, smooth, and limit the speed.

mod body_limits;
mod chain;
mod clearance;
mod compress;
mod curve;
mod docking;
mod envelope;
mod free_width;
mod given;
mod headings;
mod keep_side;
mod key;
mod lockstep;
mod portals;
mod reference_path;
mod rejoin;
mod relax;
mod resample;
mod shaper;
mod smooth;
mod speed;
mod spurs;
mod steered;
mod steered_keys;
mod steps;
mod straighten;
#[cfg(test)]
mod tests;
mod waypoints;

pub(crate) use {
    docking::Docking, envelope::Envelope, given::lift_approach, given::limit_given, keep_side::keep_side,
    reference_path::LaneUse, reference_path::Passage, reference_path::ReferencePath,
    reference_path::lane_bounds, rejoin::rejoin, relax::relax, resample::Sample, shaper::Shaper,
    speed::passage_speed, steered::Steered, straighten::straighten, waypoints::SPOT_TURN,
};
