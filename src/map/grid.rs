//! An occupancy grid as ROS defines it, whether it came from a file or a topic.

use super::{Cell, Frame, MAX_CELLS, MAX_SIDE};

/// Why a grid cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum GridError {
    #[error("width × height is {width} × {height}: the map is empty")]
    Empty { width: u64, height: u64 },
    #[error(
        "width × height is {width} × {height}, over the limit of {} million cells and {MAX_SIDE} a side",
        MAX_CELLS / 1_000_000
    )]
    TooLarge { width: u64, height: u64 },
    #[error("resolution is {0}, but must be from 0.001 to 100 m")]
    Resolution(f64),
    #[error("origin is [{x}, {y}, {yaw}], but must be finite and within 1e8 m of zero")]
    Origin { x: f64, y: f64, yaw: f64 },
    #[error("data holds {found} cells, but width × height is {expected}")]
    DataLength { found: usize, expected: usize },
    #[error(
        "robot.radius plus robot.safety_margin is {needed} m, over the limit of {limit:.3} m for a \
         resolution of {resolution} m; use a coarser map"
    )]
    TooFine { needed: f64, limit: f64, resolution: f64 },
}

/// Occupancy for each cell: 0 is free, 100 is occupied, and a negative value is unknown.
#[derive(Clone, Debug, PartialEq)]
pub struct OccupancyGrid {
    frame: Frame,
    data: Vec<i8>,
}

impl OccupancyGrid {
    /// The value of a free cell.
    pub const FREE: i8 = 0;
    /// The value of an occupied cell.
    pub const OCCUPIED: i8 = 100;
    /// The value of an unknown cell.
    pub const UNKNOWN: i8 = -1;

    /// A grid from row-major `data` that starts at the origin's row.
    pub fn new(frame: Frame, data: Vec<i8>) -> Result<Self, GridError> {
        let expected = frame.width() as usize * frame.height() as usize;
        if data.len() != expected {
            return Err(GridError::DataLength { found: data.len(), expected });
        }
        Ok(Self { frame, data })
    }

    /// The grid's size and place.
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// Every value, row by row.
    pub fn data(&self) -> &[i8] {
        &self.data
    }

    /// The value of `cell`, or `None` beyond the edge.
    pub fn get(&self, cell: Cell) -> Option<i8> {
        self.frame.contains(cell).then(|| self.row(cell.y)[cell.x as usize])
    }

    pub(crate) fn row(&self, y: i32) -> &[i8] {
        let width = self.frame.width() as usize;
        &self.data[y as usize * width..][..width]
    }
}
