//! The whole method: grid → clearance → route → key points → curve → limits → certified plan.

mod edits;
mod guard;
mod road_files;
mod roads;
mod steady;

pub use guard::Panic;

use std::sync::Arc;
use std::time::Duration;

pub use road_files::{RoadFileError, RoadFiles};

use crate::config::Algorithm;
use crate::ends::Journey;
use crate::map::{GridError, GridPoint, Layers, Needs, OccupancyGrid, World};
use crate::path::{Course, Room, Shaper, certify, relax};
use crate::roadmap::{Roads, Trip};
use crate::search::{Options, Search};
use crate::steer::Steering;
use crate::stopwatch::Stopwatch;
use crate::{Config, Failure, Path, Plan, Point, Request};

/// A map prepared for one robot, and the working memory to plan on it.
#[derive(Clone, Debug)]
pub struct Planner {
    config: Config,
    pub(crate) world: World,
    search: Search,
    roads: Roads,
    clock: Stopwatch,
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
        let world = World::new(Layers::new(grid), needs, config.robot.footprint.clone());
        Ok(Self {
            world,
            config,
            search: Search::default(),
            roads: Roads::default(),
            clock: Stopwatch::start(),
        })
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
        self.clock = Stopwatch::start();
        let uses_roads = self.config.search.algorithm == Algorithm::Roadmap;
        self.world.stand_at(request.start, &self.config);
        let (world, config, clock) = (&self.world, &self.config, &mut self.clock);
        if uses_roads {
            self.roads.catch_up(world, &mut self.search, config)?;
        }
        let options = Options::cancellable(&config.search, request.cancel.clone());

        let steering = config.is_steered().then(|| Steering::new(world, request, config, &options.budget));
        let steering = steering.transpose()?;
        let journey = Journey::new(world, steering.as_ref().map_or(request, Steering::as_round), config)?;
        clock.lap("ends");

        let (search, room) = (&mut self.search, Room::new(world));
        let legs = journey.stops.windows(2);
        let courses: Vec<Course> = if uses_roads {
            let mut trip = Trip { world, roads: &self.roads, search, options: &options, config, previous };
            legs.map(|leg| trip.course(leg[0], leg[1])).collect::<Result<_, _>>()?
        } else {
            let routes = match previous {
                Some(previous) => search.retrace(world, &journey.stops, previous, &options)?,
                None => {
                    legs.map(|leg| search.leg(world, leg[0], leg[1], &options)).collect::<Result<_, _>>()?
                }
            };
            clock.lap("route");
            routes.into_iter().map(|route| relax(&room, route)).collect()
        };
        clock.lap(if uses_roads { "roads" } else { "relax" });
        if let Some(trace) = trace {
            *trace = Trace::of(world, &courses);
        }
        options.budget.check()?;

        let mut shaper = Shaper::new(world, config, &journey, &courses, clock);
        let key_points = shaper.compress();
        match steering {
            Some(steering) => {
                self.roads.lawful(world, shaper.steer_and_certify(&key_points, &steering, request)?)
            }
            None => shaper.smooth_and_certify(&key_points),
        }
    }

    /// Checks any path against the promise on the map as it is now.
    pub fn certify(&self, path: Path) -> Result<Plan, Failure> {
        certify(&self.world, path, &self.config)
    }

    /// How long each stage of the last plan took, in order.
    pub fn stage_times(&self) -> &[(&'static str, Duration)] {
        &self.clock.laps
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

impl Trace {
    fn of(world: &World, courses: &[Course]) -> Self {
        let in_metres = |line: fn(&Course) -> &Vec<GridPoint>| {
            courses.iter().flat_map(line).map(|&point| world.frame().to_world(point)).collect()
        };
        Self { route: in_metres(|course| &course.route), relaxed: in_metres(|course| &course.line) }
    }
}
