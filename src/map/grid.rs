//! An occupancy grid as ROS defines it, whether it came from a file or a topic.

use std::collections::BTreeSet;

use super::tile::{Area, TILE, Tile};
use super::{Cell, Frame, GridError};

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

    /// The tiles in which `other`, of the same geometry, differs.
    pub(crate) fn differences(&self, other: &Self) -> Vec<Area> {
        let mut tiles = BTreeSet::new();
        for y in (0..self.frame.height()).filter(|&y| self.row(y) != other.row(y)) {
            let chunks = self.row(y).chunks(TILE as usize).zip(other.row(y).chunks(TILE as usize)).zip(0..);
            tiles.extend(chunks.filter(|((old, new), _)| old != new).map(|(_, x)| Tile { x, y: y / TILE }));
        }
        tiles.into_iter().map(Tile::area).collect()
    }

    /// Overwrites a rectangle, and gives its area unless it is empty.
    pub(crate) fn patch(
        &mut self,
        corner: Cell,
        width: u32,
        height: u32,
        data: &[i8],
    ) -> Result<Option<Area>, GridError> {
        let fits = |start: i32, size: u32, limit: i32| {
            start >= 0 && i64::from(start) + i64::from(size) <= limit.into()
        };
        if !fits(corner.x, width, self.frame.width()) || !fits(corner.y, height, self.frame.height()) {
            return Err(GridError::PatchOutside { x: corner.x, y: corner.y, width, height });
        }
        let expected = width as usize * height as usize;
        if data.len() != expected {
            return Err(GridError::DataLength { found: data.len(), expected });
        }
        for (values, y) in data.chunks(width.max(1) as usize).zip(corner.y..) {
            let first = y as usize * self.frame.width() as usize + corner.x as usize;
            self.data[first..][..values.len()].copy_from_slice(values);
        }
        Ok((expected > 0)
            .then(|| Area { min: corner, max: corner.offset(width as i32 - 1, height as i32 - 1) }))
    }

    /// Whether any cell of `area` is unknown.
    pub(crate) fn has_unknown(&self, area: Area) -> bool {
        let columns = area.min.x as usize..=area.max.x.min(self.frame.width() - 1) as usize;
        let mut rows = area.min.y..=area.max.y.min(self.frame.height() - 1);
        rows.any(|y| self.row(y)[columns.clone()].iter().fold(0, |signs, value| signs | value) < 0)
    }

    pub(crate) fn row(&self, y: i32) -> &[i8] {
        let width = self.frame.width() as usize;
        &self.data[y as usize * width..][..width]
    }
}
