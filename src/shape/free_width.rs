//! How far a disc can slide sideways.

use multiversion::multiversion;

use super::lockstep::{Walk, in_lockstep};
use crate::geometry::{GridPoint, Vector, greater};
use crate::map::{PreparedMap, Probe};

/// A slide ends with under this many cells to spare, or after this many steps.
const CLOSE_ENOUGH: f64 = 0.2;
const MOST_STEPS: u32 = 12;
/// Points are taken this many at a time, which stay in the cache.
const BATCH: usize = 64;

struct Slide {
    from: GridPoint,
    side: Vector,
    radius: f64,
    widest: f64,
    width: f64,
    steps: u32,
    index: u32,
}

impl Walk for Slide {
    #[inline(always)]
    fn ahead(&self) -> GridPoint {
        self.from + self.side * self.width
    }

    #[inline(always)]
    fn step(&mut self, clearance: f64) -> bool {
        let spare = clearance - self.radius;
        (self.width, self.steps) = (self.width + greater(spare, 0.0), self.steps + 1);
        (spare >= CLOSE_ENOUGH) & (self.width < self.widest) & (self.steps < MOST_STEPS)
    }
}

/// For each point and unit vector, lower bounds on how far a disc of `radius` can slide along and against that, up to `widest`.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt"))]
pub fn free_widths(
    map: &PreparedMap,
    starts: &[Probe],
    lefts: &[Vector],
    widest: f64,
    radius: f64,
) -> Vec<[f64; 2]> {
    let (obstacles, mut widths) = (map.obstacles(), vec![[widest; 2]; starts.len()]);
    let mut slides = Vec::with_capacity(2 * starts.len().min(BATCH));
    for ((starts, lefts), widths) in
        starts.chunks(BATCH).zip(lefts.chunks(BATCH)).zip(widths.chunks_mut(BATCH))
    {
        let widths = widths.as_flattened_mut();
        for (index, (&from, &left)) in starts.iter().zip(lefts).enumerate() {
            let spare = from.bound() - radius;
            if spare >= widest {
                continue;
            }
            for (index, side) in [(2 * index, left), (2 * index + 1, -left)] {
                // Steps of the spare clearance would get nowhere from the margin's edge, even towards the open.
                if spare >= CLOSE_ENOUGH || obstacles.keeps(from.point, from.point + side, radius) {
                    let width = if spare < CLOSE_ENOUGH { 1.0 } else { spare };
                    slides.push(Slide {
                        from: from.point,
                        side,
                        radius,
                        widest,
                        width,
                        steps: 0,
                        index: index as u32,
                    });
                } else {
                    widths[index] = spare.max(0.0);
                }
            }
        }
        in_lockstep(obstacles, &mut slides);
        slides.drain(..).for_each(|slide| widths[slide.index as usize] = slide.width.min(widest));
    }
    widths
}
