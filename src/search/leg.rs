//! One leg of a journey as a safe line: the corridor picks the way, and the grid search threads it.

use super::{Options, Route, Search, heading};
use crate::config::Algorithm;
use crate::geometry::{GridPoint, without_repeats};
use crate::map::{Cell, PreparedMap};
use crate::model::Failure;
use crate::search::endpoints::Stop;

impl Search {
    /// A safe line between two stops of one component.
    pub(crate) fn leg(
        &mut self,
        map: &PreparedMap,
        from: Stop,
        to: Stop,
        options: &Options,
    ) -> Result<Vec<GridPoint>, Failure> {
        options.budget.check()?;
        let traversal_cost = Some(map.traversal_cost()).filter(|traversal_cost| !traversal_cost.is_flat());
        let is_free_of_charge = || {
            traversal_cost.is_none_or(|traversal_cost| traversal_cost.for_zones(from.point, to.point) == 0.0)
        };
        if map.obstacles().keeps(from.point, to.point, map.inflation().comfort) && is_free_of_charge() {
            return Ok(vec![from.point, to.point]);
        }
        if options.algorithm == Algorithm::Jps && traversal_cost.is_some() {
            let corridor = self.find_corridor(map, from.cell, to.cell, options)?.unwrap_or_default();
            // The end nodes lie anywhere in the blocks of the stops, even behind them.
            let inner = corridor.get(1..corridor.len().saturating_sub(1)).unwrap_or_default();
            return self.thread(map, from, inner, to, options);
        }
        let mut line = vec![from.point, anchor(map, from.cell)];
        follow(map, self.find_in(map, from.cell, to.cell, options)?, &mut line);
        line.push(to.point);
        Ok(without_repeats(line))
    }

    /// A safe line through the cells of `guide`: straight where it can be, and searched where not.
    pub(crate) fn thread(
        &mut self,
        map: &PreparedMap,
        from: Stop,
        guide: &[Cell],
        to: Stop,
        options: &Options,
    ) -> Result<Vec<GridPoint>, Failure> {
        options.budget.check()?;
        let options = &Options { algorithm: Algorithm::Jps, weight: 1.0, budget: options.budget.clone() };
        let (mut line, mut reached) = (vec![from.point, anchor(map, from.cell)], from.cell);
        for &next in guide.iter().chain([&to.cell]) {
            if map.is_clear(line[line.len() - 1], anchor(map, next)) {
                line.push(anchor(map, next));
            } else {
                follow(map, self.find(map.mask(), reached, next, options)?, &mut line);
            }
            reached = next;
        }
        line.push(to.point);
        Ok(without_repeats(line))
    }
}

fn anchor(map: &PreparedMap, cell: Cell) -> GridPoint {
    Stop::on(map, cell).point
}

/// Extends `line` along `route`: corner to corner where that is safe, and cell by cell in tight doors.
///
/// Cells of one component always have a route, and the certifier would refuse a line that lacked one.
fn follow(map: &PreparedMap, route: Option<Route>, line: &mut Vec<GridPoint>) {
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
