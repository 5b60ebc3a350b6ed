//! The map: occupancy grids, and the clearance that is prepared from them.

pub(crate) mod bits;
mod body;
mod closure;
mod components;
pub(crate) mod corridors;
mod doors;
mod edits;
mod exact;
mod field;
mod file;
mod frame;
mod grid;
mod history;
mod journal;
mod layers;
mod live;
mod mask;
mod obstacles;
mod raster;
mod scan;
mod slow_zones;
mod speed_mask;
pub(crate) mod tile;
mod toll;
mod unknown;
mod world;

pub use closure::{Closure, ClosureError, ClosureFile, ClosureFileError, ClosureFileProblem, Closures};
pub use file::{MapFileError, MapFileProblem, Scenario};
pub use frame::{Cell, Frame, MAX_CELLS, MAX_SIDE};
pub use grid::{GridError, OccupancyGrid};
pub use mask::Mask;
pub use scan::{Scan, ScanFault};
pub(crate) use slow_zones::SlowZones;
pub use speed_mask::SpeedMask;
pub use world::World;

pub(crate) use {
    bits::BitGrid, body::Body, body::FINEST_SWEEP, components::Component, field::MAX_REACH, layers::Layers,
    live::Mark, obstacles::MOST_SHORTFALL, obstacles::Probe, raster::KEEP_OUT, scan::Echo, tile::Area,
    toll::Toll, world::Needs,
};
pub(crate) use {history::History, live::Expired};
