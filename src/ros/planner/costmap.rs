//! What the global costmap's topics show beyond its cells: that it lives, its body, and its keep-out filter.

use std::time::Duration;

use nalgebra::Isometry2;
use r2r::geometry_msgs::msg::{PolygonStamped, PoseStamped};

use crate::geometry::Point;
use crate::io::NodeSettings;
use crate::nav2::costmap::Watchdog;
use crate::nav2::{Body, BodyWatch, KeepoutToggle};
use crate::ros::common::convert::{self, check_frame};
use crate::ros::common::footprints::refusal;
use crate::ros::common::tf::TfBuffer;
use crate::runtime::PlanError;

/// Beyond this many metres from the origin, a message's floats are too coarse to show an outline.
const FARTHEST: f64 = 1000.0;

#[derive(Default)]
pub struct Costmap {
    pub watchdog: Watchdog,
    pub keepout: KeepoutToggle,
    body: BodyWatch,
}

impl Costmap {
    /// Refuses a costmap that has fallen silent. A map of any other kind may.
    pub fn check(&self, NodeSettings { nav2, .. }: &NodeSettings, now: Duration) -> Result<(), PlanError> {
        if nav2.enabled { self.watchdog.check(now, nav2.costmap_timeout) } else { Ok(()) }
    }

    /// The body in a `message` of `published_footprint`, if that is new. It is drawn at the robot's pose.
    pub fn new_body(
        &mut self,
        message: &PolygonStamped,
        frames: &TfBuffer,
        NodeSettings { config, node, nav2, .. }: &NodeSettings,
        now: Duration,
    ) -> Option<Result<Body, String>> {
        check_frame(&message.header, &node.map_frame).ok()?;
        let mut base =
            PoseStamped { header: message.header.clone(), pose: convert::pose(Point::ORIGIN, 0.0) };
        base.header.frame_id.clone_from(&node.base_frame);
        let robot = frames.place(&base, node, now).ok().filter(|at| at.position.coords.norm() < FARTHEST)?;
        let pose = Isometry2::new(robot.position.coords, robot.yaw?);
        let corners =
            message.polygon.points.iter().map(|at| Point::new(at.x.into(), at.y.into()).relative_to(&pose));
        Some(
            self.body.hear(&Vec::from_iter(corners), nav2.footprint_padding, &config.robot)?.map_err(refusal),
        )
    }
}
