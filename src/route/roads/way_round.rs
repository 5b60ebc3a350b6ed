//! The line to drive along an edge that something stands on.

use ordered_float::OrderedFloat;

use crate::geometry::{GridPoint, Polyline};
use crate::map::{Area, Cell, Rules};
use crate::model::{Budget, Failure};
use crate::search::Search;
use crate::search::endpoints::{Stop, attachments};
use crate::shape::relax;

/// An edge stays open if the way round is at most this many metres longer.
pub const WAY_ROUND: f64 = 4.0;
/// A way round is guided every this many cells.
const STRIDE: f64 = 8.0;

/// What stands in for a node keeps this many metres inside the bounds of a user's lane.
const INSIDE_BOUNDS: f64 = 0.1;

/// A safe line along the edge from `a` to `b`, on the same side of things as `before` if it can be.
pub fn way_round(
    rules: Rules,
    search: &mut Search,
    [a, b]: [GridPoint; 2],
    before: &[GridPoint],
    budget: &Budget,
) -> Result<Option<Vec<GridPoint>>, Failure> {
    let (Some(from), Some(to)) = (stand_in(rules, a), stand_in(rules, b)) else { return Ok(None) };
    let map = rules.map;
    let is_short =
        |line: &Vec<GridPoint>| Polyline::new(line.clone()).length() <= a.distance(b) + map.cells(WAY_ROUND);
    let mut breaks_rules = false;
    let guides = [before, &[a, b]];
    for guide in guides.iter().filter(|guide| !guide.is_empty() && map.connects(from.cell, to.cell)) {
        let guide = Polyline::new(guide.to_vec());
        let cells = (1..(guide.length() / STRIDE) as u32)
            .map(|step| Cell::containing(guide.at(STRIDE * f64::from(step))));
        let free: Vec<Cell> = cells.filter(|&cell| map.connects(cell, from.cell)).collect();
        let route = Some(search.thread(map, from, &free, to, budget)?).filter(is_short);
        match route {
            Some(route) if rules.tolerates(&route) => return Ok(Some(relax(rules, route).line)),
            other => breaks_rules |= other.is_some(),
        }
    }
    let route = if breaks_rules { search.within_rules(rules, [from, to], budget)? } else { None };
    Ok(route.filter(is_short).map(|route| relax(rules, route).line))
}

/// The node at `point` or, while that is covered, a roomy place nearby. All its edges meet there.
fn stand_in(Rules { map, bounds, .. }: Rules, point: GridPoint) -> Option<Stop> {
    let reach = bounds.map_or(f64::INFINITY, |bounds| bounds.distance - map.cells(INSIDE_BOUNDS));
    let nearby = || {
        let cells = Area::around(Cell::containing(point), map.cells(WAY_ROUND / 2.0) as i32).cells();
        let lack = |cell| (map.inflation().comfort - map.obstacles().field.at(cell)).max(0.0);
        let free = cells.filter(|&cell| map.is_passable(cell) && cell.centre().distance(point) <= reach);
        free.min_by_key(|&cell| OrderedFloat(cell.centre().distance(point) + 2.0 * lack(cell)))
    };
    attachments(map, point).next().map(|(stop, _)| stop).or_else(|| Some(Stop::on(map, nearby()?)))
}
