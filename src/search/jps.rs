//! Jump point search that never cuts a corner and scans 56 cells at a time.
//!
//! After Harabor and Grastien, "Improving Jump Point Search" (2014). Without corner cutting only
//! straight moves have forced neighbours, so a diagonal is never a node: what its two straight scans
//! find become successors directly, and a route between nodes runs diagonally first.

use multiversion::multiversion;

use super::cell_route::CellRoute;
use super::frontier::{Graph, Options, Search, Visit};
use super::octile::{CellKeys, DIAGONAL, Heuristic, STEPS, STRAIGHT};
use crate::map::{BitGrid, Cell, Mask};
use crate::model::{Budget, Failure};

/// The tag of the start. Other tags are the index in [`STEPS`] of the move that led there.
const ANY_HEADING: u8 = 8;
/// A straight scan pauses this many cells past the goal, so that a short query stays local.
const OVERSHOOT: i32 = 200;
/// A query of under this many cells pauses sooner, in proportion.
const SHORT: i32 = 64;
/// A diagonal pauses this many steps after it stops heading for the goal, or that many if it leads away.
const DETOUR: (i32, i32) = (32, 12);

const EAST: u8 = 0;
const NORTH: u8 = 1;
const WEST: u8 = 2;
const SOUTH: u8 = 3;

/// A shortest route on `mask`, for a caller that keeps no [`Search`].
pub fn shortest_route(
    mask: &Mask,
    [from, to]: [Cell; 2],
    budget: &Budget,
) -> Result<Option<CellRoute>, Failure> {
    Search::default().jps(mask, from, to, Options { weight: 1.0, budget })
}

impl Search {
    /// A shortest route, or `None` if there is none. It knows no traversal costs.
    pub fn jps(
        &mut self,
        mask: &Mask,
        from: Cell,
        to: Cell,
        options: Options,
    ) -> Result<Option<CellRoute>, Failure> {
        if !mask.is_free(from) || !mask.is_free(to) {
            return Ok(None);
        }
        let span = (to.x - from.x).abs().max((to.y - from.y).abs()).clamp(SHORT / 8, SHORT);
        let [overshoot, near, far] = [OVERSHOOT, DETOUR.0, DETOUR.1].map(|cells| cells * span / SHORT);
        let (heuristic, keys) = (Heuristic::new(to, options.weight), CellKeys::new(mask));
        let jumps = Jumps { mask, heuristic, keys, overshoot, detour: (near, far) };
        let found = jump(self, &jumps, Visit { cell: from, tag: ANY_HEADING, cost: 0 }, options.budget)?;
        Ok(found.map(|(nodes, cost)| CellRoute::through(&nodes, cost, self.expansions)))
    }
}

struct Jumps<'a> {
    mask: &'a Mask,
    heuristic: Heuristic,
    keys: CellKeys,
    overshoot: i32,
    detour: (i32, i32),
}

/// The whole search is compiled for the bit-counting instructions too, and uses them where they exist.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt"))]
fn jump(
    search: &mut Search,
    jumps: &Jumps,
    start: Visit,
    budget: &Budget,
) -> Result<Option<(Vec<Cell>, u64)>, Failure> {
    search.best_first(jumps, start, jumps.heuristic.goal, budget)
}

impl Graph for Jumps<'_> {
    #[inline]
    fn key(&self, visit: Visit) -> usize {
        self.keys.of(visit.cell)
    }

    fn key_count(&self) -> usize {
        self.keys.count
    }

    #[inline]
    fn estimate(&self, cell: Cell) -> u64 {
        self.heuristic.at(cell)
    }

    #[inline(always)]
    fn expand(&self, from: Visit, reach: &mut impl FnMut(Visit)) {
        let mut moves = MOVES[usize::from(from.tag)][self.surroundings(from.cell)];
        while moves != 0 {
            match moves.trailing_zeros() {
                0 => self.straight::<EAST>(from, reach),
                1 => self.straight::<NORTH>(from, reach),
                2 => self.straight::<WEST>(from, reach),
                3 => self.straight::<SOUTH>(from, reach),
                4 => self.diagonal::<EAST, NORTH, 4>(from, reach),
                5 => self.diagonal::<WEST, NORTH, 5>(from, reach),
                6 => self.diagonal::<WEST, SOUTH, 6>(from, reach),
                _ => self.diagonal::<EAST, SOUTH, 7>(from, reach),
            }
            moves &= moves - 1;
        }
    }
}

