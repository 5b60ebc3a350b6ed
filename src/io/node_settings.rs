//! The parameters that the ROS nodes add to the core's. Their files serve the command line too.

use crate::config::{Config, ConfigError, Parameter, Setting, Table, Value, parameters};
use crate::map::OccupancyGrid;
use crate::runtime::Controller;

parameters! {
    /// All that a node's parameter file can set.
    struct NodeSettings extends config: Config where {
        /// ROS's own parameter.
        use_sim_time: bool = false;
    }
    /// The follower node.
    follow: FollowerNodeConfig {
        /// Whether `cmd_vel` is a TwistStamped. Otherwise it is a Twist.
        stamped: bool = false;
    }
    /// The ROS node. The command line does not use these.
    node: NodeConfig {
        /// The frame of the map and of every plan.
        map_frame: String = "map".into();
        /// The frame at the centre of the robot.
        base_frame: String = "base_link".into();
        /// How long a request waits for a map or a transform before it fails.
        wait: f64 = 2.0, "s", 0.0..=600.0;
        /// The robot's pose counts as lost when its newest transform is older than this.
        tf_max_age: f64 = 2.0, "s", 0.01..=3600.0;
        /// The LaserScan topic for live obstacles. Empty turns them off.
        scan_topic: String = "scan".into();
        /// The PointCloud2 topic of a depth camera or a 3D lidar, if there is one.
        cloud_topic: String = String::new();
        /// An older scan is not used, and diagnostics warn when there is no newer one.
        scan_max_age: f64 = 1.0, "s", 0.01..=3600.0;
        /// The info topic of a Nav2 keep-out filter. When set, nothing is planned without its mask.
        keepout_info_topic: String = String::new();
        /// The info topic of a Nav2 speed filter. When set, nothing is planned without its mask.
        speed_info_topic: String = String::new();
        /// How often the robot's progress is checked and `speed_limit` is sent.
        follow_rate: f64 = 10.0, "Hz", 1.0..=100.0;
        /// How long the robot takes to act on `speed_limit`, which is sent that much early.
        reaction_time: f64 = crate::runtime::Mission::REACTION_TIME, "s", 0.0..=10.0;
    }
    /// Snapshots for `clearway replay`, which the node and the planner plugin keep.
    snapshots: SnapshotsConfig {
        /// The folder for snapshots. Unset, it is `clearway/snapshots` under `ROS_HOME`.
        folder: String = String::new();
        /// How many snapshots of failures are kept, and how many that were asked for. At 0 no failure is saved.
        keep: i64 = 5, "", 0.0..=1000.0;
        /// The most disk space for snapshots of failures, and again for those that were asked for. The oldest go first.
        max_megabytes: f64 = 50.0, "MB", 0.01..=10000.0;
        /// Each time that this is set to true, the plugin saves its newest plan. The node has `~/save_snapshot`.
        save_now: bool = false;
    }
    /// The node beside a Nav2 stack.
    nav2: Nav2Config {
        /// Plan on Nav2's global costmap, and leave goals and driving to Nav2.
        enabled: bool = false;
        /// The top speed of Nav2's controller. The node needs it; the plugin only if it cannot read it.
        controller_max_speed: f64 = 0.0, "m/s", 0.0..=50.0;
        /// Clearway sends the controller no lower limit, lest it trip the progress checker, except 0.001 m/s to stop the robot before a closure.
        least_speed_limit: f64 = 0.1, "m/s", 0.0..=50.0;
        /// Within this distance of the goal the controller scales any limit down, as RPP does, so Clearway's is raised to match.
        approach_scaling_distance: f64 = 0.0, "m", 0.0..=100.0;
        /// How long a request that found no way waits for a newer costmap to try again on.
        costmap_wait: f64 = 3.0, "s", 0.0..=600.0;
        /// Nothing is planned on a costmap that has been silent for this long, and for three of its periods.
        costmap_timeout: f64 = 5.0, "s", 0.1..=86400.0;
        /// The global costmap's `footprint_padding`, which is taken off the body that it publishes.
        footprint_padding: f64 = 0.01, "m", 0.0..=10.0;
        /// Whether the keep-out mask is that of a filter in the global costmap, and is off while that is.
        keepout_filter: bool = false;
    }
}

impl NodeSettings {
    /// Checks every rule, and tells the core the map's frame. Call it after a batch of changes.
    pub fn checked(mut self) -> Result<Self, ConfigError> {
        self.check_ranges()?;
        self.config.validate()?;
        for (file, topic, names) in [
            (
                &self.config.map.keepout_file,
                &self.node.keepout_info_topic,
                "map.keepout_file and node.keepout_info_topic",
            ),
            (
                &self.config.map.speed_mask_file,
                &self.node.speed_info_topic,
                "map.speed_mask_file and node.speed_info_topic",
            ),
        ] {
            if !file.is_empty() && !topic.is_empty() {
                return Err(ConfigError::Conflict(format!(
                    "{names} are both set, but a mask has one source"
                )));
            }
        }
        self.config.map_frame.clone_from(&self.node.map_frame);
        Ok(self)
    }

    /// Overrides what `nav2.enabled` decides, and refuses what cannot work with it.
    pub fn adapt_to_nav2(&mut self) -> Result<(), String> {
        if !self.nav2.enabled {
            return Ok(());
        }
        if self.nav2.controller_max_speed == 0.0 {
            return Err(
                "nav2.enabled needs nav2.controller_max_speed: the top speed of Nav2's controller in \
                        m/s, such as DWB's max_speed_xy, RPP's desired_linear_vel or MPPI's vx_max"
                    .into(),
            );
        }
        if !self.config.map.file.is_empty() {
            return Err("map.file must be empty with nav2.enabled, which plans on the global costmap".into());
        }
        self.plan_on_costmap();
        // The costmap has the scans already, and clearing it must clear them.
        self.node.scan_topic.clear();
        self.node.cloud_topic.clear();
        Ok(())
    }

    /// What obeys the speed limits.
    pub(crate) fn controller(&self) -> Controller {
        let (reaction_time, least_limit) = (self.node.reaction_time, self.nav2.least_speed_limit);
        let (max_speed, scaling_distance) =
            (self.config.controller_speed, self.nav2.approach_scaling_distance);
        Controller { reaction_time, max_speed, has_limits: false, least_limit, scaling_distance }
    }

    /// Tells the core that its map is a costmap, and that Nav2's controller drives.
    pub(crate) fn plan_on_costmap(&mut self) {
        let config = &mut self.config;
        (config.is_costmap, config.map.occupied_threshold) = (true, OccupancyGrid::OCCUPIED.into());
        config.controller_speed = Some(self.nav2.controller_max_speed).filter(|&speed| speed > 0.0);
    }
}
