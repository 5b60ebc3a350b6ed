//! The line to drive along an edge that something stands on.

use ordered_float::OrderedFloat;

use crate::geometry::{GridPoint, Polyline};
use crate::map::{Area, Cell, PreparedMap};
use crate::model::{Budget, Failure};
use crate::search::Search;
use crate::search::endpoints::{Stop, attachments};
use crate::shape::relax;

/// An edge stays open if the way round is at most this many metres longer.
pub const WAY_ROUND: f64 = 4.0;
/// A way round is guided every this many cells.
const STRIDE: f64 = 8.0;

/// A safe line along the edge from `a` to `b`, on the same side of things as `before` if it can be.
pub fn way_round(
    map: &PreparedMap,
    search: &mut Search,
    [a, b]: [GridPoint; 2],
    before: &[GridPoint],
    budget: &Budget,
) -> Result<Option<Vec<GridPoint>>, Failure> {
    let (Some(from), Some(to)) = (stand_in(map, a), stand_in(map, b)) else { return Ok(None) };
    let guides = [before, &[a, b]];
    for guide in guides.iter().filter(|guide| !guide.is_empty() && map.connects(from.cell, to.cell)) {
        let guide = Polyline::new(guide.to_vec());
        let cells = (1..(guide.length() / STRIDE) as u32)
            .map(|step| Cell::containing(guide.at(STRIDE * f64::from(step))));
        let free: Vec<Cell> = cells.filter(|&cell| map.connects(cell, from.cell)).collect();
        let route = Polyline::new(search.thread(map, from, &free, to, budget)?);
        if route.length() <= a.distance(b) + map.cells(WAY_ROUND) {
            return Ok(Some(relax(map, route.points).line));
        }
    }
    Ok(None)
}

/// The node at `point` or, while that is covered, a roomy place nearby. All its edges meet there.
fn stand_in(map: &PreparedMap, point: GridPoint) -> Option<Stop> {
    let nearby = || {
        let cells = Area::around(Cell::containing(point), map.cells(WAY_ROUND / 2.0) as i32).cells();
        let lack = |cell| (map.inflation().comfort - map.obstacles().field.at(cell)).max(0.0);
        let free = cells.filter(|&cell| map.is_passable(cell));
        free.min_by_key(|&cell| OrderedFloat(cell.centre().distance(point) + 2.0 * lack(cell)))
    };
    attachments(map, point).next().map(|(stop, _)| stop).or_else(|| Some(Stop::on(map, nearby()?)))
}
