//! The way from each stop to the next: along the roads, or on the grid and then moved out to comfort.

use crate::config::Config;
use crate::map::PreparedMap;
use crate::model::{Budget, Failure, Path, Stopwatch};
use crate::route::roads::{Roads, Trip};
use crate::search::endpoints::ResolvedRequest;
use crate::search::{Options, Search};
use crate::shape::{ReferencePath, relax};

pub struct Router<'a> {
    map: &'a PreparedMap,
    config: &'a Config,
    search: &'a mut Search,
    /// `None` unless the plan follows them.
    roads: Option<&'a Roads>,
    options: Options,
}

impl<'a> Router<'a> {
    /// Brings the roads up to date if they are needed.
    pub fn new(
        map: &'a PreparedMap,
        config: &'a Config,
        search: &'a mut Search,
        roads: &'a mut Roads,
        budget: &Budget,
    ) -> Result<Self, Failure> {
        let options = Options::within(&config.search, budget.clone());
        let uses_roads = config.uses_roads();
        if uses_roads {
            roads.catch_up(map, search, config, &options)?;
        }
        Ok(Self { map, config, search, roads: uses_roads.then_some(roads), options })
    }

    /// A course for each leg, which keeps to `previous` where it can.
    pub fn courses(
        self,
        resolved: &ResolvedRequest,
        previous: Option<&Path>,
        clock: &mut Stopwatch,
    ) -> Result<Vec<ReferencePath>, Failure> {
        let (Self { map, config, search, roads, ref options }, legs) = (self, resolved.stops.windows(2));
        if let Some(roads) = roads {
            let mut trip = Trip { map, roads, search, options, config, previous };
            let courses = legs.map(|leg| trip.course(leg[0], leg[1])).collect();
            clock.lap("roads");
            return courses;
        }
        let routes = match previous {
            Some(previous) => search.retrace(map, &resolved.stops, previous, options)?,
            None => legs.map(|leg| search.leg(map, leg[0], leg[1], options)).collect::<Result<_, _>>()?,
        };
        clock.lap("route");
        let relaxed = |route| options.budget.check().map(|()| relax(map, route));
        let courses = routes.into_iter().map(relaxed).collect();
        clock.lap("relax");
        courses
    }
}
