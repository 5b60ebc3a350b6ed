//! A route from cell to cell.

use crate::map::Cell;

/// What every search over cells finds.
#[derive(Clone, Debug, PartialEq)]
pub struct CellRoute {
    /// The ends and the turns; each lies straight or diagonally from the one before.
    pub corners: Vec<Cell>,
    /// What the search minimised, in integer units.
    pub cost: u64,
    /// How many nodes it expanded.
    pub expansions: u64,
}

impl CellRoute {
    /// The route through `nodes`, moving diagonally first between each pair.
    pub(super) fn through(nodes: &[Cell], cost: u64, expansions: u64) -> Self {
        let mut corners: Vec<Cell> = Vec::with_capacity(2 * nodes.len());
        corners.extend(nodes.first());
        for pair in nodes.windows(2) {
            let (from, to) = (pair[0], pair[1]);
            let ((dx, dy), slant) = (heading(from, to), (to.x - from.x).abs().min((to.y - from.y).abs()));
            for next in [from.offset(dx * slant, dy * slant), to] {
                match corners[..] {
                    [.., last] if last == next => {}
                    [.., before, ref mut last] if heading(before, *last) == heading(*last, next) => {
                        *last = next
                    }
                    _ => corners.push(next),
                }
            }
        }
        Self { corners, cost, expansions }
    }

    /// Every cell on it, in order.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        let steps = self.corners.windows(2).flat_map(|pair| {
            let (from, to, (dx, dy)) = (pair[0], pair[1], heading(pair[0], pair[1]));
            (1..=(to.x - from.x).abs().max((to.y - from.y).abs()))
                .map(move |step| from.offset(dx * step, dy * step))
        });
        self.corners.first().copied().into_iter().chain(steps)
    }

    /// The length in cells.
    pub fn length(&self) -> f64 {
        self.corners.windows(2).map(|pair| pair[0].centre().distance(pair[1].centre())).sum()
    }
}

/// The single step that leads from `from` towards `to`.
pub(super) fn heading(from: Cell, to: Cell) -> (i32, i32) {
    ((to.x - from.x).signum(), (to.y - from.y).signum())
}
