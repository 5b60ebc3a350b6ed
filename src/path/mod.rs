//! From a safe route to a certified plan: relax, compress, smooth, limit the speed, certify.

mod body_limits;
mod certify;
mod compress;
mod course;
mod curve;
mod envelope;
mod gates;
mod headings;
mod keys;
mod polyline;
mod relax;
mod resample;
mod room;
mod shaper;
mod smooth;
mod speed;
mod steered;
mod straighten;
#[cfg(test)]
mod tests;
mod waypoints;

pub use certify::Plan;
pub(crate) use certify::{WayOut, certify, keeps_turning_radius, leads_out_safely};
pub(crate) use envelope::Envelope;
pub(crate) use polyline::{Polyline, SAME_POINT, chord_of_arc, turn, without_repeats};
pub(crate) use resample::Sample;
pub(crate) use shaper::Shaper;
pub(crate) use waypoints::{SPOT_TURN, wrapped};
pub(crate) use {
    course::Course, course::Passage, relax::relax, room::Room, speed::passage_speed, straighten::straighten,
};
