//! What makes a cell blocked.

use std::array::from_fn;
use std::sync::Arc;

use super::bits::pack;
use super::inflation::Inflation;
use super::lanes::Lanes;
use super::obstacle_layer::ObstacleLayer;
use super::raster::{KEEP_OUT, Raster, Zones};
use super::tile::{Area, Tile, TileBits};
use super::traffic_zone::TrafficZone;
use super::{Cell, Closure, Frame, OccupancyGrid, SpeedMask};
use crate::geometry::GridPoint;
use crate::model::Dock;

/// The sources of obstacles and costs, kept apart so that each can change by itself.
#[derive(Clone, Debug)]
pub struct Layers {
    pub grid: Arc<OccupancyGrid>,
    /// Unknown cells that the robot stands on, which count as free.
    pub cleared_by_body: Vec<Cell>,
    pub obstacle_layer: ObstacleLayer,
    pub keepout: Option<Arc<OccupancyGrid>>,
    pub closures: Vec<Closure>,
    /// The keep-out mask, the closures and a costmap's costs, on the grid's cells.
    pub zones: Zones,
    pub speed_mask: Option<SpeedMask>,
    /// The closures that are slow or one-way.
    pub traffic_zones: Arc<[TrafficZone]>,
    /// How often those or the speed mask have changed.
    pub traffic_version: u64,
    pub lanes: Lanes,
    /// On their straights, a smaller margin may apply.
    pub docks: Arc<[Dock]>,
}

impl Layers {
    pub fn new(grid: Arc<OccupancyGrid>) -> Self {
        Self {
            cleared_by_body: Vec::new(),
            obstacle_layer: ObstacleLayer::empty(grid.frame()),
            keepout: None,
            closures: Vec::new(),
            zones: Zones::empty(*grid.frame()),
            speed_mask: None,
            traffic_zones: Arc::default(),
            traffic_version: 0,
            lanes: Lanes::default(),
            docks: Arc::default(),
            grid,
        }
    }

    /// The same layers over a grid of another geometry.
    pub fn moved_to(&self, grid: Arc<OccupancyGrid>) -> Self {
        let obstacle_layer = self.obstacle_layer.moved(self.frame(), grid.frame());
        let mut moved = Self { grid, obstacle_layer, cleared_by_body: Vec::new(), ..self.clone() };
        moved.draw_zones();
        moved
    }

    pub fn draw_zones(&mut self) {
        (self.zones.keepout, self.zones.closures) = (self.keepout_raster(), self.closure_raster());
        self.traffic_zones = self.traffic_zones_of_closures();
        self.lanes = Lanes::new(self.lanes.list.clone(), self.frame());
    }

    pub fn traffic_zones_of_closures(&self) -> Arc<[TrafficZone]> {
        self.closures.iter().filter_map(|closure| TrafficZone::of(closure, self.frame())).collect()
    }

    pub fn keepout_raster(&self) -> Raster {
        let frame = *self.frame();
        self.keepout.as_ref().map_or_else(|| Raster::empty(frame), |mask| Raster::of_mask(frame, mask))
    }

    pub fn closure_raster(&self) -> Raster {
        let mut raster = Raster::empty(*self.frame());
        for closure in self.closures.iter().filter(|closure| closure.is_shut() || closure.cost.is_some()) {
            let outline: Vec<_> =
                closure.polygon.iter().map(|&corner| self.frame().to_grid(corner)).collect();
            raster.fill(&outline, closure.cost.map_or(KEEP_OUT, |cost| cost.round() as u8));
        }
        raster
    }

    pub fn set_layer_costs(&mut self, mask: &OccupancyGrid) {
        self.zones.layer_costs = Raster::of_mask(*self.frame(), mask);
    }

    /// The costs of a costmap's layers, as the cells of a mask.
    pub fn layer_costs(&self) -> Vec<i8> {
        let (width, height) = (
            self.frame().width(),
            if self.zones.layer_costs.is_graded() { self.frame().height() } else { 0 },
        );
        let mut costs = Vec::from_iter(
            (0..height)
                .flat_map(|y| (0..width).map(move |x| self.zones.layer_costs.at(Cell::new(x, y)) as i8)),
        );
        costs.resize(self.grid.data().len(), 0);
        costs
    }

    pub fn frame(&self) -> &Frame {
        self.grid.frame()
    }

    /// The unknown cells that a disc covers, wholly or in part.
    pub fn unknown_under(&self, centre: GridPoint, radius: f64) -> Vec<Cell> {
        let is_under = |cell: Cell| {
            let squared = cell.square().distance_squared(centre);
            squared < radius * radius || squared == 0.0
        };
        let cells = Area::around(Cell::containing(centre), radius as i32 + 1).cells();
        cells.filter(|&cell| self.grid.get(cell).is_some_and(|value| value < 0) && is_under(cell)).collect()
    }

    /// The cells of `tile` that hold, or may hold, something solid.
    pub fn walls(&self, tile: Tile, inflation: &Inflation) -> TileBits {
        let threshold = inflation.occupied_threshold;
        let occupied = || self.cells_where(tile, |value| value >= threshold);
        // Unknown is negative, which as a byte is above any threshold.
        let or_unknown = || self.cells_where(tile, |value| value as u8 >= threshold as u8);
        let mut bits = if inflation.allow_unknown { occupied() } else { or_unknown() };

        let mut known_empty = self.obstacle_layer.cleared.tile(tile).copied().unwrap_or([0; 64]);
        for cell in self.cleared_by_body.iter().filter(|&&cell| Tile::containing(cell) == tile) {
            known_empty[(cell.y & 63) as usize] |= 1 << (cell.x & 63);
        }
        if known_empty != [0; 64] {
            let occupied = occupied();
            bits = from_fn(|row| bits[row] & !known_empty[row] | occupied[row]);
        }
        self.obstacle_layer.marked.tile(tile).map_or(bits, |marked| from_fn(|row| bits[row] | marked[row]))
    }

    /// `walls`, and the cells of `tile` that zones forbid.
    pub fn with_zones(&self, tile: Tile, mut walls: TileBits) -> TileBits {
        self.zones.keepout.forbid(tile, &mut walls);
        self.zones.closures.forbid(tile, &mut walls);
        walls
    }

    fn cells_where(&self, tile: Tile, holds: impl Fn(i8) -> bool) -> TileBits {
        let corner = tile.corner();
        from_fn(|row| match corner.y + row as i32 {
            y if y < self.frame().height() => pack(&self.grid.row(y)[corner.x as usize..], &holds),
            _ => 0,
        })
    }
}
