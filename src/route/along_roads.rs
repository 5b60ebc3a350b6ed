//! A* on the road network, with the first and last metres on the grid.

use super::finder::{Query, Route, RouteFinder};
use super::roads::Trip;
use crate::map::PreparedMap;
use crate::model::{Budget, End, Failure};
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
        let Query { roads, config, previous, stops, impassable, .. } = query;
        let mut trip = Trip { map, roads, search, options: query.options(budget), config, previous };
        let legs = stops.windows(2).enumerate().map(|(index, leg)| {
            let end = if index + 2 == stops.len() { End::Goal } else { End::Via(index) };
            let places =
                impassable.iter().filter(|(to, _)| *to == end).map(|&(_, at)| map.frame().to_grid(at));
            trip.leg(leg[0], leg[1], &Vec::from_iter(places))
        });
        legs.collect::<Result<_, _>>().map(Route::CentreLines)
    }
}
