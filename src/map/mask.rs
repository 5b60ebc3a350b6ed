//! The cells that a search may visit.

use std::array::from_fn;

use super::Cell;
use super::bits::{BitGrid, transposed};
use super::tile::{Area, Tile, TileBits};

/// Which cells are free, stored twice so that rows and columns both scan a word at a time.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask {
    /// The shut cells.
    pub(crate) rows: BitGrid,
    /// The same, with x and y swapped.
    pub(crate) columns: BitGrid,
}

impl Mask {
    /// A mask of the cells for which `is_free` holds.
    pub fn from_fn(width: i32, height: i32, is_free: impl Fn(Cell) -> bool) -> Self {
        let mut mask = Self::shut(width, height);
        let is_shut = |cell: Cell| !(cell.x < width && cell.y < height && is_free(cell));
        for tile in mask.rows.tiling().tiles() {
            let row =
                |y| (0..64).fold(0, |word, x| word | u64::from(is_shut(tile.corner().offset(x, y))) << x);
            mask.set_tile(tile, &from_fn(|y| row(y as i32)));
        }
        mask
    }

    /// A mask of the size of `like`, in which only `tiles` have free cells.
    pub(crate) fn of_tiles(
        like: &BitGrid,
        tiles: impl IntoIterator<Item = Tile>,
        shut: impl Fn(Tile) -> TileBits,
    ) -> Self {
        let mut mask = Self::shut(like.width(), like.height());
        for tile in tiles {
            mask.set_tile(tile, &shut(tile));
        }
        mask
    }

    pub(crate) fn shut(width: i32, height: i32) -> Self {
        Self { rows: BitGrid::full(width, height), columns: BitGrid::full(height, width) }
    }

    pub(crate) fn set_tile(&mut self, tile: Tile, shut: &TileBits) -> Option<Area> {
        let changed = self.rows.set_tile(tile, shut)?;
        self.columns.set_tile(Tile { x: tile.y, y: tile.x }, &transposed(shut));
        Some(changed)
    }

    /// Whether `cell` is on the map and free.
    pub fn is_free(&self, cell: Cell) -> bool {
        !self.rows.has(cell)
    }

    /// Whether the step from a free `cell` by `dx`, `dy` is allowed. A diagonal needs both flanks free.
    pub fn allows_step(&self, cell: Cell, dx: i32, dy: i32) -> bool {
        let is_free = |dx, dy| !self.rows.bit(self.rows.position(cell.x + dx, cell.y + dy));
        is_free(dx, dy) && is_free(dx, 0) && is_free(0, dy)
    }
}
