//! Integer costs on an eight-connected grid.

use crate::map::{Cell, Mask};

/// The cost of a straight step. With [`DIAGONAL`], its ratio is √2 to seven digits.
pub const STRAIGHT: u64 = 2378;
/// The cost of a diagonal step.
pub const DIAGONAL: u64 = 3363;
/// The eight steps, straight ones first.
pub const STEPS: [(i32, i32); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

/// The cost between two cells with nothing in the way.
#[inline]
pub fn octile(a: Cell, b: Cell) -> u64 {
    let (dx, dy) = (u64::from(a.x.abs_diff(b.x)), u64::from(a.y.abs_diff(b.y)));
    STRAIGHT * dx.max(dy) + (DIAGONAL - STRAIGHT) * dx.min(dy)
}

/// The octile distance to a goal, times a weight.
#[derive(Clone, Copy)]
pub struct Heuristic {
    pub goal: Cell,
    weight_in_1024ths: u64,
}

impl Heuristic {
    pub fn new(goal: Cell, weight: f64) -> Self {
        Self { goal, weight_in_1024ths: (weight * 1024.0) as u64 }
    }

    #[inline]
    pub fn at(self, cell: Cell) -> u64 {
        octile(cell, self.goal) * self.weight_in_1024ths / 1024
    }
}

/// Numbers the cells of a mask in blocks of 8 × 8.
#[derive(Clone, Copy, Debug)]
pub struct CellKeys {
    blocks_per_row: usize,
    pub count: usize,
}

impl CellKeys {
    pub fn new(mask: &Mask) -> Self {
        Self::covering(mask.rows.width(), mask.rows.height())
    }

    pub fn covering(width: i32, height: i32) -> Self {
        let blocks_per_row = width as usize / 8 + 1;
        Self { blocks_per_row, count: blocks_per_row * (height as usize / 8 + 1) * 64 }
    }

    #[inline]
    pub fn of(self, cell: Cell) -> usize {
        let (x, y) = (cell.x as usize, cell.y as usize);
        (y / 8 * self.blocks_per_row + x / 8) * 64 + y % 8 * 8 + x % 8
    }
}
