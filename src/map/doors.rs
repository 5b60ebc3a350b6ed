//! Which cells a robot can pass, including those of doors that no cell centre fits through.
//!
//! A cell is free if its centre keeps the radius. In a tight door the safe line can run between the
//! centres. There a cell gets an *anchor*, the clearest of 5 × 5 points in its square, and is free
//! too if that keeps the radius and can be joined safely to the anchor of each neighbour. So every
//! step between free cells stands for a safe motion, and the searches need to know nothing of this.

use std::array::from_fn;
use std::f64::consts::FRAC_1_SQRT_2;

use super::Cell;
use super::bits::{ones, pack};
use super::field::raw_threshold;
use super::obstacles::Obstacles;
use super::tile::{Tile, TileBits};
use crate::geometry::{Aabb, GridPoint, Planar, Vector};

/// Anchors lie on a lattice of this many steps a cell.
const SUBDIVISIONS: i32 = 4;
/// How far beyond the radius an obstacle can affect whether a cell is free, in cells.
pub const INFLUENCE: i32 = 6;

/// A door is sure to be found if it is this many cells wider than the robot needs.
pub const DOOR_SLACK: f64 = FRAC_1_SQRT_2 / 2.0;
/// The two sides of a gap lie in directions whose cosine is under this.
const OPPOSITE: f64 = -0.7;

/// The space between two blocked squares that face each other.
#[derive(Clone, Copy, Debug)]
pub struct Gap {
    pub sides: [Cell; 2],
    /// In cells.
    pub width: f64,
}

impl Gap {
    pub fn middle(&self) -> GridPoint {
        self.sides[0].centre().midpoint(self.sides[1].centre())
    }
}

/// A round robot among obstacles.
#[derive(Clone, Copy)]
pub struct Fit<'a> {
    obstacles: &'a Obstacles,
    radius: f64,
    /// The least field value at which a cell's centre keeps the radius.
    centre_fits: u16,
    /// The least at which any point of its square could.
    square_may_fit: u16,
}

impl<'a> Fit<'a> {
    pub fn new(obstacles: &'a Obstacles, radius: f64) -> Self {
        let square_may_fit = raw_threshold((radius - FRAC_1_SQRT_2).max(0.0)).max(1);
        Self { obstacles, radius, centre_fits: raw_threshold(radius), square_may_fit }
    }

    /// The cells of `tile` that are not free.
    pub fn shut_cells(&self, tile: Tile) -> TileBits {
        let patch = self.obstacles.field.patch(tile);
        from_fn(|y| {
            if patch[y] == [0; 64] {
                return u64::MAX;
            }
            let shut = pack(&patch[y], |value| value < self.centre_fits);
            let marginal =
                if shut == 0 { 0 } else { shut & pack(&patch[y], |value| value >= self.square_may_fit) };
            let squeezed = ones(marginal).filter(|&x| self.can_squeeze(tile.corner().offset(x, y as i32)));
            squeezed.fold(shut, |shut, x| shut & !(1 << x))
        })
    }

    /// Where the robot stands when it is in `cell`, if it can.
    pub fn anchor(&self, cell: Cell) -> Option<GridPoint> {
        match self.obstacles.field.raw(cell) {
            value if value >= self.centre_fits => Some(cell.centre()),
            value if value >= self.square_may_fit && self.is_on_ridge(cell) => self.clearest_point(cell),
            _ => None,
        }
    }

    /// A point by which the anchors of two neighbours are safely joined: `b` itself, as a rule.
    pub fn join(&self, a: GridPoint, b: GridPoint) -> Option<GridPoint> {
        let keeps = |from, to| self.obstacles.keeps(from, to, self.radius);
        if keeps(a, b) {
            return Some(b);
        }
        let sideways = (b - a).normalize().left();
        let detours = [0.1, -0.1, 0.25, -0.25, 0.5, -0.5].map(|offset| a.midpoint(b) + sideways * offset);
        detours.into_iter().find(|&via| keeps(a, via) && keeps(via, b))
    }

