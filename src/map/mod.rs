//! The map: occupancy grids, and the clearance that is prepared from them.

pub(crate) mod abstract_graph;
pub(crate) mod bits;
mod blockers;
mod body;
mod closure;
mod components;
mod cost;
mod doors;
mod edits;
mod exact;
mod explain;
mod field;
mod frame;
mod grid;
mod grid_error;
mod history;
mod inflation;
mod journal;
mod lane_bounds;
mod lanes;
mod layer_costs;
mod layers;
mod mask;
mod obstacle_layer;
mod obstacles;
mod prepared;
mod raster;
pub(crate) mod regions;
mod rules;
mod slow_zones;
mod speed_mask;
pub(crate) mod tile;
mod traffic_zone;
mod unknown;

pub use closure::{Closure, ClosureError, Closures};
pub use frame::{Cell, Frame};
pub use grid::OccupancyGrid;
pub use grid_error::{GridError, MAX_CELLS, MAX_SIDE};
pub use mask::Mask;
pub use prepared::PreparedMap;
pub(crate) use slow_zones::SlowZones;
pub use speed_mask::SpeedMask;
pub(crate) use unknown::ConnectivityThroughUnknown;
pub(crate) use {explain::Explanation, obstacle_layer::Ray};

pub(crate) use {
    bits::BitGrid, body::Body, body::FINEST_SWEEP, body::PoseProbe, components::Component,
    cost::TraversalCost, field::MAX_REACH, inflation::Inflation, layers::Layers, obstacle_layer::MarkedCell,
    obstacles::MOST_SHORTFALL, obstacles::Obstacles, obstacles::Probe, raster::KEEP_OUT, tile::Area,
};
pub(crate) use {doors::DOOR_SLACK, doors::Gap};
pub(crate) use {history::History, obstacle_layer::Expired};
pub(crate) use {lane_bounds::LaneBounds, rules::OVERSHOOT, rules::Rules};
