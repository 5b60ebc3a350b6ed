//! Brings the field along a path into the processor's cache.
//!
//! On a large map nearly every probe misses the cache, and the stages that follow wait for one miss at
//! a time. Here no read depends on the last, so the misses overlap.

use super::resample::Sample;
use crate::map::{Cell, GridPoint, World};

/// Reads the field at `samples`, and beside them where free widths of up to `widest` cells are sought.
pub fn warm(world: &World, samples: &[Sample], widest: f64) {
    let field = &world.obstacles.field;
    let read = |point: GridPoint| {
        let cell = Cell::new((point.x - 0.5) as i32, (point.y - 0.5) as i32);
        field.raw(cell).min(field.raw(cell.offset(0, 1)))
    };
    let rooms: Vec<u16> = samples.iter().map(|sample| read(sample.point)).collect();
    let mut beside = Vec::with_capacity(4 * samples.len());
    for (pair, room) in samples.windows(2).zip(rooms) {
        let spare = f64::from(room).sqrt() / 2.0 - world.needs.radius;
        if spare < widest {
            let side = (pair[1].point - pair[0].point).normalize().turn_90();
            beside.extend([spare, -spare, widest, -widest].map(|offset| pair[0].point + side * offset));
        }
    }
    std::hint::black_box(beside.into_iter().map(read).fold(0, u16::wrapping_add));
}
