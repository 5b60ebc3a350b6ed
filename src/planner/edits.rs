//! Telling the planner that the world has changed. Every layer gets the full margin.
//!
//! A change needs the planner to itself, so each plan sees one version of the map.

use std::sync::Arc;

use super::Planner;
use crate::map::{Cell, Closure, GridError, Needs, OccupancyGrid, Scan, SpeedMask};

impl Planner {
    /// Replaces the static map and keeps the other layers. With the same geometry, only what differs is
    /// prepared again. On error nothing changes.
    pub fn set_map(&mut self, grid: Arc<OccupancyGrid>) -> Result<(), GridError> {
        let needs = Needs::new(&self.config, grid.frame().resolution())?;
        self.world.set_map(grid, needs);
        Ok(())
    }

    /// Overwrites a rectangle of the static map with row-major `data`. On error nothing changes.
    pub fn patch_map(&mut self, corner: Cell, width: u32, height: u32, data: &[i8]) -> Result<(), GridError> {
        self.world.patch_map(corner, width, height, data)
    }

    /// Sets the keep-out mask, of any geometry: 100 forbids a cell, and 1 to 99 make it costly.
    pub fn set_keepout(&mut self, mask: Option<Arc<OccupancyGrid>>) {
        self.world.set_keepout(mask);
    }

    /// Sets the slow zones.
    pub fn set_speed_mask(&mut self, mask: Option<SpeedMask>) {
        if mask != self.world.layers.speed_mask {
            self.world.layers.speed_mask = mask;
            self.world.layers.speed_masks_seen += 1;
        }
    }

    /// Replaces all closures. Their expiry is the caller's business.
    pub fn set_closures(&mut self, closures: &[Closure]) {
        self.world.set_closures(closures);
    }

    /// Marks what `scan` hits and clears what it sees through. `now` is in seconds, on any clock.
    pub fn observe(&mut self, scan: &Scan, now: f64) {
        self.world.edit_live(|live, grid| live.observe(grid, scan, &self.config, now));
    }

    /// Forgets obstacles that no scan has shown for `scan.lifetime`.
    pub fn expire_obstacles(&mut self, now: f64) {
        self.take_expired(now);
    }

    pub(crate) fn take_expired(&mut self, now: f64) -> Vec<crate::map::Mark> {
        let oldest = now - self.config.scan.lifetime;
        self.world.edit_live(|live, _| {
            live.rewind_to(now);
            live.take(|seen| seen <= oldest)
        })
    }

    /// Whether any obstacle from a scan is remembered.
    pub fn has_obstacles(&self) -> bool {
        self.world.layers.live.has_marks()
    }

    /// Forgets all that scans have shown.
    pub fn clear_obstacles(&mut self) {
        self.world.clear_live();
    }
}
