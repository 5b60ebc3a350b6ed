//! Changes to a prepared map. Each recomputes only the tiles that it touches.

use std::borrow::Cow;
use std::mem::replace;
use std::sync::Arc;

use super::inflation::Inflation;
use super::journal::Journal;
use super::lanes::{Lane, Lanes};
use super::obstacle_layer::ObstacleLayer;
use super::raster::{Raster, Zones};
use super::{Area, Body, Cell, Closure, GridError, OccupancyGrid, PreparedMap};
use crate::config::Config;
use crate::model::{Dock, Footprint, Pose};

impl PreparedMap {
    pub(crate) fn set_inflation(&mut self, inflation: Inflation) {
        if inflation != self.inflation {
            *self = Self::new(self.layers.clone(), inflation, self.footprint.take());
        }
    }

    pub(crate) fn set_footprint(&mut self, footprint: Option<Footprint>) {
        if footprint != self.footprint {
            (self.body, self.footprint) = (Body::new(self.frame(), footprint.as_ref()), footprint);
            // A new version, so that every plan is checked for the new body.
            self.journal = Journal::new();
        }
    }

    /// Replaces the static map. `inflation` must be for its resolution.
    pub(crate) fn set_map(&mut self, grid: Arc<OccupancyGrid>, inflation: Inflation) {
        if grid.frame() != self.frame() {
            *self = Self::new(self.layers.moved_to(grid), inflation, self.footprint.take());
            return;
        }
        let changed = self.layers.grid.differences(&grid);
        if !changed.is_empty() {
            self.layers.grid = grid;
            self.refresh_static(&changed);
        }
    }

    pub(crate) fn patch_map(
        &mut self,
        corner: Cell,
        width: u32,
        height: u32,
        data: &[i8],
    ) -> Result<(), GridError> {
        let changed = Arc::make_mut(&mut self.layers.grid).patch(corner, width, height, data)?;
        self.refresh_static(changed.as_slice());
        Ok(())
    }

    fn refresh_static(&mut self, areas: &[Area]) {
        let version = self.version();
        self.expect_unknown_in(areas);
        self.refresh(areas);
        // An edit under a closure or a scanned obstacle shows only once that is gone.
        if self.version() != version || self.has_passing_obstacles() {
            self.static_journal.record(areas.iter().copied());
        }
        if self.inflation.is_costmap {
            let costs = self.layer_costs(self.layers.zones.layer_costs.clone(), areas);
            self.replace_zones(|zones| &mut zones.layer_costs, costs);
        }
    }

    fn has_passing_obstacles(&self) -> bool {
        self.layers.obstacle_layer.has_marks()
            || !self.layers.closures.is_empty()
            || !self.layers.cleared_by_body.is_empty()
    }

