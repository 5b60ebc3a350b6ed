//! A* on the road network, with the first and last metres on the grid.

use super::finder::{Query, Route, RouteFinder};
use super::roads::Trip;
use crate::map::PreparedMap;
use crate::model::{Budget, Failure};
use crate::search::Search;

#[derive(Debug, Default)]
pub struct AlongRoads;

impl RouteFinder for AlongRoads {
    fn find(
        &mut self,
        map: &PreparedMap,
        query: Query,
        search: &mut Search,
        budget: &Budget,
    ) -> Result<Route, Failure> {
        let Query { roads, config, previous, stops, .. } = query;
        let mut trip = Trip { map, roads, search, options: query.options(budget), config, previous };
        let legs = stops.windows(2).map(|leg| trip.leg(leg[0], leg[1]));
        legs.collect::<Result<_, _>>().map(Route::CentreLines)
    }
}
