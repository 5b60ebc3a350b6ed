//! Beside a Nav2 stack, whose controller drives the robot along the answers to the planning actions.

mod governor;
mod trip;

pub use governor::Governor;

use crate::config::Config;
use crate::map::OccupancyGrid;
use crate::ros::common::parameters::Verdict;

/// The actions that say whether the robot is navigating.
pub const NAVIGATION: [&str; 3] = ["navigate_to_pose", "navigate_through_poses", CONTROLLER];
const CONTROLLER: &str = "follow_path";

/// Where the static map comes from.
pub fn map_topic(config: &Config) -> &'static str {
    if config.nav2.enabled { "global_costmap/costmap" } else { "map" }
}

/// Overrides what `nav2.enabled` decides, and refuses what cannot work with it.
pub fn adapt(config: &mut Config) -> Verdict {
    if !config.nav2.enabled {
        return Ok(());
    }
    if config.nav2.controller_max_speed == 0.0 {
        return Err("nav2.enabled needs nav2.controller_max_speed: the top speed of Nav2's controller in \
                    m/s, such as DWB's max_speed_xy, RPP's desired_linear_vel or MPPI's vx_max"
            .into());
    }
    if !config.map.file.is_empty() {
        return Err("map.file must be empty with nav2.enabled, which plans on the global costmap".into());
    }
    // Lower values are the costmap's own inflation.
    config.map.occupied_threshold = OccupancyGrid::OCCUPIED.into();
    // The costmap has the scans already, and clearing it must clear them.
    config.node.scan_topic.clear();
    Ok(())
}
