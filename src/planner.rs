//! The whole method: grid → clearance → route → key points → curve → limits → certified plan.

mod edits;
mod steady;

use std::sync::Arc;

use crate::ends::Journey;
use crate::map::{GridError, GridPoint, Layers, Needs, OccupancyGrid, World};
use crate::path::{Shaper, certify};
use crate::search::{Options, Search};
use crate::{Config, Failure, Path, Plan, Point, Request};

/// A map prepared for one robot, and the working memory to plan on it.
#[derive(Clone, Debug)]
pub struct Planner {
    config: Config,
    pub(crate) world: World,
    search: Search,
}

/// What the stages before the key points made of a request, for pictures.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// The search's route.
    pub route: Vec<Point>,
    /// The route moved out to comfort and pulled taut.
    pub relaxed: Vec<Point>,
}

impl Planner {
    /// Prepares `grid` for the robot. This is the slow part, and happens once for each map.
    pub fn new(grid: Arc<OccupancyGrid>, config: Config) -> Result<Self, GridError> {
        let needs = Needs::new(&config, grid.frame().resolution())?;
        Ok(Self { world: World::new(Layers::new(grid), needs), config, search: Search::default() })
    }

    /// A certified plan for `request`, or the reason that there is none.
    pub fn plan(&mut self, request: &Request) -> Result<Plan, Failure> {
        self.run(request, None, None)
    }

    /// The same, with what the early stages made.
    pub fn trace(&mut self, request: &Request) -> (Result<Plan, Failure>, Trace) {
        let mut trace = Trace::default();
        (self.run(request, None, Some(&mut trace)), trace)
    }

    fn run(
        &mut self,
        request: &Request,
        previous: Option<&Path>,
        trace: Option<&mut Trace>,
    ) -> Result<Plan, Failure> {
        let options = Options::cancellable(&self.config.search, request.cancel.clone());
        self.world.stand_at(request.start.position, self.config.robot.radius);
        let (world, config) = (&self.world, &self.config);

        let journey = Journey::new(world, request, config)?;
        let routes = match previous {
            Some(previous) => self.search.retrace(world, &journey.stops, previous, &options)?,
            None => {
                let legs =
                    journey.stops.windows(2).map(|leg| self.search.leg(world, leg[0], leg[1], &options));
                legs.collect::<Result<_, _>>()?
            }
        };

        let mut shaper = Shaper::new(world, config, &journey);
        let relaxed = shaper.relax(&routes);
        if let Some(trace) = trace {
            *trace = Trace { route: in_metres(world, &routes), relaxed: in_metres(world, &relaxed) };
        }
        options.budget.check()?;
        let key_points = shaper.compress(&relaxed);
        shaper.smooth_and_certify(&key_points)
    }

    /// Checks any path against the promise on the map as it is now.
    pub fn certify(&self, path: Path) -> Result<Plan, Failure> {
        certify(&self.world, path, self.config.required_clearance())
    }

    /// The parameters in force.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The static map.
    pub fn grid(&self) -> &Arc<OccupancyGrid> {
        &self.world.layers.grid
    }

    /// The prepared map.
    pub fn world(&self) -> &World {
        &self.world
    }
}

fn in_metres(world: &World, legs: &[Vec<GridPoint>]) -> Vec<Point> {
    legs.iter().flatten().map(|&point| world.frame().to_world(point)).collect()
}
