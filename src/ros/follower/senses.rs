//! What the robot knows of itself and its surroundings, and whether that is fresh enough to drive by.

use std::time::Duration;

use nalgebra::Isometry2;
use r2r::nav_msgs::msg::Odometry;
use r2r::sensor_msgs::msg::LaserScan;
use r2r::tf2_msgs::msg::TFMessage;

use crate::config::{Config, NodeConfig};
use crate::control::{MissingInput, SafetyFilter, Velocity};
use crate::ros::convert::since_epoch;
use crate::ros::scans::Scans;
use crate::ros::tf::{Frames, TfError};

pub struct Senses {
    pub filter: SafetyFilter,
    frames: Frames,
    scans: Scans,
}

impl Senses {
    pub fn new(config: &Config) -> Self {
        let filter =
            if config.node.scan_topic.is_empty() { SafetyFilter::blind() } else { SafetyFilter::default() };
        Self { filter, frames: Frames::new(), scans: Scans::default() }
    }

    /// A bad transform is left out, so that the robot's pose goes stale.
    pub fn locate(&mut self, message: &TFMessage, is_static: bool) {
        for transform in &message.transforms {
            drop(self.frames.insert(transform, is_static));
        }
    }

    pub fn measure(&mut self, Odometry { header, twist, .. }: &Odometry, now: Duration, config: &Config) {
        let velocity = Velocity { linear: twist.twist.linear.x, angular: twist.twist.angular.z };
        self.filter.measure(since_epoch(&header.stamp).as_secs_f64(), velocity, now.as_secs_f64(), config);
    }

    pub fn see(&mut self, scan: LaserScan) {
        self.scans.push(scan);
    }

    /// Gives the filter the scans that have arrived.
    pub fn place_scans(&mut self, now: Duration, config: &Config) {
        for (lidar, stamp, scan) in self.scans.placed(&self.frames, &config.node.base_frame, config, now) {
            // Placing it has checked it.
            drop(self.filter.observe(&lidar, stamp.as_secs_f64(), &scan, config));
        }
    }

    /// The robot's pose, or which input is missing or stale.
    pub fn pose(&self, now: Duration, config: &Config) -> Result<Isometry2<f64>, String> {
        let node = NodeConfig { tf_max_age: config.follow.input_timeout, ..config.node.clone() };
        let pose = self.frames.robot(&node, now).map_err(|error| match error {
            TfError::Stale { age, .. } => {
                MissingInput::Stale { input: "the robot's transform".into(), age }.to_string()
            }
            other => other.to_string(),
        })?;
        self.filter.inputs(now.as_secs_f64(), config).map_err(|missing| match self.scans.fault() {
            Some(fault) => format!("{missing}; {fault}"),
            None => missing.to_string(),
        })?;
        Ok(Isometry2::new(pose.position.coords, pose.yaw.unwrap_or_default()))
    }
}
