//! A map prepared for one robot: everything that is computed once for each map, never for each plan.

use super::bits::BitGrid;
use super::components::{Component, Components};
use super::corridors::{BLOCK, Corridors};
use super::doors::{self, Fit};
use super::field::{Field, MAX_REACH};
use super::layers::Layers;
use super::obstacles::Obstacles;
use super::tile::{Area, TILE, for_each_tile};
use super::toll::Toll;
use super::unknown::Optimist;
use super::{Cell, Frame, GridError, GridPoint, Mask};
use crate::{Config, Point};

/// Planning keeps this many metres more than the promise, so that rounding can never break it.
const ROUNDING_GUARD: f64 = 2e-7;
/// Clearance is reported truly up to at least this many metres, where the field's reach allows.
const REPORTED_CLEARANCE: f64 = 2.0;

/// What the prepared map depends on, besides the grid. Distances are in cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Needs {
    /// The distance that planning keeps from every obstacle.
    pub radius: f64,
    /// The distance that it keeps where there is space.
    pub comfort: f64,
    pub surcharge: f64,
    pub reach: i32,
    pub allow_unknown: bool,
    pub occupied_threshold: i8,
}

impl Needs {
    pub fn new(config: &Config, resolution: f64) -> Result<Self, GridError> {
        let (needed, most) = (config.required_clearance(), f64::from(MAX_REACH - 8));
        if needed > most * resolution {
            return Err(GridError::TooFine { needed, limit: most * resolution, resolution });
        }
        let radius = (needed + ROUNDING_GUARD) / resolution;
        let comfort = (radius + config.path.comfort_margin / resolution).min(most).max(radius);
        let wanted = (comfort + 8.0).max(REPORTED_CLEARANCE / resolution);
        Ok(Self {
            radius,
            comfort,
            surcharge: config.search.narrow_cost,
            reach: if wanted <= TILE.into() { TILE } else { MAX_REACH },
            allow_unknown: config.map.allow_unknown,
            occupied_threshold: config.map.occupied_threshold as i8,
        })
    }
}

/// A map prepared for one robot.
#[derive(Clone, Debug)]
pub struct World {
    pub(crate) layers: Layers,
    pub(crate) needs: Needs,
    pub(crate) obstacles: Obstacles,
    pub(crate) mask: Mask,
    pub(crate) corridors: Corridors,
    components: Components,
    optimist: Option<Optimist>,
}

impl World {
    pub(crate) fn new(layers: Layers, needs: Needs) -> Self {
        let (width, height) = (layers.frame().width(), layers.frame().height());
        let blocked = BitGrid::full(width, height);
        let has_unknown = !needs.allow_unknown && layers.has_unknown();
        let mut world = Self {
            layers,
            needs,
            mask: Mask::shut(width, height),
            corridors: Corridors::none(&blocked),
            components: Components::none(&blocked),
            optimist: has_unknown.then(|| Optimist::unmeasured(&blocked, needs.radius)),
            obstacles: Obstacles { field: Field::unmeasured(&blocked, needs.reach), blocked },
        };
        world.refresh(&[Area { min: Cell::new(0, 0), max: Cell::new(width - 1, height - 1) }]);
        world
    }

    pub(crate) fn set_needs(&mut self, needs: Needs) {
        if needs != self.needs {
            *self = Self::new(self.layers.clone(), needs);
        }
    }

    /// Counts the unknown cells under a robot of `radius` metres at `at` as free, and no others.
    pub(crate) fn stand_at(&mut self, at: Point, radius: f64) {
        let (point, radius) = (self.frame().to_grid(at), self.cells(radius));
        let may_touch = self.optimist.is_some() && self.frame().contains(Cell::containing(point));
        let is_apart = self.layers.underfoot.is_empty() && self.obstacles.probe(point).bound() > radius;
        let underfoot =
            if may_touch && !is_apart { self.layers.unknown_under(point, radius) } else { Vec::new() };
        if underfoot != self.layers.underfoot {
            let before = std::mem::replace(&mut self.layers.underfoot, underfoot);
            let changed: Vec<_> = [&before, &self.layers.underfoot]
                .into_iter()
                .filter_map(|cells| Area::bounding(cells.iter().copied()))
                .collect();
            self.refresh(&changed);
        }
    }

    /// Catches up with a change to the layers within `areas`.
    pub(crate) fn refresh(&mut self, areas: &[Area]) {
        let tiling = self.obstacles.blocked.tiling();
        let near = |cells: i32| tiling.near(areas, cells);

        let tiles = near(0);
        for_each_tile(
            &tiles,
            |tile| self.layers.blocked(tile, &self.needs),
            |tile, bits| {
                self.obstacles.blocked.set_tile(tile, bits);
            },
        );
        self.obstacles.field.refresh(&self.obstacles.blocked, &near(self.needs.reach));

        let tiles = near(self.needs.radius as i32 + doors::INFLUENCE);
        let fit = Fit::new(&self.obstacles, self.needs.radius);
        for_each_tile(&tiles, |tile| fit.shut_cells(tile), |tile, bits| self.mask.set_tile(tile, bits));
        self.components.refresh(&self.mask.rows, &tiles);

        let toll = toll(&self.obstacles, &self.needs);
        if !toll.is_flat() {
            let tiles = near(self.needs.comfort as i32 + doors::INFLUENCE + 2 * BLOCK);
            self.corridors.refresh(&self.mask.rows, &toll, &tiles);
        }
        if let Some(optimist) = &mut self.optimist {
            optimist.refresh(&self.layers, &self.needs, areas);
        }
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
    pub(crate) fn optimist(&self) -> Option<&Optimist> {
        self.optimist.as_ref()
    }

    pub(crate) fn fit(&self) -> Fit<'_> {
        Fit::new(&self.obstacles, self.needs.radius)
    }

    pub(crate) fn toll(&self) -> Toll<'_> {
        toll(&self.obstacles, &self.needs)
    }

    /// Whether the robot can drive straight from `a` to `b`.
    pub(crate) fn is_clear(&self, a: GridPoint, b: GridPoint) -> bool {
        self.obstacles.keeps(a, b, self.needs.radius)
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

fn toll<'a>(obstacles: &'a Obstacles, needs: &Needs) -> Toll<'a> {
    Toll::new(&obstacles.field, needs.radius, needs.comfort, needs.surcharge)
}
