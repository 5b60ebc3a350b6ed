//! What a graph file says of itself.

use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::map::Frame;

/// Raised when a field changes its meaning or goes.
pub const FORMAT_VERSION: u32 = 1;
/// No larger file is read, or written.
pub const MAX_MEGABYTES: u64 = 200;

/// The map and the robot that a file was made for.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct BuiltFor {
    /// What every edge keeps from every obstacle.
    clearance: f64,
    resolution: f64,
    width: i32,
    height: i32,
}

impl BuiltFor {
    pub fn new(frame: &Frame, config: &Config) -> Self {
        Self {
            clearance: config.inflation_radius(),
            resolution: frame.resolution(),
            width: frame.width(),
            height: frame.height(),
        }
    }
}

impl std::fmt::Display for BuiltFor {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { width, height, .. } = self;
        let (needed, resolution) = (self.clearance as f32, self.resolution as f32);
        write!(f, "{needed} m of clearance on {width} × {height} cells of {resolution} m")
    }
}

/// A frame's name without a leading slash, which tf2 does not take.
pub fn frame_name(frame: &str) -> &str {
    frame.trim_start_matches('/')
}
