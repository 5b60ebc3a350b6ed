//! A planar range scan, and what each of its beams says.

use nalgebra::{Isometry3, Vector3};

use crate::config::ScanConfig;
use crate::geometry::Point;

/// The densest planar lidars have a few thousand beams.
const MOST_BEAMS: usize = 100_000;
/// Beyond this many degrees from level, a scan says little about the floor plan.
const MOST_TILT: f64 = 45.0;
/// No beam is followed for more than this many metres.
const MOST_RANGE: f64 = 100.0;

/// A scan by a lidar at `sensor`. The other fields mean what they do in `sensor_msgs/LaserScan`.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Scan {
    pub sensor: Isometry3<f64>,
    pub angle_min: f64,
    pub angle_increment: f64,
    pub time_increment: f64,
    pub range_min: f64,
    pub range_max: f64,
    pub ranges: Vec<f32>,
}

/// Why a scan cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum ScanFault {
    #[error("its range_min is {min} and its range_max {max}")]
    Ranges { min: f64, max: f64 },
    #[error("its angle_min is {min} and its angle_increment {increment}")]
    Angles { min: f64, increment: f64 },
    #[error("it has {0} beams, over the limit of {MOST_BEAMS}")]
    TooManyBeams(usize),
    #[error("its lidar is more than {MOST_TILT}° from level")]
    Tilted,
    #[error(
        "it has no valid reading; if this lidar reports no echo as NaN or 0, set scan.dropout_is_free to true"
    )]
    Blind,
}

/// A valid reading, seen from above: the floor from the lidar up to `end` is free.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Beam {
    pub end: Point,
    pub echo: Echo,
    /// Seconds after the scan's stamp.
    pub delay: f64,
}

/// What came back along a beam.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Echo {
    /// An obstacle is at its end.
    Obstacle,
    /// Something is at its end or nearer, too close to measure. It may be the robot's own body.
    TooClose,
    /// The floor, or something overhead.
    Harmless,
    /// Nothing. Glass and black surfaces give no echo either.
    None,
}

impl Scan {
    /// Where the lidar is, seen from above.
    pub(crate) fn origin(&self) -> Point {
        Point::ORIGIN + self.sensor.translation.vector.xy()
    }

    /// Refuses a scan that says nothing that can be trusted.
    pub fn check(&self, config: &ScanConfig) -> Result<(), ScanFault> {
        let is_level = (self.sensor * Vector3::z()).z.abs() >= MOST_TILT.to_radians().cos();
        if !(self.range_min < self.range_max && self.range_max > 0.0) {
            Err(ScanFault::Ranges { min: self.range_min, max: self.range_max })
        } else if !(self.angle_min.is_finite() && self.angle_increment.abs() <= std::f64::consts::PI) {
            Err(ScanFault::Angles { min: self.angle_min, increment: self.angle_increment })
        } else if self.ranges.len() > MOST_BEAMS {
            Err(ScanFault::TooManyBeams(self.ranges.len()))
        } else if !is_level {
            Err(ScanFault::Tilted)
        } else if self.beams(config).next().is_none() {
            Err(ScanFault::Blind)
        } else {
            Ok(())
        }
    }

    /// Whether it has beams within a few degrees of `yaw`, and none of them measured anything.
    pub fn is_blind_towards(&self, yaw: f64, config: &ScanConfig) -> bool {
        let towards = self.sensor.inverse_transform_vector(&Vector3::new(yaw.cos(), yaw.sin(), 0.0));
        let bearing = towards.y.atan2(towards.x) - self.angle_min;
        let is_near = |index: u32| (self.angle_increment * f64::from(index) - bearing).cos() > 0.995;
        let mut near = self.ranges.iter().zip(0..).filter(|&(_, index)| is_near(index)).peekable();
        near.peek().is_some()
            && near.all(|(&range, _)| {
                self.read(range.into(), config).is_none_or(|read| read.1 == Echo::TooClose)
            })
    }

    /// Seconds from the first beam to the last. Some drivers leave `time_increment` unset or absurd.
    pub(crate) fn duration(&self) -> f64 {
        Some(self.time_increment * self.ranges.len() as f64).filter(|all| all.abs() <= 1.0).unwrap_or(0.0)
    }

    /// The valid readings, each cut where it leaves the heights at which obstacles count.
    pub(crate) fn beams(&self, config: &ScanConfig) -> impl Iterator<Item = Beam> {
        let (origin, height) = (self.origin(), self.sensor.translation.z);
        // A lidar that TF puts at floor level is really somewhat above the floor.
        let lowest = config.min_height.min(height - config.min_height);
        let highest = config.max_height.max(height);
        let (rotation, delay) = (self.sensor.rotation.to_rotation_matrix(), self.duration());
        self.ranges.iter().zip(0..).filter_map(move |(&range, index)| {
            let (range, echo) = self.read(range.into(), config)?;
            let (sin, cos) = (self.angle_min + self.angle_increment * f64::from(index)).sin_cos();
            let direction = rotation * Vector3::new(cos, sin, 0.0);
            let headroom = if direction.z < 0.0 { height - lowest } else { highest - height };
            let in_band = (headroom + 1e-9) / direction.z.abs();
            let is_cut = range > in_band && matches!(echo, Echo::Obstacle);
            let end = origin + direction.xy() * range.min(in_band).min(MOST_RANGE);
            let delay = delay * f64::from(index) / self.ranges.len() as f64;
            let beam = Beam { end, echo: if is_cut { Echo::Harmless } else { echo }, delay };
            end.is_finite().then_some(beam)
        })
    }

    /// What a reading means by REP 117, and how far it reaches.
    fn read(&self, range: f64, config: &ScanConfig) -> Option<(f64, Echo)> {
        let is_dropout = range.is_nan() || range == 0.0;
        if range == f64::INFINITY || range == self.range_max || (is_dropout && config.dropout_is_free) {
            Some((self.range_max, Echo::None))
        } else if range == f64::NEG_INFINITY {
            (self.range_min > config.min_range).then_some((self.range_min, Echo::TooClose))
        } else {
            let is_valid =
                !is_dropout && (self.range_min.max(config.min_range)..self.range_max).contains(&range);
            is_valid.then_some((range, Echo::Obstacle))
        }
    }
}
