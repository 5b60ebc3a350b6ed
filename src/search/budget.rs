//! When a plan must stop.

use std::time::{Duration, Instant};

use crate::{Cancel, Failure};

/// A time limit that runs from creation, and a flag that cancels.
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

    pub fn check(&self) -> Result<(), Failure> {
        if self.cancel.is_cancelled() {
            Err(Failure::Cancelled)
        } else if Instant::now() > self.deadline {
            Err(Failure::Timeout { limit: self.seconds })
        } else {
            Ok(())
        }
    }
}
