//! A map prepared for one robot: everything that is computed once for each map, never for each plan.

use std::time::Duration;

use super::abstract_graph::{AbstractGraph, BLOCK};
use super::bits::BitGrid;
use super::body::Body;
use super::components::{Component, Components};
use super::cost::TraversalCost;
use super::doors::{self, Fit};
use super::field::Field;
use super::inflation::Inflation;
use super::journal::Journal;
use super::layer_costs;
use super::layers::Layers;
use super::obstacles::Obstacles;
use super::raster::Raster;
use super::regions::Regions;
use super::tile::{Area, Tile, for_each_tile};
use super::unknown::ConnectivityThroughUnknown;
use super::{Cell, Frame, Mask};

use crate::geometry::{GridPoint, GridPose};
use crate::model::{Footprint, Stopwatch};

/// A map prepared for one robot.
#[derive(Clone, Debug)]
pub struct PreparedMap {
    pub(super) layers: Layers,
    pub(super) inflation: Inflation,
    pub(super) footprint: Option<Footprint>,
    pub(super) body: Body,
    pub(super) obstacles: Obstacles,
    pub(super) mask: Mask,
    pub(super) abstract_graph: AbstractGraph,
    regions: Regions,
    pub(super) walls: BitGrid,
    components: Components,
    through_unknown: Option<ConnectivityThroughUnknown>,
    clock: Stopwatch,
    pub(super) journal: Journal,
    /// The same for the static map and the keep-out mask alone.
    pub(super) static_journal: Journal,
}

impl PreparedMap {
    /// Starts from a map that is blocked everywhere, and takes the real one as a change.
    pub(crate) fn new(layers: Layers, inflation: Inflation, footprint: Option<Footprint>) -> Self {
        let (width, height) = (layers.frame().width(), layers.frame().height());
        let blocked = BitGrid::full(width, height);
        let mut map = Self {
            body: Body::new(layers.frame(), footprint.as_ref()),
            footprint,
            layers,
            inflation,
            mask: Mask::shut(width, height),
            abstract_graph: AbstractGraph::none(&blocked),
            regions: Regions::none(blocked.tiling()),
            walls: blocked.clone(),
            components: Components::none(&blocked),
            through_unknown: None,
            clock: Stopwatch::start(),
            journal: Journal::new(),
            static_journal: Journal::new(),
            obstacles: Obstacles { field: Field::unmeasured(&blocked, inflation.reach), blocked },
        };
        map.layers.zones.layer_costs = map.layer_costs(Raster::empty(*map.frame()), &[map.area()]);
        map.refresh(&[map.area()]);
        map.expect_unknown_in(&[map.area()]);
        map.clock.lap("unknown");
        map.journal = Journal::new();
        map
    }

    /// A copy for a disc of `radius` cells that only tells what is passable and joined, and so is quick to change.
    pub(crate) fn for_connectivity(&self, radius: f64) -> Self {
        let inflation = Inflation {
            radius,
            narrow_penalty: 0.0,
            zone_penalty: 0.0,
            has_roads: false,
            is_steered: false,
            ..self.inflation
        };
        if radius == self.inflation.radius {
            Self { inflation, through_unknown: None, body: Body::new(self.frame(), None), ..self.clone() }
        } else {
            Self::new(
                self.layers.clone(),
                Inflation { comfort: inflation.comfort.max(radius), ..inflation },
                None,
            )
        }
    }

    /// The tiles that hold cells of `component`.
    pub(crate) fn tiles_of(&self, component: Component) -> Vec<Tile> {
        self.components.tiles_of(component)
    }

    /// The `old` costs of a costmap's layers, after a change within `areas`.
    pub(super) fn layer_costs(&self, mut old: Raster, areas: &[Area]) -> Raster {
        if self.inflation.is_costmap {
            layer_costs::update(&mut old, &self.layers.grid, areas);
        }
        old
    }

    fn area(&self) -> Area {
        Area { min: Cell::new(0, 0), max: Cell::new(self.frame().width() - 1, self.frame().height() - 1) }
    }

    /// Catches up with a change to the layers within `areas`. Each step goes on only where the one
    /// before changed something.
    pub(super) fn refresh(&mut self, areas: &[Area]) {
        self.clock = Stopwatch::start();
        if let Some(through_unknown) = &mut self.through_unknown {
            through_unknown.refresh(&self.layers, &self.inflation, areas);
        }
        let (tiling, Obstacles { blocked, field }) = (self.walls.tiling(), &mut self.obstacles);
        let tiles = tiling.near(areas, 0);
        let has_new_walls =
            !self.walls.update(&tiles, |tile| self.layers.walls(tile, &self.inflation)).is_empty();
        let changed = blocked.update(&tiles, |tile| self.layers.with_zones(tile, self.walls.tile(tile)));
        if changed.is_empty() && !has_new_walls {
            return;
        }
        self.clock.lap("layers");
        field.refresh(blocked, &tiling.near(&changed, self.inflation.reach));
        self.clock.lap("field");

        let (fit, mut masked) = (Fit::new(&self.obstacles, self.inflation.radius), Vec::new());
        let tiles = tiling.near(&changed, self.inflation.radius as i32 + doors::INFLUENCE);
        let store = |tile, bits: &_| masked.extend(self.mask.set_tile(tile, bits));
        for_each_tile(&tiles, |tile| fit.shut_cells(tile), store);
        self.clock.lap("mask");
        self.components.refresh(&self.mask.rows, &tiling.near(&masked, 0));
        self.clock.lap("components");

        let influence = self.inflation.comfort as i32 + doors::INFLUENCE;
        self.reprice(&changed.iter().map(|area| area.grown(influence)).collect::<Vec<_>>());
        self.clock.lap("abstract graph");
    }

