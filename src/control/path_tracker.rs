//! Holds a robot to the very poses that were planned.
//!
//! It steers by the path's own curvature and corrects what error remains, so it cuts no bend.

use super::local_planner::{LocalPlanner, Proposal, Situation};
use crate::geometry::{Planar, Point};

/// An error dies away over this many metres, plus the distance covered in this many seconds.
const SETTLING_DISTANCE: f64 = 0.2;
const SETTLING_TIME: f64 = 0.4;
/// The path's curvature is averaged over this many metres, plus the distance covered while reacting.
const PREVIEW: f64 = 0.02;

#[derive(Debug)]
pub struct PathTracker;

impl LocalPlanner for PathTracker {
    fn propose(&mut self, situation: &Situation) -> Proposal {
        let (run, here, speed) = (situation.run, situation.station(0.0), situation.command.linear.abs());
        let (cross_track_error, heading_error) =
            (here.offset_of(Point::ORIGIN), -(here.tangent * run.sign()).heading());
        // Feedback of the fixed axle, critically damped.
        let settling = SETTLING_DISTANCE + SETTLING_TIME * speed;
        let correction = -2.0 / settling * (heading_error + (cross_track_error / (2.0 * settling)).atan());
        let curvature = run.curvature(PREVIEW + speed * situation.config.follow.reaction_time) + correction;
        Proposal {
            bearing: -heading_error,
            velocities: vec![situation.on_arc(situation.top_speed(), curvature)],
        }
    }
}
