//! Routes over an eight-connected grid, in which a diagonal step needs both flanking cells free.

mod astar;
mod cell_route;
mod corridor;
mod dstar_lite;
pub(crate) mod endpoints;
mod frontier;
mod jps;
mod lawful;
mod leg;
mod octile;
mod open_list;
mod retrace;
mod terrain;
pub mod widest_way;

pub use cell_route::CellRoute;
pub use dstar_lite::IncrementalSearch;
pub use frontier::{Options, Search};
pub use jps::shortest_route;
pub use leg::leg_over_cells;
pub use open_list::OpenList;
pub use terrain::Terrain;
