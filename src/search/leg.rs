//! One leg of a request as a safe line: the corridor picks the way, and the grid search threads it.

use super::cell_route::{CellRoute, heading};
use super::endpoints::Stop;
use super::frontier::{Options, Search};
use super::terrain::Terrain;
use crate::geometry::{GridPoint, without_repeats};
use crate::map::{Cell, PreparedMap};
use crate::model::{Budget, Failure};

/// A safe line between two stops of one component: straight if that is best, or else along what `find` finds.
pub fn leg_over_cells(
    map: &PreparedMap,
    from: Stop,
    to: Stop,
    find: impl FnOnce() -> Result<Option<CellRoute>, Failure>,
) -> Result<Vec<GridPoint>, Failure> {
    if is_straight_best(map, from.point, to.point) {
        return Ok(vec![from.point, to.point]);
    }
    let mut line = vec![from.point, anchor(map, from.cell)];
    follow(map, find()?, &mut line);
    line.push(to.point);
    Ok(without_repeats(line))
}

/// Whether no route could be better than the straight.
pub fn is_straight_best(map: &PreparedMap, from: GridPoint, to: GridPoint) -> bool {
    map.obstacles().keeps(from, to, map.inflation().comfort)
        && Terrain::from(map).traversal_cost.is_none_or(|cost| cost.for_zones(from, to) == 0.0)
}

impl Search {
    /// A safe line between two stops of one component, by the quickest means.
    pub fn leg(
        &mut self,
        map: &PreparedMap,
        from: Stop,
        to: Stop,
        options: Options,
    ) -> Result<Vec<GridPoint>, Failure> {
        options.budget.check()?;
        if map.traversal_cost().is_flat() {
            return leg_over_cells(map, from, to, || self.jps(map.mask(), from.cell, to.cell, options));
        } else if is_straight_best(map, from.point, to.point) {
            return Ok(vec![from.point, to.point]);
        }
        let corridor = self.corridor(map, from.cell, to.cell, None, options)?;
        // The end nodes lie anywhere in the blocks of the stops, even behind them.
        let inner = corridor.get(1..corridor.len().saturating_sub(1)).unwrap_or_default();
        self.thread(map, from, inner, to, options.budget)
    }

    /// A safe line through the cells of `guide`: straight where it can be, and searched where not.
    pub fn thread(
        &mut self,
        map: &PreparedMap,
        from: Stop,
        guide: &[Cell],
        to: Stop,
        budget: &Budget,
    ) -> Result<Vec<GridPoint>, Failure> {
        budget.check()?;
        let (mut line, mut reached) = (vec![from.point, anchor(map, from.cell)], from.cell);
        for &next in guide.iter().chain([&to.cell]) {
            if map.is_clear(line[line.len() - 1], anchor(map, next)) {
                line.push(anchor(map, next));
            } else {
                follow(map, self.jps(map.mask(), reached, next, Options { weight: 1.0, budget })?, &mut line);
            }
            reached = next;
        }
        line.push(to.point);
        Ok(without_repeats(line))
    }
}

pub(super) fn anchor(map: &PreparedMap, cell: Cell) -> GridPoint {
    Stop::on(map, cell).point
}

/// Extends `line` along `route`: corner to corner where that is safe, and cell by cell in tight doors.
///
/// Cells of one component always have a route, and the certifier would refuse a line that lacked one.
pub(super) fn follow(map: &PreparedMap, route: Option<CellRoute>, line: &mut Vec<GridPoint>) {
    for pair in route.iter().flat_map(|route| route.corners.windows(2)) {
        let (mut cell, (dx, dy)) = (pair[0], heading(pair[0], pair[1]));
        if map.is_clear(anchor(map, cell), anchor(map, pair[1])) {
            line.push(anchor(map, pair[1]));
            continue;
        }
        while cell != pair[1] {
            let next = cell.offset(dx, dy);
            if map.is_clear(anchor(map, cell), anchor(map, next)) {
                line.push(anchor(map, next));
            } else {
                let by_flank = [cell, cell.offset(dx, 0), next].map(|cell| anchor(map, cell));
                for step in by_flank.windows(2) {
                    let join = |a, b| map.fit().join(a, b);
                    line.extend(join(step[0], step[1]).or_else(|| join(step[1], step[0])));
                    line.push(step[1]);
                }
            }
            cell = next;
        }
    }
}
