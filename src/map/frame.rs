//! Where a grid lies in the world, and the conversions between cells and metres.

use nalgebra::Isometry2;

use super::grid_error::{GridError, MAX_CELLS, MAX_SIDE};
use crate::geometry::{Aabb, GridPoint, GridPose, Point};
use crate::model::Pose;

/// Beyond this many metres from zero, `f64` is too coarse to certify a path.
const MAX_ORIGIN: f64 = 1e8;

/// A column and a row of the grid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cell {
    /// The column.
    pub x: i32,
    /// The row, counted from the origin.
    pub y: i32,
}

impl Cell {
    /// The cell in column `x` and row `y`.
    #[inline]
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The cell whose square holds `point`.
    #[inline]
    pub fn containing(point: GridPoint) -> Self {
        // Baseline x86-64 has no instruction for `floor`, and this is on every hot path.
        let floor = |value: f64| (value as i32).saturating_sub((value < f64::from(value as i32)).into());
        Self::new(floor(point.x), floor(point.y))
    }

    /// The middle of the cell's square.
    #[inline]
    pub fn centre(self) -> GridPoint {
        GridPoint::new(f64::from(self.x) + 0.5, f64::from(self.y) + 0.5)
    }

    /// The cell's square.
    #[inline]
    pub(crate) fn square(self) -> Aabb {
        Aabb::of_cells(self.x..self.x + 1, self.y..self.y + 1)
    }

    /// The cell `dx` columns and `dy` rows away.
    #[inline]
    pub const fn offset(self, dx: i32, dy: i32) -> Self {
        Self::new(self.x + dx, self.y + dy)
    }
}

/// A grid's size, resolution and place in the map frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    width: i32,
    height: i32,
    resolution: f64,
    yaw: f64,
    /// From the grid's axes to the map frame, in metres.
    placement: Isometry2<f64>,
}

impl Frame {
    /// Checks every figure, so call this before allocating anything of the grid's size.
    ///
    /// `origin` is the outer corner of cell (0, 0), and `yaw` turns the grid about it.
    pub fn new(width: u64, height: u64, resolution: f64, origin: Point, yaw: f64) -> Result<Self, GridError> {
        if width == 0 || height == 0 {
            return Err(GridError::Empty { width, height });
        }
        if width.max(height) > MAX_SIDE || width * height > MAX_CELLS {
            return Err(GridError::TooLarge { width, height });
        }
        if !(0.001..=100.0).contains(&resolution) {
            return Err(GridError::Resolution(resolution));
        }
        if !(origin.x.abs() <= MAX_ORIGIN && origin.y.abs() <= MAX_ORIGIN && yaw.is_finite()) {
            return Err(GridError::Origin { x: origin.x, y: origin.y, yaw });
        }
        let (width, height) = (width as i32, height as i32);
        Ok(Self { width, height, resolution, yaw, placement: Isometry2::new(origin.coords, yaw) })
    }

    /// The number of columns.
    pub fn width(&self) -> i32 {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> i32 {
        self.height
    }

    /// The side of a cell, in metres.
    pub fn resolution(&self) -> f64 {
        self.resolution
    }

    /// The outer corner of cell (0, 0).
    pub fn origin(&self) -> Point {
        self.placement * Point::ORIGIN
    }

    /// How far the grid is turned about its origin, in radians.
    pub fn yaw(&self) -> f64 {
        self.yaw
    }

    /// Whether `cell` is part of the grid.
    pub fn contains(&self, cell: Cell) -> bool {
        (0..self.width).contains(&cell.x) && (0..self.height).contains(&cell.y)
    }

    /// From metres in the map frame to cells.
    pub fn to_grid(&self, point: Point) -> GridPoint {
        (*point.relative_to(&self.placement) * self.resolution.recip()).into()
    }

    /// The same for a robot at `position` that faces `yaw`.
    pub(crate) fn to_grid_pose(self, position: Point, yaw: f64) -> GridPose {
        GridPose { point: self.to_grid(position), heading: yaw - self.yaw }
    }

    /// The way back, for a robot at `point` whose `heading` may not matter.
    pub(crate) fn to_world_pose(self, point: GridPoint, heading: Option<f64>) -> Pose {
        Pose { position: self.to_world(point), yaw: heading.map(|heading| heading + self.yaw) }
    }

    /// From cells to metres in the map frame.
    pub fn to_world(&self, point: GridPoint) -> Point {
        self.placement * Point::from(*point * self.resolution)
    }
}
