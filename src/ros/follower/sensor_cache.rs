//! Transforms and scans, kept until the next step of control.

use nalgebra::Isometry2;
use r2r::tf2_msgs::msg::TFMessage;

use crate::control::MissingInput;
use crate::io::{NodeConfig, NodeSettings};
use crate::ros::common::scans::Scans;
use crate::ros::common::tf::{TfBuffer, TfError};
use crate::runtime::Supervisor;

pub struct SensorCache {
    frames: TfBuffer,
    pub scans: Scans,
}

impl SensorCache {
    pub fn new() -> Self {
        Self { frames: TfBuffer::new(), scans: Scans::default() }
    }

    /// A bad transform is left out, so that the robot's pose goes stale.
    pub fn insert_transforms(&mut self, message: &TFMessage, is_static: bool) {
        for transform in &message.transforms {
            drop(self.frames.insert(transform, is_static));
        }
    }

    /// Gives `supervisor` the scans that have arrived and the robot's pose, for one step of control.
    pub fn step(&mut self, supervisor: &mut Supervisor, settings: &NodeSettings) {
        let (config, now) = (&settings.config, supervisor.now());
        for sweep in self.scans.placed(&self.frames, &settings.node.base_frame, settings, now) {
            supervisor.on_sweep(sweep, config);
        }
        let node = NodeConfig { tf_max_age: config.follow.input_timeout, ..settings.node.clone() };
        let pose = match self.frames.robot(&node, now) {
            Ok(pose) => Ok(Isometry2::new(pose.position.coords, pose.yaw.unwrap_or_default())),
            Err(TfError::Stale { age, .. }) => {
                Err(MissingInput::Stale { input: "the robot's transform".into(), age }.to_string())
            }
            Err(other) => Err(other.to_string()),
        };
        supervisor.step(pose, self.scans.fault(), config);
    }
}
