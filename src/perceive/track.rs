//! One thing that may be moving: a Kalman filter on its centre, and the evidence that it moves.

use std::collections::VecDeque;
use std::f64::consts::FRAC_PI_4;

use nalgebra::{Isometry2, Matrix2, Vector2};

use crate::geometry::{Planar, Point, Vector};

/// Standard deviations: of a measured centre in metres, of a new track's speed, and of acceleration in m/s².
const MEASUREMENT_NOISE: f64 = 0.05;
const FIRST_SPEED_NOISE: f64 = 1.2;
const ACCELERATION_NOISE: f64 = 0.7;
/// A sighting that is this many standard deviations off shows a sudden change, which adds this covariance.
const SURPRISE: f64 = 2.5;
const MANOEUVRE: Matrix2<f64> = Matrix2::new(0.01, 0.05, 0.05, 0.5);
/// In m/s.
const MOST_SPEED: f64 = 4.0;
/// A track's pace falls by at most this many m/s².
const PACE_DECAY: f64 = 0.3;
/// Its course is taken over this many metres.
const STRIDE: f64 = 0.4;
/// Radii in metres. Legs are thinner than whoever walks on them.
const LEAST_RADIUS: f64 = 0.2;
const MOST_RADIUS: f64 = 1.2;
/// What is wider than this radius is taken to have flat sides.
const ROUNDEST: f64 = 0.4;
/// A thing that is in full view may seem narrower than its radius by this many metres.
const WIDTH_NOISE: f64 = 0.05;
/// The radius is the mean of up to this many sightings, so that a track does not swallow whoever passes it.
const RADIUS_MEMORY: u32 = 20;
/// Earlier sightings are kept for this many seconds.
const RECALL: f64 = 0.6;

/// Something that moves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Track {
    /// The same for as long as it is followed.
    pub id: u64,
    /// Its centre.
    pub position: Point,
    /// In m/s.
    pub velocity: Vector,
    /// Its highest speed of late. The velocity dips as it turns, and this does not.
    pub pace: f64,
    /// The direction in which it last got somewhere, which outlasts a stop. Zero until it has.
    pub course: Vector,
    /// Of the disc that covers it, in metres.
    pub radius: f64,
    /// The standard deviation of its position, in metres.
    pub uncertainty: f64,
    /// The seconds since it was last seen.
    pub unseen: f64,
    /// The metres from there to where it was then taken to be. That grows as it turns.
    pub residual: f64,
}

/// The hits on one thing in one sweep.
#[derive(Clone, Debug)]
pub struct Sighting {
    pub points: Vec<Point>,
    /// When they were made, on average.
    pub time: f64,
    /// Where the sensor was.
    pub origin: Point,
}

#[derive(Clone, Debug)]
pub struct Estimate {
    /// As of `time`.
    pub track: Track,
    time: f64,
    /// Of position and velocity along either axis.
    covariance: Matrix2<f64>,
    /// Oldest first, and never empty.
    pub sightings: VecDeque<Sighting>,
    count: u32,
    pub first_position: Point,
    /// Where it was when its course was last taken.
    milestone: Point,
}

impl Track {
    /// The same track in the frame of `pose`.
    pub fn relative_to(self, pose: &Isometry2<f64>) -> Self {
        Self {
            position: self.position.relative_to(pose),
            velocity: pose.inverse_transform_vector(&self.velocity),
            course: pose.inverse_transform_vector(&self.course),
            ..self
        }
    }
}

impl Sighting {
    pub fn centroid(&self) -> Point {
        Point::ORIGIN
            + self.points.iter().map(|point| point.coords).sum::<Vector>() / self.points.len() as f64
    }

    /// Half its width as the sensor sees it.
    fn half_width(&self) -> f64 {
        let (centroid, across) = (self.centroid(), (self.centroid() - self.origin).normalize().left());
        let offsets = || self.points.iter().map(|&point| (point - centroid).dot(&across));
        (offsets().fold(0.0, f64::max) - offsets().fold(0.0, f64::min)) / 2.0
    }

