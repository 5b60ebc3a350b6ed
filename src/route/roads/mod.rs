//! A road network, extracted from the map or drawn by a user, and routes along it.

mod assemble;
mod barrier;
mod centre_line;
mod chain;
mod chains;
mod check;
mod geojson;
mod graph;
mod lanes;
mod network;
mod peel;
mod places;
mod ramps;
mod skeleton;
mod trip;
mod way_round;

use std::collections::HashMap;

use rayon::prelude::*;

pub use check::Mismatch;
pub use geojson::{GraphFile, GraphProblem};
pub use graph::{Edge, Node, NodeKind, Rejection, RoadNetwork};
pub use places::{Place, Places, PlacesProblem, UnknownPlace};
pub(crate) use {barrier::barrier, trip::Trip};

use crate::certify::Plan;
use crate::config::Config;
use crate::geometry::GridPoint;
use crate::map::PreparedMap;
use crate::model::Failure;
use crate::search::endpoints::{Stop, attachments};
use crate::search::{Options, Search};
use crate::shape::relax;
use assemble::Counters;
use lanes::Lanes;
use network::Network;
use skeleton::Skeleton;

/// The planner's network, and what it takes to keep that up to date.
#[derive(Clone, Debug, Default)]
pub(crate) struct Roads {
    pub roadmap: RoadNetwork,
    pub places: Places,
    /// A user's own network, with the edges that do not fit too.
    pub drawn: Option<RoadNetwork>,
    pub rejections: Vec<Rejection>,
    /// The version of the static map that the network is for; 0 to have it made afresh.
    pub made_for: u64,
    network: Network,
    lanes: Lanes,
    skeleton: Skeleton,
    counters: Counters,
}

impl Roads {
    pub fn is_drawn(&self) -> bool {
        self.drawn.is_some()
    }

    /// Brings the network up to date with the static map, and its costs with everything else.
    ///
    /// An extraction always runs to its end, or one that outlasts the time limit would never be had.
    pub fn catch_up(
        &mut self,
        map: &PreparedMap,
        search: &mut Search,
        config: &Config,
        options: &Options,
    ) -> Result<(), Failure> {
        if self.made_for != map.static_version() {
            let bare = map.without_passing_obstacles();
            match self.drawn.clone() {
                Some(drawn) => self.adopt(&bare, drawn, config),
                None => self.extract(&bare, search, &Options::unhurried(), config)?,
            }
            (self.network, self.made_for) = (Network::new(map, &self.roadmap), map.static_version());
        }
        self.network.catch_up(map, &self.roadmap, self.is_drawn(), search, config, options)
    }

    /// Refuses a plan whose manoeuvres, which know no roads, drive a one-way lane the wrong way.
    pub fn lawful(&self, map: &PreparedMap, plan: Plan) -> Result<Plan, Failure> {
        let line: Vec<_> = plan.waypoints.iter().map(|at| map.frame().to_grid(at.position)).collect();
        self.lanes.along(map, &line).map(|_| plan)
    }

    /// Whether the network joins exactly what the static map joins.
    pub fn check(&self, map: &PreparedMap) -> Result<(), Mismatch> {
        check::check(&map.without_passing_obstacles(), &self.roadmap)
    }

    fn extract(
        &mut self,
        map: &PreparedMap,
        search: &mut Search,
        options: &Options,
        config: &Config,
    ) -> Result<(), Failure> {
        let before = std::mem::take(&mut self.roadmap);
        if let Some(areas) = map.static_changes_since(self.made_for) {
            self.skeleton.redraw(map, &skeleton::affected(map, areas));
            self.roadmap = self.trace(map, &before, search, options, config)?;
            // An edit can join two places whose centre lines are both far from it.
            if check::check(map, &self.roadmap).is_ok() {
                return Ok(());
            }
        }
        self.skeleton.redraw(map, &map.walls().tiling().tiles().collect::<Vec<_>>());
        self.roadmap = self.trace(map, &before, search, options, config)?;
        Ok(())
    }

    fn trace(
        &mut self,
        map: &PreparedMap,
        before: &RoadNetwork,
        search: &mut Search,
        options: &Options,
        config: &Config,
    ) -> Result<RoadNetwork, Failure> {
        let (regions, mut roads) = rayon::join(|| check::regions(map), || chains::roads(map, &self.skeleton));
        roads.retain(|cells| {
            map.component(cells[0]).is_some_and(|component| regions.contains_key(&component))
        });
        let fit = |search: &mut Search, cells: &Vec<_>| centre_line::fit(map, search, cells, options);
        let mut lines = roads.par_iter().map_init(Search::default, fit).collect::<Result<Vec<_>, _>>()?;
        for place in self.places.list().iter().map(|place| map.frame().to_grid(place.pose.position)) {
            let Some((stop, _)) = map.walls().covers(place).then(|| attachments(map, place).next()).flatten()
            else {
                continue;
            };
            let join = |point: GridPoint| Stop::joined_to(map, point, stop.cell);
            if let Some(branch) =
                assemble::branch_off(map, &mut lines, place, |point| join(point).is_some()).and_then(join)
            {
                lines.push(relax(map, search.leg(map, branch, stop, options)?).line);
            }
        }
        let mut roadmap = assemble::assemble(map, &lines, before, &mut self.counters, config);
        assemble::name_places(&mut roadmap, self.places.list());
        Ok(roadmap)
    }

    /// Certifies and measures each edge of a user's network, and leaves out those that fail.
    fn adopt(&mut self, map: &PreparedMap, drawn: RoadNetwork, config: &Config) {
        self.lanes = Lanes::new(map, &drawn);
        let RoadNetwork { nodes, edges } = drawn;
        let positions: HashMap<u32, _> = nodes.iter().map(|node| (node.id, node.position)).collect();
        let certified = |edge: Edge| {
            let position =
                |node| positions.get(&node).copied().ok_or(Rejection::NoSuchNode { edge: edge.id, node });
            let (from, to, needed) = (position(edge.from)?, position(edge.to)?, config.inflation_radius());
            let [a, b] = [from, to].map(|end| map.frame().to_grid(end));
            let is_on_map = map.walls().covers(a) && map.walls().covers(b);
            let measured = if is_on_map { assemble::measure(map, a, b, config) } else { Edge::default() };
            let Edge { length, least_width, mean_width, .. } = measured;
            if least_width < 2.0 * needed || least_width == 0.0 {
                return Err(Rejection::TooClose { edge: edge.id, from, to, room: least_width / 2.0, needed });
            }
            let speed_limit = edge.speed_limit.min(config.robot.max_speed).max(config.robot.min_speed);
            Ok(Edge { length, least_width, mean_width, speed_limit, penalty: edge.penalty.max(0.0), ..edge })
        };
        let (mut kept, mut rejections) = (Vec::new(), Vec::new());
        for outcome in edges.into_iter().map(certified) {
            match outcome {
                Ok(edge) => kept.push(edge),
                Err(rejection) => rejections.push(rejection),
            }
        }
        (self.roadmap, self.rejections) = (RoadNetwork { nodes, edges: kept }, rejections);
        assemble::classify(&mut self.roadmap);
    }
}
