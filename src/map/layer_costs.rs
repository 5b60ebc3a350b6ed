//! The costs that the layers of a Nav2 costmap add, apart from its inflation, which must not count twice.
//!
//! Inflation falls steadily with the distance from an obstacle, whatever its parameters. So it is all
//! that can be reached from one by going downhill, along a row and then along a column.

use std::array::from_fn;

use super::raster::Raster;
use super::tile::{Area, Tiling};
use super::{Cell, OccupancyGrid};

/// The value within the robot's inscribed radius of an obstacle.
const INSCRIBED: u8 = 99;
/// Inflation is followed for this many metres.
const REACH: f64 = 2.5;
/// It stays level for fewer than this many cells, or for more where its cost is under `LOW`.
const LEVEL_RUN: u8 = 5;
const LOW_LEVEL_RUN: u8 = 40;
const LOW: u8 = 10;

#[derive(Clone, Copy)]
struct Sample {
    /// Unknown is above all else, since inflation may come out from under it.
    cost: u8,
    /// How many more level cells the inflation here may cross; 0 where there is none.
    run: u8,
    /// The layers' cost.
    grade: u8,
}

/// Brings `costs` up to date with a `costmap` that has changed within `areas`.
pub fn update(costs: &mut Raster, costmap: &OccupancyGrid, areas: &[Area]) {
    let frame = costmap.frame();
    let tiles = Tiling::covering(frame.width(), frame.height()).near(areas, 0);
    let corners = tiles.iter().flat_map(|tile| [tile.area().min, tile.area().max]);
    let Some(changed) = Area::bounding(corners) else { return };
    let window = changed.grown((REACH / frame.resolution()) as i32).within(frame.width(), frame.height());
    let (grades, width) = (grades(costmap, window), window.max.x - window.min.x + 1);
    for tile in tiles {
        let at = |grades: &[Sample], cell: Cell| match frame.contains(cell) {
            true => grades[((cell.y - window.min.y) * width + cell.x - window.min.x) as usize].grade,
            false => 0,
        };
        let values = |grades| from_fn(|y| from_fn(|x| at(grades, tile.corner().offset(x as i32, y as i32))));
        costs.set_graded_tile(tile, grades.as_deref().map(values));
    }
}

/// A sample for each cell of `window`, row by row, unless inflation accounts for every cost there.
fn grades(costmap: &OccupancyGrid, window: Area) -> Option<Vec<Sample>> {
    let columns = window.min.x as usize..window.max.x as usize + 1;
    let mut samples = Vec::new();
    for y in window.min.y..=window.max.y {
        samples.extend(costmap.row(y)[columns.clone()].iter().map(|value| {
            let cost = value.cast_unsigned();
            Sample { cost, run: u8::from(cost >= INSCRIBED) * LEVEL_RUN, grade: 0 }
        }));
    }
    let is_graded = |sample: &Sample| (sample.run == 0) & (sample.cost > 0);
    // Rounding leaves a few cells that only a second turn reaches.
    for _ in 0..2 {
        sweep(&mut samples, columns.len(), descend);
        if !samples.iter().fold(false, |any, sample| any | is_graded(sample)) {
            return None;
        }
    }
    samples.iter_mut().filter(|sample| is_graded(sample)).for_each(|sample| sample.grade = sample.cost);
    sweep(&mut samples, columns.len(), climb);
    Some(samples)
}

fn descend(from: Sample, to: &mut Sample) {
    let afresh = if to.cost < LOW { LOW_LEVEL_RUN } else { LEVEL_RUN };
    let downhill = u8::from((from.run > 0) & (to.cost < from.cost) & (to.cost > 0)) * afresh;
    let level = u8::from(to.cost == from.cost) * from.run.saturating_sub(1);
    to.run = to.run.max(downhill).max(level);
}

/// A cost goes on under the inflation that hides it, or the strip along each wall would seem free.
fn climb(from: Sample, to: &mut Sample) {
    if to.run > 0 && to.cost < INSCRIBED && (to.cost > from.cost || to.cost == from.grade) {
        to.grade = to.grade.max(from.grade);
    }
}

/// Takes a `step` to each sample from its neighbour: both ways along the rows, and then along the columns.
fn sweep(samples: &mut [Sample], width: usize, step: impl Fn(Sample, &mut Sample)) {
    let along = |from: &mut Sample, to: &mut Sample| {
        step(*from, to);
        *from = *to;
    };
    for row in samples.chunks_exact_mut(width) {
        let mut last = row[0];
        row[1..].iter_mut().for_each(|sample| along(&mut last, sample));
        row[..width - 1].iter_mut().rev().for_each(|sample| along(&mut last, sample));
    }
    let across =
        |from: &[Sample], to: &mut [Sample]| from.iter().zip(to).for_each(|(&from, to)| step(from, to));
    samples.chunks_exact_mut(width).reduce(|from, to| (across(from, to), to).1);
    samples.chunks_exact_mut(width).rev().reduce(|from, to| (across(from, to), to).1);
}