    /// The centre of a disc of this `radius` whose near side it is.
    fn centre(&self, radius: f64) -> Point {
        // Legs are seen about their middle, and a flat side has no bulge.
        self.centroid() + (self.centroid() - self.origin).normalize() * FRAC_PI_4 * radius.min(ROUNDEST)
    }
}

impl Estimate {
    pub fn new(id: u64, sighting: Sighting) -> Self {
        let radius = sighting.half_width().clamp(LEAST_RADIUS, MOST_RADIUS);
        let position = sighting.centre(radius);
        Self {
            track: Track {
                id,
                position,
                velocity: Vector::zeros(),
                pace: 0.0,
                course: Vector::zeros(),
                radius,
                uncertainty: MEASUREMENT_NOISE,
                unseen: 0.0,
                residual: 0.0,
            },
            time: sighting.time,
            covariance: Matrix2::new(MEASUREMENT_NOISE.powi(2), 0.0, 0.0, FIRST_SPEED_NOISE.powi(2)),
            sightings: [sighting].into(),
            count: 1,
            first_position: position,
            milestone: position,
        }
    }

    /// Moves all that it knows by `motion`.
    pub fn transform(&mut self, motion: &Isometry2<f64>) {
        self.track = self.track.relative_to(&motion.inverse());
        let sighted = self.sightings.iter_mut().flat_map(|sighting| &mut sighting.points);
        sighted
            .chain([&mut self.first_position, &mut self.milestone])
            .for_each(|point| *point = *motion * *point);
    }

    pub fn last_seen(&self) -> f64 {
        self.sightings[self.sightings.len() - 1].time
    }

    /// The track at `time`, at its present velocity.
    pub fn at(&self, time: f64) -> Track {
        let (covariance, position) = self.predicted(time - self.time);
        Track {
            position,
            uncertainty: covariance.m11.sqrt(),
            unseen: (time - self.time).max(0.0),
            ..self.track
        }
    }

    fn predicted(&self, dt: f64) -> (Matrix2<f64>, Point) {
        let (transition, push) =
            (Matrix2::new(1.0, dt, 0.0, 1.0), Vector2::new(dt * dt / 2.0, dt) * ACCELERATION_NOISE);
        let covariance = transition * self.covariance * transition.transpose() + push * push.transpose();
        (covariance, self.track.position + self.track.velocity * dt)
    }

    pub fn update(&mut self, sighting: Sighting) {
        let (mut covariance, position) = self.predicted(sighting.time - self.time);
        let Track { radius, velocity, pace, course, residual, .. } = &mut self.track;
        // What is partly hidden, or is only one leg, has its middle in doubt.
        let doubt = (*radius - sighting.half_width() - WIDTH_NOISE).max(0.0) / 2.0;
        let innovation = sighting.centre(*radius) - position;
        // People stop and turn round far more suddenly than they drift.
        if innovation.norm() > SURPRISE * (covariance.m11 + (MEASUREMENT_NOISE + doubt).powi(2)).sqrt() {
            covariance += MANOEUVRE;
        }
        let gain = covariance.column(0) / (covariance.m11 + (MEASUREMENT_NOISE + doubt).powi(2));
        *velocity = (*velocity + innovation * gain.y).cap_magnitude(MOST_SPEED);
        *pace = velocity.norm().max(*pace - PACE_DECAY * (sighting.time - self.time));
        let centre = position + innovation * gain.x;
        *residual = innovation.norm() * (1.0 - gain.x);
        if let Some(direction) = (centre - self.milestone).try_normalize(STRIDE) {
            (*course, self.milestone) = (direction, centre);
        }
        let extent =
            sighting.points.iter().map(|point| point.distance(sighting.centre(*radius))).fold(0.0, f64::max);
        self.count = RADIUS_MEMORY.min(self.count + 1);
        *radius += (extent.clamp(LEAST_RADIUS, MOST_RADIUS) - *radius) / f64::from(self.count);
        (self.track.position, self.time, self.covariance) =
            (centre, sighting.time, covariance - gain * covariance.row(0));
        self.sightings.retain(|earlier| sighting.time - earlier.time <= RECALL);
        self.sightings.push_back(sighting);
    }
}
