//! When a plan must stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::model::{Cancel, Failure};

/// A longer limit counts as this many seconds, so that its deadline can be represented.
const MOST_SECONDS: f64 = 1e6;

/// A time limit that runs from creation, and a flag that cancels. All the work of one request shares one.
///
/// It counts its checks too. Unlike time, that count is the same in every run, so a replay can stop where the
/// original did.
#[derive(Clone, Debug)]
pub struct Budget {
    deadline: Instant,
    seconds: f64,
    cancel: Cancel,
    work: Arc<Work>,
    most_checks: u64,
}

#[derive(Debug)]
struct Work {
    checks: AtomicU64,
    /// How many had passed when the time ran out.
    expired_at: AtomicU64,
}

impl Default for Work {
    fn default() -> Self {
        Self { checks: 0.into(), expired_at: u64::MAX.into() }
    }
}

impl Budget {
    /// `seconds` from now, unless it is cancelled first.
    pub fn new(seconds: f64, cancel: Cancel) -> Self {
        let allowed = Duration::try_from_secs_f64(seconds.min(MOST_SECONDS)).unwrap_or_default();
        Self {
            deadline: Instant::now() + allowed,
            seconds,
            cancel,
            work: Arc::default(),
            most_checks: u64::MAX,
        }
    }

    /// A budget with no time limit, which nobody can cancel.
    pub fn unlimited() -> Self {
        Self::new(f64::INFINITY, Cancel::default())
    }

    /// A budget that stands for one of `seconds` which ran out after this many `checks`, if it did.
    pub fn replaying(seconds: f64, checks: Option<u64>) -> Self {
        Self { seconds, most_checks: checks.unwrap_or(u64::MAX), ..Self::unlimited() }
    }

    /// A budget that ends when this `share` of what is left now has been spent.
    pub fn share(&self, share: f64) -> Self {
        let left = self.deadline.saturating_duration_since(Instant::now());
        Self { deadline: self.deadline - left.mul_f64(1.0 - share), ..self.clone() }
    }

    /// A budget that also ends after this many more `checks`.
    pub fn at_most(&self, checks: u64) -> Self {
        Self { most_checks: self.most_checks.min(self.work.checks.load(Relaxed) + checks), ..self.clone() }
    }

    /// The same limits, with the checks counted from zero.
    pub fn counted_afresh(&self) -> Self {
        Self { work: Arc::default(), ..self.clone() }
    }

    /// How many checks had passed when the time ran out, if it has.
    pub fn expired_at(&self) -> Option<u64> {
        Some(self.work.expired_at.load(Relaxed)).filter(|&checks| checks < u64::MAX)
    }

    /// Fails once the work must stop.
    pub fn check(&self) -> Result<(), Failure> {
        let passed = self.work.checks.fetch_add(1, Relaxed);
        let has_expired = Instant::now() >= self.deadline;
        if has_expired {
            self.work.expired_at.fetch_min(passed, Relaxed);
        }
        if self.cancel.is_cancelled() {
            Err(Failure::Cancelled)
        } else if has_expired || passed >= self.most_checks {
            Err(Failure::Timeout { limit: self.seconds })
        } else {
            Ok(())
        }
    }
}
