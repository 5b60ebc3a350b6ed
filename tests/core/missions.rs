//! One robot on mission after mission, between the bays of a hall in which six people walk.

use std::f64::consts::TAU;

use clearway::geometry::{Planar, Vector};
use clearway::{Point, Pose};
use fastrand::Rng;

use crate::arena::{Arena, Disc, Flaws, Report, SMOOTHED, walking_pace};
use crate::scene::{Scene, between};

const PEOPLE: usize = 6;
/// Someone whom the robot has held up for this many seconds walks off another way.
const PATIENCE: f64 = 3.0;

/// Drives for `seconds` of simulated time, and shows `each` mission's report with the time at which it ended.
pub fn drive_missions(seconds: f64, rng: &mut Rng, mut each: impl FnMut(f64, Report)) {
    let shelves = (1..8)
        .map(|bay| 3.0 * f64::from(bay))
        .flat_map(|x| [[x - 0.4, 0.0, x + 0.4, 2.5], [x - 0.4, 11.5, x + 0.4, 14.0]]);
    let (hall, bounds) = (
        Scene::hall(24.0, 14.0).walls(&Vec::from_iter(shelves)),
        [Point::new(0.5, 3.5), Point::new(23.5, 10.5)],
    );
    let stride = |rng: &mut Rng| Vector::from_heading(between(rng, 0.0, TAU)) * between(rng, 0.6, 1.4);
    let bay = |rng: &mut Rng| {
        Pose::at(1.5 + 3.0 * f64::from(rng.u8(..8)), if rng.bool() { 1.2 } else { 12.8 })
            .facing(between(rng, -3.1, 3.1))
    };
    let people =
        (0..PEOPLE).map(|_| Disc::person(between(rng, 1.0, 23.0), between(rng, 4.0, 10.0), stride(rng)));
    let (arena, flaws) = (Arena::new(&hall, people.collect()), Flaws { jitter: 0.01, ..SMOOTHED });
    let mut arena = arena.with(&hall, &walking_pace(""), flaws, bay(rng), bay(rng));
    let mut last_walked = [0.0; PEOPLE];
    arena.bounds = bounds;
    while arena.now() < seconds {
        arena.run(|arena| {
            for (index, since) in last_walked.iter_mut().enumerate() {
                if arena.may_walk(&arena.discs[index]) {
                    *since = arena.now();
                } else if arena.now() - *since > PATIENCE {
                    arena.discs[index].velocity = stride(rng);
                }
            }
        });
        each(arena.now(), arena.drivers[0].send_to(bay(rng)));
    }
}
