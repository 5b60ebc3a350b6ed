//! The sizes of Hybrid A*'s steps and bins. Each level is twice as coarse as the one below.

use std::f64::consts::TAU;

use super::end_pose::HEADINGS;
use super::motion_model::MotionModel;
use super::primitive::Primitive;
use crate::geometry::GridPose;

pub const FINEST: i8 = -4;
pub const COARSEST: i8 = 2;
/// Bins at level 0 are this share of the inflation radius wide,
const UNIT: f64 = 0.2;
/// but not under this many cells.
const LEAST_UNIT: f64 = 0.8;
/// A primitive is this many bins long, so that it leaves its own.
const STEP: f64 = 1.5;

/// A box of position and heading.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Bin {
    x: i32,
    y: i32,
    heading: u16,
    level: i8,
}

#[derive(Clone, Copy)]
pub struct Lattice {
    /// The width of a bin at level 0.
    pub unit: f64,
}

impl Lattice {
    pub fn new(model: &MotionModel) -> Self {
        // The tightest arc must turn by a bin of heading in one primitive, or it would lose to the straight.
        let for_arcs = model.radius * TAU / f64::from(HEADINGS) / STEP;
        Self { unit: (UNIT * model.map.inflation().radius).max(LEAST_UNIT).max(for_arcs) }
    }

    /// The length of a primitive at `level`.
    pub fn step(self, level: i8) -> f64 {
        STEP * self.bin_size(level).0
    }

    /// The level whose bins are about as wide as `spare` cells of room.
    pub fn level_for(self, spare: f64) -> i8 {
        (FINEST..COARSEST).find(|&level| spare < self.step(level)).unwrap_or(COARSEST)
    }

    /// The width of a bin at `level`, and its angle.
    fn bin_size(self, level: i8) -> (f64, f64) {
        let scale = f64::from(1 << (level - FINEST)) / f64::from(1 << -FINEST);
        (self.unit * scale, TAU / f64::from(HEADINGS) * scale)
    }

    pub fn bin(self, GridPose { point, heading }: GridPose, level: i8) -> Bin {
        let (width, angle) = self.bin_size(level);
        let [x, y] = [point.x, point.y].map(|at| (at / width).floor() as i32);
        Bin { x, y, heading: ((heading + angle / 2.0).rem_euclid(TAU) / angle) as u16, level }
    }

    /// The primitives of `level`: straight, at full lock, and with a slight turn for bins of `bin_level`.
    pub fn primitives(
        self,
        model: &MotionModel,
        level: i8,
        bin_level: i8,
    ) -> impl Iterator<Item = Primitive> + use<> {
        let (hard, slight) = ((self.step(level) / model.radius).min(1.0), self.bin_size(bin_level).1);
        let count = if hard > 1.8 * slight { 5 } else { 3 };
        let turns = [0.0, hard, -hard, slight, -slight].into_iter().take(count);
        model.primitives(self.step(level), turns, self.bin_size(level).1)
    }
}
