//! One bit for each cell, padded so that scans need no checks for the edge.

use std::iter;
use std::ops::Range;
use std::sync::Arc;

use super::Cell;
use super::tile::{Area, TILE, Tile, TileBits, Tiling, for_each_tile};

/// A set of cells that also holds everything beyond the map's edge.
///
/// Rows are stored as bytes, so that a scan can load 64 bits from any byte. A word of padding lies
/// on either side of each row, and a row of it above and below. Clones share the bytes until one changes.
#[derive(Clone, Debug, PartialEq)]
pub struct BitGrid {
    width: i32,
    height: i32,
    stride: usize,
    bytes: Arc<[u8]>,
}

impl BitGrid {
    /// The grid that holds every cell.
    pub fn full(width: i32, height: i32) -> Self {
        let tiling = Tiling::covering(width, height);
        let stride = (tiling.columns as usize + 2) * 8;
        let rows = (tiling.rows * TILE) as usize + 2;
        Self { width, height, stride, bytes: iter::repeat_n(u8::MAX, stride * rows).collect() }
    }

    pub fn width(&self) -> i32 {
        self.width
    }

    pub fn height(&self) -> i32 {
        self.height
    }

    pub fn tiling(&self) -> Tiling {
        Tiling::covering(self.width, self.height)
    }

    /// Whether `cell`, which may be anywhere, is in the set.
    pub fn has(&self, cell: Cell) -> bool {
        self.word(cell.x >> 6, cell.y) >> (cell.x & 63) & 1 == 1
    }

    /// Row `y` of the tiles in `column`; either may be anywhere.
    #[inline]
    pub fn word(&self, column: i32, y: i32) -> u64 {
        let inside = (y as u32) < self.height as u32 && column >= 0 && column * TILE < self.width;
        if inside { self.load(self.position(column * TILE, y) / 8) } else { u64::MAX }
    }

    pub fn tile(&self, tile: Tile) -> TileBits {
        std::array::from_fn(|row| self.word(tile.x, tile.y * TILE + row as i32))
    }

    /// Recomputes `tiles`, and gives the areas in which that changed anything.
    pub fn update(&mut self, tiles: &[Tile], compute: impl Fn(Tile) -> TileBits + Sync) -> Vec<Area> {
        let mut changed = Vec::new();
        for_each_tile(tiles, compute, |tile, bits| changed.extend(self.set_tile(tile, bits)));
        changed
    }

    /// Overwrites a tile, and gives the area in which it changed. Cells beyond the map's edge stay set.
    pub fn set_tile(&mut self, tile: Tile, bits: &TileBits) -> Option<Area> {
        let (mut rows, mut columns) = (0_u64, 0_u64);
        let corner = tile.corner();
        let beyond = u64::MAX.unbounded_shl((self.width - corner.x) as u32);
        let first = self.position(corner.x, corner.y) / 8;
        let words = (corner.y..self.height).zip(bits).zip((first..).step_by(self.stride));
        for ((y, word), at) in words.clone() {
            let differing = self.load(at) ^ (word | beyond);
            (rows, columns) = (rows | u64::from(differing != 0) << (y & 63), columns | differing);
        }
        if rows == 0 {
            return None;
        }
        let bytes = Arc::make_mut(&mut self.bytes);
        words.for_each(|((_, word), at)| bytes[at..at + 8].copy_from_slice(&(word | beyond).to_le_bytes()));
        Some(Area {
            min: corner.offset(columns.trailing_zeros() as i32, rows.trailing_zeros() as i32),
            max: corner.offset(columns.ilog2() as i32, rows.ilog2() as i32),
        })
    }

    /// The index of the bit of a cell that is at most one step beyond the edge.
    #[inline]
    pub fn position(&self, x: i32, y: i32) -> usize {
        (y + 1) as usize * self.stride * 8 + (x + TILE) as usize
    }

    /// Bytes from one row to the next.
    #[inline]
    pub fn stride(&self) -> usize {
        self.stride
    }

