//! Slow zones, in the format of Nav2's speed filter.

use std::sync::Arc;

use super::{Cell, OccupancyGrid};
use crate::geometry::Point;

/// A grid with its own geometry, whose value v means a limit of `base` + `multiplier` × v.
///
/// A value of 0, or a result out of range, means no limit. An unknown cell keeps the limit before it.
#[derive(Clone, Debug, PartialEq)]
pub struct SpeedMask {
    /// The values.
    pub grid: Arc<OccupancyGrid>,
    /// The limit's constant part.
    pub base: f64,
    /// What each unit of a cell's value adds.
    pub multiplier: f64,
    /// Whether limits are percentages of the top speed, rather than m/s.
    pub is_percent: bool,
}

impl SpeedMask {
    /// The limit at `point` in m/s, which is infinite where there is none; `None` on an unknown cell.
    pub fn limit_at(&self, point: Point, top_speed: f64) -> Option<f64> {
        let value = self.grid.get(Cell::containing(self.grid.frame().to_grid(point))).unwrap_or(0);
        self.limit_of(value, top_speed)
    }

    /// The same for a cell's `value`.
    pub(super) fn limit_of(&self, value: i8, top_speed: f64) -> Option<f64> {
        let limit = self.base + self.multiplier * f64::from(value);
        (value >= 0).then_some(match self.is_percent {
            true if value > 0 && (0.0..=100.0).contains(&limit) => limit / 100.0 * top_speed,
            false if value > 0 && limit >= 0.0 => limit,
            _ => f64::INFINITY,
        })
    }
}