    /// The narrowest gap that `cell` is in the middle of, if it is in one.
    pub fn gap_at(&self, cell: Cell) -> Option<Gap> {
        let towards = |square: Aabb| (square, (square.centre() - cell.centre()).normalize());
        let squares: Vec<_> = self.nearest_squares(cell).into_iter().map(towards).collect();
        let pairs =
            squares.iter().enumerate().flat_map(|(index, a)| squares[..index].iter().map(move |b| (a, b)));
        let gaps = pairs.filter(|(a, b)| a.1.dot(&b.1) < OPPOSITE).map(|(&(a, _), &(b, _))| Gap {
            sides: [a, b].map(|square| Cell::containing(square.centre())),
            width: a.distance_squared_to_box(b).sqrt(),
        });
        let rank = |gap: &Gap| gap.width + 1e-3 * gap.middle().distance(cell.centre());
        gaps.min_by(|a, b| rank(a).total_cmp(&rank(b)))
    }

    fn can_squeeze(&self, cell: Cell) -> bool {
        self.anchor(cell).is_some_and(|anchor| {
            let neighbours = [(1, 0), (0, 1), (-1, 0), (0, -1)].map(|(dx, dy)| cell.offset(dx, dy));
            neighbours
                .into_iter()
                .filter_map(|next| self.anchor(next))
                .all(|next| self.join(anchor, next).is_some())
        })
    }

    /// Whether the field has the sharp crease that obstacles on opposite sides make.
    ///
    /// Along a diagonal of two cells each way, the second difference of d² is 16 beside a lone
    /// corner and 8 beside a wall. A door's ridge through the cell takes at least six radii off 16;
    /// asking for five allows for uneven jambs.
    fn is_on_ridge(&self, cell: Cell) -> bool {
        let squared = |dx, dy| f64::from(self.obstacles.field.raw(cell.offset(dx, dy))) / 4.0;
        let bend =
            (squared(2, 2) + squared(-2, -2)).min(squared(2, -2) + squared(-2, 2)) - 2.0 * squared(0, 0);
        bend <= 16.0 - 5.0 * self.radius
    }

    fn clearest_point(&self, cell: Cell) -> Option<GridPoint> {
        let squares = self.nearest_squares(cell);
        let width_squared = (2.0 * self.radius).powi(2);
        let is_gap =
            squares.iter().any(|&a| squares.iter().any(|&b| a.distance_squared_to_box(b) >= width_squared));
        if !is_gap {
            return None;
        }
        let corner = GridPoint::new(cell.x.into(), cell.y.into());
        let lattice =
            (0..=SUBDIVISIONS).flat_map(|y| (0..=SUBDIVISIONS).map(move |x| Vector::new(x.into(), y.into())));
        let clearance = |point: GridPoint| {
            squares.iter().map(|&square| square.distance_squared(point)).fold(f64::MAX, f64::min)
        };
        let points = lattice.map(|step| corner + step / f64::from(SUBDIVISIONS));
        let (point, squared) =
            points.map(|point| (point, clearance(point))).max_by(|a, b| a.1.total_cmp(&b.1))?;
        (squared >= self.radius * self.radius).then_some(point)
    }

    /// The blocked squares that can be the nearest to some point of `cell`.
    fn nearest_squares(&self, cell: Cell) -> Vec<Aabb> {
        let blocked = &self.obstacles.blocked;
        // A little over a cell's diagonal, which is exactly what a door at 45° needs.
        let reach = self.obstacles.field.at(cell) + 1.5;
        let span = reach as i32 + 2;
        let candidates = (cell.y - span..=cell.y + span).flat_map(|y| {
            [blocked.previous_set(cell.x, y, cell.x - span), blocked.next_set(cell.x, y, cell.x + span)]
                .map(|x| Cell::new(x, y).square())
        });
        candidates.filter(|&square| square.distance_squared(cell.centre()) <= reach * reach).collect()
    }
}
