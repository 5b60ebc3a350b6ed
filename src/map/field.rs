//! The exact distance from every cell centre to the nearest blocked square.
//!
//! In cells, 4d² = max(2|dx| − 1, 0)² + max(2|dy| − 1, 0)². That is an integer and separable, so one
//! pass along the rows and one across them give it exactly. Both work on 64 cells at a time.

use std::array::from_fn;
use std::sync::Arc;

use multiversion::multiversion;
use rayon::prelude::*;

use super::Cell;
use super::bits::{BitGrid, pack, runs};
use super::tile::{TILE, Tile, TileBits, Tiled};
use crate::geometry::GridPoint;

/// The farthest that a field can reach, in cells: beyond it, 4d² outgrows a `u16`.
pub const MAX_REACH: i32 = 128;

/// 4d² for one row of a tile.
pub type Row = [u16; TILE as usize];
/// 4d² for a tile. Uniform tiles share one allocation.
pub type Patch = Arc<[Row; TILE as usize]>;

/// 4d² for every cell, capped half a cell short of `reach`.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    patches: Tiled<Patch>,
    reach: i32,
    blocked: Patch,
    far: Patch,
}

impl Field {
    /// A field of the size of `blocked` in which no tile has been computed yet.
    pub fn unmeasured(blocked: &BitGrid, reach: i32) -> Self {
        let uniform = |value| Arc::new([[value; TILE as usize]; TILE as usize]);
        let zero = uniform(0);
        let patches = Tiled::filled(blocked.tiling(), zero.clone());
        Self { patches, reach, blocked: zero, far: uniform(offset_term(reach)) }
    }

    /// How far an obstacle's influence goes, in cells.
    pub fn reach(&self) -> i32 {
        self.reach
    }

    /// Recomputes the sorted `tiles`.
    pub fn refresh(&mut self, blocked: &BitGrid, tiles: &[Tile]) {
        let patches = self.measure(blocked, tiles, |patch| patch);
        self.patches.store(tiles, patches);
    }

    /// Computes the sorted `tiles` and keeps only what `digest` makes of each.
    pub fn measure<T: Send>(
        &self,
        blocked: &BitGrid,
        tiles: &[Tile],
        digest: impl Fn(Patch) -> T + Sync,
    ) -> Vec<T> {
        let strips = tiles.par_chunk_by(|below, above| below.offset(0, 1) == *above);
        strips.flat_map_iter(|strip| self.measure_strip(blocked, strip).map(&digest)).collect()
    }

    /// Tiles that lie one above the other share their pass along the rows.
    fn measure_strip(&self, blocked: &BitGrid, strip: &[Tile]) -> impl Iterator<Item = Patch> {
        let bottom = strip[0].corner().y - self.reach;
        let top = bottom + strip.len() as i32 * TILE + 2 * self.reach;
        let rows = along_rows(blocked, strip[0].x, bottom..top, self.reach);
        let reach = self.reach as usize;
        (0..strip.len()).map(move |index| {
            let window = &rows[index * TILE as usize..][..TILE as usize + 2 * reach];
            if window[reach..][..TILE as usize] == self.blocked[..] {
                self.blocked.clone()
            } else if window.iter().all(|row| *row == self.far[0]) {
                self.far.clone()
            } else {
                Arc::new(across_rows(window, reach))
            }
        })
    }

    /// The cells of `tile` whose centres are under this many `cells` from a blocked square.
    pub fn nearer_than(&self, tile: Tile, cells: f64) -> TileBits {
        below(self.patch(tile), raw_threshold(cells))
    }

    pub fn patch(&self, tile: Tile) -> &Patch {
        &self.patches[tile]
    }

    /// 4d² at the centre of `cell`, which may be anywhere.
    #[inline]
    pub fn raw(&self, cell: Cell) -> u16 {
        let patch = self.patches.get(Tile::containing(cell));
        patch.map_or(0, |patch| patch[(cell.y & 63) as usize][(cell.x & 63) as usize])
    }

    /// The distance at the centre of `cell`, in cells.
    #[inline]
    pub fn at(&self, cell: Cell) -> f64 {
        f64::from(self.raw(cell)).sqrt() / 2.0
    }

    /// A lower bound on d² at any point. It may be negative.
    ///
    /// Interpolating d is no bound. But d²(p) − |p|² is a minimum of linear functions of p, so it is
    /// concave and never below its own interpolation. The bound is exact beside a corner, and
    /// loosest, by about half a cell, on the ridge between two obstacles.
    #[inline(always)]
    pub fn bound_squared(&self, point: GridPoint) -> f64 {
        let ((column, u), (row, v)) = (between_centres(point.x), between_centres(point.y));
        interpolate(self.corners(column, row), u, v)
    }

    /// The same for each of `points`. Arithmetic and loads have loops of their own, so that the former is vectorised.
    #[inline(always)]
    pub fn bounds_squared(&self, points: &[GridPoint], squares: &mut [f64]) {
        const BATCH: usize = 64;
        let (mut columns, mut rows, mut corners) = ([0; BATCH], [0; BATCH], [[0; 2]; BATCH]);
        let (mut us, mut vs) = ([0.0; BATCH], [0.0; BATCH]);
        for (points, squares) in points.chunks(BATCH).zip(squares.chunks_mut(BATCH)) {
            let count = points.len().min(squares.len()).min(BATCH);
            for i in 0..count {
                ((columns[i], us[i]), (rows[i], vs[i])) =
                    (between_centres(points[i].x), between_centres(points[i].y));
            }
            for i in 0..count {
                corners[i] = self.corners(columns[i], rows[i]);
            }
            for i in 0..count {
                squares[i] = interpolate(corners[i], us[i], vs[i]);
            }
        }
    }

