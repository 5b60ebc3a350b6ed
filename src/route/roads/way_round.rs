//! The line to drive along an edge that something stands on.

use crate::geometry::{GridPoint, Polyline};
use crate::map::{Area, Cell, World};
use crate::model::Failure;
use crate::route::endpoints::{Stop, attachments};
use crate::search::{Options, Search};
use crate::shape::{Room, relax};

/// An edge stays open if the way round is at most this many metres longer.
pub const WAY_ROUND: f64 = 4.0;
/// A way round is guided every this many cells.
const STRIDE: f64 = 8.0;

/// A safe line along the edge from `a` to `b`, on the same side of things as `before` if it can be.
pub fn way_round(
    world: &World,
    search: &mut Search,
    [a, b]: [GridPoint; 2],
    before: &[GridPoint],
    options: &Options,
) -> Result<Option<Vec<GridPoint>>, Failure> {
    let (Some(from), Some(to)) = (stand_in(world, a), stand_in(world, b)) else { return Ok(None) };
    let guides = [before, &[a, b]];
    for guide in guides.iter().filter(|guide| !guide.is_empty() && world.connects(from.cell, to.cell)) {
        let guide = Polyline::new(guide.to_vec());
        let cells = (1..(guide.length() / STRIDE) as u32)
            .map(|step| Cell::containing(guide.at(STRIDE * f64::from(step))));
        let free: Vec<Cell> = cells.filter(|&cell| world.connects(cell, from.cell)).collect();
        let route = Polyline::new(search.thread(world, from, &free, to, options)?);
        if route.length() <= a.distance(b) + world.cells(WAY_ROUND) {
            return Ok(Some(relax(&Room::new(world), route.points).line));
        }
    }
    Ok(None)
}

/// The node at `point` or, while that is covered, a roomy place nearby. All its edges meet there.
fn stand_in(world: &World, point: GridPoint) -> Option<Stop> {
    let nearby = || {
        let cells = Area::around(Cell::containing(point), world.cells(WAY_ROUND / 2.0) as i32).cells();
        let lack = |cell| (world.needs.comfort - world.obstacles.field.at(cell)).max(0.0);
        let free = cells.filter(|&cell| world.is_passable(cell));
        free.min_by_key(|&cell| (cell.centre().distance(point) + 2.0 * lack(cell)).to_bits())
    };
    attachments(world, point).next().map(|(stop, _)| stop).or_else(|| Some(Stop::on(world, nearby()?)))
}
