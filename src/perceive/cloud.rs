//! A point cloud, from a depth camera or a 3D lidar.

use std::f64::consts::{PI, TAU};

use nalgebra::{Isometry3, Point3};

use super::sweep::{Beam, Echo, MOST_POINTS, MOST_RANGE, ScanFault, Sweep, obstacle_heights};
use crate::config::ScanConfig;
use crate::geometry::{Planar, Point};

/// A cloud is sorted into this many sectors of bearing.
const SECTORS: usize = 480;

/// Points in the frame of a `sensor`. Those that are not finite are left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cloud {
    /// Where the sensor is, in a frame whose floor is at height 0.
    pub sensor: Isometry3<f64>,
    /// In metres.
    pub points: Vec<Point3<f32>>,
}

impl Cloud {
    /// A beam for each sector: to its nearest obstacle or, without one, to the farthest floor that it shows.
    pub fn sweep(&self, sensor: &str, stamp: f64, config: &ScanConfig) -> Result<Sweep, ScanFault> {
        if self.points.len() > MOST_POINTS {
            return Err(ScanFault::TooLarge(self.points.len(), MOST_POINTS));
        }
        let (place, rotation) = (self.sensor.translation.vector, self.sensor.rotation.to_rotation_matrix());
        let (origin, [lowest, highest]) = (Point::ORIGIN + place.xy(), obstacle_heights(place.z, config));
        let (mut sectors, mut nearest_floor) = (vec![None::<Beam>; SECTORS], f64::INFINITY);
        for ray in self.points.iter().map(|point| rotation * point.coords.cast::<f64>()) {
            let (height, range) = (place.z + ray.z, ray.xy().norm());
            // Cameras write a missing depth as NaN or 0.
            if !(ray.norm() > config.min_range && range < MOST_RANGE && height <= highest) {
                continue;
            }
            let echo = if height < lowest { Echo::Harmless } else { Echo::Obstacle };
            if echo == Echo::Harmless {
                nearest_floor = nearest_floor.min(range);
            }
            let sector = &mut sectors[((ray.xy().heading() + PI) / TAU * SECTORS as f64) as usize % SECTORS];
            let is_better = |known: Beam| match (known.echo, echo) {
                (Echo::Obstacle, Echo::Obstacle) => range < known.end.distance(origin),
                (Echo::Obstacle, _) => false,
                _ => echo == Echo::Obstacle || range > known.end.distance(origin),
            };
            if sector.is_none_or(is_better) {
                *sector = Some(Beam { end: origin + ray.xy(), echo, phase: 0.0 });
            }
        }
        let beams: Vec<Beam> = sectors.into_iter().flatten().collect();
        if beams.is_empty() || !origin.is_finite() {
            return Err(ScanFault::Blind);
        }
        // Nearer than the nearest floor, something low has passed out of its sight.
        let least_range = if nearest_floor.is_finite() { nearest_floor } else { 0.0 };
        Ok(Sweep {
            sensor: sensor.into(),
            stamp,
            duration: 0.0,
            origin,
            beams,
            increment: TAU / SECTORS as f64,
            is_planar: false,
            least_range,
        })
    }
}