    /// The prepared map as the static map and the keep-out mask alone make it.
    pub(crate) fn without_passing_obstacles(&self) -> Cow<'_, Self> {
        let mut bare = Cow::Borrowed(self);
        if self.has_passing_obstacles() || self.layers.obstacle_layer.cleared.is_used() {
            let map = bare.to_mut();
            map.clear_obstacle_layer();
            map.set_closures(&[]);
            map.set_cleared_by_body(Vec::new());
        }
        bare
    }

    pub(crate) fn set_keepout(&mut self, mask: Option<Arc<OccupancyGrid>>) {
        if mask != self.layers.keepout {
            self.layers.keepout = mask;
            let changed = self.replace_zones(|zones| &mut zones.keepout, self.layers.keepout_raster());
            self.static_journal.record(changed.into_iter());
        }
    }

    pub(crate) fn set_speed_mask(&mut self, mask: Option<super::SpeedMask>) {
        if mask != self.layers.speed_mask {
            self.layers.speed_mask = mask;
            self.layers.traffic_version += 1;
        }
    }

    pub(crate) fn set_docks(&mut self, docks: Arc<[Dock]>) {
        if docks != self.layers.docks {
            self.layers.docks = docks;
            // A new version, so that every plan is checked against the new margins.
            self.journal.record(std::iter::empty());
        }
    }

    pub(crate) fn set_closures(&mut self, closures: &[Closure]) {
        self.layers.closures = closures.to_vec();
        self.replace_zones(|zones| &mut zones.closures, self.layers.closure_raster());
        let zones = self.layers.traffic_zones_of_closures();
        if zones != self.layers.traffic_zones {
            self.layers.traffic_zones = zones;
            self.layers.traffic_version += 1;
            // A new version, so that every road is priced again.
            self.journal = Journal::new();
        }
    }

    pub(crate) fn set_lanes(&mut self, lanes: Arc<[Lane]>) {
        self.layers.lanes = Lanes::new(lanes, self.frame());
    }

    /// Puts back the costs of a costmap's layers, which depend on the order in which its changes came.
    pub(crate) fn set_layer_costs(&mut self, costs: &OccupancyGrid) {
        self.replace_zones(|zones| &mut zones.layer_costs, Raster::of_mask(*self.frame(), costs));
    }

    fn replace_zones(&mut self, layer: fn(&mut Zones) -> &mut Raster, new: Raster) -> Vec<Area> {
        let (was_flat, old) = (self.traversal_cost().is_flat(), layer(&mut self.layers.zones));
        let (changed, is_graded) = (old.differences(&new), old.is_graded() || new.is_graded());
        *old = new;
        if was_flat && !self.traversal_cost().is_flat() && !self.inflation.wants_abstract_graph() {
            // The abstract graph is kept up only while travel has a price.
            *self = Self::new(self.layers.clone(), self.inflation, self.footprint.take());
            return Vec::new();
        }

        self.refresh(&changed);
        if is_graded {
            self.reprice(&changed);
        }
        changed
    }

    /// Changes what scans have seen.
    pub(crate) fn edit_obstacle_layer<T>(
        &mut self,
        edit: impl FnOnce(&mut ObstacleLayer, &OccupancyGrid) -> T,
    ) -> T {
        let result = edit(&mut self.layers.obstacle_layer, &self.layers.grid);
        let changed = self.layers.obstacle_layer.take_changes();
        self.refresh(&changed);
        result
    }

    /// Forgets all that scans have seen.
    pub(crate) fn clear_obstacle_layer(&mut self) {
        let fresh = ObstacleLayer::empty(self.frame());
        let old = replace(&mut self.layers.obstacle_layer, fresh);
        let tiles = self.obstacles.blocked.tiling().tiles();
        let used = tiles.filter(|&tile| old.marked.tile(tile).or(old.cleared.tile(tile)).is_some());
        self.refresh(&used.map(|tile| tile.area()).collect::<Vec<_>>());
    }

    /// Counts the unknown cells under the robot at `pose` as free, and no others.
    pub(crate) fn stand_at(&mut self, pose: Pose, config: &Config) {
        let grid_pose = self.frame().to_grid_pose(pose.position, pose.yaw.unwrap_or_default());
        let radius = self.cells(match (&self.footprint, pose.yaw) {
            (Some(footprint), Some(_)) => footprint.outer_radius(),
            // Without a heading, only this much is sure to be under it.
            (Some(footprint), None) => (-footprint.distance_to(Default::default())).max(0.0),
            (None, _) => config.robot.radius,
        });
        let may_touch = self.through_unknown().is_some() && self.obstacles.blocked.covers(grid_pose.point);
        let is_apart =
            self.layers.cleared_by_body.is_empty() && self.obstacles.probe(grid_pose.point).bound() > radius;
        let mut under = Vec::new();
        if may_touch && !is_apart {
            under = self.layers.unknown_under(grid_pose.point, radius);
            under.retain(|&cell| self.footprint.is_none() || self.body.covers(grid_pose, cell));
        }
        self.set_cleared_by_body(under);
    }

    pub(crate) fn set_cleared_by_body(&mut self, cleared_by_body: Vec<Cell>) {
        if cleared_by_body != self.layers.cleared_by_body {
            let before = replace(&mut self.layers.cleared_by_body, cleared_by_body);
            let changed =
                [&before, &self.layers.cleared_by_body].map(|cells| Area::bounding(cells.iter().copied()));
            self.refresh(&changed.into_iter().flatten().collect::<Vec<_>>());
        }
    }
}
