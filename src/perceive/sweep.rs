//! One look by a range sensor of any kind, seen from above.

use std::sync::Arc;

use nalgebra::Isometry2;

use super::column::{Column, Extent, Sightline};
use crate::config::{RobotConfig, ScanConfig};
use crate::geometry::Point;

/// The densest planar lidars have a few thousand beams, and depth cameras about a million points.
pub const MOST_BEAMS: usize = 100_000;
pub const MOST_POINTS: usize = 5_000_000;
/// Beyond this many degrees from level, a scan says little about the floor plan.
pub const MOST_TILT: f64 = 45.0;
/// No beam is followed for more than this many metres.
pub const MOST_RANGE: f64 = 100.0;

/// A part of the robot that hides up to this many radians is a post. Its shadow counts as free for this many metres.
const WIDEST_POST: f64 = 0.21;
const CREEPING: f64 = 0.1;

/// The valid readings of a [`Scan`](super::Scan) or a [`Cloud`](super::Cloud), in the frame that its sensor was given in.
#[derive(Clone, Debug)]
pub struct Sweep {
    pub(crate) sensor: Arc<str>,
    /// Several sensors may share one.
    pub(crate) topic: Option<Arc<str>>,
    /// When it began, in seconds, and how long it took.
    pub(crate) stamp: f64,
    pub(super) duration: f64,
    pub(crate) origin: Point,
    pub(super) height: f64,
    /// In order of bearing, this many radians apart where none is missing.
    pub(super) beams: Vec<Beam>,
    pub(super) increment: f64,
    /// The rays behind the beams, column by column.
    pub(super) sightlines: Arc<[Sightline]>,
    /// It shows one plane, as a lidar does, and not every height.
    pub(super) is_planar: bool,
    /// It may miss what is nearer than this many metres.
    pub(super) least_range: f64,
}

/// The floor from the sensor up to `end` is free.
#[derive(Clone, Copy, Debug)]
pub struct Beam {
    pub end: Point,
    pub echo: Echo,
    /// The share of the sweep's duration at which it was fired.
    pub phase: f64,
    /// Of the obstacle at its end. A level lidar's has none: its plane meets that again from any range.
    pub extent: Option<Extent>,
    /// Where its rays begin and end among the sweep's sightlines.
    pub column: [usize; 2],
}

/// What came back along a beam.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Echo {
    /// An obstacle is at its end.
    Obstacle,
    /// Something is at its end or nearer, too close to measure. It may be the robot's own body.
    TooClose,
    /// A part of the robot, by `scan.min_range`.
    Body,
    /// The floor, or something overhead.
    Harmless,
    /// Nothing. Glass and black surfaces give no echo either.
    None,
}

/// Why a scan or a cloud cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ScanFault {
    /// No range can be valid.
    #[error("its range_min is {0} and its range_max {1}")]
    Ranges(f64, f64),
    /// Its beams have no direction.
    #[error("its angle_min is {0} and its angle_increment {1}")]
    Angles(f64, f64),
    /// It has this many readings, and the limit is that.
    #[error("it has {0} readings, over the limit of {1}")]
    TooLarge(usize, usize),
    /// Its plane is too steep.
    #[error("its lidar is more than {MOST_TILT}° from level")]
    Tilted,
    /// Every reading is invalid.
    #[error(
        "it has no valid reading; if this lidar reports no echo as NaN or 0, set scan.dropout_is_free to true"
    )]
    Blind,
}

impl Sweep {
    /// When its last beam was fired.
    pub fn end(&self) -> f64 {
        self.stamp + self.duration.max(0.0)
    }

    /// As having come on `topic`, for a filter that [awaits](crate::control::SafetyFilter::awaiting) that.
    pub fn on_topic(self, topic: &str) -> Self {
        Self { topic: Some(topic.into()), ..self }
    }

    /// Takes out the skew of a sensor that was placed at `start`, and had got to `end` by its last beam.
    pub fn deskewed(self, start: Isometry2<f64>, end: Isometry2<f64>) -> Self {
        let back = start.inverse();
        self.placed(|phase| start.lerp_slerp(&end, phase) * back)
    }

    /// Where, when and by what it was made, which is cheap to keep.
    pub(super) fn without_beams(&self) -> Self {
        Self {
            sensor: self.sensor.clone(),
            topic: None,
            beams: Vec::new(),
            sightlines: Arc::default(),
            ..*self
        }
    }

    /// The rays behind the beam at this index.
    pub(super) fn column(&self, beam: usize) -> Column<'_> {
        let [first, end] = self.beams[beam].column;
        Column { height: self.height, rays: &self.sightlines[first..end] }
    }

    /// With each beam moved by the `motion` for its phase.
    pub(super) fn placed(mut self, motion: impl Fn(f64) -> Isometry2<f64>) -> Self {
        self.beams.iter_mut().for_each(|beam| beam.end = motion(beam.phase) * beam.end);
        Self { origin: motion(0.5) * self.origin, ..self }
    }

    /// In the base frame, with each echo that is too close to measure found to be a hit or the body.
    pub(crate) fn about(mut self, robot: &RobotConfig) -> Self {
        const STEPS: u32 = 16;
        let (origin, is_outside) = (self.origin, |point: &Point| robot.distance_to(*point) > 0.0);
        for beam in self.beams.iter_mut().filter(|beam| beam.echo == Echo::TooClose) {
            // An obstacle is at worst where the beam leaves the body.
            let mut points =
                (1..=STEPS).map(|step| origin.lerp(beam.end, f64::from(step) / f64::from(STEPS)));
            let nearest = points.find(is_outside).filter(|_| is_outside(&beam.end));
            (beam.end, beam.echo) = nearest.map_or((beam.end, Echo::Body), |end| (end, Echo::Obstacle));
        }
        // The robot may creep into the shadow of one of its own posts, and so gets to see the floor there.
        let (reach, most) = (robot.outer_radius() + CREEPING, (WIDEST_POST / self.increment) as usize);
        let runs = self.beams.chunk_by(|a, b| (a.echo == Echo::Body) == (b.echo == Echo::Body));
        let kept = runs.filter(|run| run[0].echo != Echo::Body || run.len() <= most).flatten();
        let lengthened = kept.map(|&beam| match beam.echo {
            Echo::Body => Beam { end: origin + (beam.end - origin).normalize() * reach, ..beam },
            _ => beam,
        });
        Self { beams: lengthened.filter(|beam| beam.end.is_finite()).collect(), ..self }
    }
}

/// The least and the greatest height at which a sensor at `height` hits obstacles on a `floor`.
pub fn obstacle_heights(height: f64, floor: f64, config: &ScanConfig) -> [f64; 2] {
    // A sensor that TF puts at floor level is really somewhat above the floor.
    let lowest = (floor + config.min_height).min(height - config.min_height);
    // A floor that was found too low must not take what is high out of the band.
    [lowest, (floor.max(0.0) + config.max_height).max(height)]
}
