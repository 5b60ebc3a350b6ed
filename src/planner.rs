//! The whole method: ends → route → reference path → key points → curve → limits → certified plan.

mod attempt;
mod cut_off;
mod detour;
mod edits;
mod explain;
mod guard;
mod next_leg;
mod random_trips;
mod recording;
mod replan;
mod reroute;
mod reuse;
mod roads;
pub mod survey;
mod tour;
mod workspace;

pub(crate) use attempt::{Attempt, Previous, Summary};
pub use guard::Panic;
pub use recording::Recording;
pub(crate) use reuse::Basis;
pub use tour::MOST_STOPS;
pub use workspace::{Expiry, Workspace};

use std::sync::Arc;
use std::time::Duration;

use crate::certify::{Plan, certify};
use crate::config::Config;
use crate::geometry::{GridPoint, Point};
use crate::map::{Inflation, Layers, OccupancyGrid, PreparedMap, Rules};
use crate::model::{Budget, Cancel, End, Failure, Path, Pose, Request, Stopwatch};
use crate::motion::{Steering, note_dead_end};
use crate::route::roads::Roads;
use crate::route::{Query, Route, Router};
use crate::search::endpoints::ResolvedRequest;
use crate::shape::{Docking, ReferencePath, Shaper, Steered, keep_side, lane_bounds, relax};

/// A map prepared for one robot, and the working memory to plan on it.
#[derive(Clone, Debug)]
pub struct Planner {
    config: Config,
    pub(crate) map: PreparedMap,
    router: Router,
    roads: Roads,
    clock: Stopwatch,
    /// Why the map could not be prepared again after a panic.
    fault: Option<Failure>,
    /// Each plan that has been tried, while a host wants to know.
    attempts: Option<Vec<Attempt>>,
}

impl Planner {
    /// Every stage of one plan, which keeps to the route of `previous` where it can.
    fn run_stages_once(
        &mut self,
        request: &Request,
        previous: Option<&Path>,
        impassable: &[(End, Point)],
        budget: &Budget,
        trace: Option<&mut Trace>,
    ) -> Result<Plan, Failure> {
        self.clock = Stopwatch::start();
        self.check_prepared()?;
        let Self { map, config, router, roads, clock, .. } = self;
        let map = &*map;
        if config.uses_roads() {
            roads.catch_up(map, config, budget)?;
        }

        // Ends that the robot can reach: clear of docks, poses for its body, and points for a disc as wide as that.
        let docking = &Docking::new(map, request, config)?;
        let between = docking.between.as_ref();
        let is_steered = config.is_steered() || request.via.iter().any(|via| via.yaw.is_some());
        let steering = between.filter(|_| is_steered).map(|it| Steering::new(map, it, config, budget));
        let steering = steering.transpose()?;
        let round = steering.as_ref().map(Steering::as_round).or(between);
        let ends = round.map(|it| ResolvedRequest::new(map, it, config, budget)).transpose()?;
        clock.lap("ends");

        let query = |ends: &ResolvedRequest| {
            let (stops, steering) = (&ends.stops, steering.as_ref());
            router.find(map, Query { stops, previous, impassable, config, roads, steering }, budget)
        };
        let route = ends.as_ref().map_or(Ok(Route::Poses(Steered::default())), query)?;
        let ends = ends.unwrap_or_default();
        clock.lap("route");

        let paths: Vec<_> = match route {
            Route::Polylines(lines) => {
                let relaxed = |line| budget.check().map(|()| relax(map, line));
                lines.into_iter().map(relaxed).collect::<Result<_, _>>().inspect(|_| clock.lap("relax"))?
            }
            Route::CentreLines(paths) => paths,
            Route::Poses(poses) => {
                let mut shaper = Shaper::new(map.into(), config, docking, &ends, &[], budget, clock);
                let draft = shaper.steered_waypoints(poses, &[], request)?;
                let path = note_dead_end(map, shaper.limit_speeds(draft)?, config, budget)?;
                return shaper.certify(path);
            }
        };
        let lead_in = [&ends.way_out[..], &[ends.stops[0].point]].concat();
        let bounds = lane_bounds(&paths, &lead_in, map.cells(config.roadmap.lane_distance));
        let rules = Rules::from(map).within(bounds.as_ref());
        let on_its_side = |path| keep_side(rules, path, config.path.keep_side, previous.is_some());
        let paths: Vec<_> = paths.into_iter().map(on_its_side).collect();
        if let Some(trace) = trace {
            *trace = Trace::of(map, &paths);
        }
        budget.check()?;

        let mut shaper = Shaper::new(rules, config, docking, &ends, &paths, budget, clock);
        let key_points = shaper.compress();
        let curve = shaper.smooth(&key_points)?;
        let draft = match steering.map(|body| body.within(rules.bounds)) {
            Some(body) => {
                shaper.steered_waypoints(body.follow(&shaper.legs(&curve))?, &key_points, request)?
            }
            None => shaper.waypoints(&key_points, curve),
        };
        let path = note_dead_end(map, shaper.limit_speeds(draft)?, config, budget)?;
        match shaper.certify(path) {
            Err(Failure::Uncertified { .. } | Failure::WrongWay { .. } | Failure::OffLane { .. })
                if !is_steered =>
            {
                let corners = shaper.fall_back_to_corners(&key_points)?;
                shaper
                    .limit_speeds(shaper.waypoints(&key_points, corners))
                    .and_then(|path| shaper.certify(path))
            }
            plan => plan,
        }
    }