    /// Catches up with a change of passability or traversal cost within `areas`.
    pub(super) fn reprice(&mut self, areas: &[Area]) {
        let traversal_cost = TraversalCost::new(&self.obstacles.field, &self.layers.zones, &self.inflation);
        if !traversal_cost.is_flat() || self.inflation.wants_abstract_graph() {
            let tiles = self.walls.tiling().near(areas, 2 * BLOCK);
            self.abstract_graph.refresh(&self.mask.rows, &traversal_cost, &tiles);
            self.regions.refresh(&self.abstract_graph, &traversal_cost, &tiles);
        }
        self.journal.record(areas.iter().copied());
    }

    /// Starts to track what unknown space would open up, once `areas` show that there is any.
    pub(super) fn expect_unknown_in(&mut self, areas: &[Area]) {
        let is_wanted = self.through_unknown.is_none() && !self.inflation.allow_unknown;
        if is_wanted && areas.iter().any(|&area| self.layers.grid.has_unknown(area)) {
            let full = BitGrid::full(self.frame().width(), self.frame().height());
            let mut through_unknown = ConnectivityThroughUnknown::unmeasured(&full, self.inflation.radius);
            through_unknown.refresh(&self.layers, &self.inflation, &[self.area()]);
            self.through_unknown = Some(through_unknown);
        }
    }

    /// A number that changes whenever the prepared map does, and that no other map ever has.
    pub fn version(&self) -> u64 {
        self.journal.version()
    }

    /// Where passability or traversal cost may differ from `version`; `None` if that is not known.
    pub(crate) fn changes_since(&self, version: u64) -> Option<&[Area]> {
        self.journal.since(version)
    }

    pub(crate) fn static_version(&self) -> u64 {
        self.static_journal.version()
    }

    pub(crate) fn static_changes_since(&self, version: u64) -> Option<&[Area]> {
        self.static_journal.since(version)
    }

    /// How long each stage of preparing the map, or of its last change, took.
    pub fn stage_times(&self) -> &[(&'static str, Duration)] {
        &self.clock.laps
    }

    /// Whether a route joins two cells.
    pub fn connects(&self, a: Cell, b: Cell) -> bool {
        self.component(a).is_some_and(|component| self.component(b) == Some(component))
    }

    /// What makes a cell blocked or costly.
    #[inline]
    pub(crate) fn layers(&self) -> &Layers {
        &self.layers
    }

    /// What it was prepared for.
    #[inline]
    pub(crate) fn inflation(&self) -> &Inflation {
        &self.inflation
    }

    /// The robot on its grid.
    #[inline]
    pub(crate) fn body(&self) -> &Body {
        &self.body
    }

    /// The blocked cells and their distance field.
    #[inline]
    pub(crate) fn obstacles(&self) -> &Obstacles {
        &self.obstacles
    }

    /// The cells that a search may visit.
    #[inline]
    pub(crate) fn mask(&self) -> &Mask {
        &self.mask
    }

    /// The abstract graph over those cells.
    #[inline]
    pub(crate) fn abstract_graph(&self) -> &AbstractGraph {
        &self.abstract_graph
    }

    /// The coarse level over that graph.
    #[inline]
    pub(crate) fn regions(&self) -> &Regions {
        &self.regions
    }

    /// The blocked cells without the zones: a way out of a zone must still respect these.
    #[inline]
    pub(crate) fn walls(&self) -> &BitGrid {
        &self.walls
    }

    /// The map's size and place.
    pub fn frame(&self) -> &Frame {
        self.layers.frame()
    }

    /// Whether the robot's centre can be in `cell`.
    pub fn is_passable(&self, cell: Cell) -> bool {
        self.mask.is_free(cell)
    }

    /// Metres from the centre of `cell` to the nearest blocked square, up to the field's reach.
    pub fn cell_clearance(&self, cell: Cell) -> f64 {
        self.obstacles.field.at(cell) * self.frame().resolution()
    }

    pub(crate) fn component(&self, cell: Cell) -> Option<Component> {
        self.components.of(&self.mask.rows, cell)
    }

    /// What the map would be like if unknown cells were free, when that is not what it is.
    pub(crate) fn through_unknown(&self) -> Option<&ConnectivityThroughUnknown> {
        self.through_unknown.as_ref()
    }

    pub(crate) fn fit(&self) -> Fit<'_> {
        Fit::new(&self.obstacles, self.inflation.radius)
    }

    pub(crate) fn traversal_cost(&self) -> TraversalCost<'_> {
        TraversalCost::new(&self.obstacles.field, &self.layers.zones, &self.inflation)
    }

    /// Whether the robot can drive straight from `a` to `b`.
    pub(crate) fn is_clear(&self, a: GridPoint, b: GridPoint) -> bool {
        self.obstacles.keeps(a, b, self.inflation.radius)
    }

    /// See [`Body::outline_clearance`].
    #[inline]
    pub(crate) fn outline_clearance(&self, pose: GridPose, needed: f64, plenty: f64) -> f64 {
        self.body.outline_clearance(&self.obstacles, pose, needed, plenty)
    }

    /// Whether the whole body keeps `needed` at `pose`.
    #[inline]
    pub(crate) fn body_fits(&self, pose: GridPose, needed: f64) -> bool {
        self.body.fits(&self.obstacles, pose, needed)
    }

    /// Metres as cells.
    pub(crate) fn cells(&self, metres: f64) -> f64 {
        metres / self.frame().resolution()
    }

    /// Cells as metres.
    pub(crate) fn metres(&self, cells: f64) -> f64 {
        cells * self.frame().resolution()
    }
}
