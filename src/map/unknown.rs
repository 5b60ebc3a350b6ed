//! The map as it would be if unknown space were free, so that a failure can say when that would help.

use super::bits::{BitGrid, pack};
use super::components::{Component, Components};
use super::field::{Field, raw_threshold};
use super::inflation::Inflation;
use super::layers::Layers;
use super::tile::Area;
use super::{Cell, Mask};

/// Connectivity with unknown cells taken as free. No path is ever planned on it.
#[derive(Clone, Debug)]
pub struct ConnectivityThroughUnknown {
    blocked: BitGrid,
    /// Measures, but stores nothing.
    gauge: Field,
    shut: BitGrid,
    components: Components,
}

impl ConnectivityThroughUnknown {
    pub fn unmeasured(full: &BitGrid, radius: f64) -> Self {
        let gauge = Field::unmeasured(full, radius as i32 + 2);
        Self { blocked: full.clone(), gauge, shut: full.clone(), components: Components::none(full) }
    }

    pub fn refresh(&mut self, layers: &Layers, inflation: &Inflation, areas: &[Area]) {
        let (tiling, hopeful) = (self.blocked.tiling(), Inflation { allow_unknown: true, ..*inflation });
        let blocked = |tile| layers.with_zones(tile, layers.walls(tile, &hopeful));
        let changed = self.blocked.update(&tiling.near(areas, 0), blocked);

        let (tiles, fits) = (tiling.near(&changed, self.gauge.reach()), raw_threshold(inflation.radius));
        let shut = self.gauge.measure(&self.blocked, &tiles, |patch| {
            patch.each_ref().map(|row| pack(row, |value| value < fits))
        });
        let changed: Vec<_> =
            tiles.iter().zip(&shut).filter_map(|(&tile, bits)| self.shut.set_tile(tile, bits)).collect();
        self.components.refresh(&self.shut, &tiling.near(&changed, 0));
    }

    /// Where the robot would fit.
    pub fn mask(&self) -> Mask {
        Mask::of_tiles(&self.shut, self.shut.tiling().tiles(), |tile| self.shut.tile(tile))
    }

    /// The component of `cell`, if the robot would fit there.
    pub fn component(&self, cell: Cell) -> Option<Component> {
        self.components.of(&self.shut, cell)
    }
}
