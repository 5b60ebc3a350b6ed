//! Random places for the robot: anywhere that it can get to, in narrow passages, or where a better path could lie.

use std::f64::consts::TAU;

use fastrand::Rng;

use crate::geometry::{GridPoint, Planar, Polyline, Vector};
use crate::map::tile::{TILE, Tile};
use crate::map::{Cell, Component, PreparedMap};

/// A passage is narrow if it has under this many cells to spare on each side.
const NARROW: f64 = 8.0;
/// The share of draws that land near an obstacle and are then moved to the middle of their passage.
const RETRACTED: f64 = 0.5;
/// The share of informed draws that are made near the best path, and how many cells from it at most.
const NEAR_BEST: f64 = 0.25;
const BESIDE_BEST: f64 = 24.0;
/// A draw gives up after this many misses.
const TRIES: usize = 64;

pub struct Sampler<'a> {
    pub rng: Rng,
    map: &'a PreparedMap,
    component: Option<Component>,
    tiles: Vec<Tile>,
}

impl<'a> Sampler<'a> {
    /// Draws from the floor that is joined to `origin`.
    pub fn new(map: &'a PreparedMap, origin: Cell, seed: i64) -> Self {
        let component = map.component(origin);
        let tiles = component.map_or_else(|| vec![Tile::containing(origin)], |it| map.tiles_of(it));
        Self { rng: Rng::with_seed(seed.cast_unsigned()), map, component, tiles }
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.len()
    }

    pub fn anywhere(&mut self) -> Option<GridPoint> {
        (0..TRIES).find_map(|_| {
            let tile = self.tiles[self.rng.usize(..self.tiles.len())];
            let cell = cell_in(tile, &mut self.rng);
            self.accept(cell)
        })
    }

    /// A point near the `best` path, or in the ellipse outside which no path between its ends is under `length`.
    pub fn informed(
        &mut self,
        best: impl FnOnce() -> Polyline,
        [from, to]: [GridPoint; 2],
        length: f64,
    ) -> Option<GridPoint> {
        let (major, minor) =
            (length / 2.0, (length * length - from.distance_squared(to)).max(0.0).sqrt() / 2.0);
        let is_inside = |point: &GridPoint| point.distance(from) + point.distance(to) < length;
        if self.rng.f64() < NEAR_BEST {
            let (best, reach) = (best(), BESIDE_BEST * self.rng.f64());
            let point = best.at(self.rng.f64() * best.length()) + self.in_disc() * reach;
            return self.accept(Cell::containing(point));
        }
        if TAU / 2.0 * major * minor > (self.tiles.len() * (TILE * TILE) as usize) as f64 {
            return (0..TRIES).find_map(|_| self.anywhere().filter(is_inside));
        }
        let axis = Vector::from_heading((to - from).heading());
        (0..TRIES).find_map(|_| {
            let unit = self.in_disc();
            self.accept(Cell::containing(
                from.midpoint(to) + axis * major * unit.x + axis.left() * minor * unit.y,
            ))
        })
    }

    fn in_disc(&mut self) -> Vector {
        Vector::from_heading(TAU * self.rng.f64()) * self.rng.f64().sqrt()
    }

    fn accept(&mut self, cell: Cell) -> Option<GridPoint> {
        let middle = (self.rng.f64() < RETRACTED).then(|| middle_of_passage(self.map, cell)).flatten();
        let cell = middle.unwrap_or(cell);
        (self.map.component(cell)? == self.component?).then(|| self.map.fit().anchor(cell))?
    }
}

pub fn cell_in(tile: Tile, rng: &mut Rng) -> Cell {
    tile.corner().offset(rng.i32(0..TILE), rng.i32(0..TILE))
}

/// Where the straight away from the obstacle nearest to `cell` meets the medial axis, if that is in a narrow passage.
pub fn middle_of_passage(map: &PreparedMap, cell: Cell) -> Option<Cell> {
    let (field, widest) = (&map.obstacles().field, map.inflation().radius + NARROW);
    if !(0.1..widest).contains(&field.at(cell)) {
        return None;
    }
    let slope = |dx, dy| field.at(cell.offset(dx, dy)) - field.at(cell.offset(-dx, -dy));
    let away = Vector::new(slope(1, 0), slope(0, 1)).try_normalize(0.0).unwrap_or_default();
    let mut middle = cell;
    for step in 1..=widest as u32 + 1 {
        let next = Cell::containing(cell.centre() + away * f64::from(step));
        if field.at(next) >= widest {
            return None;
        } else if field.raw(next) < field.raw(middle) {
            break;
        }
        middle = next;
    }
    Some(middle)
}
