//! Marks that were dropped or renewed in a copy of the obstacle layer, to be carried back to the original.

use super::ObstacleLayer;
use crate::map::Cell;

#[derive(Clone, Copy, Debug)]
pub struct Expired {
    cell: Cell,
    seen: f64,
    renewed: Option<f64>,
}

impl ObstacleLayer {
    pub fn expired_since(&self, before: &Self) -> Vec<Expired> {
        let marks = before.seen.iter();
        let fates =
            marks.map(|(&cell, &seen)| Expired { cell, seen, renewed: self.seen.get(&cell).copied() });
        fates.filter(|mark| mark.renewed != Some(mark.seen)).collect()
    }

    /// A mark that a scan has shown again or cleared meanwhile stays as the scan left it.
    pub fn expire(&mut self, marks: &[Expired]) {
        for &Expired { cell, seen, renewed } in marks {
            match renewed {
                _ if self.seen.get(&cell) != Some(&seen) => {}
                Some(renewed) => self.restore(&[(cell, renewed)]),
                None => self.unmark(cell),
            }
        }
    }
}
