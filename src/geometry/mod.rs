//! Plane geometry on nalgebra. A position knows its unit, so that cells and metres cannot be mixed.

mod aabb;
mod angle;
mod order;
pub(crate) mod polygon;
mod polyline;
mod pose;
mod position;
mod segment;
mod simplify;

pub use angle::{Planar, Vector};
pub(crate) use order::{greater, lesser};
pub use position::{Cells, GridPoint, Metres, Point, Position};
pub(crate) use {
    aabb::Aabb, angle::chord_of_arc, angle::wrapped, polyline::Polyline, polyline::SAME_POINT,
    polyline::total_turning, polyline::turn, polyline::without_repeats, pose::GridPose, segment::Segment,
    simplify::douglas_peucker, simplify::simplified_indices,
};
