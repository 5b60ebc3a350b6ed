//! How long each stage of one plan took.

use std::time::{Duration, Instant};

#[derive(Clone, Debug)]
pub struct Stopwatch {
    since: Instant,
    pub laps: Vec<(&'static str, Duration)>,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { since: Instant::now(), laps: Vec::with_capacity(8) }
    }

    /// Puts the time since the last lap down to `stage`.
    pub fn lap(&mut self, stage: &'static str) {
        let now = Instant::now();
        self.laps.push((stage, now - std::mem::replace(&mut self.since, now)));
    }
}