    /// 4d² at a cell and the one to its right, in the halves of one word, and the same for the row above. Zeros off the map.
    #[inline(always)]
    fn corners(&self, column: u64, row: u64) -> [u32; 2] {
        let (x, y) = ((column & 63) as usize, (row & 63) as usize);
        match self.patches.at(column >> 6, row >> 6) {
            Some(patch) if x < 63 && y < 63 => [y, y + 1].map(|y| pair(patch[y][x], patch[y][x + 1])),
            _ => self.corners_across_tiles(column, row),
        }
    }

    #[cold]
    fn corners_across_tiles(&self, column: u64, row: u64) -> [u32; 2] {
        let raw = |dx: u64, dy: u64| {
            let (x, y) = (column.wrapping_add(dx), row.wrapping_add(dy));
            self.patches.at(x >> 6, y >> 6).map_or(0, |patch| patch[(y & 63) as usize][(x & 63) as usize])
        };
        [pair(raw(0, 0), raw(1, 0)), pair(raw(0, 1), raw(1, 1))]
    }
}

#[inline(always)]
fn pair(left: u16, right: u16) -> u32 {
    u32::from(left) | u32::from(right) << 16
}

/// The bound at `u` and `v` between the four `corners`. Off the map it is 0, even for a point that is no number.
#[inline(always)]
fn interpolate(corners: [u32; 2], u: f64, v: f64) -> f64 {
    let [low, high] = corners.map(|pair| {
        let (left, right) = ((pair & 0xffff) as i32, (pair >> 16) as i32);
        f64::from(left) + f64::from(right - left) * u
    });
    let squared = (low + (high - low) * v) / 4.0 - (u * (1.0 - u) + v * (1.0 - v));
    if corners[0] | corners[1] == 0 { 0.0 } else { squared }
}

/// The cell with the last centre before `coordinate`, and how far beyond that it lies, from 0 to 1.
///
/// Adding 1.5 × 2⁵² rounds a number and leaves it in the low bits, which is far quicker than a checked cast.
#[inline(always)]
fn between_centres(coordinate: f64) -> (u64, f64) {
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    let rounded = coordinate + (ROUNDER - 1.0);
    (rounded.to_bits().wrapping_sub(ROUNDER.to_bits()), (coordinate - 0.5) - (rounded - ROUNDER))
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt"))]
fn below(rows: &[Row; TILE as usize], least: u16) -> TileBits {
    let mut bits = [0; TILE as usize];
    for (word, row) in bits.iter_mut().zip(rows) {
        *word = pack(row, |value| value < least);
    }
    bits
}

/// The least field value that means a distance of `cells` or more.
pub fn raw_threshold(cells: f64) -> u16 {
    (4.0 * cells * cells).ceil() as u16
}

/// What an offset of this many cells along one axis adds to 4d².
#[inline(always)]
fn offset_term(offset: i32) -> u16 {
    let doubled = (2 * offset as u16).saturating_sub(1);
    doubled * doubled
}

/// For each row in `ys` of a column of tiles, the term for the nearest blocked cell in that row.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt"))]
fn along_rows(blocked: &BitGrid, column: i32, ys: std::ops::Range<i32>, reach: i32) -> Vec<Row> {
    let x0 = column * TILE;
    let lanes: [i16; TILE as usize] = from_fn(|x| x as i16);
    let mut rows = vec![[0; TILE as usize]; ys.len()];
    for (row, y) in rows.iter_mut().zip(ys) {
        for run in runs(!blocked.word(column, y)) {
            let left = (blocked.previous_set(x0 + run.start, y, x0 - reach) - x0) as i16;
            let right = (blocked.next_set(x0 + run.end - 1, y, x0 + TILE + reach) - x0) as i16;
            for (value, x) in row.iter_mut().zip(lanes) {
                let offset = (x - left).min(right - x).max(0).min(reach as i16);
                *value |= offset_term(offset.into());
            }
        }
    }
    rows
}

/// Combines rows outwards from each of a tile's own, until farther ones can no longer be nearer.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt"))]
fn across_rows(window: &[Row], reach: usize) -> [Row; TILE as usize] {
    let mut patch = [[0; TILE as usize]; TILE as usize];
    for (y, result) in patch.iter_mut().enumerate() {
        let middle = y + reach;
        let mut best = window[middle];
        for offset in 1..reach {
            let term = offset_term(offset as i32);
            if offset % 4 == 1 && best.iter().fold(0, |most, &value| value.max(most)) <= term {
                break;
            }
            let (below, above) = (&window[middle - offset], &window[middle + offset]);
            for x in 0..TILE as usize {
                best[x] = best[x].min(below[x].min(above[x]).saturating_add(term));
            }
        }
        *result = best;
    }
    patch
}
