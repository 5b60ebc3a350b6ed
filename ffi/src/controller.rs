//! The controller.

use std::ffi::c_char;
use std::sync::{Mutex, PoisonError};

use clearway::control::Velocity;
use clearway::nav2::{ControlStep, ControllerPlugin};
use clearway::perceive::{Cloud, Scan};
use clearway::runtime::ForeignLimit;
use nalgebra::{Isometry3, Point3, Quaternion, UnitQuaternion};

use crate::callbacks::ClearwayCallbacks;
use crate::parameters::ClearwaySettings;
use crate::plan::ClearwayWaypoint;
use crate::result::{ClearwayResult, Error, bad, guarded};
use crate::values::{ClearwayCostmap, ClearwayPose, c_text, given, list, stamp, text, time, wanted};

/// A controller.
pub struct ClearwayController(Mutex<ControllerPlugin>);

#[repr(C)]
pub struct ClearwayVelocity {
    pub linear: f64,
    pub angular: f64,
}

/// Where a reading comes from.
#[repr(C)]
pub struct ClearwaySensor {
    /// As `subscribe` numbered it.
    pub source: usize,
    pub frame: *const c_char,
    pub stamp: f64,
    /// In the base frame: x, y and z, and a quaternion's x, y, z and w.
    pub position: [f64; 3],
    pub rotation: [f64; 4],
}

/// The fields of a `sensor_msgs/LaserScan`.
#[repr(C)]
pub struct ClearwayScan {
    pub angle_min: f64,
    pub angle_increment: f64,
    pub time_increment: f64,
    pub range_min: f64,
    pub range_max: f64,
    pub ranges: *const f32,
    pub count: usize,
}

/// What is known at one step of control.
#[repr(C)]
pub struct ClearwayStep {
    pub now: f64,
    /// In the path's frame.
    pub robot: ClearwayPose,
    pub robot_stamp: f64,
    pub costmap: ClearwayCostmap,
    pub robot_in_costmap: ClearwayPose,
    /// How near the goal counts as arrival; 0 or less if that is not known.
    pub distance_tolerance: f64,
    pub angle_tolerance: f64,
}

impl ClearwaySensor {
    fn pose(&self) -> Isometry3<f64> {
        Isometry3::from_parts(
            self.position.into(),
            UnitQuaternion::from_quaternion(Quaternion::from(self.rotation)),
        )
    }
}

unsafe fn with(
    controller: *const ClearwayController,
    call: impl FnOnce(&mut ControllerPlugin) -> Result<(), Error>,
) -> ClearwayResult {
    guarded(|| {
        call(
            &mut unsafe { given(controller, "controller") }?.0.lock().unwrap_or_else(PoisonError::into_inner),
        )
    })
}

/// Creates a controller with those `settings` that begin with `name` and a dot, as in a Nav2 server.
/// Its sensors are the observation sources among the local costmap's parameters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_controller_create(
    name: *const c_char,
    settings: ClearwaySettings,
    costmap_settings: ClearwaySettings,
    callbacks: ClearwayCallbacks,
    controller: *mut *mut ClearwayController,
) -> ClearwayResult {
    guarded(|| unsafe {
        let (controller, name) = (wanted(controller, "controller")?, text(name, "name")?);
        let (server, costmap) =
            (settings.read("controller_server")?, costmap_settings.read("local_costmap")?);
        let plugin =
            ControllerPlugin::new(&server, name, &costmap, move |note| callbacks.note(note)).map_err(bad)?;
        for (index, source) in plugin.sources().iter().enumerate() {
            let subscribe = callbacks.subscribe.ok_or_else(|| bad("subscribe is null"))?;
            subscribe(callbacks.context, index, c_text(&source.topic).as_ptr(), source.is_cloud);
        }
        *controller = Box::into_raw(Box::new(ClearwayController(plugin.into())));
        Ok(())
    })
}

/// Frees `controller`. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_controller_destroy(controller: *mut ClearwayController) {
    if !controller.is_null() {
        drop(unsafe { Box::from_raw(controller) });
    }
}

/// Sets all of `changes`, or none. Their names are as in the manual.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_controller_set_parameters(
    controller: *const ClearwayController,
    changes: ClearwaySettings,
) -> ClearwayResult {
    unsafe { with(controller, |controller| controller.set_parameters(&changes.read("")?).map_err(bad)) }
}

/// Follows `poses` from the next step on. Any planner may have made them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_controller_set_path(
    controller: *const ClearwayController,
    poses: *const ClearwayPose,
    count: usize,
) -> ClearwayResult {
    unsafe {
        with(controller, |controller| {
            Ok(controller
                .set_path(list(poses, count, "poses")?.iter().map(ClearwayPose::isometry).collect())?)
        })
    }
}

