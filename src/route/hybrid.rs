//! Hybrid A* over the whole way.

use super::finder::{Query, Route, RouteFinder};
use crate::map::PreparedMap;
use crate::model::{Budget, Failure};
use crate::search::Search;

#[derive(Debug, Default)]
pub struct Hybrid;

impl RouteFinder for Hybrid {
    fn find(
        &mut self,
        map: &PreparedMap,
        query: Query,
        search: &mut Search,
        budget: &Budget,
    ) -> Result<Route, Failure> {
        query.check_one_way(map, search, budget)?;
        query
            .steering
            .expect("its line in `route_finders!` asks for a motion model")
            .search()
            .map(Route::Poses)
    }
}
