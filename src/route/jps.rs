//! The default: A* on the abstract graph picks the way, and jump point search threads it.

use super::finder::{Query, Route, RouteFinder};
use crate::map::PreparedMap;
use crate::model::{Budget, Failure};
use crate::search::Search;

#[derive(Debug, Default)]
pub struct Jps;

impl RouteFinder for Jps {
    fn find(
        &mut self,
        map: &PreparedMap,
        query: Query,
        search: &mut Search,
        budget: &Budget,
    ) -> Result<Route, Failure> {
        let leg = |search: &mut Search, from, to| search.leg(map, from, to, query.options(budget));
        search.legs(map, query.stops, query.previous, budget, leg).map(Route::Polylines)
    }
}
