//! The map: occupancy grids, and the clearance that is prepared from them.

mod file;
mod frame;
mod grid;

pub use file::{MapFileError, MapFileProblem, Scenario};
pub use frame::{Cell, Frame, GridPoint, MAX_CELLS, MAX_SIDE};
pub use grid::{GridError, OccupancyGrid};
