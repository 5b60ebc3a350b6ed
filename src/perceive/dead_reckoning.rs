//! The robot's recent poses, from its velocities alone. Unlike localisation's, they never jump.

use std::collections::VecDeque;

use nalgebra::Isometry2;

use crate::geometry::chord_of_arc;

/// Seconds of history that are kept.
const HISTORY: f64 = 5.0;

/// How a base moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Velocity {
    /// Forwards, in m/s.
    pub linear: f64,
    /// Counter-clockwise, in rad/s.
    pub angular: f64,
}

impl Velocity {
    /// The pose after `seconds` on this arc, relative to the pose before.
    pub fn displacement(self, seconds: f64) -> Isometry2<f64> {
        let turn = self.angular * seconds;
        Isometry2::new(chord_of_arc(0.0, self.linear * seconds, turn), turn)
    }

    /// The velocity this `share` of the way to `other`.
    pub fn lerp(self, other: Self, share: f64) -> Self {
        Self {
            linear: self.linear + (other.linear - self.linear) * share,
            angular: self.angular + (other.angular - self.angular) * share,
        }
    }
}

/// From `time` on, the robot leaves `pose` at `velocity`.
#[derive(Clone, Copy, Debug)]
struct Motion {
    time: f64,
    pose: Isometry2<f64>,
    velocity: Velocity,
}

#[derive(Clone, Debug, Default)]
pub struct DeadReckoning {
    /// Oldest first.
    motions: VecDeque<Motion>,
}

impl DeadReckoning {
    /// From `time` on the robot moves at `velocity`, whatever was expected of that time before.
    pub fn hold(&mut self, time: f64, velocity: Velocity) {
        let mut pose = self.pose_at(time);
        pose.rotation.renormalize_fast();
        self.motions.retain(|motion| (time - HISTORY..time).contains(&motion.time));
        self.motions.push_back(Motion { time, pose, velocity });
    }

    /// The same for a measurement, to which the velocity has changed evenly since the last.
    pub fn measure(&mut self, time: f64, velocity: Velocity) {
        if let Some(last) = self.motions.back_mut().filter(|last| last.time < time) {
            last.velocity = last.velocity.lerp(velocity, 0.5);
        }
        self.hold(time, velocity);
    }

    pub fn pose_at(&self, time: f64) -> Isometry2<f64> {
        let begun = self.motions.partition_point(|motion| motion.time <= time);
        self.motions.get(begun.saturating_sub(1)).map_or_else(Isometry2::identity, |motion| {
            motion.pose * motion.velocity.displacement((time - motion.time).clamp(0.0, HISTORY))
        })
    }

    /// The poses from `time` on, newest first.
    pub fn since(&self, time: f64) -> impl Iterator<Item = Isometry2<f64>> {
        self.motions.iter().rev().take_while(move |motion| motion.time >= time).map(|motion| motion.pose)
    }
}
