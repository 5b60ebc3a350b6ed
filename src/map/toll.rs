//! What a metre of travel costs at each cell, against 1 in the open.

use super::Cell;
use super::field::{Field, raw_threshold};

/// The price of travel, which rises from 1 at the comfortable distance to its most at the radius.
#[derive(Clone, Copy)]
pub struct Toll<'a> {
    field: &'a Field,
    comfort: f32,
    comfortable: u16,
    /// The surcharge for each squared cell of missing comfort.
    rate: f32,
}

impl<'a> Toll<'a> {
    /// Distances are in cells; `surcharge` is what is added to 1 at the bare radius.
    pub fn new(field: &'a Field, radius: f64, comfort: f64, surcharge: f64) -> Self {
        let rate = if comfort > radius { surcharge / (comfort - radius).max(1.0).powi(2) } else { 0.0 };
        Self { field, comfort: comfort as f32, comfortable: raw_threshold(comfort), rate: rate as f32 }
    }

    /// Whether travel costs the same everywhere, so that the shortest route is the best.
    pub fn is_flat(&self) -> bool {
        self.rate == 0.0
    }

    #[inline]
    pub fn at(&self, cell: Cell) -> f32 {
        let raw = self.field.raw(cell);
        if raw >= self.comfortable {
            return 1.0;
        }
        1.0 + self.rate * (self.comfort - f32::from(raw).sqrt() / 2.0).powi(2)
    }

    /// Orders nearby cells by their toll, without the arithmetic; 0 is the cheapest possible.
    #[inline]
    pub fn rank(&self, cell: Cell) -> u32 {
        self.comfortable.saturating_sub(self.field.raw(cell)).into()
    }

    /// The cost of the straight line between two nearby cells whose tolls are known.
    #[inline]
    pub fn between(&self, a: Cell, toll_a: f32, b: Cell, toll_b: f32) -> f32 {
        let middle = self.at(Cell::new((a.x + b.x) / 2, (a.y + b.y) / 2));
        (((a.x - b.x).pow(2) + (a.y - b.y).pow(2)) as f32).sqrt() * (toll_a + 2.0 * middle + toll_b) / 4.0
    }
}
