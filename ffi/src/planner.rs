//! The planner.

use std::ffi::{c_char, c_void};

use clearway::Request;
use clearway::map::OccupancyGrid;
use clearway::nav2::{FilterInfo, GlobalCostmap, PlannerPlugin};
use clearway::runtime::{ForeignLimit, MaskKind, Nav2Action};

use crate::callbacks::ClearwayCallbacks;
use crate::parameters::ClearwaySettings;
use crate::plan::{ClearwayPlan, OwnedPlan};
use crate::result::{ClearwayResult, Error, bad, guarded};
use crate::values::{
    ClearwayCostmap, ClearwayGrid, ClearwayPoint, ClearwayPose, given, list, stamp, text, time, wanted,
};

/// A planner, with its own threads.
pub struct ClearwayPlanner(PlannerPlugin);

#[repr(C)]
pub struct ClearwayRequest {
    pub start: ClearwayPose,
    pub goal: ClearwayPose,
    /// Points to pass through on the way, in order.
    pub via: *const ClearwayPoint,
    pub via_count: usize,
    /// It starts where the last plan ended, and is to join that without a kink.
    pub is_next_leg: bool,
    /// It may be null. It is polled on the calling thread, with `context`.
    pub is_cancelled: Option<unsafe extern "C" fn(context: *mut c_void) -> bool>,
    pub context: *mut c_void,
}

/// The mask of a costmap filter, with the fields of its `nav2_msgs/CostmapFilterInfo`.
#[repr(C)]
pub struct ClearwayMask {
    /// The bytes of a `nav_msgs/OccupancyGrid`.
    pub grid: ClearwayGrid,
    pub is_speed: bool,
    pub filter_type: u8,
    pub base: f32,
    pub multiplier: f32,
}

unsafe fn with(
    planner: *const ClearwayPlanner,
    call: impl FnOnce(&PlannerPlugin) -> Result<(), Error>,
) -> ClearwayResult {
    guarded(|| call(&unsafe { given(planner, "planner") }?.0))
}

/// Creates a planner with those `settings` that begin with `name` and a dot, as in a Nav2 server.
/// If it `is_in_nav2`, its first plan waits a little for `clearway_planner_set_controller`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_planner_create(
    name: *const c_char,
    settings: ClearwaySettings,
    is_in_nav2: bool,
    callbacks: ClearwayCallbacks,
    planner: *mut *mut ClearwayPlanner,
) -> ClearwayResult {
    guarded(|| {
        let (planner, name, server) =
            unsafe { (wanted(planner, "planner")?, text(name, "name")?, settings.read("planner_server")?) };
        let plugin = PlannerPlugin::new(&server, name, is_in_nav2, move |output| callbacks.output(output));
        *planner = Box::into_raw(Box::new(ClearwayPlanner(plugin.map_err(bad)?)));
        Ok(())
    })
}

/// Frees `planner`, and joins its threads. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_planner_destroy(planner: *mut ClearwayPlanner) {
    if !planner.is_null() {
        guarded(|| {
            drop(unsafe { Box::from_raw(planner) });
            Ok(())
        });
    }
}

/// Sets all of `changes`, or none. Their names are as in the manual.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_planner_set_parameters(
    planner: *const ClearwayPlanner,
    changes: ClearwaySettings,
) -> ClearwayResult {
    unsafe { with(planner, |planner| planner.set_parameters(&changes.read("")?).map_err(bad)) }
}

/// Takes the top speed and the turning radius from all the parameters of Nav2's controller_server.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_planner_set_controller(
    planner: *const ClearwayPlanner,
    settings: ClearwaySettings,
) -> ClearwayResult {
    unsafe {
        with(planner, |planner| planner.on_controller(&settings.read("controller_server")?).map_err(bad))
    }
}

