//! When a plan must stop.

use std::time::{Duration, Instant};

use crate::model::{Cancel, Failure};

/// A time limit that runs from creation, and a flag that cancels. All the work of one request shares one.
#[derive(Clone, Debug)]
pub struct Budget {
    deadline: Instant,
    seconds: f64,
    cancel: Cancel,
}

impl Budget {
    pub fn new(seconds: f64, cancel: Cancel) -> Self {
        let allowed = Duration::try_from_secs_f64(seconds.min(1e6)).unwrap_or_default();
        Self { deadline: Instant::now() + allowed, seconds, cancel }
    }

    /// A budget that ends when this `share` of what is left now has been spent.
    pub fn share(&self, share: f64) -> Self {
        let left = self.deadline.saturating_duration_since(Instant::now());
        Self { deadline: self.deadline - left.mul_f64(1.0 - share), ..self.clone() }
    }

    pub fn check(&self) -> Result<(), Failure> {
        if self.cancel.is_cancelled() {
            Err(Failure::Cancelled)
        } else if Instant::now() >= self.deadline {
            Err(Failure::Timeout { limit: self.seconds })
        } else {
            Ok(())
        }
    }
}
