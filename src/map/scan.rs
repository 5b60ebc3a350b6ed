//! A planar range scan, and what each of its beams says.

use crate::Point;
use crate::config::ScanConfig;

/// Beams past this many are ignored; the densest planar lidars have a few thousand.
const MAX_BEAMS: usize = 100_000;

/// A scan placed in the map frame. Fields mean what they do in `sensor_msgs/LaserScan`.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Scan {
    pub sensor: Point,
    pub yaw: f64,
    pub angle_min: f64,
    pub angle_increment: f64,
    pub range_min: f64,
    pub range_max: f64,
    pub ranges: Vec<f32>,
}

/// One usable beam: the space up to `end` is empty.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Beam {
    pub end: Point,
    /// Something is at `end`.
    pub is_hit: bool,
    /// An echo came back. Glass and black surfaces give none, so silence does not prove a cell empty.
    pub has_echo: bool,
}

impl Scan {
    /// Infinity and `range_max` mean that nothing is in range. NaN and other readings out of range mean nothing.
    pub(crate) fn beams(&self, config: &ScanConfig) -> impl Iterator<Item = Beam> {
        let (nearest, farthest) =
            (self.range_min.max(config.min_range), config.max_range.min(self.range_max));
        self.ranges.iter().take(MAX_BEAMS).zip(0..).filter_map(move |(&range, index)| {
            let range = f64::from(range);
            let has_echo = range > 0.0 && (nearest..self.range_max).contains(&range);
            let is_silent = range == f64::INFINITY || range == self.range_max;
            let (sin, cos) = (self.yaw + self.angle_min + self.angle_increment * f64::from(index)).sin_cos();
            let length = range.min(farthest);
            let end = Point::new(self.sensor.x + length * cos, self.sensor.y + length * sin);
            let is_usable = (has_echo || is_silent) && length > 0.0 && end.x.is_finite() && end.y.is_finite();
            is_usable.then_some(Beam { end, is_hit: has_echo && range <= farthest, has_echo })
        })
    }
}
