//! A road's chain of cells as a few straight, safe edges along its middle.

use crate::geometry::{GridPoint, Planar, Segment, simplified_indices};
use crate::map::{Cell, PreparedMap};
use crate::model::{Budget, Failure};
use crate::search::Search;
use crate::search::endpoints::Stop;

/// An edge strays at most this many metres from the middle, or this share of the clearance.
const TOLERANCE: f64 = 0.15;
const TOLERANCE_SHARE: f64 = 0.25;
/// A cell of the chain is moved to the ridge if that is within this many cells.
const TO_THE_RIDGE: i32 = 6;

/// The corners of the road along `cells`, from the anchor of the first to that of the last.
pub fn fit(
    map: &PreparedMap,
    search: &mut Search,
    cells: &[Cell],
    budget: &Budget,
) -> Result<Vec<GridPoint>, Failure> {
    if let [only] = *cells {
        return Ok(vec![Stop::on(map, only).point]);
    }
    let guide: Vec<Cell> = cells.windows(3).map(|three| on_ridge(map, three)).collect();
    let [from, to] = [cells[0], cells[cells.len() - 1]].map(|cell| Stop::on(map, cell));
    Ok(simplified(map, &search.thread(map, from, &guide, to, budget)?))
}

/// The roomiest cell near the middle one of `three`, across the line through the other two.
fn on_ridge(map: &PreparedMap, three: &[Cell]) -> Cell {
    let (field, across) = (&map.obstacles().field, (three[2].centre() - three[0].centre()).left());
    let step = across / across.norm().max(1.0);
    let mut best = three[1];
    for side in [step, -step] {
        let cells =
            (1..=TO_THE_RIDGE).map(|offset| Cell::containing(three[1].centre() + side * f64::from(offset)));
        let joined = cells.take_while(|&cell| map.connects(cell, three[1]));
        best = joined.fold(best, |best, cell| if field.raw(cell) > field.raw(best) { cell } else { best });
    }
    best
}

/// Douglas-Peucker, in which a chord must also be safe. It may stray farther where that costs little of
/// the least clearance thereabouts, since the middle bulges into every gap between bollards.
fn simplified(map: &PreparedMap, line: &[GridPoint]) -> Vec<GridPoint> {
    let clearance_at = |point: GridPoint| map.obstacles().probe(point).bound();
    let clearances: Vec<f64> = line.iter().map(|&point| clearance_at(point)).collect();
    let tolerance = |&clearance: &f64| {
        (TOLERANCE_SHARE * clearance)
            .max(map.cells(TOLERANCE))
            .min((clearance - map.inflation().radius).max(1.0) / 2.0)
    };
    let tolerances: Vec<f64> = clearances.iter().map(tolerance).collect();
    let is_harmless = |index: usize, foot: GridPoint| {
        let is_near = |other: &usize| line[*other].distance(line[index]) <= 1.5 * clearances[index];
        let about = (index..line.len()).take_while(is_near).chain((0..index).rev().take_while(is_near));
        let least = about.map(|other| clearances[other]).fold(clearances[index], f64::min);
        foot.distance(line[index]) <= 3.0 * tolerances[index]
            && clearance_at(foot) >= least - tolerance(&least) / 2.0
    };
    let foot = |[from, to]: [usize; 2], index: usize| Segment::new(line[from], line[to]).nearest(line[index]);
    let excess =
        |chord, index: usize| foot(chord, index).distance_squared(line[index]) / tolerances[index].powi(2);
    let must_split = |chord @ [from, to]: [usize; 2], worst| {
        let fits = |index| excess(chord, index) <= 1.0 || is_harmless(index, foot(chord, index));
        !(fits(worst) && (from + 1..to).all(fits) && map.is_clear(line[from], line[to]))
    };
    simplified_indices(line.len() - 1, excess, must_split).into_iter().map(|index| line[index]).collect()
}