/// Copies the map and the body for the plans to come. A filter that is enabled needs its mask.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_planner_set_costmap(
    planner: *const ClearwayPlanner,
    costmap: *const ClearwayCostmap,
    has_keepout_filter: bool,
    has_speed_filter: bool,
) -> ClearwayResult {
    let filters =
        [has_keepout_filter.then_some(MaskKind::Keepout), has_speed_filter.then_some(MaskKind::Speed)];
    let filters = filters.into_iter().flatten().collect();
    unsafe {
        with(planner, |planner| {
            let (grid, body) = given(costmap, "costmap")?.read()?;
            planner.on_costmap(GlobalCostmap { grid, body, filters }).map_err(bad)
        })
    }
}

/// Copies the mask of a filter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_planner_set_mask(
    planner: *const ClearwayPlanner,
    mask: *const ClearwayMask,
) -> ClearwayResult {
    unsafe {
        with(planner, |planner| {
            let ClearwayMask { ref grid, is_speed, filter_type, base, multiplier } = *given(mask, "mask")?;
            let (frame, cells) = grid.read()?;
            let grid = OccupancyGrid::new(frame, cells.iter().map(|byte| byte.cast_signed()).collect())
                .map_err(bad)?;
            let kind = if is_speed { MaskKind::Speed } else { MaskKind::Keepout };
            planner.on_mask(kind, FilterInfo { filter_type, base, multiplier }, grid).map_err(bad)
        })
    }
}

/// Plans, and gives a `plan` for `clearway_plan_destroy`. The next leg of a route has only its own waypoints,
/// with the figures of the whole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_planner_plan(
    planner: *const ClearwayPlanner,
    request: *const ClearwayRequest,
    plan: *mut *mut ClearwayPlan,
) -> ClearwayResult {
    unsafe {
        with(planner, |planner| {
            let (plan, asked) = (wanted(plan, "plan")?, given(request, "request")?);
            let via = list(asked.via, asked.via_count, "via")?.iter().map(|at| at.read().into()).collect();
            let request = Request { via, ..Request::new(asked.start.read(), asked.goal.read()) };
            let path = planner.plan(request, asked.is_next_leg, || {
                asked.is_cancelled.is_some_and(|poll| poll(asked.context))
            })?;
            *plan = Box::into_raw(Box::new(OwnedPlan::of(&path))).cast();
            Ok(())
        })
    }
}

/// For speed limits, call this ten times a second and before each plan. `robot` is null while it is lost.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_planner_tick(
    planner: *const ClearwayPlanner,
    now: f64,
    robot: *const ClearwayPose,
    robot_stamp: f64,
) -> ClearwayResult {
    unsafe {
        with(planner, |planner| {
            planner.tick(time(now)?, robot.as_ref().map(ClearwayPose::read).zip(Some(stamp(robot_stamp)?)));
            Ok(())
        })
    }
}

/// Says that the costmap has just been updated. Once it has been called, a long silence stops all planning.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_planner_on_costmap_update(
    planner: *const ClearwayPlanner,
    now: f64,
) -> ClearwayResult {
    unsafe { with(planner, |planner| time(now).map(|now| planner.on_costmap_update(now))) }
}

/// Says whether Nav2's `action` has an open goal: navigate_to_pose, navigate_through_poses or follow_path.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_planner_on_action(
    planner: *const ClearwayPlanner,
    action: *const c_char,
    is_active: bool,
) -> ClearwayResult {
    unsafe {
        with(planner, |planner| {
            let name = text(action, "action")?;
            let action: Nav2Action =
                name.parse().map_err(|_| bad(format_args!("Nav2 has no such action as {name:?}")))?;
            planner.on_nav2_status(action, is_active);
            Ok(())
        })
    }
}

/// Passes on another writer's `nav2_msgs/SpeedLimit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_planner_on_speed_limit(
    planner: *const ClearwayPlanner,
    limit: f64,
    is_percent: bool,
) -> ClearwayResult {
    unsafe {
        with(planner, |planner| {
            planner.on_speed_limit(ForeignLimit::new(limit, is_percent));
            Ok(())
        })
    }
}

/// Lifts the planner's own speed limit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_planner_stop(planner: *const ClearwayPlanner) -> ClearwayResult {
    unsafe {
        with(planner, |planner| {
            planner.stop();
            Ok(())
        })
    }
}
