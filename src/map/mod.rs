//! The map: occupancy grids, and the clearance that is prepared from them.

mod frame;
mod grid;

pub use frame::{Cell, Frame, GridPoint, MAX_CELLS, MAX_SIDE};
pub use grid::{GridError, OccupancyGrid};
