//! The blocks to which a search keeps.

use crate::map::abstract_graph::BLOCK;
use crate::map::{Area, Cell, PreparedMap};

pub struct Band {
    /// A bit for each block, row by row.
    words: Vec<u64>,
    width: i32,
    height: i32,
}

impl Band {
    /// The blocks that `areas` touch.
    pub fn covering(map: &PreparedMap, areas: impl Iterator<Item = Area>) -> Self {
        let (width, height) = (map.frame().width(), map.frame().height());
        let words = vec![0; ((width / BLOCK + 1) * (height / BLOCK + 1)) as usize / 64 + 1];
        let mut band = Self { words, width, height };
        areas.for_each(|area| band.add(area));
        band
    }

    fn add(&mut self, area: Area) {
        let Area { min, max } = area.within(self.width, self.height);
        for y in (min.y & -BLOCK..=max.y).step_by(BLOCK as usize) {
            for bit in self.bit(Cell::new(min.x, y))..=self.bit(Cell::new(max.x, y)) {
                self.words[bit / 64] |= 1 << (bit % 64);
            }
        }
    }

    #[inline(always)]
    pub fn contains(&self, cell: Cell) -> bool {
        let bit = self.bit(cell);
        self.words[bit / 64] >> (bit % 64) & 1 == 1
    }

    #[inline(always)]
    fn bit(&self, cell: Cell) -> usize {
        let [x, y, width] = [cell.x, cell.y, self.width].map(|cells| cells as usize / BLOCK as usize);
        y * (width + 1) + x
    }
}
