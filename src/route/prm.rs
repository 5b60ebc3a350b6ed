//! A probabilistic roadmap, which is kept between requests.

use super::finder::{Query, Route, RouteFinder};
use crate::geometry::GridPoint;
use crate::map::PreparedMap;
use crate::model::{Budget, Failure};
use crate::search::Search;
use crate::search::sampling::ProbabilisticRoadmap;

#[derive(Debug, Default)]
pub struct Prm(ProbabilisticRoadmap);

impl RouteFinder for Prm {
    fn find(
        &mut self,
        map: &PreparedMap,
        query: Query,
        search: &mut Search,
        budget: &Budget,
    ) -> Result<Route, Failure> {
        query.legs_in_free_space(map, search, budget, |space, ends| {
            self.0.find(space, ends, query.config.search.seed, budget)
        })
    }

    fn explored(&self, map: &PreparedMap) -> Vec<[GridPoint; 2]> {
        self.0.edges(map).collect()
    }
}
