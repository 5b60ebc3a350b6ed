//! What a local planner is given, and what it gives back.

use std::fmt::Debug;

use nalgebra::Isometry2;

use super::leg::{Run, Station};
use crate::config::Config;
use crate::geometry::{Planar, Point};
use crate::perceive::{Track, Velocity};

/// Steers along one run of a plan. It can only propose: the safety filter has the last word.
pub trait LocalPlanner: Debug + Send {
    /// Whether it allows for a footprint, a turning radius and reversing. If not, the path tracker drives such a robot.
    fn serves_bodies(&self) -> bool {
        false
    }

    fn propose(&mut self, situation: &Situation) -> Proposal;
}

/// One step of control.
pub struct Situation<'a> {
    pub run: &'a Run,
    /// Of the base, in the map frame.
    pub pose: Isometry2<f64>,
    /// As odometry measures it.
    pub velocity: Velocity,
    /// The last command. Odometry lags, so by it alone the robot would never speed up at the full rate.
    pub command: Velocity,
    /// In the base frame: the hits on what stands, and what moves.
    pub hits: &'a [Point],
    pub tracks: &'a [Track],
    /// Seconds since the last command.
    pub dt: f64,
    pub config: &'a Config,
}

/// What a local planner would like the robot to do.
#[derive(Default)]
pub struct Proposal {
    /// Radians from the way that the robot travels to the way that it should. If that is far, it stops and turns.
    pub bearing: f64,
    /// Best first. With none, the robot brakes.
    pub velocities: Vec<Velocity>,
}

impl Situation<'_> {
    /// The place this many metres `ahead` on the path, in the base frame.
    pub fn station(&self, ahead: f64) -> Station {
        let station = self.run.station(ahead);
        let tangent = self.pose.inverse_transform_vector(&station.tangent);
        Station { position: station.position.relative_to(&self.pose), tangent, ..station }
    }

    /// The most speed that the plan and the robot allow now.
    pub fn top_speed(&self) -> f64 {
        self.run.top_speed(self.run.remaining(), self.config).min(self.config.robot.max_speed)
    }

    /// Pure pursuit: along the arc through `point`, which is in the base frame, at `speed` or else braking.
    pub fn pursue(&self, point: Point, speed: f64) -> Proposal {
        let curvature = 2.0 * point.y / point.coords.norm_squared();
        let velocities = [speed, 0.0].map(|speed| self.on_arc(speed, curvature)).into();
        Proposal { bearing: point.coords.heading(), velocities }
    }

    /// The velocity nearest to `speed` that this step can reach on an arc of this `curvature`.
    pub fn on_arc(&self, speed: f64, curvature: f64) -> Velocity {
        let (robot, sign) = (&self.config.robot, self.run.sign());
        let (now, sharpest) = (self.command.linear * sign, robot.min_turning_radius.recip());
        let curvature = curvature.max(-sharpest).min(sharpest);
        let speed = speed.min(robot.max_yaw_rate / curvature.abs()).min(now + robot.max_accel * self.dt);
        let speed = speed.max(now - robot.max_decel * self.dt).max(0.0);
        Velocity { linear: speed * sign, angular: speed * curvature }
    }
}
