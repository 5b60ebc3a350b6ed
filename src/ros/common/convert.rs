//! Between Clearway's types and ROS messages.

use std::time::Duration;

use nalgebra::{Quaternion, UnitQuaternion, Vector3};
use r2r::builtin_interfaces::msg::{self as builtin, Time};
use r2r::clearway::msg as own;
use r2r::geometry_msgs::msg as geometry;
use r2r::nav_msgs::msg as nav;
use r2r::std_msgs::msg::Header;

use crate::certify::Plan;
use crate::geometry::{Planar, Point};
use crate::map::{Frame, GridError, OccupancyGrid};
use crate::model::{Blockage, ScheduledOperation, Status, Step, Waypoint};
use crate::nav2::costmap::decimal;
use crate::runtime::Answer;

/// A frame's name without the leading slash that ROS 1 habits add.
pub fn frame_name(frame_id: &str) -> &str {
    frame_id.trim_start_matches('/')
}

/// Refuses a header that names a frame other than the map's.
pub fn check_frame(header: &Header, map_frame: &str) -> Result<(), String> {
    let frame = frame_name(&header.frame_id);
    if frame.is_empty() || frame == frame_name(map_frame) {
        return Ok(());
    }
    Err(format!("header.frame_id is {frame}, but node.map_frame is {map_frame}"))
}

/// The time since the clock's zero, or zero for a stamp before it.
pub fn since_epoch(stamp: &Time) -> Duration {
    u64::try_from(stamp.sec).map_or(Duration::ZERO, |seconds| Duration::new(seconds, stamp.nanosec))
}

pub fn duration_message(duration: Duration) -> builtin::Duration {
    let sec = duration.as_secs().try_into().unwrap_or(i32::MAX);
    builtin::Duration { sec, nanosec: duration.subsec_nanos() }
}

/// The rotation of a quaternion of any length. An all-zero one has none, and means any heading.
pub fn rotation(&geometry::Quaternion { x, y, z, w }: &geometry::Quaternion) -> Option<UnitQuaternion<f64>> {
    let raw = Quaternion::new(w, x, y, z);
    // Scaled first, so that its norm cannot overflow.
    ([x, y, z, w] != [0.0; 4]).then(|| UnitQuaternion::from_quaternion(raw / raw.coords.amax()))
}

/// Where `rotation` points the x axis, seen from above.
pub fn yaw(rotation: UnitQuaternion<f64>) -> f64 {
    (rotation * Vector3::x()).xy().heading()
}

pub fn pose(at: Point, yaw: f64) -> geometry::Pose {
    let turn = UnitQuaternion::from_axis_angle(&Vector3::z_axis(), yaw);
    geometry::Pose {
        position: geometry::Point { x: at.x, y: at.y, z: 0.0 },
        orientation: geometry::Quaternion { x: 0.0, y: 0.0, z: turn.k, w: turn.w },
    }
}

pub fn grid(nav::OccupancyGrid { info, data, .. }: nav::OccupancyGrid) -> Result<OccupancyGrid, GridError> {
    let resolution = decimal(info.resolution);
    let origin = Point::new(info.origin.position.x, info.origin.position.y);
    let yaw = rotation(&info.origin.orientation).map_or(0.0, yaw);
    OccupancyGrid::new(Frame::new(info.width.into(), info.height.into(), resolution, origin, yaw)?, data)
}

pub fn grid_message(header: Header, grid: &OccupancyGrid) -> nav::OccupancyGrid {
    let frame = grid.frame();
    let info = nav::MapMetaData {
        map_load_time: header.stamp.clone(),
        resolution: frame.resolution() as f32,
        width: frame.width() as u32,
        height: frame.height() as u32,
        origin: pose(frame.origin(), frame.yaw()),
    };
    nav::OccupancyGrid { header, info, data: grid.data().to_vec() }
}

/// The poses of `plan`, or none.
pub fn path_message(header: Header, plan: Option<&Plan>) -> nav::Path {
    let stamped = |waypoint: &Waypoint| geometry::PoseStamped {
        header: header.clone(),
        pose: pose(waypoint.position, waypoint.yaw),
    };
    let poses = plan.iter().flat_map(|plan| &plan.waypoints).map(stamped).collect();
    nav::Path { header, poses }
}

pub fn waypoints_message(header: Header, goal_id: u64, answer: &Answer) -> own::WaypointPath {
    let planning_time = answer.planning_time.as_secs_f64();
    match &answer.outcome {
        Ok(plan) => own::WaypointPath {
            header,
            goal_id,
            status: Status::Ok.to_string(),
            message: plan.notes().join("; "),
            length: plan.length,
            duration: plan.duration,
            min_clearance: plan.min_clearance,
            planning_time,
            goal_offset: plan.goal_offset,
            via_offset: plan.via_offset,
            escape_length: plan.escape_length,
            waypoints: plan.waypoints.iter().map(waypoint_message).collect(),
            steps: plan.steps.iter().map(step_message).collect(),
            ..Default::default()
        },
        Err(error) => own::WaypointPath {
            header,
            goal_id,
            status: error.status(),
            message: error.to_string(),
            planning_time,
            ..error.blockage().map(blockage_message).unwrap_or_default()
        },
    }
}

fn blockage_message(Blockage { by, at, pinch, .. }: Blockage) -> own::WaypointPath {
    own::WaypointPath {
        blocked_by: by.kind().into(),
        blocker_name: by.name().unwrap_or_default().into(),
        blocked_at: pose(at, 0.0).position,
        pinch_width: pinch.map_or(0.0, |pinch| pinch.width),
        ..Default::default()
    }
}

fn step_message(step: &Step) -> own::Step {
    own::Step {
        text: step.to_string(),
        road: step.road,
        road_name: step.road_name.clone().unwrap_or_default(),
        length: step.length,
        then: step.then.to_string(),
        junction: step.junction.map_or(-1, i64::from),
        junction_name: step.junction_name.clone().unwrap_or_default(),
        operations: step.operations.iter().map(operation_message).collect(),
    }
}

fn operation_message(ScheduledOperation { distance, operation }: &ScheduledOperation) -> own::Operation {
    own::Operation {
        distance: *distance,
        name: operation.name.clone(),
        type_: operation.kind.clone(),
        trigger: operation.trigger.to_string(),
        metadata: serde_json::Value::from(operation.metadata.clone()).to_string(),
    }
}

fn waypoint_message(waypoint: &Waypoint) -> own::Waypoint {
    own::Waypoint {
        x: waypoint.position.x,
        y: waypoint.position.y,
        yaw: waypoint.yaw,
        distance: waypoint.distance,
        remaining: waypoint.remaining,
        time: waypoint.time,
        curvature: waypoint.curvature,
        clearance: waypoint.clearance,
        speed_limit: waypoint.speed_limit,
        free_left: waypoint.free_left,
        free_right: waypoint.free_right,
        turn_in_place: waypoint.turn_in_place,
        direction: waypoint.direction.into(),
    }
}
