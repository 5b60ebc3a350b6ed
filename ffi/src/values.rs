//! Plain values, and reading them from C.

use std::ffi::{CStr, CString, c_char};
use std::time::Duration;

use clearway::map::{Frame, OccupancyGrid};
use clearway::nav2::{Body, costmap};
use clearway::{Point, Pose};
use nalgebra::Isometry2;

use crate::result::{Error, bad};

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ClearwayPoint {
    pub x: f64,
    pub y: f64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ClearwayPose {
    pub x: f64,
    pub y: f64,
    /// Radians counter-clockwise from the x axis. In a request, NaN means any heading.
    pub yaw: f64,
}

/// `width` × `height` cells, row by row from the corner at `origin`.
#[repr(C)]
pub struct ClearwayGrid {
    pub width: u32,
    pub height: u32,
    pub resolution: f32,
    pub origin: ClearwayPose,
    pub cells: *const u8,
}

/// A costmap as Nav2 keeps it: 254 is an obstacle, 255 is unknown, and the rest is free or costly.
#[repr(C)]
pub struct ClearwayCostmap {
    pub grid: ClearwayGrid,
    /// The robot's outline about its base, or none for a round robot of `radius`.
    pub footprint: *const ClearwayPoint,
    pub footprint_count: usize,
    pub radius: f64,
}

pub unsafe fn given<'a, T>(pointer: *const T, name: &str) -> Result<&'a T, Error> {
    unsafe { pointer.as_ref() }.ok_or_else(|| bad(format_args!("{name} is null")))
}

pub unsafe fn wanted<'a, T>(pointer: *mut T, name: &str) -> Result<&'a mut T, Error> {
    unsafe { pointer.as_mut() }.ok_or_else(|| bad(format_args!("{name} is null")))
}

/// With a `count` of 0, it may be null.
pub unsafe fn list<'a, T>(first: *const T, count: usize, name: &str) -> Result<&'a [T], Error> {
    if count == 0 {
        return Ok(&[]);
    }
    unsafe { given(first, name).map(|_| std::slice::from_raw_parts(first, count)) }
}

pub unsafe fn text<'a>(first: *const c_char, name: &str) -> Result<&'a str, Error> {
    let bytes = unsafe { given(first, name).map(|_| CStr::from_ptr(first)) }?;
    bytes.to_str().map_err(|_| bad(format_args!("{name} is not UTF-8")))
}

pub fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

pub fn time(seconds: f64) -> Result<Duration, Error> {
    Duration::try_from_secs_f64(seconds).map_err(|_| bad(format_args!("{seconds} is no time")))
}

/// TF gives a static transform the stamp 0.
pub fn stamp(seconds: f64) -> Result<Option<Duration>, Error> {
    Ok(Some(time(seconds)?).filter(|stamp| !stamp.is_zero()))
}

impl ClearwayPoint {
    pub fn read(&self) -> Point {
        Point::new(self.x, self.y)
    }
}

impl ClearwayPose {
    pub fn read(&self) -> Pose {
        Pose { position: Point::new(self.x, self.y), yaw: Some(self.yaw).filter(|yaw| !yaw.is_nan()) }
    }

    pub fn isometry(&self) -> Isometry2<f64> {
        Isometry2::new([self.x, self.y].into(), self.read().yaw.unwrap_or_default())
    }
}

impl ClearwayGrid {
    pub unsafe fn read(&self) -> Result<(Frame, &[u8]), Error> {
        let (resolution, ClearwayPose { x, y, yaw }) = (costmap::decimal(self.resolution), self.origin);
        let frame = Frame::new(self.width.into(), self.height.into(), resolution, Point::new(x, y), yaw)
            .map_err(bad)?;
        Ok((frame, unsafe { list(self.cells, self.width as usize * self.height as usize, "cells") }?))
    }
}

impl ClearwayCostmap {
    pub unsafe fn read(&self) -> Result<(OccupancyGrid, Body), Error> {
        let (frame, costs) = unsafe { self.grid.read() }?;
        let body = match unsafe { list(self.footprint, self.footprint_count, "footprint") }? {
            [] => Body::Round { radius: self.radius },
            corners => {
                Body::within(&Vec::from_iter(corners.iter().map(ClearwayPoint::read)), 0.0).map_err(bad)?
            }
        };
        Ok((costmap::occupancy(frame, costs).map_err(bad)?, body))
    }
}
