//! Routes for a disc: over an eight-connected grid, in which a diagonal step needs both flanking cells free, or off it.

mod astar;
mod band;
mod buckets;
mod cell_route;
mod corridor;
mod dstar_lite;
pub(crate) mod endpoints;
mod free_space;
mod frontier;
mod jps;
mod leg;
mod octile;
mod open_list;
mod retrace;
pub mod sampling;
mod terrain;
pub mod visibility;
pub mod widest_way;
mod within_rules;

pub use cell_route::CellRoute;
pub use dstar_lite::IncrementalSearch;
pub use free_space::FreeSpace;
pub use frontier::{Options, Search};
pub use jps::shortest_route;
pub use leg::{is_straight_best, leg_over_cells};
pub use open_list::OpenList;
pub use terrain::Terrain;
