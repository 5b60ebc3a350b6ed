//! Tells a robot that gets somewhere from one that stands, or shuttles between plans.

use rustc_hash::FxHashMap;

use crate::geometry::Point;

/// The floor is counted in squares of this many metres.
const SQUARE: f64 = 0.3;
/// Dead ends and junctions take a robot over the same floor up to this many times.
const PASSES: u32 = 3;
/// A longer gap between updates is a pause, or a jump of the clock.
const LONGEST_STEP: f64 = 2.0;

#[derive(Clone, Debug, Default)]
pub struct ProgressChecker {
    passes: FxHashMap<[i64; 2], u32>,
    /// The robot's square, and when it was seen there.
    last: Option<([i64; 2], f64)>,
    seconds: f64,
}

impl ProgressChecker {
    /// The seconds for which the robot has had a plan since it last reached floor that it has seldom been on.
    pub fn watch(&mut self, robot: Point, has_plan: bool, now: f64) -> f64 {
        let square = [robot.x, robot.y].map(|metres| (metres / SQUARE).floor() as i64);
        let Some((before, then)) = self.last.replace((square, now)) else { return 0.0 };
        if has_plan && (0.0..LONGEST_STEP).contains(&(now - then)) {
            self.seconds += now - then;
        }
        if square != before {
            let passes = self.passes.entry(square).or_default();
            *passes += 1;
            self.seconds = if *passes <= PASSES { 0.0 } else { self.seconds };
        }
        self.seconds
    }
}
