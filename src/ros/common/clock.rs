//! The node's clock, which may be a simulator's and run far faster than the wall's.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, UNIX_EPOCH};

use r2r::builtin_interfaces::msg::Time;
use tokio::time::{self, Interval, MissedTickBehavior};

use super::convert::since_epoch;

/// The clock that stamps messages. Clones share it.
#[derive(Clone)]
pub struct NodeClock {
    /// In nanoseconds; `None` on the wall clock.
    sim_time: Option<Arc<AtomicU64>>,
}

impl NodeClock {
    pub fn new(use_sim_time: bool) -> Self {
        Self { sim_time: use_sim_time.then(Arc::default) }
    }

    pub fn set(&self, time: &Time) {
        if let Some(sim_time) = &self.sim_time {
            sim_time.store(since_epoch(time).as_nanos() as u64, Ordering::Relaxed);
        }
    }

    pub fn now(&self) -> Duration {
        match &self.sim_time {
            Some(sim_time) => Duration::from_nanos(sim_time.load(Ordering::Relaxed)),
            None => UNIX_EPOCH.elapsed().unwrap_or_default(),
        }
    }

    pub fn stamp(&self) -> Time {
        r2r::Clock::to_builtin_time(&self.now())
    }
}

pub fn every(period: Duration) -> Interval {
    let mut interval = time::interval(period);
    interval.set_missed_tick_behavior(MissedTickBehavior::Delay);
    interval
}

/// Says when a simulator's clock has entered a new period.
pub struct SimTimer {
    period: Duration,
    count: Option<u128>,
}

impl SimTimer {
    pub fn new(period: Duration) -> Self {
        Self { period, count: None }
    }

    pub fn is_due(&mut self, now: Duration) -> bool {
        let count = Some(now.as_nanos() / self.period.as_nanos());
        std::mem::replace(&mut self.count, count) != count
    }
}
