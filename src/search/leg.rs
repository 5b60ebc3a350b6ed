//! One leg of a journey as a safe line: the corridor picks the way, and the grid search threads it.

use super::{Options, Route, Search, heading};
use crate::config::Algorithm;
use crate::geometry::{GridPoint, without_repeats};
use crate::map::{Cell, World};
use crate::model::Failure;
use crate::route::endpoints::Stop;

impl Search {
    /// A safe line between two stops of one component.
    pub(crate) fn leg(
        &mut self,
        world: &World,
        from: Stop,
        to: Stop,
        options: &Options,
    ) -> Result<Vec<GridPoint>, Failure> {
        options.budget.check()?;
        let toll = Some(world.toll()).filter(|toll| !toll.is_flat());
        let is_free_of_charge = || toll.is_none_or(|toll| toll.for_zones(from.point, to.point) == 0.0);
        if world.obstacles.keeps(from.point, to.point, world.needs.comfort) && is_free_of_charge() {
            return Ok(vec![from.point, to.point]);
        }
        if options.algorithm == Algorithm::Jps && toll.is_some() {
            let corridor = self.find_corridor(world, from.cell, to.cell, options)?.unwrap_or_default();
            // The end nodes lie anywhere in the blocks of the stops, even behind them.
            let inner = corridor.get(1..corridor.len().saturating_sub(1)).unwrap_or_default();
            return self.thread(world, from, inner, to, options);
        }
        let mut line = vec![from.point, anchor(world, from.cell)];
        follow(world, self.find_in(world, from.cell, to.cell, options)?, &mut line);
        line.push(to.point);
        Ok(without_repeats(line))
    }

    /// A safe line through the cells of `guide`: straight where it can be, and searched where not.
    pub(crate) fn thread(
        &mut self,
        world: &World,
        from: Stop,
        guide: &[Cell],
        to: Stop,
        options: &Options,
    ) -> Result<Vec<GridPoint>, Failure> {
        options.budget.check()?;
        let options = &Options { algorithm: Algorithm::Jps, weight: 1.0, budget: options.budget.clone() };
        let (mut line, mut reached) = (vec![from.point, anchor(world, from.cell)], from.cell);
        for &next in guide.iter().chain([&to.cell]) {
            if world.is_clear(line[line.len() - 1], anchor(world, next)) {
                line.push(anchor(world, next));
            } else {
                follow(world, self.find(&world.mask, reached, next, options)?, &mut line);
            }
            reached = next;
        }
        line.push(to.point);
        Ok(without_repeats(line))
    }
}

fn anchor(world: &World, cell: Cell) -> GridPoint {
    Stop::on(world, cell).point
}

/// Extends `line` along `route`: corner to corner where that is safe, and cell by cell in tight doors.
///
/// Cells of one component always have a route, and the certifier would refuse a line that lacked one.
fn follow(world: &World, route: Option<Route>, line: &mut Vec<GridPoint>) {
    for pair in route.iter().flat_map(|route| route.corners.windows(2)) {
        let (mut cell, (dx, dy)) = (pair[0], heading(pair[0], pair[1]));
        if world.is_clear(anchor(world, cell), anchor(world, pair[1])) {
            line.push(anchor(world, pair[1]));
            continue;
        }
        while cell != pair[1] {
            let next = cell.offset(dx, dy);
            if world.is_clear(anchor(world, cell), anchor(world, next)) {
                line.push(anchor(world, next));
            } else {
                let by_flank = [cell, cell.offset(dx, 0), next].map(|cell| anchor(world, cell));
                for step in by_flank.windows(2) {
                    let join = |a, b| world.fit().join(a, b);
                    line.extend(join(step[0], step[1]).or_else(|| join(step[1], step[0])));
                    line.push(step[1]);
                }
            }
            cell = next;
        }
    }
}
