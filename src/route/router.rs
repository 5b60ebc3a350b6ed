//! The one place that reads `search.algorithm`.

use super::finder::{Query, Route, RouteFinder};
use crate::config::{Algorithm, KeepSide, SearchConfig, route_finders};
use crate::geometry::GridPoint;
use crate::map::{Cell, PreparedMap};
use crate::model::{Budget, Cancel, Failure};
use crate::search::endpoints::Stop;
use crate::search::{CellRoute, Options, Search, Terrain};
use crate::shape::Steered;

macro_rules! constructor {
    ($($(#[$doc:meta])* $variant:ident = $word:literal => $file:ident::$finder:ident [$needs:ident],)*) => {
        fn route_finder(algorithm: Algorithm) -> Box<dyn RouteFinder> {
            match algorithm { $(Algorithm::$variant => Box::<super::$file::$finder>::default(),)* }
        }
    };
}
route_finders!(constructor);

/// The chosen route finder, and the searches' working memory. A clone starts afresh.
#[derive(Debug, Default)]
pub struct Router {
    finder: Option<(Algorithm, Box<dyn RouteFinder>)>,
    search: Search,
}

impl Clone for Router {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Router {
    pub(crate) fn find(
        &mut self,
        map: &PreparedMap,
        query: Query,
        budget: &Budget,
    ) -> Result<Route, Failure> {
        let (finder, search) = self.choose(query.config.search.algorithm);
        match finder.find(map, query, search, budget)? {
            Route::Poses(poses) if query.config.path.keep_side != KeepSide::None => {
                as_polylines(map, search, query.stops, &poses, budget).map(Route::Polylines)
            }
            route => Ok(route),
        }
    }

    /// The edges of the tree or graph that the finder has.
    pub(crate) fn explored(&self, map: &PreparedMap) -> Vec<[GridPoint; 2]> {
        self.finder.as_ref().map(|(_, finder)| finder.explored(map)).unwrap_or_default()
    }

    /// The grid search alone: the finder's own, or the JPS that the others use.
    pub fn find_cells<'a>(
        &mut self,
        terrain: impl Into<Terrain<'a>>,
        [from, to]: [Cell; 2],
        config: &SearchConfig,
        cancel: &Cancel,
    ) -> Result<Option<CellRoute>, Failure> {
        let (terrain, budget) = (terrain.into(), &Budget::new(config.time_limit, cancel.clone()));
        let options = Options { weight: config.heuristic_weight, budget };
        let (finder, search) = self.choose(config.algorithm);
        match finder.cell_search() {
            Some(own) => own.cells(search, terrain, [from, to], options),
            None => search.jps(terrain.mask, from, to, options),
        }
    }

    fn choose(&mut self, algorithm: Algorithm) -> (&mut dyn RouteFinder, &mut Search) {
        self.finder.take_if(|(chosen, _)| *chosen != algorithm);
        let (_, finder) = self.finder.get_or_insert_with(|| (algorithm, route_finder(algorithm)));
        (finder.as_mut(), &mut self.search)
    }
}

/// A round robot's line along each leg of `steered`, for stages that move lines and not poses.
fn as_polylines(
    map: &PreparedMap,
    search: &mut Search,
    stops: &[Stop],
    steered: &Steered,
    budget: &Budget,
) -> Result<Vec<Vec<GridPoint>>, Failure> {
    let ends = [&[0], &steered.via[..], &[steered.poses.len() - 1]].concat();
    let mut legs = ends.windows(2).map(|leg| &steered.poses[leg[0]..=leg[1]]);
    search.legs(map, stops, None, budget, |search, from, to| {
        let cells =
            legs.next().into_iter().flatten().map(|&pose| Cell::containing(map.body().incentre(pose)));
        search.thread(
            map,
            from,
            &Vec::from_iter(cells.filter(|&cell| map.connects(cell, from.cell))),
            to,
            budget,
        )
    })
}
