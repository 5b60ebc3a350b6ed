//! Patches to the map, while they wait for the map updater.

use std::collections::BTreeMap;

use crate::map::{Cell, Frame, GridError};
use crate::planner::Planner;

const SIDE: usize = 128;

/// A patch that is known to lie within the map.
pub struct Patch {
    corner: Cell,
    width: u32,
    data: Vec<i8>,
}

impl Patch {
    /// A rectangle of row-major `data`, or what is wrong with it.
    pub fn new(corner: Cell, width: u32, height: u32, data: Vec<i8>, map: &Frame) -> Result<Self, String> {
        let Cell { x, y } = corner;
        let fits =
            |from: i32, size: u32, side: i32| from >= 0 && i64::from(from) + i64::from(size) <= side.into();
        if !fits(x, width, map.width()) || !fits(y, height, map.height()) {
            let (across, up) = (map.width(), map.height());
            return Err(format!("{width} × {height} cells at ({x}, {y}) leave the map of {across} × {up}"));
        }
        let (found, expected) = (data.len(), width as usize * height as usize);
        if found != expected {
            return Err(GridError::DataLength { found, expected }.to_string());
        }
        Ok(Self { corner, width, data })
    }
}

/// The newest value of every patched cell, in square blocks by their corners. Merged like this, any
/// number of patches fits in twice the map's memory, and none is lost.
#[derive(Default)]
pub struct Patches(BTreeMap<(usize, usize), Vec<Option<i8>>>);

impl Patches {
    pub fn add(&mut self, patch: &Patch) {
        for (y, mut row) in (patch.corner.y as usize..).zip(patch.data.chunks(patch.width.max(1) as usize)) {
            let mut x = patch.corner.x as usize;
            while !row.is_empty() {
                let (run, rest) = row.split_at(row.len().min(SIDE - x % SIDE));
                let corner = (x - x % SIDE, y - y % SIDE);
                let block = self.0.entry(corner).or_insert_with(|| vec![None; SIDE * SIDE]);
                for (cell, &value) in block[y % SIDE * SIDE + x % SIDE..].iter_mut().zip(run) {
                    *cell = Some(value);
                }
                (x, row) = (x + run.len(), rest);
            }
        }
    }

    pub fn apply(self, planner: &mut Planner) -> Result<(), GridError> {
        for ((left, bottom), block) in self.0 {
            let grid = planner.grid();
            let (across, up) = (grid.frame().width() as usize, grid.frame().height() as usize);
            let (width, height) =
                (across.saturating_sub(left).min(SIDE), up.saturating_sub(bottom).min(SIDE));
            let cells = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
            let value = |(x, y): (usize, usize)| {
                block[y * SIDE + x].unwrap_or(grid.data()[(bottom + y) * across + left + x])
            };
            let data: Vec<i8> = cells.map(value).collect();
            planner.patch_map(
                Cell { x: left as i32, y: bottom as i32 },
                width as u32,
                height as u32,
                &data,
            )?;
        }
        Ok(())
    }
}
