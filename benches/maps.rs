//! Generated square maps. The same seed gives the same map.

use std::ops::Range;

use clearway::Point;
use clearway::internals::Mask;
use clearway::map::{Cell, Frame, GridError, OccupancyGrid};
use fastrand::Rng;

/// Which cells are obstacles.
pub struct Map {
    side: i32,
    blocked: Vec<bool>,
}

impl Map {
    /// Each cell is an obstacle with the chance `density`.
    pub fn random(side: i32, density: f64, rng: &mut Rng) -> Self {
        Self { side, blocked: (0..side * side).map(|_| rng.f64() < density).collect() }
    }

    /// Shelves of 4 × 16 cells, with aisles of 4 between them and 10 free cells around them all.
    pub fn shelves(side: i32) -> Self {
        let mut map = Self::empty(side);
        for x in (10..=side - 14).step_by(8) {
            for y in (10..=side - 26).step_by(20) {
                map.block(x..x + 4, y..y + 16);
            }
        }
        map
    }

    /// A U across the middle half of the map, open towards low x.
    pub fn trap(side: i32) -> Self {
        let (mut map, low, high) = (Self::empty(side), side / 4, 3 * side / 4);
        map.block(low..high, low..low + 2);
        map.block(low..high, high - 2..high);
        map.block(high - 2..high, low..high);
        map
    }

    /// The same U with its fourth side shut.
    pub fn pen(side: i32) -> Self {
        let mut map = Self::trap(side);
        map.block(side / 4..side / 4 + 2, side / 4..3 * side / 4);
        map
    }

    /// One pillar of 10 × 10 cells in the middle.
    pub fn pillar(side: i32) -> Self {
        let mut map = Self::empty(side);
        map.block(side / 2 - 5..side / 2 + 5, side / 2 - 5..side / 2 + 5);
        map
    }

    /// Scattered boxes with sides of 4 to 30 cells.
    pub fn boxes(side: i32, count: usize, rng: &mut Rng) -> Self {
        let mut map = Self::empty(side);
        for _ in 0..count {
            let (x, y) = (rng.i32(0..side), rng.i32(0..side));
            map.block(x..x + rng.i32(4..=30), y..y + rng.i32(4..=30));
        }
        map
    }

    /// The map at 5 cm a cell.
    pub fn grid(&self) -> Result<OccupancyGrid, GridError> {
        let value = |&blocked: &bool| if blocked { OccupancyGrid::OCCUPIED } else { OccupancyGrid::FREE };
        let frame = Frame::new(self.side as u64, self.side as u64, 0.05, Point::default(), 0.0)?;
        OccupancyGrid::new(frame, self.blocked.iter().map(value).collect())
    }

    pub fn is_obstacle(&self, cell: Cell) -> bool {
        self.index(cell).is_some_and(|index| self.blocked[index])
    }

    pub fn is_free(&self, cell: Cell) -> bool {
        self.index(cell).is_some_and(|index| !self.blocked[index])
    }

    /// The cells whose centres are more than `radius` cells from that of every obstacle.
    pub fn mask(&self, radius: i32) -> Mask {
        let disc: Vec<_> = square(radius).filter(|(dx, dy)| dx * dx + dy * dy <= radius * radius).collect();
        Mask::from_fn(self.side, self.side, |cell| {
            !disc.iter().any(|&(dx, dy)| self.is_obstacle(cell.offset(dx, dy)))
        })
    }

    /// A start in the first tenth of the columns and a goal in the last. Either may be an obstacle.
    pub fn crossing(&self, rng: &mut Rng) -> (Cell, Cell) {
        let mut cell = |columns| Cell::new(rng.i32(columns), rng.i32(0..self.side));
        (cell(0..self.side / 10), cell(self.side - self.side / 10..self.side))
    }

    fn empty(side: i32) -> Self {
        Self { side, blocked: vec![false; (side * side) as usize] }
    }

    fn block(&mut self, columns: Range<i32>, rows: Range<i32>) {
        for cell in rows.flat_map(|y| columns.clone().map(move |x| Cell::new(x, y))) {
            if let Some(index) = self.index(cell) {
                self.blocked[index] = true;
            }
        }
    }

    fn index(&self, Cell { x, y }: Cell) -> Option<usize> {
        ((0..self.side).contains(&x) && (0..self.side).contains(&y)).then(|| (y * self.side + x) as usize)
    }
}

/// Every offset of at most `reach` on both axes.
pub fn square(reach: i32) -> impl Iterator<Item = (i32, i32)> {
    (-reach..=reach).flat_map(move |dy| (-reach..=reach).map(move |dx| (dx, dy)))
}
