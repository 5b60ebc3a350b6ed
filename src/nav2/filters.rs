//! The masks of Nav2's costmap filters.

use std::sync::Arc;

use super::costmap::decimal;
use crate::geometry::Point;
use crate::map::{Cell, OccupancyGrid, SpeedMask};
use crate::runtime::{Mask, MaskKind};

const KEEPOUT: u8 = 0;
const SPEED_IN_PERCENT: u8 = 1;
const SPEED_IN_METRES: u8 = 2;
/// A costmap is looked at in about this many of the zones' cells.
const SAMPLES: usize = 4000;

/// What `nav2_msgs/CostmapFilterInfo` says of a mask.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct FilterInfo {
    pub filter_type: u8,
    pub base: f32,
    pub multiplier: f32,
}

impl FilterInfo {
    /// Refuses an info that is not for a mask of this `kind`.
    pub fn check(self, kind: MaskKind) -> Result<(), String> {
        match (kind, self.filter_type) {
            (MaskKind::Keepout, KEEPOUT) => Ok(()),
            (MaskKind::Speed, SPEED_IN_PERCENT | SPEED_IN_METRES) => {
                let is_finite = self.base.is_finite() && self.multiplier.is_finite();
                is_finite.then_some(()).ok_or_else(|| "base and multiplier must be finite".into())
            }
            (_, other) => Err(format!("the info has type {other}, which is not that of a {kind} filter")),
        }
    }

    /// The mask with the values of `grid`.
    pub fn mask(self, grid: OccupancyGrid) -> Mask {
        let (grid, base, multiplier) = (Arc::new(grid), decimal(self.base), decimal(self.multiplier));
        match self.filter_type {
            KEEPOUT => Mask::Keepout(Some(grid)),
            unit => {
                Mask::Speed(Some(SpeedMask { grid, base, multiplier, is_percent: unit == SPEED_IN_PERCENT }))
            }
        }
    }
}

/// Whether a keep-out filter is toggled off. From outside its process, only the costmap shows that.
#[derive(Debug, Default)]
pub struct KeepoutToggle {
    mask: Option<Arc<OccupancyGrid>>,
    samples: Vec<Point>,
    /// How many costmaps in a row have had free cells in a zone.
    without_zones: u32,
}

impl KeepoutToggle {
    /// One such costmap may be older than the mask, or have just been cleared.
    const PROOF: u32 = 2;

    /// Takes note of a mask that has been put in force.
    pub fn on_mask(&mut self, mask: &Mask) {
        if let Mask::Keepout(Some(mask)) = mask {
            let (frame, width) = (mask.frame(), mask.frame().width());
            let zones = || mask.data().iter().zip(0..).filter(|&(&value, _)| value > 0);
            let cells = zones()
                .step_by(zones().count() / SAMPLES + 1)
                .map(|(_, index)| Cell::new(index % width, index / width));
            let samples = cells.map(|cell| frame.to_world(cell.centre())).collect();
            *self = Self { mask: Some(mask.clone()), samples, without_zones: 0 };
        }
    }

    /// The mask to put in force, if `costmap` shows that the filter has been toggled.
    pub fn on_costmap(&mut self, costmap: &OccupancyGrid) -> Option<Mask> {
        let (mask, frame, was_off) =
            (self.mask.as_ref()?, costmap.frame(), self.without_zones >= Self::PROOF);
        // The filter goes by the centres of the costmap's cells.
        let is_in_zone = |cell: Cell| {
            mask.get(Cell::containing(mask.frame().to_grid(frame.to_world(cell.centre())))) > Some(0)
        };
        let is_open = |cell: Cell| costmap.get(cell) == Some(OccupancyGrid::FREE) && is_in_zone(cell);
        let lacks_zones = self.samples.iter().any(|&point| is_open(Cell::containing(frame.to_grid(point))));
        self.without_zones = if lacks_zones { Self::PROOF.min(self.without_zones + 1) } else { 0 };
        let is_off = self.without_zones == Self::PROOF;
        (is_off != was_off).then(|| Mask::Keepout((!is_off).then(|| mask.clone())))
    }
}
