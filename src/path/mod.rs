//! From a safe route to a certified plan: relax, compress, smooth, limit the speed, certify.

mod certify;
mod compress;
mod course;
mod curve;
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
mod straighten;
mod waypoints;

pub use certify::Plan;
pub(crate) use certify::certify;
pub(crate) use polyline::{Polyline, turn, without_repeats};
pub(crate) use shaper::Shaper;
pub(crate) use waypoints::wrapped;
pub(crate) use {
    course::Course, course::Passage, relax::relax, room::Room, speed::passage_speed, straighten::straighten,
};