    pub(crate) fn prepare(layers: Layers, inflation: Inflation, config: Config) -> Self {
        let map = PreparedMap::new(layers, inflation, config.robot.footprint.clone());
        let (router, roads) = Default::default();
        Self { config, map, router, roads, clock: Stopwatch::start(), fault: None, attempts: None }
    }

    /// A certified plan for `request`, or the reason that there is none.
    pub fn plan(&mut self, request: &Request) -> Result<Plan, Failure> {
        self.plan_within(request, &self.budget(&request.cancel))
    }

    /// The same, with what the early stages made.
    pub fn trace(&mut self, request: &Request) -> (Result<Plan, Failure>, Trace) {
        let (mut trace, budget) = (Trace::default(), self.budget(&request.cancel));
        let plan = self.standing_at(request.start, |planner| {
            planner.run_stages(request, None, &budget, Some(&mut trace))
        });
        let in_metres = |ends: [GridPoint; 2]| ends.map(|end| self.map.frame().to_world(end));
        trace.explored = match self.config.uses_roads() {
            true => self.roads.network.lines().map(|(_, ends)| ends).collect(),
            false => self.router.explored(&self.map).into_iter().map(in_metres).collect(),
        };
        (plan, trace)
    }

    pub(crate) fn plan_within(&mut self, request: &Request, budget: &Budget) -> Result<Plan, Failure> {
        self.standing_at(request.start, |planner| planner.run_stages(request, None, budget, None))
    }

    /// `search.time_limit` from now.
    pub(crate) fn budget(&self, cancel: &Cancel) -> Budget {
        Budget::new(self.config.search.time_limit, cancel.clone())
    }

    /// Runs `work` with the unknown cells under the robot at `pose` counted as free, for that long only.
    pub(crate) fn standing_at<T>(&mut self, pose: Pose, work: impl FnOnce(&mut Self) -> T) -> T {
        self.map.stand_at(pose, &self.config);
        let outcome = work(self);
        self.map.set_cleared_by_body(Vec::new());
        outcome
    }

    /// Refuses to rely on a map that may be half changed.
    pub(crate) fn check_prepared(&self) -> Result<(), Failure> {
        self.fault.clone().map_or(Ok(()), Err)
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

/// What the stages before the key points made of a request, for pictures.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Trace {
    /// The search's route.
    pub route: Vec<Point>,
    /// The route moved out to comfort and shortened there.
    pub relaxed: Vec<Point>,
    /// The edges of the tree or graph in which the route was found; none for a search on the grid.
    pub explored: Vec<[Point; 2]>,
}

impl Trace {
    fn of(map: &PreparedMap, paths: &[ReferencePath]) -> Self {
        let in_metres = |line: fn(&ReferencePath) -> &Vec<GridPoint>| {
            paths.iter().flat_map(line).map(|&point| map.frame().to_world(point)).collect()
        };
        Self {
            route: in_metres(|path| &path.route),
            relaxed: in_metres(|path| &path.line),
            explored: Vec::new(),
        }
    }
}
