//! Where a point joins the grid.

use crate::geometry::GridPoint;
use crate::map::{Area, Cell, Component, PreparedMap};

/// A safe point, and a free cell whose anchor it sees.
#[derive(Clone, Copy, Debug)]
pub struct Stop {
    pub point: GridPoint,
    pub cell: Cell,
}

impl Stop {
    /// The stop on the anchor of a free `cell`.
    pub fn on(map: &PreparedMap, cell: Cell) -> Self {
        Self { point: map.fit().anchor(cell).unwrap_or(cell.centre()), cell }
    }

    /// The stop on `point`, if that is safe and a route joins it to `other`.
    pub fn joined_to(map: &PreparedMap, point: GridPoint, other: Cell) -> Option<Self> {
        attachments(map, point).map(|(stop, _)| stop).find(|stop| map.connects(stop.cell, other))
    }
}

/// The free cells about `point` whose anchors it sees, its own first.
pub fn attachments(map: &PreparedMap, point: GridPoint) -> impl Iterator<Item = (Stop, Component)> {
    let home = Cell::containing(point);
    let ring = move |reach: i32| {
        Area::around(home, reach)
            .cells()
            .filter(move |cell| (cell.x - home.x).abs().max((cell.y - home.y).abs()) == reach)
    };
    (0..=2).flat_map(ring).filter_map(move |cell| {
        let component = map.component(cell)?;
        map.is_clear(point, map.fit().anchor(cell)?).then_some((Stop { point, cell }, component))
    })
}
