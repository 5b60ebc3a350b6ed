//! What every route finder is given, and what it gives back.

use std::fmt::Debug;

use super::roads::Roads;
use crate::config::Config;
use crate::geometry::{GridPoint, Point, without_repeats};
use crate::map::{Cell, PreparedMap, Rules};
use crate::model::{Budget, End, Failure, Path};
use crate::motion::Steering;
use crate::search::endpoints::Stop;
use crate::search::{CellRoute, FreeSpace, Options, Search, Terrain, is_straight_best, leg_over_cells};
use crate::shape::{ReferencePath, Steered};

/// One way to find routes. It lives while `search.algorithm` names it, and may keep its work between queries.
pub trait RouteFinder: Debug + Send + Sync {
    /// A safe route through the query's stops. `search` is working memory for searches on the grid.
    fn find(
        &mut self,
        map: &PreparedMap,
        query: Query,
        search: &mut Search,
        budget: &Budget,
    ) -> Result<Route, Failure>;

    /// The edges of its tree or graph, for pictures.
    fn explored(&self, _: &PreparedMap) -> Vec<[GridPoint; 2]> {
        Vec::new()
    }

    /// Its search on the grid alone, which `clearway bench` times.
    fn cell_search(&mut self) -> Option<&mut dyn CellSearch> {
        None
    }
}

/// A request that is known to have an answer, with what the finder asked to have prepared.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    /// The start, the via points and the goal, all in one component.
    pub stops: &'a [Stop],
    /// A path whose side of each obstacle is to be kept.
    pub previous: Option<&'a Path>,
    /// Where a body could not follow a route on a user's lanes, each with the end that it was heading for.
    pub impassable: &'a [(End, Point)],
    pub config: &'a Config,
    /// Up to date for a finder that asks for `RoadNetwork`.
    pub roads: &'a Roads,
    /// There for a finder that asks for `MotionModel`, and for any robot whose heading matters.
    pub steering: Option<&'a Steering<'a>>,
}

impl Query<'_> {
    pub fn options<'b>(&self, budget: &'b Budget) -> Options<'b> {
        Options { weight: self.config.search.heuristic_weight, budget }
    }

    /// Refuses at once where one-way rules leave no way, which a search of poses would take long to find out.
    pub fn check_one_way(
        &self,
        map: &PreparedMap,
        search: &mut Search,
        budget: &Budget,
    ) -> Result<(), Failure> {
        if !Rules::from(map).is_empty() {
            let leg = |search: &mut Search, from, to| search.leg(map, from, to, self.options(budget));
            search.legs(map, self.stops, None, budget, leg)?;
        }
        Ok(())
    }

    /// The legs that a search off the grid will `find`, if there is one to find.
    pub fn legs_in_free_space(
        &self,
        map: &PreparedMap,
        search: &mut Search,
        budget: &Budget,
        mut find: impl FnMut(FreeSpace, [Stop; 2]) -> Result<Option<Vec<GridPoint>>, Failure>,
    ) -> Result<Route, Failure> {
        let leg = |search: &mut Search, from: Stop, to: Stop| {
            let space = FreeSpace::between(map, [from, to], search, budget)?;
            let is_straight =
                is_straight_best(map, from.point, to.point) && space.rules.allows(from.point, to.point);
            if is_straight || from.point == to.point {
                return Ok(vec![from.point, to.point]);
            }
            let line = match find(space, [from, to])? {
                // Its graph or tree may have no bend where a one-way rule calls for one. The later check mends that.
                None if !space.rules.is_empty() => find(space.without_one_way(), [from, to])?,
                line => line,
            };
            line.map(without_repeats).ok_or(Failure::NotFound { to: map.frame().to_world(to.point) })
        };
        search.legs(map, self.stops, self.previous, budget, leg).map(Route::Polylines)
    }
}

/// What was found. Its kind picks the stages that shape it.
pub enum Route {
    /// A safe line for each leg, which is relaxed, compressed and smoothed.
    Polylines(Vec<Vec<GridPoint>>),
    /// A line for each leg that already lies where it should, so it is not relaxed.
    CentreLines(Vec<ReferencePath>),
    /// The poses to drive, which only get their limits.
    Poses(Steered),
}

/// A search from cell to cell. Each is a [`RouteFinder`] too.
pub trait CellSearch: Debug + Send + Sync {
    /// A cheapest route, or `None` if there is none.
    fn cells(
        &mut self,
        search: &mut Search,
        terrain: Terrain,
        ends: [Cell; 2],
        options: Options,
    ) -> Result<Option<CellRoute>, Failure>;
}

impl<T: CellSearch> RouteFinder for T {
    fn find(
        &mut self,
        map: &PreparedMap,
        query: Query,
        search: &mut Search,
        budget: &Budget,
    ) -> Result<Route, Failure> {
        let leg = |search: &mut Search, from: Stop, to: Stop| {
            budget.check()?;
            leg_over_cells(map, from, to, || {
                self.cells(search, map.into(), [from.cell, to.cell], query.options(budget))
            })
        };
        search.legs(map, query.stops, query.previous, budget, leg).map(Route::Polylines)
    }

    fn cell_search(&mut self) -> Option<&mut dyn CellSearch> {
        Some(self)
    }
}
