//! Notices a robot and a person who each wait for the other.

use nalgebra::Isometry2;

use crate::config::Config;
use crate::geometry::Point;
use crate::perceive::Track;

/// It is a stand-off when the robot has kept within this many metres for this many seconds,
pub const STILL: f64 = 0.12;
const PATIENCE: f64 = 0.8;
/// or this many for a body, which loses more by giving way,
const BODY_PATIENCE: f64 = 1.5;
/// and someone who is slower than this many m/s is within this many metres of it.
const WAITING: f64 = 0.3;
const FACE_TO_FACE: f64 = 0.3;

#[derive(Debug, Default)]
pub struct StandOff {
    /// Where the robot has been, and for how many seconds.
    place: Point,
    seconds: f64,
}

impl StandOff {
    /// Whether the robot should give way now. `tracks` are in the base frame.
    pub fn watch(&mut self, pose: Isometry2<f64>, tracks: &[Track], dt: f64, config: &Config) -> bool {
        // A body that turns on the spot is getting on.
        let (ahead, patience) = if config.heading_matters() {
            (config.robot.outer_radius(), BODY_PATIENCE)
        } else {
            (0.0, PATIENCE)
        };
        let place = pose * Point::new(ahead, 0.0);
        if place.distance(self.place) > STILL {
            *self = Self { place, seconds: 0.0 };
        }
        self.seconds += dt;
        self.seconds > patience && tracks.iter().any(|track| is_waiting(track, config))
    }

    /// Begins to wait anew.
    pub fn restart(&mut self) {
        self.seconds = 0.0;
    }
}

/// Whether `track`, which is in the base frame, stands right at the robot.
pub fn is_waiting(track: &Track, config: &Config) -> bool {
    track.velocity.norm() < WAITING && config.robot.distance_to(track.position) < track.radius + FACE_TO_FACE
}
