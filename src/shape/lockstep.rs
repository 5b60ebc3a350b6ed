//! Many walks across the distance field at once.

use crate::map::bits::ones;

/// Calls `step` on each of `walks` until it says that the walk has ended.
///
/// Each probe of one walk waits for the one before. Taking a step of each in turn lets the processor overlap them.
#[inline(always)]
pub fn in_lockstep<T>(walks: &mut [T], mut step: impl FnMut(&mut T) -> bool) {
    for batch in walks.chunks_mut(64) {
        let mut going = u64::MAX >> (64 - batch.len());
        while going != 0 {
            going = ones(going)
                .fold(0, |going, index| going | u64::from(!step(&mut batch[index as usize])) << index);
        }
    }
}
