//! Sensors that see in 3D, among blocks on a floor.

use std::f64::consts::TAU;

use clearway::perceive::{Cloud, Scan};
use fastrand::Rng;
use nalgebra::{Isometry2, Isometry3, Point3, Vector3};

const RANGE: f64 = 20.0;
const NOISE: f64 = 0.02;

/// A solid between two corners.
#[derive(Clone, Copy, Debug)]
pub struct Block(pub [f64; 3], pub [f64; 3]);

impl Block {
    /// Metres over the floor from `x` and `y`.
    pub fn distance(&self, x: f64, y: f64) -> f64 {
        let Self(low, high) = self;
        (x - x.clamp(low[0], high[0])).hypot(y - y.clamp(low[1], high[1]))
    }

    fn range(&self, eye: Point3<f64>, ray: Vector3<f64>) -> Option<f64> {
        let (entry, exit) = (0..3).fold((0.0_f64, RANGE), |(entry, exit), axis| {
            let [a, b] = [self.0, self.1].map(|corner| (corner[axis] - eye[axis]) / ray[axis]);
            (entry.max(a.min(b)), exit.min(a.max(b)))
        });
        (entry < exit).then_some(entry)
    }
}

#[derive(Clone, Debug)]
pub struct Sensor {
    /// Over the floor.
    height: f64,
    pitch: f64,
    least_range: f64,
    rays: Vec<Vector3<f64>>,
    pub is_cloud: bool,
}

fn direction(bearing: f64, elevation: f64) -> Vector3<f64> {
    let (bearing, elevation) = (bearing.to_radians(), elevation.to_radians());
    Vector3::new(bearing.cos() * elevation.cos(), bearing.sin() * elevation.cos(), elevation.sin())
}

impl Sensor {
    /// With 16 rings over 30°, and columns `spacing` degrees apart. Each ring is turned by `stagger` of that.
    pub fn lidar_3d(spacing: f64, stagger: f64) -> Self {
        let ray = |column: u32, ring: u32| {
            let [column, ring] = [column, ring].map(f64::from);
            direction((column + ring * stagger) * spacing, 2.0 * ring - 15.0)
        };
        let rays =
            (0..(360.0 / spacing) as u32).flat_map(|column| (0..16).map(move |ring| ray(column, ring)));
        Self { height: 0.5, pitch: 0.0, least_range: 0.1, rays: rays.collect(), is_cloud: true }
    }

    /// With a view of 87° × 58°, and looking 10° down.
    pub fn depth_camera() -> Self {
        let pixel = |x: i32, y: i32| Vector3::new(84.0, x.into(), y.into()).normalize();
        let rays = (-80..80).flat_map(|x| (-46..46).map(move |y| pixel(x, y))).collect();
        Self { height: 0.7, pitch: 10_f64.to_radians(), least_range: 0.4, rays, is_cloud: true }
    }

    /// Looking `pitch` degrees down.
    pub fn planar_lidar(height: f64, pitch: f64) -> Self {
        let rays = (0..360).map(|beam| direction(beam.into(), 0.0)).collect();
        Self { height, pitch: pitch.to_radians(), least_range: 0.05, rays, is_cloud: false }
    }

    /// On a robot whose base frame is `lift` above the floor.
    pub fn cloud(&self, blocks: &[Block], robot: Isometry2<f64>, lift: f64, rng: &mut Rng) -> Cloud {
        let points = self.rays.iter().zip(self.ranges(blocks, robot, rng)).map(|(ray, range)| ray * range);
        Cloud { sensor: self.mount(lift), points: points.map(|point| point.cast().into()).collect() }
    }

    pub fn scan(&self, blocks: &[Block], robot: Isometry2<f64>, lift: f64, rng: &mut Rng) -> Scan {
        let ranges = self.ranges(blocks, robot, rng).map(|range| range as f32).collect();
        Scan {
            sensor: self.mount(lift),
            angle_increment: TAU / 360.0,
            range_max: RANGE,
            ranges,
            ..Scan::default()
        }
    }

    fn mount(&self, lift: f64) -> Isometry3<f64> {
        Isometry3::new(Vector3::z() * (self.height - lift), Vector3::y() * self.pitch)
    }

    fn ranges(&self, blocks: &[Block], robot: Isometry2<f64>, rng: &mut Rng) -> impl Iterator<Item = f64> {
        let base = Isometry3::new(robot.translation.vector.push(0.0), Vector3::z() * robot.rotation.angle());
        let pose = base * self.mount(0.0);
        self.rays.iter().map(move |ray| {
            let ranges = blocks.iter().filter_map(|block| block.range(pose * Point3::origin(), pose * ray));
            let range = ranges.fold(f64::INFINITY, f64::min) + NOISE * (rng.f64() - 0.5);
            if range < self.least_range { f64::NAN } else { range }
        })
    }
}