    #[inline]
    pub fn bit(&self, position: usize) -> bool {
        self.bytes[position / 8] >> (position % 8) & 1 == 1
    }

    /// The 64 bits from `byte` on.
    #[inline]
    pub fn load(&self, byte: usize) -> u64 {
        u64::from_le_bytes(self.bytes[byte..byte + 8].try_into().expect("a slice of eight bytes"))
    }

    /// The 64 bits from `byte` on, and the same of the rows below and above.
    #[inline(always)]
    pub fn load_with_neighbours(&self, byte: usize) -> [u64; 3] {
        let window = &self.bytes[byte - self.stride..][..2 * self.stride + 8];
        let word =
            |bytes: Option<&[u8; 8]>| u64::from_le_bytes(*bytes.expect("the window holds three words"));
        [word(window[self.stride..].first_chunk()), word(window.first_chunk()), word(window.last_chunk())]
    }

    /// The first set column of row `y` at or after `x`. The edge or `limit` ends the scan.
    #[inline]
    pub fn next_set(&self, x: i32, y: i32, limit: i32) -> i32 {
        let mut from = x;
        loop {
            let ahead = self.word(from >> 6, y) >> (from & 63);
            if ahead != 0 {
                return (from + ahead.trailing_zeros() as i32).min(limit);
            }
            from = (from | 63) + 1;
            if from >= limit {
                return limit;
            }
        }
    }

    /// The last set column of row `y` at or before `x`. The edge or `limit` ends the scan.
    #[inline]
    pub fn previous_set(&self, x: i32, y: i32, limit: i32) -> i32 {
        let mut from = x;
        loop {
            let behind = self.word(from >> 6, y) << (63 - (from & 63));
            if behind != 0 {
                return (from - behind.leading_zeros() as i32).max(limit);
            }
            from = (from & !63) - 1;
            if from <= limit {
                return limit;
            }
        }
    }
}

/// The runs of set bits in `word`, lowest first.
#[inline]
pub fn runs(mut word: u64) -> impl Iterator<Item = Range<i32>> {
    iter::from_fn(move || {
        (word != 0).then(|| {
            let start = word.trailing_zeros();
            let end = start + (word >> start).trailing_ones();
            word &= u64::MAX.unbounded_shl(end);
            start as i32..end as i32
        })
    })
}

/// The indices of the set bits in `word`, lowest first.
#[inline]
pub fn ones(mut word: u64) -> impl Iterator<Item = i32> {
    iter::from_fn(move || {
        (word != 0).then(|| {
            let index = word.trailing_zeros();
            word &= word - 1;
            index as i32
        })
    })
}

/// A bit for each of up to 64 values, in a form that the compiler vectorises.
#[inline(always)]
pub fn pack<T: Copy>(values: &[T], is_set: impl Fn(T) -> bool) -> u64 {
    let mut flags = [0u8; 64];
    flags.iter_mut().zip(values).for_each(|(flag, &value)| *flag = u8::from(is_set(value)));
    // The product gathers the low bit of each of eight bytes into the top byte.
    let gather = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |word, bytes| word << 8 | gather(bytes))
}

/// Swaps rows and columns, by swapping ever smaller off-diagonal blocks.
pub fn transposed(bits: &TileBits) -> TileBits {
    let mut rows = *bits;
    if rows.iter().all(|&row| row == u64::MAX) || rows.iter().all(|&row| row == 0) {
        return rows;
    }
    let mut low_halves = u64::from(u32::MAX);
    for half in [32, 16, 8, 4, 2, 1] {
        for block in rows.chunks_exact_mut(2 * half) {
            let (lower, upper) = block.split_at_mut(half);
            for (low, high) in lower.iter_mut().zip(upper) {
                let differing = (*low >> half ^ *high) & low_halves;
                *low ^= differing << half;
                *high ^= differing;
            }
        }
        low_halves ^= low_halves << (half / 2);
    }
    rows
}