/// Passes on a plan that Clearway's planner has published. Its limits hold if its path is the one to follow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_controller_on_plan(
    controller: *const ClearwayController,
    waypoints: *const ClearwayWaypoint,
    count: usize,
) -> ClearwayResult {
    unsafe {
        with(controller, |controller| {
            controller
                .on_plan(list(waypoints, count, "waypoints")?.iter().map(ClearwayWaypoint::read).collect());
            Ok(())
        })
    }
}

/// Keeps to a `nav2_msgs/SpeedLimit` from now on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_controller_set_speed_limit(
    controller: *const ClearwayController,
    limit: f64,
    is_percent: bool,
) -> ClearwayResult {
    unsafe {
        with(controller, |controller| {
            controller.set_speed_limit(ForeignLimit::new(limit, is_percent));
            Ok(())
        })
    }
}

/// Passes on what odometry measured at `stamp`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_controller_on_odometry(
    controller: *const ClearwayController,
    now: f64,
    stamp: f64,
    velocity: ClearwayVelocity,
) -> ClearwayResult {
    let ClearwayVelocity { linear, angular } = velocity;
    unsafe {
        with(controller, |controller| {
            controller.on_odometry(time(now)?, time(stamp)?, Velocity { linear, angular });
            Ok(())
        })
    }
}

/// Passes on a lidar's scan.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_controller_on_scan(
    controller: *const ClearwayController,
    sensor: *const ClearwaySensor,
    scan: *const ClearwayScan,
) -> ClearwayResult {
    unsafe {
        with(controller, |controller| {
            let ClearwayScan {
                angle_min,
                angle_increment,
                time_increment,
                range_min,
                range_max,
                ranges,
                count,
            } = *given(scan, "scan")?;
            let (from, ranges) = (given(sensor, "sensor")?, list(ranges, count, "ranges")?.to_vec());
            let scan = Scan {
                sensor: from.pose(),
                angle_min,
                angle_increment,
                time_increment,
                range_min,
                range_max,
                ranges,
            };
            controller.on_scan(from.source, text(from.frame, "frame")?, time(from.stamp)?, &scan);
            Ok(())
        })
    }
}

/// Passes on a cloud of `count` points, each as its x, y and z in the sensor's frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_controller_on_cloud(
    controller: *const ClearwayController,
    sensor: *const ClearwaySensor,
    points: *const f32,
    count: usize,
) -> ClearwayResult {
    unsafe {
        with(controller, |controller| {
            let (from, points) =
                (given(sensor, "sensor")?, list(points.cast::<[f32; 3]>(), count, "points")?);
            let cloud =
                Cloud { sensor: from.pose(), points: points.iter().copied().map(Point3::from).collect() };
            controller.on_cloud(from.source, text(from.frame, "frame")?, time(from.stamp)?, &cloud);
            Ok(())
        })
    }
}

/// Gives the `command` for this step, which is zero on failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_controller_step(
    controller: *const ClearwayController,
    step: *const ClearwayStep,
    command: *mut ClearwayVelocity,
) -> ClearwayResult {
    unsafe {
        with(controller, |controller| {
            let command = wanted(command, "command")?;
            *command = ClearwayVelocity { linear: 0.0, angular: 0.0 };
            let step = given(step, "step")?;
            let (grid, body) = step.costmap.read()?;
            let Velocity { linear, angular } = controller.step(ControlStep {
                now: time(step.now)?,
                robot: (step.robot.isometry(), stamp(step.robot_stamp)?),
                costmap: (grid, step.robot_in_costmap.isometry()),
                body,
                tolerances: [step.distance_tolerance, step.angle_tolerance]
                    .map(|it| (it > 0.0).then_some(it)),
            })?;
            *command = ClearwayVelocity { linear, angular };
            Ok(())
        })
    }
}

/// Drops the path, so that the next steps brake, and tells whether the robot `has_stopped`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_controller_cancel(
    controller: *const ClearwayController,
    has_stopped: *mut bool,
) -> ClearwayResult {
    unsafe {
        with(controller, |controller| wanted(has_stopped, "has_stopped").map(|it| *it = controller.cancel()))
    }
}

/// Says that the goal is over, and that the host has commanded zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clearway_controller_reset(controller: *const ClearwayController) -> ClearwayResult {
    unsafe {
        with(controller, |controller| {
            controller.reset();
            Ok(())
        })
    }
}
