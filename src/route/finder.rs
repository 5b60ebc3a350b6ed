//! What every route finder is given, and what it gives back.

use std::fmt::Debug;

use super::roads::Roads;
use crate::config::Config;
use crate::geometry::{GridPoint, Point};
use crate::map::{Cell, PreparedMap};
use crate::model::{Budget, End, Failure, Path};
use crate::motion::Steering;
use crate::search::endpoints::Stop;
use crate::search::{CellRoute, Options, Search, Terrain, leg_over_cells};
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
