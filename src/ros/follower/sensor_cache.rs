//! Transforms and scans, kept until the next step of control.

use std::time::Duration;

use nalgebra::Isometry2;
use r2r::tf2_msgs::msg::TFMessage;

use crate::control::MissingInput;
use crate::io::{NodeConfig, NodeSettings};
use crate::perceive::Sweep;
use crate::ros::common::scan_buffer::ScanBuffer;
use crate::ros::common::tf::{TfBuffer, TfError};

pub struct SensorCache {
    frames: TfBuffer,
    pub scans: ScanBuffer,
}

impl SensorCache {
    pub fn new() -> Self {
        Self { frames: TfBuffer::new(), scans: ScanBuffer::default() }
    }

    /// A bad transform is left out, so that the robot's pose goes stale.
    pub fn insert_transforms(&mut self, message: &TFMessage, is_static: bool) {
        for transform in &message.transforms {
            drop(self.frames.insert(transform, is_static));
        }
    }

    /// The scans that have arrived, in the base frame.
    pub fn take_sweeps(&mut self, settings: &NodeSettings, now: Duration) -> Vec<Sweep> {
        self.scans.take_sweeps(&self.frames, &settings.node.base_frame, settings, now)
    }

    /// In the map frame, unless it is missing or stale.
    pub fn robot_pose(&self, settings: &NodeSettings, now: Duration) -> Result<Isometry2<f64>, String> {
        let node = NodeConfig { tf_max_age: settings.config.follow.input_timeout, ..settings.node.clone() };
        match self.frames.robot(&node, now) {
            Ok(pose) => Ok(Isometry2::new(pose.position.coords, pose.yaw.unwrap_or_default())),
            Err(TfError::Stale { age, .. }) => Err(MissingInput::stale_pose(age).to_string()),
            Err(other) => Err(other.to_string()),
        }
    }
}
