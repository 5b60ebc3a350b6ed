//! Plans as they arrive: anyone may publish on the topic, so they are checked before they are driven.

use r2r::clearway::msg::{self, WaypointPath};

use crate::ros::convert::check_frame;
use crate::{Config, Gear, Path, Point, Waypoint};

pub fn read(message: &WaypointPath, config: &Config) -> Result<Path, String> {
    check_frame(&message.header, &config.node.map_frame)?;
    if let Some(index) = message.waypoints.iter().position(|at| !is_sound(at)) {
        return Err(format!("waypoint {index} has a figure that is negative or not finite"));
    }
    if !message.waypoints.is_sorted_by_key(|at| at.distance) {
        return Err("the waypoints' distances do not rise".into());
    }
    let may_reverse = config.robot.allow_reverse && config.heading_matters();
    if !may_reverse && message.waypoints.iter().any(|at| at.direction < 0) {
        return Err(
            "it backs up, which needs robot.allow_reverse, and a footprint or a turning radius".into()
        );
    }
    Ok(Path { waypoints: message.waypoints.iter().map(waypoint).collect(), ..Path::default() })
}

fn is_sound(at: &msg::Waypoint) -> bool {
    let sizes = [at.distance, at.speed_limit, at.free_left, at.free_right];
    [at.x, at.y, at.yaw].iter().chain(&sizes).all(|figure| figure.is_finite())
        && sizes.iter().all(|&size| size >= 0.0)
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
        direction: if at.direction < 0 { Gear::Reverse } else { Gear::Forward },
    }
}
