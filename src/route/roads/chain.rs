//! One stretch of a centre line, while the network is being pruned.

use crate::map::Cell;

/// Cells along a centre line from one node to another, both included.
#[derive(Clone, Debug)]
pub struct Chain {
    pub cells: Vec<Cell>,
    pub length: f64,
    pub least_clearance: u16,
    /// Cells of the centre lines that were dropped in its favour.
    pub stands_for: Vec<Cell>,
    /// It was found to be no side of a small ring, and has not grown since.
    pub is_needed: bool,
}

impl Chain {
    fn starting_at(mut self, cell: Cell) -> Self {
        if self.cells[0] != cell {
            self.cells.reverse();
        }
        self
    }

    /// The chain from the far end of `self`, through `joint`, to the far end of `other`.
    pub fn joined(self, joint: Cell, other: Self) -> Self {
        let (mut first, second) = (self.starting_at(joint), other.starting_at(joint));
        first.cells.reverse();
        first.cells.extend(&second.cells[1..]);
        Self {
            cells: first.cells,
            stands_for: [first.stands_for, second.stands_for].concat(),
            length: first.length + second.length,
            least_clearance: first.least_clearance.min(second.least_clearance),
            is_needed: false,
        }
    }
}
