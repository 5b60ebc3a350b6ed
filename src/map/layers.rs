//! What makes a cell blocked.

use std::array::from_fn;
use std::sync::Arc;

use kurbo::Rect;

use super::bits::pack;
use super::exact::point_to_box_squared;
use super::tile::{Area, Tile, TileBits};
use super::world::Needs;
use super::{Cell, Frame, GridPoint, OccupancyGrid};

/// The sources of obstacles, kept apart so that each can change by itself.
#[derive(Clone, Debug)]
pub struct Layers {
    pub grid: Arc<OccupancyGrid>,
    /// Unknown cells that the robot stands on, which count as free.
    pub underfoot: Vec<Cell>,
}

impl Layers {
    pub fn new(grid: Arc<OccupancyGrid>) -> Self {
        Self { grid, underfoot: Vec::new() }
    }

    pub fn frame(&self) -> &Frame {
        self.grid.frame()
    }

    pub fn has_unknown(&self) -> bool {
        self.grid.data().chunks(4096).any(|values| values.iter().fold(0, |signs, value| signs | value) < 0)
    }

    /// The unknown cells that a disc covers, wholly or in part.
    pub fn unknown_under(&self, centre: GridPoint, radius: f64) -> Vec<Cell> {
        let is_under = |cell: Cell| {
            let squared = point_to_box_squared(centre, Rect::from_center_size(cell.centre(), (1.0, 1.0)));
            squared < radius * radius || squared == 0.0
        };
        let cells = Area::around(Cell::containing(centre), radius as i32 + 1).cells();
        cells.filter(|&cell| self.grid.get(cell).is_some_and(|value| value < 0) && is_under(cell)).collect()
    }

    /// The blocked cells of `tile`.
    pub fn blocked(&self, tile: Tile, needs: &Needs) -> TileBits {
        let threshold = needs.occupied_threshold;
        if needs.allow_unknown {
            return self.cells_where(tile, |value| value >= threshold);
        }
        // Unknown is negative, which as a byte is above any threshold.
        let mut bits = self.cells_where(tile, |value| value as u8 >= threshold as u8);
        for cell in self.underfoot.iter().filter(|&&cell| Tile::containing(cell) == tile) {
            bits[(cell.y & 63) as usize] &= !(1 << (cell.x & 63));
        }
        bits
    }

    fn cells_where(&self, tile: Tile, holds: impl Fn(i8) -> bool) -> TileBits {
        let corner = tile.corner();
        from_fn(|row| match corner.y + row as i32 {
            y if y < self.frame().height() => pack(&self.grid.row(y)[corner.x as usize..], &holds),
            _ => 0,
        })
    }
}
