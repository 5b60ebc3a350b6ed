//! A route that follows an earlier path, mended where something now touches it.

use ordered_float::OrderedFloat;

use super::endpoints::Stop;
use super::frontier::Search;
use crate::geometry::{GridPoint, Polyline};
use crate::map::{Cell, PreparedMap};
use crate::model::{Budget, Failure, Path};

/// The old path is followed by points this many cells apart.
const STRIDE: f64 = 6.0;
/// It is joined and left this many metres from each stop, so that the route never doubles back.
const RUN_IN: f64 = 0.5;
/// Mending may add this many metres to a leg. More than that is another route.
const MOST_MENDING: f64 = 2.0;

impl Search {
    /// For each leg between `stops`, a safe line that keeps the rules: along `previous`, or a `fresh` one where that is
    /// shut or absent.
    pub fn legs(
        &mut self,
        map: &PreparedMap,
        stops: &[Stop],
        previous: Option<&Path>,
        budget: &Budget,
        fresh: impl FnMut(&mut Self, Stop, Stop) -> Result<Vec<GridPoint>, Failure>,
    ) -> Result<Vec<Vec<GridPoint>>, Failure> {
        let lines = self.retrace(map, stops, previous, budget, fresh)?.into_iter().zip(stops.windows(2));
        lines.map(|(line, leg)| self.respecting(map.into(), [leg[0], leg[1]], line, budget)).collect()
    }

    fn retrace(
        &mut self,
        map: &PreparedMap,
        stops: &[Stop],
        previous: Option<&Path>,
        budget: &Budget,
        mut fresh: impl FnMut(&mut Self, Stop, Stop) -> Result<Vec<GridPoint>, Failure>,
    ) -> Result<Vec<Vec<GridPoint>>, Failure> {
        let points =
            previous.iter().flat_map(|path| &path.waypoints).map(|at| map.frame().to_grid(at.position));
        let on_map: Vec<_> = points.filter(|&point| map.walls().covers(point)).collect();
        if on_map.is_empty() {
            return stops.windows(2).map(|leg| fresh(self, leg[0], leg[1])).collect();
        }
        let old = Polyline::new(on_map);
        let (component, mut end) = (map.component(stops[0].cell), old.points.len());
        // From the goal backwards, since the robot may have passed some via points by now.
        let mut nearest = stops.iter().rev().map(|stop| {
            let gap = |index: &usize| OrderedFloat(old.points[*index].distance_squared(stop.point));
            end = (0..end).rev().min_by_key(gap).unwrap_or(0) + 1;
            old.distances[end - 1]
        });
        let mut until = nearest.next().unwrap_or(0.0);

        let mut lines = Vec::new();
        for (leg, from) in stops.windows(2).rev().zip(nearest) {
            let run_in = map.cells(RUN_IN);
            let along = (0..)
                .map(|step| from + run_in + STRIDE * f64::from(step))
                .take_while(|at| at + run_in < until);
            let cells = along.map(|at| Cell::containing(old.at(at)));
            let guide: Vec<Cell> = cells.filter(|&cell| map.component(cell) == component).collect();
            let line = Polyline::new(self.thread(map, leg[0], &guide, leg[1], budget)?);
            // Moving each point to its cell's centre adds a little length too.
            let is_same_route = line.length() <= 1.02 * (until - from) + map.cells(MOST_MENDING);
            lines.push(if is_same_route { line.points } else { fresh(self, leg[0], leg[1])? });
            until = from;
        }
        lines.reverse();
        Ok(lines)
    }
}
