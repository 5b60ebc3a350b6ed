//! How far a disc can slide sideways.

use multiversion::multiversion;

use super::lockstep::in_lockstep;
use crate::geometry::{GridPoint, Vector};
use crate::map::{PreparedMap, Probe};

/// A slide ends with under this many cells to spare, or after this many steps.
const CLOSE_ENOUGH: f64 = 0.2;
const MOST_STEPS: u32 = 12;
/// Points are taken this many at a time, which stay in the cache.
const BATCH: usize = 128;

struct Slide {
    index: usize,
    from: GridPoint,
    side: Vector,
    width: f64,
    steps: u32,
}

/// For each point and unit vector, lower bounds on how far a disc of `radius` can slide along and against that, up to `widest`.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt"))]
pub fn free_widths(map: &PreparedMap, starts: &[(Probe, Vector)], widest: f64, radius: f64) -> Vec<[f64; 2]> {
    let (obstacles, mut widths) = (map.obstacles(), vec![[widest; 2]; starts.len()]);
    let mut slides = Vec::with_capacity(2 * starts.len().min(BATCH));
    for (starts, widths) in starts.chunks(BATCH).zip(widths.chunks_mut(BATCH)) {
        let widths = widths.as_flattened_mut();
        for (index, &(from, left)) in starts.iter().enumerate() {
            let spare = from.bound() - radius;
            for (index, side) in [(2 * index, left), (2 * index + 1, -left)] {
                if spare >= widest
                    || from.bound_to(obstacles.probe(from.point + side * widest)) >= radius * radius
                {
                    continue;
                }
                // Steps of the spare clearance would get nowhere from the margin's edge, even towards the open.
                if spare >= CLOSE_ENOUGH || obstacles.keeps(from.point, from.point + side, radius) {
                    let width = if spare < CLOSE_ENOUGH { 1.0 } else { spare };
                    slides.push(Slide { index, from: from.point, side, width, steps: 0 });
                } else {
                    widths[index] = spare.max(0.0);
                }
            }
        }
        in_lockstep(&mut slides, |slide| {
            let spare = obstacles.probe(slide.from + slide.side * slide.width).bound() - radius;
            (slide.width, slide.steps) = (slide.width + spare.max(0.0), slide.steps + 1);
            (spare < CLOSE_ENOUGH) | (slide.width >= widest) | (slide.steps == MOST_STEPS)
        });
        slides.drain(..).for_each(|slide| widths[slide.index] = slide.width.min(widest));
    }
    widths
}
