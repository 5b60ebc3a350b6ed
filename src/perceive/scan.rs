//! A planar range scan, and what each of its beams says.

use nalgebra::{Isometry3, Point3, Vector3};

use super::column::{Extent, Sightline};
use super::sweep::{Beam, Echo, MOST_BEAMS, MOST_RANGE, MOST_TILT, ScanFault, Sweep, obstacle_heights};
use crate::config::ScanConfig;
use crate::geometry::Point;

/// A beam points the same way as another by this cosine, which is about 6°.
const SAME_WAY: f64 = 0.995;
/// No lidar takes more than this many seconds for a scan.
const LONGEST_SCAN: f64 = 1.0;
/// A lidar within this many degrees of level is meant to be level.
const LEVEL: f64 = 5.0;

/// A scan by a lidar at `sensor`. The other fields mean what they do in `sensor_msgs/LaserScan`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scan {
    /// Where the lidar is at its first beam, in a level frame.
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

/// A valid range, and its direction along level axes.
struct Reading {
    direction: Vector3<f64>,
    range: f64,
    echo: Echo,
    phase: f64,
}

impl Scan {
    /// The same as [`Self::sweep_above`] a floor at height 0.
    pub fn sweep(&self, sensor: &str, stamp: f64, config: &ScanConfig) -> Result<Sweep, ScanFault> {
        self.sweep_above(0.0, sensor, stamp, config)
    }

    /// Its valid readings above the `floor`, unless it says nothing that can be trusted. `sensor` names the lidar.
    pub fn sweep_above(
        &self,
        floor: f64,
        sensor: &str,
        stamp: f64,
        config: &ScanConfig,
    ) -> Result<Sweep, ScanFault> {
        let increment = self.angle_increment.abs();
        if !(self.range_min < self.range_max && self.range_max > 0.0) {
            return Err(ScanFault::Ranges(self.range_min, self.range_max));
        } else if !(self.angle_min.is_finite() && increment <= std::f64::consts::PI) {
            return Err(ScanFault::Angles(self.angle_min, self.angle_increment));
        } else if self.ranges.len() > MOST_BEAMS {
            return Err(ScanFault::TooLarge(self.ranges.len(), MOST_BEAMS));
        } else if !self.is_level_within(MOST_TILT) {
            return Err(ScanFault::Tilted);
        }
        let (origin, duration) = (Point::ORIGIN + self.sensor.translation.vector.xy(), self.duration());
        let (mut beams, sightlines): (Vec<_>, Vec<_>) = self.beams(origin, floor, config).unzip();
        if beams.iter().all(|beam| beam.echo == Echo::Body) {
            return Err(ScanFault::Blind);
        }
        beams.iter_mut().zip(0..).for_each(|(beam, index)| beam.column = [index, index + 1]);
        Ok(Sweep {
            sensor: sensor.into(),
            topic: None,
            stamp,
            duration,
            origin,
            height: self.sensor.translation.z,
            beams,
            sightlines: sightlines.into(),
            increment,
            is_planar: true,
            least_range: self.range_min,
        })
    }

    /// Its echoes from below the lidar, for a [`FloorFinder`](super::FloorFinder).
    pub fn points_below(&self, config: &ScanConfig) -> impl Iterator<Item = Point3<f64>> {
        let sensor = self.sensor * Point3::origin();
        let echoes = self.readings(config).filter(|reading| reading.echo == Echo::Obstacle);
        echoes.filter(|it| it.direction.z < 0.0).map(move |it| sensor + it.direction * it.range)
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

    fn is_level_within(&self, degrees: f64) -> bool {
        (self.sensor * Vector3::z()).z.abs() >= degrees.to_radians().cos()
    }

    /// The valid readings, each cut where it leaves the heights at which obstacles count.
    fn beams(
        &self,
        origin: Point,
        floor: f64,
        config: &ScanConfig,
    ) -> impl Iterator<Item = (Beam, Sightline)> {
        let (height, is_tilted) = (self.sensor.translation.z, !self.is_level_within(LEVEL));
        let [lowest, highest] = obstacle_heights(height, floor, config);
        self.readings(config).filter_map(move |Reading { direction, range, echo, phase }| {
            let headroom = if direction.z < 0.0 { height - lowest } else { highest - height };
            let in_band = (headroom + 1e-9) / direction.z.abs();
            let echo = if range > in_band && echo == Echo::Obstacle { Echo::Harmless } else { echo };
            let (ray, ends_on_obstacle) =
                (direction * range.min(in_band).min(MOST_RANGE), echo == Echo::Obstacle);
            let (end, slope) = (origin + ray.xy(), direction.z / direction.xy().norm());
            let extent =
                (is_tilted && ends_on_obstacle).then(|| Extent::of_lone_hit(height + ray.z, slope, floor));
            let beam = Beam { end, echo, phase, extent, column: [0, 0] };
            end.is_finite().then_some((beam, Sightline { slope, range: ray.xy().norm(), ends_on_obstacle }))
        })
    }

    fn readings(&self, config: &ScanConfig) -> impl Iterator<Item = Reading> {
        let rotation = self.sensor.rotation.to_rotation_matrix();
        self.ranges.iter().zip(0..).filter_map(move |(&range, index)| {
            let (range, echo) = self.read(range.into(), config)?;
            let (sin, cos) = (self.angle_min + self.angle_increment * f64::from(index)).sin_cos();
            let phase = f64::from(index) / (self.ranges.len() as f64 - 1.0).max(1.0);
            Some(Reading { direction: rotation * Vector3::new(cos, sin, 0.0), range, echo, phase })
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
