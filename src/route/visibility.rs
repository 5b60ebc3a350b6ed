//! The true shortest path of a disc, or that of a wider disc if it is little longer.

use super::finder::{Query, Route, RouteFinder};
use crate::config::KeepSide;
use crate::geometry::{GridPoint, Polyline, without_repeats};
use crate::map::{PreparedMap, Rules};
use crate::model::{Budget, Failure};
use crate::search::visibility::{TangentCache, shortest_path};
use crate::search::{FreeSpace, Search};
use crate::shape::ReferencePath;

/// Discs with these shares of `path.comfort_margin` are tried in turn.
const COMFORTS: [f64; 2] = [1.0, 0.4];
/// With all of it, the path may cost this share more, and this many metres.
const LONGER: f64 = 0.05;
const LONGER_METRES: f64 = 0.8;
/// A path that has the room for a wider disc at all but its corners is looked at every this many cells.
const STRIDE: f64 = 4.0;

#[derive(Debug, Default)]
pub struct Visibility {
    map_version: Option<u64>,
    /// For the bare disc, and each wider one.
    bare: TangentCache,
    wider: [TangentCache; COMFORTS.len()],
}

impl RouteFinder for Visibility {
    fn find(
        &mut self,
        map: &PreparedMap,
        query: Query,
        search: &mut Search,
        budget: &Budget,
    ) -> Result<Route, Failure> {
        if self.map_version != Some(map.version()) {
            *self = Self { map_version: Some(map.version()), ..Self::default() };
        }
        let route = query.legs_in_free_space(map, search, budget, |space, ends| {
            self.leg(space, ends.map(|end| end.point), budget)
        })?;
        let taut =
            |line: Vec<_>| ReferencePath { route: line.clone(), line, is_taut: true, ..Default::default() };
        Ok(match route {
            Route::Polylines(lines) if is_length_all(map, query) => {
                Route::CentreLines(lines.into_iter().map(taut).collect())
            }
            route => route,
        })
    }

    fn explored(&self, _: &PreparedMap) -> Vec<[GridPoint; 2]> {
        self.bare.edges().collect()
    }
}

/// Whether nothing but length counts, so that relaxing could only spoil the line.
fn is_length_all(map: &PreparedMap, Query { config, previous, steering, .. }: Query) -> bool {
    let is_free = !map.traversal_cost().has_zones() && Rules::from(map).is_empty();
    let is_plain = config.path.comfort_margin == 0.0 && config.path.keep_side == KeepSide::None;
    is_free && is_plain && previous.is_none() && steering.is_none()
}

impl Visibility {
    fn leg(
        &mut self,
        space: FreeSpace,
        ends: [GridPoint; 2],
        budget: &Budget,
    ) -> Result<Option<Vec<GridPoint>>, Failure> {
        let (map, radius) = (space.map, space.map.inflation().radius);
        let Some((points, cost)) = shortest_path(space, radius, &mut self.bare, ends, f64::INFINITY, budget)?
        else {
            return Ok(None);
        };
        let (line, comfort) = (Polyline::new(points), map.inflation().comfort - radius);
        for (share, cache) in COMFORTS.into_iter().zip(&mut self.wider).filter(|_| comfort > 0.0) {
            // The ends need not have that room, so the wider disc starts and stops where the path first and last has it.
            let wider = radius + share * comfort;
            let along = (0..=(line.length() / STRIDE) as u32).map(|step| STRIDE * f64::from(step));
            let mut roomy = along.filter(|&at| map.obstacles().probe(line.at(at)).bound() > wider);
            let (Some(first), Some(last)) = (roomy.next(), roomy.next_back()) else { continue };
            let most =
                cost - first - (line.length() - last) + share * (LONGER * cost + map.cells(LONGER_METRES));
            if let Some((middle, _)) =
                shortest_path(space, wider, cache, [line.at(first), line.at(last)], most, budget)?
            {
                let before = [ends[0]].into_iter().chain(line.between(0.0, first));
                let after = line.between(last, line.length()).chain([ends[1]]);
                return Ok(Some(without_repeats(before.chain(middle).chain(after).collect())));
            }
        }
        Ok(Some(line.points))
    }
}
