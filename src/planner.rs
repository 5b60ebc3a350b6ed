//! The whole method: grid → clearance → route → key points → curve → limits → certified plan.

mod edits;
mod guard;
mod road_files;
mod roads;
mod router;
mod setup;
mod steady;
mod workspace;

pub use guard::Panic;
pub use workspace::{Expiry, Workspace};

use std::sync::Arc;
use std::time::Duration;

pub use road_files::{RoadFileError, RoadFiles};
pub use setup::SetupError;

use crate::certify::{Plan, certify};
use crate::config::Config;
use crate::geometry::{GridPoint, Point};
use crate::map::{OccupancyGrid, PreparedMap};
use crate::model::{Budget, Cancel, Failure, Path, Pose, Request, Stopwatch};
use crate::motion::Steering;
use crate::route::roads::Roads;
use crate::search::Search;
use crate::search::endpoints::ResolvedRequest;
use crate::shape::{ReferencePath, Shaper};
use router::Router;

/// A map prepared for one robot, and the working memory to plan on it.
#[derive(Clone, Debug)]
pub struct Planner {
    config: Config,
    pub(crate) map: PreparedMap,
    search: Search,
    roads: Roads,
    clock: Stopwatch,
    /// Why the map could not be prepared again after a panic.
    fault: Option<Panic>,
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
    /// A certified plan for `request`, or the reason that there is none.
    pub fn plan(&mut self, request: &Request) -> Result<Plan, Failure> {
        self.plan_within(request, &self.budget(&request.cancel))
    }

    pub(crate) fn plan_within(&mut self, request: &Request, budget: &Budget) -> Result<Plan, Failure> {
        self.standing_at(request.start, |planner| planner.run(request, None, budget, None))
    }

    /// `search.time_limit` from now.
    pub(crate) fn budget(&self, cancel: &Cancel) -> Budget {
        Budget::new(self.config.search.time_limit, cancel.clone())
    }

    /// The same, with what the early stages made.
    pub fn trace(&mut self, request: &Request) -> (Result<Plan, Failure>, Trace) {
        let (mut trace, budget) = (Trace::default(), self.budget(&request.cancel));
        (
            self.standing_at(request.start, |planner| planner.run(request, None, &budget, Some(&mut trace))),
            trace,
        )
    }

    /// Runs `work` with the unknown cells under the robot at `pose` counted as free, for that long only.
    pub(crate) fn standing_at<T>(&mut self, pose: Pose, work: impl FnOnce(&mut Self) -> T) -> T {
        self.map.stand_at(pose, &self.config);
        let outcome = work(self);
        self.map.set_cleared_by_body(Vec::new());
        outcome
    }

    fn run(
        &mut self,
        request: &Request,
        previous: Option<&Path>,
        budget: &Budget,
        trace: Option<&mut Trace>,
    ) -> Result<Plan, Failure> {
        self.clock = Stopwatch::start();
        self.check_prepared()?;
        let Self { map, config, search, roads, clock, .. } = self;
        let router = Router::new(map, config, search, roads, budget)?;

        let steering =
            config.is_steered().then(|| Steering::new(map, request, config, budget)).transpose()?;
        let resolved =
            ResolvedRequest::new(map, steering.as_ref().map_or(request, Steering::as_round), config, budget)?;
        clock.lap("ends");

        if let Some(steering) =
            steering.as_ref().filter(|_| config.search.algorithm == crate::config::Algorithm::Hybrid)
        {
            let poses = steering.search()?;
            let mut shaper = Shaper::new(map, config, &resolved, &[], budget, clock);
            let draft = shaper.steered_waypoints(poses, &[], request)?;
            let path = shaper.limit_speeds(draft)?;
            return shaper.certify(path);
        }
        let courses = router.courses(&resolved, previous, clock)?;
        if let Some(trace) = trace {
            *trace = Trace::of(map, &courses);
        }
        budget.check()?;

        let mut shaper = Shaper::new(map, config, &resolved, &courses, budget, clock);
        let key_points = shaper.compress();
        let curve = shaper.smooth(&key_points)?;
        let draft = match &steering {
            Some(steering) => {
                shaper.steered_waypoints(steering.follow(shaper.legs(&curve))?, &key_points, request)?
            }
            None => shaper.waypoints(&key_points, curve),
        };
        let path = shaper.limit_speeds(draft)?;
        match shaper.certify(path) {
            outcome if steering.is_some() => roads.lawful(map, outcome?),
            Err(Failure::Uncertified { .. }) => {
                let corners = shaper.fall_back_to_corners(&key_points)?;
                let path = shaper.limit_speeds(shaper.waypoints(&key_points, corners))?;
                shaper.certify(path)
            }
            outcome => outcome,
        }
    }

    /// Checks any path against the promise on the map as it is now.
    ///
    /// Unknown cells count even under its start; [`still_safe`](Self::still_safe) allows for those.
    pub fn certify(&self, path: Path) -> Result<Plan, Failure> {
        self.check_prepared()?;
        certify(&self.map, path, &self.config)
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
        &self.map.layers().grid
    }

    /// The prepared map.
    pub fn map(&self) -> &PreparedMap {
        &self.map
    }
}

impl Trace {
    fn of(map: &PreparedMap, courses: &[ReferencePath]) -> Self {
        let in_metres = |line: fn(&ReferencePath) -> &Vec<GridPoint>| {
            courses.iter().flat_map(line).map(|&point| map.frame().to_world(point)).collect()
        };
        Self { route: in_metres(|course| &course.route), relaxed: in_metres(|course| &course.line) }
    }
}