impl Jumps<'_> {
    /// The shut cells of the 3 × 3 square about `cell`, row by row.
    #[inline]
    fn surroundings(&self, cell: Cell) -> usize {
        let bits = &self.mask.rows;
        let corner = bits.position(cell.x - 1, cell.y - 1);
        let row = |y| (bits.load(corner / 8 + y * bits.stride()) >> (corner % 8) & 7) as usize;
        row(0) | row(1) << 3 | row(2) << 6
    }

    #[inline(always)]
    fn straight<const HEADING: u8>(&self, from: Visit, reach: &mut impl FnMut(Visit)) {
        let Cell { x, y } = from.cell;
        let position = match HEADING {
            EAST | WEST => self.mask.rows.position(x, y),
            _ => self.mask.columns.position(y, x),
        };
        self.scan::<HEADING>(from, position, reach);
    }

    /// Scans from `from`, whose bit is at `position`. Says whether the first step is free.
    #[inline(always)]
    fn scan<const HEADING: u8>(&self, from: Visit, position: usize, reach: &mut impl FnMut(Visit)) -> bool {
        let (Cell { x, y }, goal) = (from.cell, self.heuristic.goal);
        let (bits, to_goal, is_in_line) = match HEADING {
            EAST | WEST => (&self.mask.rows, goal.x - x, goal.y == y),
            _ => (&self.mask.columns, goal.y - y, goal.x == x),
        };
        let (dx, dy) = STEPS[usize::from(HEADING)];
        let to_goal = to_goal * (dx + dy);
        let limit = to_goal.max(0) + self.overshoot;
        let (mut steps, mut is_node) =
            if dx + dy > 0 { scan_up(bits, position, limit) } else { scan_down(bits, position, limit) };
        if is_in_line && (1..=steps).contains(&to_goal) {
            (steps, is_node) = (to_goal, true);
        }
        if is_node {
            let cell = from.cell.offset(dx * steps, dy * steps);
            reach(Visit { cell, tag: HEADING, cost: from.cost + steps as u64 * STRAIGHT });
        }
        steps > 0
    }

    #[inline(always)]
    fn diagonal<const X: u8, const Y: u8, const HEADING: u8>(
        &self,
        from: Visit,
        reach: &mut impl FnMut(Visit),
    ) {
        let ((dx, dy), goal, Mask { rows, columns }) =
            (STEPS[usize::from(HEADING)], self.heuristic.goal, self.mask);
        let Cell { x, y } = from.cell;
        let (along_x, along_y) = ((goal.x - x) * dx, (goal.y - y) * dy);
        let pause = match (along_x.min(along_y), along_x.max(along_y)) {
            (near, far) if near == far && near > 0 => near,
            (near, far) => near.max(0) + if far > 0 { self.detour.0 } else { self.detour.1 },
        };
        let stride = |bits: &BitGrid, along: i32, across: i32| {
            8 * bits.stride() as isize * across as isize + along as isize
        };
        let (row_stride, column_stride) = (stride(rows, dx, dy), stride(columns, dy, dx));
        let (mut in_rows, mut in_columns) = (rows.position(x + dx, y + dy), columns.position(y + dy, x + dx));
        let after = |steps: i32| Visit {
            cell: from.cell.offset(dx * steps, dy * steps),
            tag: HEADING,
            cost: from.cost + steps as u64 * DIAGONAL,
        };
        for steps in 1..pause {
            let are_flanks_free = self.scan::<X>(after(steps), in_rows, reach)
                & self.scan::<Y>(after(steps), in_columns, reach);
            (in_rows, in_columns) =
                (in_rows.wrapping_add_signed(row_stride), in_columns.wrapping_add_signed(column_stride));
            if !are_flanks_free || rows.bit(in_rows) {
                return;
            }
        }
        reach(after(pause));
    }
}

/// Scans towards higher bits. Gives the steps to a forced neighbour or to a pause after `limit`, and
/// `true`; or the steps to the last cell before a wall, and `false`.
#[inline(always)]
fn scan_up(bits: &BitGrid, position: usize, limit: i32) -> (i32, bool) {
    let (mut byte, mut steps) = (position / 8, -((position % 8) as i32));
    let mut ahead = u64::MAX << 1 << (position % 8);
    loop {
        let [walls, right, left] = bits.load_with_neighbours(byte);
        let stops = (walls | left << 1 & !left | right << 1 & !right) & ahead;
        if stops != 0 {
            let is_wall = walls >> stops.trailing_zeros() & 1;
            return (steps + stops.trailing_zeros() as i32 - is_wall as i32, is_wall == 0);
        }
        (byte, steps, ahead) = (byte + 7, steps + 56, u64::MAX);
        if steps > limit {
            return (steps, true);
        }
    }
}

/// The mirror image of [`scan_up`].
#[inline(always)]
fn scan_down(bits: &BitGrid, position: usize, limit: i32) -> (i32, bool) {
    let (mut byte, mut steps) = (position / 8 - 7, (position % 8) as i32 - 7);
    let mut ahead = u64::MAX >> 1 >> -steps;
    loop {
        let [walls, right, left] = bits.load_with_neighbours(byte);
        let stops = (walls | left >> 1 & !left | right >> 1 & !right) & ahead;
        if stops != 0 {
            let is_wall = walls << stops.leading_zeros() >> 63;
            return (steps + stops.leading_zeros() as i32 - is_wall as i32, is_wall == 0);
        }
        (byte, steps, ahead) = (byte - 7, steps + 56, u64::MAX);
        if steps > limit {
            return (steps, true);
        }
    }
}

/// For each tag and each surroundings, a bit for each of [`STEPS`] that is worth taking.
static MOVES: [[u8; 512]; 9] = {
    let mut table = [[0; 512]; 9];
    let mut entry = 0;
    while entry < 9 * 512 * 8 {
        let (tag, around, step) = (entry / 4096, entry / 8 % 512, entry % 8);
        table[tag][around] |= (is_worth_taking(tag, around, STEPS[step]) as u8) << step;
        entry += 1;
    }
    table
};

const fn is_worth_taking(tag: usize, around: usize, (dx, dy): (i32, i32)) -> bool {
    const fn is_free(around: usize, x: i32, y: i32) -> bool {
        around >> ((y + 1) * 3 + x + 1) & 1 == 0
    }
    if !(is_free(around, dx, dy) && is_free(around, dx, 0) && is_free(around, 0, dy)) {
        return false;
    }
    if tag == ANY_HEADING as usize {
        return true;
    }
    // A turn off a straight is forced only where the cell behind the one to that side is shut.
    match STEPS[tag] {
        (x, 0) => dx != -x && (dy == 0 || !is_free(around, -x, dy)),
        (0, y) => dy != -y && (dx == 0 || !is_free(around, dx, -y)),
        (x, y) => dx != -x && dy != -y,
    }
}
