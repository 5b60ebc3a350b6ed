//! Many walks across the distance field at once.

use crate::geometry::{GridPoint, greater};
use crate::map::Obstacles;

const BATCH: usize = 128;

/// A walk whose every step depends on the clearance at the one before.
pub trait Walk {
    /// Where it looks next.
    fn ahead(&self) -> GridPoint;
    /// Takes the `clearance` there, and says whether it goes on.
    fn step(&mut self, clearance: f64) -> bool;
}

/// Takes each of `walks` to its end. A step of all at a time lets their probes be vectorised.
#[inline(always)]
pub fn in_lockstep(obstacles: &Obstacles, walks: &mut [impl Walk]) {
    let (mut points, mut clearances) = ([GridPoint::default(); BATCH], [0.0; BATCH]);
    for batch in walks.chunks_mut(BATCH) {
        let (mut going, mut count): ([u8; BATCH], _) =
            (std::array::from_fn(|index| index as u8), batch.len());
        points.iter_mut().zip(&*batch).for_each(|(point, walk)| *point = walk.ahead());
        while count > 0 {
            obstacles.field.bounds_squared(&points[..count], &mut clearances);
            clearances[..count].iter_mut().for_each(|squared| *squared = greater(*squared, 0.0).sqrt());
            for slot in 0..std::mem::take(&mut count) {
                let walk = &mut batch[usize::from(going[slot])];
                let goes_on = walk.step(clearances[slot]);
                (going[count], points[count]) = (going[slot], walk.ahead());
                count += usize::from(goes_on);
            }
        }
    }
}
