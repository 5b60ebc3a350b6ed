//! A costmap's values, and whether it is still alive.

use std::time::Duration;

use crate::map::{Frame, GridError, OccupancyGrid};
use crate::runtime::PlanError;

/// A costmap may miss this many of its updates.
const PERIODS: u32 = 3;
/// Nav2's costs with a meaning of their own.
const INSCRIBED_INFLATED_OBSTACLE: u8 = 253;
const LETHAL_OBSTACLE: u8 = 254;
const NO_INFORMATION: u8 = 255;

/// Costs from 0 to 255 as Nav2 publishes them: 254 is an obstacle, 255 is unknown, and the rest is 0 to 99.
pub fn occupancy(frame: Frame, costs: &[u8]) -> Result<OccupancyGrid, GridError> {
    let value = |&cost: &u8| match cost {
        0 => OccupancyGrid::FREE,
        INSCRIBED_INFLATED_OBSTACLE => 99,
        LETHAL_OBSTACLE => OccupancyGrid::OCCUPIED,
        NO_INFORMATION => OccupancyGrid::UNKNOWN,
        _ => (1 + 97 * u16::from(cost - 1) / 251) as i8,
    };
    OccupancyGrid::new(frame, costs.iter().map(value).collect())
}

/// `value` by way of its shortest decimal, so that a message's 0.05 is the same as a file's.
pub fn decimal(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(f64::NAN)
}

/// The watchdog on a costmap's updates. Times are on the clock that stamps them.
#[derive(Debug, Default)]
pub struct Watchdog {
    last: Option<Duration>,
    /// The two newest gaps between updates. The shorter is its period, since the other may be an outage.
    gaps: [Option<Duration>; 2],
}

impl Watchdog {
    /// Takes note of an update.
    pub fn hear(&mut self, now: Duration) {
        // A simulator's clock is at zero until its first tick.
        let last = self.last.replace(now).filter(|last| !last.is_zero());
        self.gaps = [self.gaps[1], last.and_then(|last| now.checked_sub(last))];
    }

    /// Refuses a costmap that has been silent for `timeout` seconds, and for a few of its periods.
    pub fn check(&self, now: Duration, timeout: f64) -> Result<(), PlanError> {
        let period = self.gaps.into_iter().flatten().min().unwrap_or_default();
        let silence = now.saturating_sub(self.last.unwrap_or(now));
        if silence.as_secs_f64() <= timeout || silence <= period * PERIODS {
            return Ok(());
        }
        Err(PlanError::NoMap(format!(
            "the global costmap has not been updated for over nav2.costmap_timeout ({timeout} s); check that \
             planner_server is active, and that TF has the robot"
        )))
    }
}
