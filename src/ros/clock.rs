//! Periodic work under a simulator's clock, which may run far faster than the wall's.

use std::time::Duration;

/// Says when a simulator's clock has entered a new period.
pub struct Beat {
    period: Duration,
    count: Option<u128>,
}

impl Beat {
    pub fn new(period: Duration) -> Self {
        Self { period, count: None }
    }

    pub fn is_due(&mut self, now: Duration) -> bool {
        let count = Some(now.as_nanos() / self.period.as_nanos());
        std::mem::replace(&mut self.count, count) != count
    }
}
