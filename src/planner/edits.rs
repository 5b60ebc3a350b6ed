//! Telling the planner that the world has changed. Every layer gets the full margin.
//!
//! A change needs the planner to itself, so each plan sees one version of the map.

use std::sync::Arc;

use super::Planner;
use crate::config::Config;
use crate::geometry::Point;
use crate::map::{Cell, Closure, GridError, Inflation, OccupancyGrid, SpeedMask};

impl Planner {
    /// Puts a valid `config` in force, with the `inflation` that follows from it.
    pub(crate) fn reconfigure(&mut self, config: Config, inflation: Inflation) {
        self.outdate_roads_unless_like(&config);
        self.map.set_inflation(inflation);
        self.map.set_footprint(config.robot.footprint.clone());
        self.config = config;
    }

    /// Replaces the static map and keeps the other layers. With the same geometry, only what differs is
    /// prepared again. On error nothing changes.
    pub fn set_map(&mut self, grid: Arc<OccupancyGrid>) -> Result<(), GridError> {
        let inflation = Inflation::new(&self.config, grid.frame().resolution())?;
        self.map.set_map(grid, inflation);
        Ok(())
    }

    /// Overwrites a rectangle of the static map with row-major `data`. On error nothing changes.
    pub fn patch_map(&mut self, corner: Cell, width: u32, height: u32, data: &[i8]) -> Result<(), GridError> {
        self.map.patch_map(corner, width, height, data)
    }

    /// Sets the keep-out mask, of any geometry: 100 forbids a cell, and 1 to 99 make it costly.
    pub fn set_keepout(&mut self, mask: Option<Arc<OccupancyGrid>>) {
        self.map.set_keepout(mask);
    }

    /// Sets the slow zones.
    pub fn set_speed_mask(&mut self, mask: Option<SpeedMask>) {
        self.map.set_speed_mask(mask);
    }

    /// Replaces all closures. Their expiry is the caller's business.
    pub fn set_closures(&mut self, closures: &[Closure]) {
        self.map.set_closures(closures);
    }

    /// Forgets obstacles that no scan has shown for `scan.lifetime`.
    pub fn expire_obstacles(&mut self, now: f64) {
        self.take_expired(now);
    }

    pub(crate) fn take_expired(&mut self, now: f64) -> Vec<crate::map::MarkedCell> {
        let oldest = now - self.config.scan.lifetime;
        self.map.edit_obstacle_layer(|obstacle_layer, _| {
            obstacle_layer.rewind_to(now);
            obstacle_layer.take(|seen| seen <= oldest)
        })
    }

    /// Whether any obstacle from a scan is remembered.
    pub fn has_obstacles(&self) -> bool {
        self.map.layers().obstacle_layer.has_marks()
    }

    /// The centre of each cell where one is, in no order.
    pub fn obstacles(&self) -> impl Iterator<Item = Point> {
        self.map.layers().obstacle_layer.marks().map(|cell| self.map.frame().to_world(cell.centre()))
    }

    /// Forgets all that scans have shown.
    pub fn clear_obstacles(&mut self) {
        self.map.clear_obstacle_layer();
    }
}
