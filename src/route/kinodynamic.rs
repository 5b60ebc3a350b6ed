//! Kinodynamic RRT* over the whole way.

use super::finder::{Query, Route, RouteFinder};
use crate::geometry::GridPoint;
use crate::map::PreparedMap;
use crate::model::{Budget, Failure};
use crate::search::Search;

#[derive(Debug, Default)]
pub struct Kinodynamic {
    edges: Vec<[GridPoint; 2]>,
}

impl RouteFinder for Kinodynamic {
    fn find(
        &mut self,
        map: &PreparedMap,
        query: Query,
        search: &mut Search,
        budget: &Budget,
    ) -> Result<Route, Failure> {
        self.edges.clear();
        query.check_one_way(map, search, budget)?;
        let steering = query.steering.expect("its line in `route_finders!` asks for a motion model");
        steering.grow_trees(&mut self.edges).map(Route::Poses)
    }

    fn explored(&self, _: &PreparedMap) -> Vec<[GridPoint; 2]> {
        self.edges.clone()
    }
}
