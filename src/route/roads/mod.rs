//! A road network, extracted from the map or drawn by a user, and routes along it.

mod assemble;
mod barrier;
mod centre_line;
mod chain;
mod chains;
mod check;
mod entry_points;
mod lane_trip;
mod network;
mod places;
mod prepared;
mod routing;
mod skeleton;
mod thinning;
mod trip;
mod view;
mod way_round;

pub use check::Mismatch;
pub use network::{Edge, Node, NodeKind, Rejection, RoadNetwork};
pub use places::{Place, Places, PlacesError, UnknownPlace};
pub use view::PreparedRoads;
pub(crate) use {prepared::RoadState, prepared::Roads, trip::Trip};
