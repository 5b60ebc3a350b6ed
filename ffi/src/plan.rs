//! A plan and its waypoints, as `clearway/WaypointPath` has them.

use std::ffi::{CString, c_char};

use clearway::{Gear, Path, Point, Waypoint};

use crate::values::c_text;

/// The fields mean what they do in msg/Waypoint.msg.
#[repr(C)]
pub struct ClearwayWaypoint {
    pub x: f64,
    pub y: f64,
    pub yaw: f64,
    pub distance: f64,
    pub remaining: f64,
    pub time: f64,
    pub curvature: f64,
    pub clearance: f64,
    pub speed_limit: f64,
    pub free_left: f64,
    pub free_right: f64,
    pub turn_in_place: bool,
    pub direction: i8,
}

/// The fields mean what they do in msg/WaypointPath.msg.
#[repr(C)]
pub struct ClearwayPlan {
    pub status: *const c_char,
    pub message: *const c_char,
    pub length: f64,
    pub duration: f64,
    pub min_clearance: f64,
    pub goal_offset: f64,
    pub via_offset: f64,
    pub escape_length: f64,
    pub waypoints: *const ClearwayWaypoint,
    pub count: usize,
}

/// A plan with all that it points to. C sees only its first field.
#[repr(C)]
pub struct OwnedPlan {
    pub plan: ClearwayPlan,
    _parts: ([CString; 2], Vec<ClearwayWaypoint>),
}

impl OwnedPlan {
    pub fn of(path: &Path) -> Self {
        Self::new(path, "ok", &path.notes().join("; "))
    }

    pub fn new(path: &Path, status: &str, message: &str) -> Self {
        let (texts, waypoints) =
            ([status, message].map(c_text), Vec::from_iter(path.waypoints.iter().map(ClearwayWaypoint::of)));
        let plan = ClearwayPlan {
            status: texts[0].as_ptr(),
            message: texts[1].as_ptr(),
            length: path.length,
            duration: path.duration,
            min_clearance: path.min_clearance,
            goal_offset: path.goal_offset,
            via_offset: path.via_offset,
            escape_length: path.escape_length,
            waypoints: waypoints.as_ptr(),
            count: waypoints.len(),
        };
        Self { plan, _parts: (texts, waypoints) }
    }
}

impl ClearwayWaypoint {
    fn of(waypoint: &Waypoint) -> Self {
        let Waypoint {
            yaw,
            distance,
            remaining,
            time,
            curvature,
            clearance,
            speed_limit,
            free_left,
            free_right,
            turn_in_place,
            ..
        } = *waypoint;
        let (x, y, direction) = (waypoint.position.x, waypoint.position.y, waypoint.direction.into());
        Self {
            x,
            y,
            yaw,
            distance,
            remaining,
            time,
            curvature,
            clearance,
            speed_limit,
            free_left,
            free_right,
            turn_in_place,
            direction,
        }
    }

    /// With all that a follower needs.
    pub fn read(&self) -> Waypoint {
        let Self {
            yaw, distance, time, clearance, speed_limit, free_left, free_right, turn_in_place, ..
        } = *self;
        let (position, direction) = (Point::new(self.x, self.y), Gear::from(self.direction));
        Waypoint {
            position,
            yaw,
            distance,
            time,
            clearance,
            speed_limit,
            free_left,
            free_right,
            turn_in_place,
            direction,
            ..Waypoint::default()
        }
    }
}

/// Frees what `clearway_planner_plan` gave. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_plan_destroy(plan: *mut ClearwayPlan) {
    if !plan.is_null() {
        drop(unsafe { Box::from_raw(plan.cast::<OwnedPlan>()) });
    }
}
