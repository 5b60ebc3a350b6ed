//! A planar range scan, and what each of its beams says.

use nalgebra::{Isometry3, Vector3};

use super::sweep::{Beam, Echo, MOST_BEAMS, MOST_RANGE, MOST_TILT, ScanFault, Sweep, obstacle_heights};
use crate::config::ScanConfig;
use crate::geometry::Point;

/// A beam points the same way as another by this cosine, which is about 6°.
const SAME_WAY: f64 = 0.995;
/// No lidar takes more than this many seconds for a scan.
const LONGEST_SCAN: f64 = 1.0;

/// A scan by a lidar at `sensor`. The other fields mean what they do in `sensor_msgs/LaserScan`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scan {
    /// Where the lidar is at its first beam, in a frame whose floor is at height 0.
    pub sensor: Isometry3<f64>,
    /// Radians from the lidar's x axis to the first beam.
    pub angle_min: f64,
    /// Radians from each beam to the next.
    pub angle_increment: f64,
    /// Seconds from each beam to the next.
    pub time_increment: f64,
    /// The least valid range.
    pub range_min: f64,
    /// The greatest, which means no echo.
    pub range_max: f64,
    /// In metres, or as REP 117 says.
    pub ranges: Vec<f32>,
}

impl Scan {
    /// Its valid readings, unless it says nothing that can be trusted. `sensor` names the lidar.
    pub fn sweep(&self, sensor: &str, stamp: f64, config: &ScanConfig) -> Result<Sweep, ScanFault> {
        let (increment, is_level) = (
            self.angle_increment.abs(),
            (self.sensor * Vector3::z()).z.abs() >= MOST_TILT.to_radians().cos(),
        );
        if !(self.range_min < self.range_max && self.range_max > 0.0) {
            return Err(ScanFault::Ranges(self.range_min, self.range_max));
        } else if !(self.angle_min.is_finite() && increment <= std::f64::consts::PI) {
            return Err(ScanFault::Angles(self.angle_min, self.angle_increment));
        } else if self.ranges.len() > MOST_BEAMS {
            return Err(ScanFault::TooLarge(self.ranges.len(), MOST_BEAMS));
        } else if !is_level {
            return Err(ScanFault::Tilted);
        }
        let (origin, duration) = (Point::ORIGIN + self.sensor.translation.vector.xy(), self.duration());
        let beams = Some(Vec::from_iter(self.beams(origin, config)))
            .filter(|beams| beams.iter().any(|beam| beam.echo != Echo::Body))
            .ok_or(ScanFault::Blind)?;
        Ok(Sweep {
            sensor: sensor.into(),
            stamp,
            duration,
            origin,
            beams,
            increment,
            is_planar: true,
            least_range: self.range_min,
        })
    }

    /// Whether it has beams within a few degrees of `yaw`, and none of them measured anything.
    pub fn is_blind_towards(&self, yaw: f64, config: &ScanConfig) -> bool {
        let towards = self.sensor.inverse_transform_vector(&Vector3::new(yaw.cos(), yaw.sin(), 0.0));
        let bearing = towards.y.atan2(towards.x) - self.angle_min;
        let is_near = |index: u32| (self.angle_increment * f64::from(index) - bearing).cos() > SAME_WAY;
        let mut near = self.ranges.iter().zip(0..).filter(|&(_, index)| is_near(index)).peekable();
        near.peek().is_some()
            && near.all(|(&range, _)| {
                self.read(range.into(), config)
                    .is_none_or(|read| matches!(read.1, Echo::TooClose | Echo::Body))
            })
    }

    /// Seconds from the first beam to the last. Some drivers leave `time_increment` unset or absurd.
    pub fn duration(&self) -> f64 {
        Some(self.time_increment * self.ranges.len().saturating_sub(1) as f64)
            .filter(|all| all.abs() <= LONGEST_SCAN)
            .unwrap_or(0.0)
    }

    /// The valid readings, each cut where it leaves the heights at which obstacles count.
    fn beams(&self, origin: Point, config: &ScanConfig) -> impl Iterator<Item = Beam> {
        let (height, rotation) = (self.sensor.translation.z, self.sensor.rotation.to_rotation_matrix());
        let [lowest, highest] = obstacle_heights(height, config);
        self.ranges.iter().zip(0..).filter_map(move |(&range, index)| {
            let (range, echo) = self.read(range.into(), config)?;
            let (sin, cos) = (self.angle_min + self.angle_increment * f64::from(index)).sin_cos();
            let direction = rotation * Vector3::new(cos, sin, 0.0);
            let headroom = if direction.z < 0.0 { height - lowest } else { highest - height };
            let in_band = (headroom + 1e-9) / direction.z.abs();
            let is_cut = range > in_band && matches!(echo, Echo::Obstacle);
            let end = origin + direction.xy() * range.min(in_band).min(MOST_RANGE);
            let phase = f64::from(index) / (self.ranges.len() as f64 - 1.0).max(1.0);
            let beam = Beam { end, echo: if is_cut { Echo::Harmless } else { echo }, phase };
            end.is_finite().then_some(beam)
        })
    }

    /// What a reading means by REP 117, and how far it reaches.
    fn read(&self, range: f64, config: &ScanConfig) -> Option<(f64, Echo)> {
        let is_dropout = range.is_nan() || range == 0.0 || range > self.range_max;
        if range == f64::INFINITY || range == self.range_max || (is_dropout && config.dropout_is_free) {
            Some((self.range_max, Echo::None))
        } else if range == f64::NEG_INFINITY {
            Some((
                self.range_min,
                if self.range_min > config.min_range { Echo::TooClose } else { Echo::Body },
            ))
        } else if is_dropout || range < 0.0 {
            None
        } else if range < config.min_range {
            Some((range, Echo::Body))
        } else {
            (range >= self.range_min).then_some((range, Echo::Obstacle))
        }
    }
}
