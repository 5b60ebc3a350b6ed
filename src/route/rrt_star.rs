//! Informed RRT*, which improves on a first path for `search.iterations`.

use super::finder::{Query, Route, RouteFinder};
use super::rrt::Rrt;
use crate::geometry::GridPoint;
use crate::map::PreparedMap;
use crate::model::{Budget, Failure};
use crate::search::Search;

#[derive(Debug, Default)]
pub struct RrtStar(Rrt);

impl RouteFinder for RrtStar {
    fn find(
        &mut self,
        map: &PreparedMap,
        query: Query,
        search: &mut Search,
        budget: &Budget,
    ) -> Result<Route, Failure> {
        self.0.grow(map, query, search, query.config.search.iterations as usize, budget)
    }

    fn explored(&self, map: &PreparedMap) -> Vec<[GridPoint; 2]> {
        self.0.explored(map)
    }
}
