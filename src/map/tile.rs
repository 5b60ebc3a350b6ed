//! The 64 × 64 cell squares in which everything about a map is stored and recomputed.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use rayon::prelude::*;

use super::Cell;

/// The side of a tile, in cells. One row of a tile is one `u64` of a bit grid.
pub const TILE: i32 = 64;

/// One bit for each cell of a tile: a word a row, the lowest bit leftmost.
pub type TileBits = [u64; TILE as usize];

/// A column and a row of tiles. They sort column by column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Tile {
    pub x: i32,
    pub y: i32,
}

impl Tile {
    pub fn containing(cell: Cell) -> Self {
        Self { x: cell.x >> 6, y: cell.y >> 6 }
    }

    /// The tile's lowest, leftmost cell.
    pub fn corner(self) -> Cell {
        Cell::new(self.x * TILE, self.y * TILE)
    }

    pub fn area(self) -> Area {
        Area { min: self.corner(), max: self.corner().offset(TILE - 1, TILE - 1) }
    }

    pub fn offset(self, dx: i32, dy: i32) -> Self {
        Self { x: self.x + dx, y: self.y + dy }
    }
}

/// A rectangle of cells, both corners included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub min: Cell,
    pub max: Cell,
}

impl Area {
    pub fn around(cell: Cell, reach: i32) -> Self {
        Self { min: cell, max: cell }.grown(reach)
    }

    /// The least area that holds all of `cells`, if there are any.
    pub fn bounding(cells: impl IntoIterator<Item = Cell>) -> Option<Self> {
        cells.into_iter().map(|cell| Self::around(cell, 0)).reduce(|a, b| Self {
            min: Cell::new(a.min.x.min(b.min.x), a.min.y.min(b.min.y)),
            max: Cell::new(a.max.x.max(b.max.x), a.max.y.max(b.max.y)),
        })
    }

    pub fn grown(self, by: i32) -> Self {
        Self { min: self.min.offset(-by, -by), max: self.max.offset(by, by) }
    }

    /// The part that is on a map of this size.
    pub fn within(self, width: i32, height: i32) -> Self {
        Self {
            min: Cell::new(self.min.x.max(0), self.min.y.max(0)),
            max: Cell::new(self.max.x.min(width - 1), self.max.y.min(height - 1)),
        }
    }

    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (self.min.y..=self.max.y).flat_map(move |y| (self.min.x..=self.max.x).map(move |x| Cell::new(x, y)))
    }
}

/// How many tiles cover a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiling {
    pub columns: i32,
    pub rows: i32,
}

impl Tiling {
    pub fn covering(width: i32, height: i32) -> Self {
        Self { columns: (width + TILE - 1) / TILE, rows: (height + TILE - 1) / TILE }
    }

    pub fn count(self) -> usize {
        self.columns as usize * self.rows as usize
    }

    /// The place of `tile` in row-by-row order, or `None` beyond the edge.
    #[inline]
    pub fn index(self, tile: Tile) -> Option<usize> {
        let inside = (tile.x as u32) < self.columns as u32 && (tile.y as u32) < self.rows as u32;
        inside.then(|| (tile.y * self.columns + tile.x) as usize)
    }

    /// Every tile, row by row.
    pub fn tiles(self) -> impl Iterator<Item = Tile> {
        (0..self.rows).flat_map(move |y| (0..self.columns).map(move |x| Tile { x, y }))
    }

    /// The tiles with a cell within `reach` of any of `areas`, sorted.
    pub fn near(self, areas: &[Area], reach: i32) -> Vec<Tile> {
        if areas.is_empty() {
            return Vec::new();
        }
        let mut is_taken = vec![false; self.count()];
        let mut tiles = Vec::new();
        for area in areas.iter().map(|area| area.grown(reach)) {
            let (min, max) = (Tile::containing(area.min), Tile::containing(area.max));
            let covered = (min.x..=max.x).flat_map(|x| (min.y..=max.y).map(move |y| Tile { x, y }));
            tiles.extend(covered.filter(|&tile| {
                self.index(tile).is_some_and(|i| !std::mem::replace(&mut is_taken[i], true))
            }));
        }
        tiles.sort_unstable();
        tiles
    }
}

/// A value for each tile of a map. Clones share the values until one changes.
#[derive(Clone, Debug, PartialEq)]
pub struct Tiled<T> {
    tiling: Tiling,
    values: Arc<[T]>,
}

impl<T: Clone> Tiled<T> {
    pub fn filled(tiling: Tiling, value: T) -> Self {
        Self { tiling, values: std::iter::repeat_n(value, tiling.count()).collect() }
    }

    pub fn tiling(&self) -> Tiling {
        self.tiling
    }

    #[inline]
    pub fn get(&self, tile: Tile) -> Option<&T> {
        self.values.get(self.tiling.index(tile)?)
    }

    /// The same by column and row, which may be any numbers.
    #[inline(always)]
    pub fn at(&self, column: u64, row: u64) -> Option<&T> {
        let columns = self.tiling.columns as u64;
        self.values.get((column < columns && row < self.tiling.rows as u64).then(|| row * columns + column)? as usize)
    }

    /// Every value, row by row.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// Replaces the value of each of `tiles` with the next of `values`.
    pub fn store(&mut self, tiles: &[Tile], values: Vec<T>) {
        tiles.iter().zip(values).for_each(|(&tile, value)| self[tile] = value);
    }
}

impl<T: Clone> Index<Tile> for Tiled<T> {
    type Output = T;

    #[inline]
    fn index(&self, tile: Tile) -> &T {
        self.get(tile).expect("the tile is on the map")
    }
}

impl<T: Clone> IndexMut<Tile> for Tiled<T> {
    fn index_mut(&mut self, tile: Tile) -> &mut T {
        &mut Arc::make_mut(&mut self.values)[self.tiling.index(tile).expect("the tile is on the map")]
    }
}

/// Computes bits for each of `tiles` on all cores, and hands them to `store` one by one.
pub fn for_each_tile(
    tiles: &[Tile],
    compute: impl Fn(Tile) -> TileBits + Sync,
    mut store: impl FnMut(Tile, &TileBits),
) {
    // Row by row, neighbouring tiles share cache lines.
    let mut tiles = tiles.to_vec();
    tiles.sort_unstable_by_key(|tile| (tile.y, tile.x));
    for batch in tiles.chunks(1024) {
        let computed: Vec<_> = batch.par_iter().with_min_len(8).map(|&tile| compute(tile)).collect();
        batch.iter().zip(&computed).for_each(|(&tile, bits)| store(tile, bits));
    }
}
