//! Time as the host tells it.

use std::time::{Duration, Instant};

/// A time on both of a host's clocks.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    /// On the steady clock, for deadlines.
    pub wall: Instant,
    /// On the clock that stamps messages, which may be a simulator's.
    pub stamp: Duration,
}

/// A clock that falls back by more than this has been reset. It is less than the follower's own
/// threshold, since the two nodes may hear different ticks.
const REWIND: Duration = Duration::from_millis(500);

/// A jump back of the clock.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Rewind {
    pub from: Duration,
    pub to: Duration,
}

pub enum ClockEvent {
    Rewound(Rewind),
    /// It has ticked for the first time since.
    Resumed,
}

/// Says when a clock is reset, as by a restarted simulator or a looping bag.
#[derive(Default)]
pub struct ClockWatch {
    last: Duration,
    is_rewound: bool,
}

impl ClockWatch {
    pub fn observe(&mut self, now: Duration) -> Option<ClockEvent> {
        let last = std::mem::replace(&mut self.last, now);
        if now + REWIND < last {
            self.is_rewound = true;
            Some(ClockEvent::Rewound(Rewind { from: last, to: now }))
        } else {
            (now > last && std::mem::take(&mut self.is_rewound)).then_some(ClockEvent::Resumed)
        }
    }
}
