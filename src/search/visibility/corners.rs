//! The convex corners of the obstacles that a point can see, found by casting shadows row by row.

use crate::geometry::{GridPoint, Vector};
use crate::map::Cell;
use crate::map::bits::{BitGrid, ones};

/// A view is this many cells wider than rounding makes it, since tangents graze its edges.
const GRAZE: f64 = 1e-7;

/// A point of the lattice at which just one of the four cells is blocked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Corner {
    /// The cell whose least corner it is.
    at: Cell,
    /// The signs of the diagonal that leads away from the blocked cell.
    outwards: [i8; 2],
}

impl Corner {
    pub fn point(self) -> GridPoint {
        GridPoint::new(self.at.x.into(), self.at.y.into())
    }

    /// Whether a line along `step` that is turned until its far end has moved by `play` could pass the corner and miss its cell.
    pub fn is_grazed(self, step: Vector, play: f64) -> bool {
        let (x, y) = (step.x * f64::from(self.outwards[0]), step.y * f64::from(self.outwards[1]));
        x * y <= 0.0 || x.abs().min(y.abs()) <= play
    }

    /// Whether the corner is the nearest part of its cell to the points that lie this way from it.
    pub fn faces(self, normal: Vector) -> bool {
        normal.x * f64::from(self.outwards[0]) >= -1e-9 && normal.y * f64::from(self.outwards[1]) >= -1e-9
    }
}

/// Every corner that `origin` sees, and perhaps some of them twice. Of those in line with a wall, only the nearest count.
pub fn visible(blocked: &BitGrid, origin: GridPoint, mut found: impl FnMut(Corner)) {
    for step in [1, -1] {
        let mut row = if step > 0 { origin.y.floor() } else { origin.y.ceil() - 1.0 } as i32;
        let beside = [origin.x.floor(), origin.x.ceil() - 1.0].map(|x| Cell::new(x as i32, row));
        let Some(Cell { x, .. }) = beside.into_iter().find(|&cell| !blocked.has(cell)) else { continue };
        let run =
            [blocked.previous_set(x, row, -1) + 1, blocked.next_set(x, row, blocked.width())].map(f64::from);
        if origin.y.fract() == 0.0 {
            corners_on(blocked, origin.y as i32, run, &mut found);
        }
        // Each view is a range of slopes: cells sideways for each cell onwards.
        let mut depth = (f64::from(row + i32::from(step > 0)) - origin.y).abs();
        let (mut views, mut onwards) = (vec![run.map(|x| (x - origin.x) / depth)], Vec::new());
        while !views.is_empty() {
            let line = row + i32::from(step > 0);
            row += step;
            for view in views.drain(..) {
                let span = [origin.x + view[0] * depth, origin.x + view[1] * depth];
                // Most views cross most rows with nothing in their way.
                let beyond = [span[0] + view[0].min(0.0) - 1.0, span[1] + view[1].max(0.0) + 1.0];
                if is_open(blocked, row, beyond)
                    && is_open(blocked, row - step, [span[0] - 1.0, span[1] + 1.0])
                {
                    onwards.push(view);
                    continue;
                }
                corners_on(blocked, line, span, &mut found);
                for [left, right] in free_runs(blocked, row, span, view) {
                    let slopes = |x: f64| [(x - origin.x) / depth, (x - origin.x) / (depth + 1.0)];
                    let low = slopes(left).into_iter().fold(view[0], f64::max);
                    let high = slopes(right).into_iter().fold(view[1], f64::min);
                    onwards.extend((high - low > 1e-12).then_some([low, high]));
                }
            }
            std::mem::swap(&mut views, &mut onwards);
            depth += 1.0;
        }
    }
}

/// Whether every cell of `row` within `span` is free.
#[inline]
fn is_open(blocked: &BitGrid, row: i32, [from, to]: [f64; 2]) -> bool {
    from >= 0.0 && blocked.next_set(from as i32, row, (to as i32).saturating_add(1)) > to as i32
}

/// The runs of free cells in `row` that begin within `span`, as far as a `view` can follow them.
fn free_runs(blocked: &BitGrid, row: i32, span: [f64; 2], view: [f64; 2]) -> impl Iterator<Item = [f64; 2]> {
    let least = (span[0] + view[0].min(0.0) - 2.0).max(-1.0) as i32;
    let most = (span[1] + view[1].max(0.0) + 2.0).min(blocked.width().into()) as i32;
    let mut x = (span[0] + GRAZE) as i32;
    std::iter::from_fn(move || {
        let is_within = |x: i32| f64::from(x) < span[1];
        while is_within(x) && blocked.has(Cell::new(x, row)) {
            x += (blocked.word(x >> 6, row) >> (x & 63)).trailing_ones() as i32;
        }
        let left = is_within(x).then(|| blocked.previous_set(x, row, least) + 1)?;
        x = blocked.next_set(x, row, most).max(x + 1);
        Some([left, x].map(f64::from))
    })
}

/// The corners within `span` on the line below the row `y`.
fn corners_on(blocked: &BitGrid, y: i32, span: [f64; 2], found: &mut impl FnMut(Corner)) {
    let (first, last) = ((span[0] + 1.0 - GRAZE) as i32, (span[1] + GRAZE) as i32);
    for column in first >> 6..=last >> 6 {
        let west = |row: i32| blocked.word(column, row) << 1 | blocked.word(column - 1, row) >> 63;
        let (north_west, north_east, south_west, south_east) =
            (west(y), blocked.word(column, y), west(y - 1), blocked.word(column, y - 1));
        let within = u64::MAX.unbounded_shl((first - 64 * column).max(0) as u32)
            & u64::MAX >> (64 * column + 63 - last).max(0);
        let lone = (north_west ^ north_east ^ south_west ^ south_east)
            & !(north_west & north_east | south_west & south_east);
        for bit in ones(lone & within) {
            let away = |cells: u64| if cells >> bit & 1 == 1 { -1 } else { 1 };
            let outwards = [away(north_east | south_east), away(north_west | north_east)];
            found(Corner { at: Cell::new(64 * column + bit, y), outwards });
        }
    }
}
