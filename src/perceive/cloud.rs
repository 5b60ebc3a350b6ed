//! A point cloud, from a depth camera or a 3D lidar.

use std::f64::consts::TAU;

use nalgebra::{Isometry3, Point3, Vector3};

use super::column::{Column, Sightline};
use super::range_image::{RangeImage, Return, SECTORS, Surface};
use super::sweep::{Beam, Echo, MOST_POINTS, MOST_RANGE, ScanFault, Sweep, obstacle_heights};
use crate::config::ScanConfig;
use crate::geometry::Point;

/// Points in the frame of a `sensor`. Those that are not finite are left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cloud {
    /// Where the sensor is, in a level frame.
    pub sensor: Isometry3<f64>,
    /// In metres.
    pub points: Vec<Point3<f32>>,
}

impl Cloud {
    /// The same as [`Self::sweep_above`] a floor at height 0.
    pub fn sweep(&self, sensor: &str, stamp: f64, config: &ScanConfig) -> Result<Sweep, ScanFault> {
        self.sweep_above(0.0, sensor, stamp, config)
    }

    /// A beam for each sector: to its nearest obstacle or, without one, to the farthest of the `floor` that it shows.
    pub fn sweep_above(
        &self,
        floor: f64,
        sensor: &str,
        stamp: f64,
        config: &ScanConfig,
    ) -> Result<Sweep, ScanFault> {
        if self.points.len() > MOST_POINTS {
            return Err(ScanFault::TooLarge(self.points.len(), MOST_POINTS));
        }
        let (origin, height) =
            (Point::ORIGIN + self.sensor.translation.vector.xy(), self.sensor.translation.z);
        let image = RangeImage::new(self.returns(floor, config));
        let ends: Vec<_> = (0..SECTORS).map(|sector| beam_end(&image, sector)).collect();
        let (spacing, mut beams, mut sightlines) = (image.column_spacing(), Vec::new(), Vec::new());
        for (sector, end) in ends.iter().enumerate() {
            let Some(end) = *end else { continue };
            let first = sightlines.len();
            sightlines.extend(image.column(sector, spacing).map(sightline));
            let (echo, range, extent) = match end.surface {
                Surface::Obstacle => {
                    let column = Column { height, rays: &sightlines[first..] };
                    let index = column.rays.iter().position(|ray| ray.slope == sightline(end).slope);
                    (Echo::Obstacle, end.range, index.map(|index| column.extent(index)))
                }
                _ => (Echo::Harmless, end.range.max(range_beside(&ends, sector, spacing)), None),
            };
            let end = origin + end.ray.xy() * (range / end.range);
            beams.push(Beam { end, echo, phase: 0.0, extent, column: [first, sightlines.len()] });
        }
        if beams.is_empty() || !origin.is_finite() {
            return Err(ScanFault::Blind);
        }
        // Nearer than the nearest floor, something low has passed out of its sight.
        let on_floor = (0..SECTORS).flat_map(|at| image.sector(at)).filter(|it| it.surface == Surface::Floor);
        Ok(Sweep {
            sensor: sensor.into(),
            topic: None,
            stamp,
            duration: 0.0,
            origin,
            height,
            beams,
            sightlines: sightlines.into(),
            increment: spacing as f64 * TAU / SECTORS as f64,
            is_planar: false,
            least_range: on_floor.map(|it| it.range).reduce(f64::min).unwrap_or(0.0),
        })
    }

    /// Its points below the sensor, for a [`FloorFinder`](super::FloorFinder).
    pub fn points_below(&self, config: &ScanConfig) -> impl Iterator<Item = Point3<f64>> {
        let sensor = self.sensor * Point3::origin();
        self.rays(config).filter(|ray| ray.z < 0.0).map(move |ray| sensor + ray)
    }

    /// From the sensor to each valid point, along level axes.
    fn rays(&self, config: &ScanConfig) -> impl Iterator<Item = Vector3<f64>> {
        let rotation = self.sensor.rotation.to_rotation_matrix();
        let rays = self.points.iter().map(move |point| rotation * point.coords.cast::<f64>());
        // Cameras write a missing depth as NaN or 0.
        rays.filter(|ray| {
            ray.norm() > config.min_range && (f64::EPSILON..MOST_RANGE).contains(&ray.xy().norm())
        })
    }

    fn returns(&self, floor: f64, config: &ScanConfig) -> impl Iterator<Item = Return> {
        let sensor_height = self.sensor.translation.z;
        let [lowest, highest] = obstacle_heights(sensor_height, floor, config);
        self.rays(config).map(move |ray| {
            let surface = match sensor_height + ray.z {
                height if height < lowest => Surface::Floor,
                height if height <= highest => Surface::Obstacle,
                _ => Surface::Overhead,
            };
            Return { ray, range: ray.xy().norm(), surface }
        })
    }
}

/// The nearest obstacle of a sector, or else its farthest floor.
fn beam_end(image: &RangeImage, sector: usize) -> Option<Return> {
    let on = |surface| image.sector(sector).filter(move |it| it.surface == surface);
    let by_range = |a: &Return, b: &Return| a.range.total_cmp(&b.range);
    on(Surface::Obstacle).min_by(by_range).or_else(|| on(Surface::Floor).max_by(by_range))
}

/// How far the sensor sees on both sides of `sector`, within a column's `spacing`. A sector that is narrower than
/// a column gets only some of its rings, and the lack of the others hides nothing.
fn range_beside(ends: &[Option<Return>], sector: usize, spacing: usize) -> f64 {
    let farthest_from = |first: usize| {
        (first..first + spacing).filter_map(|at| ends[at % SECTORS]).map(|end| end.range).fold(0.0, f64::max)
    };
    farthest_from(sector + SECTORS - spacing).min(farthest_from(sector + 1))
}

fn sightline(Return { ray, range, surface }: Return) -> Sightline {
    Sightline { slope: ray.z / range, range, ends_on_obstacle: surface == Surface::Obstacle }
}
