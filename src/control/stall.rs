//! The watchdog on a robot that has a plan and gets nowhere.

use super::stopping::Hazard;
use crate::config::Config;
use crate::geometry::Point;

/// Moving this many metres counts as progress.
const PROGRESS: f64 = 0.15;

/// What follows from a lack of progress.
pub enum Stall {
    /// It has lasted for `follow.patience` and the time of a half turn. This is said once.
    Began,
    /// It has lasted for twice that, for this reason.
    Hopeless(String),
}

#[derive(Clone, Debug, Default)]
pub struct StallWatchdog {
    /// Where the robot last made progress, and the seconds since.
    place: Point,
    seconds: f64,
    /// What has last held it back since then.
    pub hazard: Option<Hazard>,
}

impl StallWatchdog {
    pub fn watch(&mut self, robot: Point, hazard: Option<Hazard>, dt: f64, config: &Config) -> Option<Stall> {
        if robot.distance(self.place) >= PROGRESS {
            *self = Self { place: robot, ..Self::default() };
        }
        // A half turn on the spot is progress too.
        let patience = config.follow.patience + std::f64::consts::PI / config.robot.max_yaw_rate;
        let before = self.seconds;
        (self.seconds, self.hazard) = (before + dt, hazard.or(self.hazard));
        if self.seconds < 2.0 * patience {
            return (before < patience && self.seconds >= patience).then_some(Stall::Began);
        }
        let cause =
            self.hazard.map_or("it does not move as it is told to".into(), |hazard| hazard.to_string());
        Some(Stall::Hopeless(format!(
            "the robot has made no progress at {robot} for {:.0} s: {cause}",
            self.seconds
        )))
    }
}
