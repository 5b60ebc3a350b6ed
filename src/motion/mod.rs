//! Robots whose heading matters: polygon bodies, and those that cannot turn on the spot.
//!
//! The ordinary pipeline plans for a round robot as wide as the body. Its path is kept wherever the
//! body can follow it, and Hybrid A* repairs the rest.

mod arrival;
mod crowding;
mod dead_end;
mod departure;
mod docking_straight;
mod dubins;
mod end_pose;
mod heuristic;
mod hybrid_a_star;
mod kinodynamic;
mod lattice;
mod local_repair;
mod motion_model;
mod nominal;
mod primitive;
mod reeds_shepp;
mod refine;
mod steering;
mod sweep;
mod timing;
mod via_headings;
mod way_out;

pub use dead_end::note_dead_end;
pub use steering::Steering;
