//! Plans as they arrive.

use r2r::clearway::msg::{self, WaypointPath};

use crate::geometry::Point;
use crate::model::{Gear, Path, Waypoint};
use crate::ros::common::convert::check_frame;

pub fn read(message: &WaypointPath, map_frame: &str) -> Result<Path, String> {
    check_frame(&message.header, map_frame)?;
    Ok(Path { waypoints: message.waypoints.iter().map(waypoint).collect(), ..Path::default() })
}

fn waypoint(at: &msg::Waypoint) -> Waypoint {
    Waypoint {
        position: Point::new(at.x, at.y),
        yaw: at.yaw,
        distance: at.distance,
        remaining: at.remaining,
        time: at.time,
        curvature: at.curvature,
        clearance: at.clearance,
        speed_limit: at.speed_limit,
        free_left: at.free_left,
        free_right: at.free_right,
        turn_in_place: at.turn_in_place,
        direction: Gear::from(at.direction),
    }
}
