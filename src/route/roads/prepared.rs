//! The planner's road network, kept up to date with the map.

use std::collections::HashMap;

use rayon::prelude::*;

use super::assemble::{self, Counters};
use super::network::{Edge, Rejection, RoadNetwork};
use super::places::Places;
use super::routing::RoutingGraph;
use super::skeleton::{self, Skeleton};
use super::{centre_line, chains, check};
use crate::config::Config;
use crate::geometry::GridPoint;
use crate::map::PreparedMap;
use crate::model::{Budget, Failure};
use crate::search::endpoints::{Stop, attachments};
use crate::search::{Options, Search};
use crate::shape::relax;

/// The network, and what it takes to keep that up to date.
#[derive(Clone, Debug, Default)]
pub struct Roads {
    pub network: RoadNetwork,
    pub places: Places,
    /// A user's own network, with the edges that do not fit too.
    pub drawn: Option<RoadNetwork>,
    pub rejections: Vec<Rejection>,
    /// The version of the static map that the network is for; `None` has it made afresh.
    pub made_for: Option<u64>,
    pub(super) graph: RoutingGraph,
    skeleton: Skeleton,
    counters: Counters,
}

/// What of the roads depends on the changes that they have been through.
#[derive(Clone, Debug, serde::Deserialize, serde::Serialize)]
pub struct RoadState {
    network: RoadNetwork,
    /// For each edge, its cost and the line to drive, in cells.
    links: Vec<(f64, Vec<[f64; 2]>)>,
}

impl RoadState {
    /// Whether it is whole, and lies on a map of this many cells.
    pub fn is_sound(&self, width: f64, height: f64) -> bool {
        let is_on_map = |&[x, y]: &[f64; 2]| (0.0..=width).contains(&x) && (0.0..=height).contains(&y);
        let is_sound = |(cost, line): &(f64, Vec<_>)| {
            *cost >= 0.0 && (line.len() > 1 || cost.is_infinite()) && line.iter().all(is_on_map)
        };
        [self.network.lines().count(), self.links.len()] == [self.network.edges.len(); 2]
            && self.links.iter().all(is_sound)
    }
}

impl Roads {
    pub fn state(&self) -> RoadState {
        let links = self
            .graph
            .links
            .iter()
            .map(|link| (link.cost, link.line.iter().map(|at| [at.x, at.y]).collect()));
        RoadState { network: self.network.clone(), links: links.collect() }
    }

    /// Takes up a `state` that was saved for this very `map`.
    pub fn restore(&mut self, map: &PreparedMap, RoadState { network, links }: &RoadState) {
        (self.network, self.made_for) = (network.clone(), Some(map.static_version()));
        self.graph = RoutingGraph::new(map, network);
        self.graph.priced = Some(map.version());
        for (link, (cost, line)) in self.graph.links.iter_mut().zip(links) {
            (link.cost, link.line) = (*cost, line.iter().map(|&[x, y]| GridPoint::new(x, y)).collect());
        }
    }

    /// The indices of the nodes that each open edge leaves and reaches.
    pub fn open_links(&self) -> impl Iterator<Item = (usize, usize)> {
        self.graph.links.iter().filter(|link| link.cost.is_finite()).map(|link| (link.from, link.to))
    }

    pub fn is_drawn(&self) -> bool {
        self.drawn.is_some()
    }

    /// Brings the network up to date with the static map, and its costs with everything else.
    ///
    /// An extraction always runs to its end, or one that outlasts the time limit would never be had.
    pub fn catch_up(&mut self, map: &PreparedMap, config: &Config, budget: &Budget) -> Result<(), Failure> {
        if self.made_for != Some(map.static_version()) {
            let bare = map.without_passing_obstacles();
            match self.drawn.clone() {
                Some(drawn) => self.adopt(&bare, drawn, config),
                None => self.extract(&bare, config)?,
            }
            (self.graph, self.made_for) = (RoutingGraph::new(map, &self.network), Some(map.static_version()));
        }
        self.graph.catch_up(map, &self.network, self.is_drawn(), config, budget)
    }

    fn extract(&mut self, map: &PreparedMap, config: &Config) -> Result<(), Failure> {
        let before = std::mem::take(&mut self.network);
        if let Some(areas) = self.made_for.and_then(|version| map.static_changes_since(version)) {
            self.skeleton.redraw(map, &skeleton::affected(map, areas));
            self.network = self.trace(map, &before, config)?;
            // An edit can join two places whose centre lines are both far from it.
            if check::check(map, &self.network).is_ok() {
                return Ok(());
            }
        }
        self.skeleton.redraw(map, &map.walls().tiling().tiles().collect::<Vec<_>>());
        self.network = self.trace(map, &before, config)?;
        Ok(())
    }

    fn trace(
        &mut self,
        map: &PreparedMap,
        before: &RoadNetwork,
        config: &Config,
    ) -> Result<RoadNetwork, Failure> {
        let budget = &Budget::unlimited();
        let (regions, mut roads) = rayon::join(|| check::regions(map), || chains::roads(map, &self.skeleton));
        roads.retain(|cells| {
            map.component(cells[0]).is_some_and(|component| regions.contains_key(&component))
        });
        let fit = |search: &mut Search, cells: &Vec<_>| centre_line::fit(map, search, cells, budget);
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
                let spur = Search::default().leg(map, branch, stop, Options { weight: 1.0, budget })?;
                lines.push(relax(map, spur).line);
            }
        }
        let mut network = assemble::assemble(map, &lines, before, &mut self.counters, config);
        assemble::name_places(&mut network, self.places.list());
        Ok(network)
    }

    /// Certifies and measures each edge of a user's network, and leaves out those that fail.
    fn adopt(&mut self, map: &PreparedMap, drawn: RoadNetwork, config: &Config) {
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
                return Err(Rejection::TooClose {
                    edge: edge.id,
                    from,
                    to,
                    clearance: least_width / 2.0,
                    needed,
                });
            }
            let speed_limit = edge
                .speed_limit_at(config.full_speed())
                .min(config.robot.max_speed)
                .max(config.robot.min_speed);
            let penalty = edge.penalty.max(0.0);
            Ok(Edge { length, least_width, mean_width, speed_limit, speed_share: None, penalty, ..edge })
        };
        let (mut kept, mut rejections) = (Vec::new(), Vec::new());
        for outcome in edges.into_iter().map(certified) {
            match outcome {
                Ok(edge) => kept.push(edge),
                Err(rejection) => rejections.push(rejection),
            }
        }
        (self.network, self.rejections) = (RoadNetwork { nodes, edges: kept }, rejections);
        assemble::classify(&mut self.network);
    }
}
