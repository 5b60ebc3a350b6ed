//! RRT from both ends, which stops at its first path.

use super::finder::{Query, Route, RouteFinder};
use crate::geometry::GridPoint;
use crate::map::PreparedMap;
use crate::model::{Budget, Failure};
use crate::search::Search;
use crate::search::sampling::{Sampler, Tree, connect, improve};

#[derive(Debug, Default)]
pub struct Rrt {
    edges: Vec<[GridPoint; 2]>,
}

impl Rrt {
    /// Finds a first path for each leg, and then runs this many `iterations` of RRT* on it.
    pub fn grow(
        &mut self,
        map: &PreparedMap,
        query: Query,
        search: &mut Search,
        iterations: usize,
        budget: &Budget,
    ) -> Result<Route, Failure> {
        self.edges.clear();
        query.legs_in_free_space(map, search, budget, |space, ends| {
            let sampler = &mut Sampler::new(map, ends[0].cell, query.config.search.seed);
            let Some((mut trees, goal)) = connect(space, ends.map(|end| end.point), sampler, budget)? else {
                return Ok(None);
            };
            improve(space, &mut trees[0], goal, iterations, sampler, budget)?;
            self.edges.extend(trees.iter().flat_map(Tree::edges));
            Ok(Some(trees[0].line_to(goal)))
        })
    }
}

impl RouteFinder for Rrt {
    fn find(
        &mut self,
        map: &PreparedMap,
        query: Query,
        search: &mut Search,
        budget: &Budget,
    ) -> Result<Route, Failure> {
        self.grow(map, query, search, 0, budget)
    }

    fn explored(&self, _: &PreparedMap) -> Vec<[GridPoint; 2]> {
        self.edges.clone()
    }
}
