//! Robots whose heading matters: polygon bodies, and those that cannot turn on the spot.
//!
//! The ordinary pipeline plans for a round robot as wide as the body. Its path is kept wherever the
//! body can follow it, and Hybrid A* repairs the rest.

mod arrival;
mod dead_end;
mod departure;
mod dubins;
mod end_pose;
mod heuristic;
mod hybrid_a_star;
mod local_repair;
mod motion_model;
mod nominal;
mod primitive;
mod refine;
mod steering;
mod via_headings;

pub use dead_end::note_dead_end;
pub use steering::Steering;
