//! A road network on the grid, ready to be searched, with what each edge costs as the map is now.

use std::collections::HashMap;

use ordered_float::OrderedFloat;

use super::network::{Edge, RoadNetwork};
use super::way_round::{WAY_ROUND, way_round};
use crate::config::Config;
use crate::geometry::{Aabb, GridPoint, Segment};
use crate::map::{Area, Cell, KEEP_OUT, LaneBounds, PreparedMap, Rules};
use crate::model::{Budget, Failure};
use crate::search::{OpenList, Search};

/// Traversal costs are sampled every this many cells.
const STRIDE: f64 = 8.0;

/// One for each edge of the network, in the same order.
#[derive(Clone, Debug)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    /// In cells; infinite while the edge is shut.
    pub cost: f64,
    /// The safe line to drive: the edge, a way round what stands on it, or none while it is shut.
    pub line: Vec<GridPoint>,
}

#[derive(Clone, Debug, Default)]
pub struct RoutingGraph {
    /// One for each node of the network, in the same order.
    pub points: Vec<GridPoint>,
    pub links: Vec<Link>,
    leaving: Vec<Vec<usize>>,
    /// The version of the map that the costs are for.
    pub priced: Option<u64>,
    /// The least that a cell of any edge costs. Only a fixed cost can bring it under 1.
    least_rate: f64,
}

/// The edges from one entry point to another.
#[derive(Clone, Debug)]
pub struct RoadRoute {
    pub entry: EntryPoint,
    pub links: Vec<usize>,
    pub exit: EntryPoint,
}

/// A place on an edge at which a route may begin or end, and what the way there costs.
#[derive(Clone, Copy, Debug)]
pub struct EntryPoint {
    pub link: usize,
    pub point: GridPoint,
    /// How far along the edge's line, from 0 to 1.
    pub share: f64,
    pub cost: f64,
}

/// Whether a shut closure lies on the straight line from `a` to `b`.
pub fn is_closed(map: &PreparedMap, a: GridPoint, b: GridPoint) -> bool {
    cells_along(a, b, 1.0).any(|cell| map.layers().zones.closures.at(cell) == KEEP_OUT)
}

impl RoutingGraph {
    /// Every edge of `network` must join two of its nodes.
    pub fn new(map: &PreparedMap, network: &RoadNetwork) -> Self {
        let index: HashMap<u32, usize> =
            network.nodes.iter().enumerate().map(|(index, node)| (node.id, index)).collect();
        let link = |edge: &Edge| Link {
            from: index[&edge.from],
            to: index[&edge.to],
            cost: f64::INFINITY,
            line: Vec::new(),
        };
        let links: Vec<Link> = network.edges.iter().map(link).collect();
        let mut leaving = vec![Vec::new(); network.nodes.len()];
        links.iter().enumerate().for_each(|(index, link)| leaving[link.from].push(index));
        let points = network.nodes.iter().map(|node| map.frame().to_grid(node.position)).collect();
        let rates = network.edges.iter().filter_map(|edge| Some(edge.fixed_cost? / edge.length));
        Self { points, links, leaving, priced: None, least_rate: rates.fold(1.0, f64::min) }
    }

    pub fn ends(&self, link: usize) -> (GridPoint, GridPoint) {
        (self.points[self.links[link].from], self.points[self.links[link].to])
    }

    /// Prices again the edges that the map's changes touch. A closure on one that `is_drawn` shuts it.
    pub fn catch_up(
        &mut self,
        map: &PreparedMap,
        network: &RoadNetwork,
        is_drawn: bool,
        config: &Config,
        budget: &Budget,
    ) -> Result<(), Failure> {
        let changes = self.priced.and_then(|version| map.changes_since(version));
        let mut search = Search::default();
        for index in (0..self.links.len()).take_while(|_| changes != Some(&[])) {
            let ((a, b), edge) = (self.ends(index), &network.edges[index]);
            let is_clear = self.links[index].line == [a, b];
            let reach = if is_clear { 1.0 } else { map.cells(WAY_ROUND) };
            let touches = |area: &Area| {
                Aabb::spanning(area.min.centre(), area.max.centre())
                    .grown(reach)
                    .overlaps(Aabb::spanning(a, b))
            };
            if changes.is_some_and(|areas| !areas.iter().any(touches)) {
                continue;
            }
            let line = if !Rules::from(map).allows(a, b) {
                Vec::new()
            } else if map.is_clear(a, b) {
                vec![a, b]
            } else if is_drawn && is_closed(map, a, b) {
                Vec::new()
            } else {
                budget.check()?;
                let distance = map.cells(config.roadmap.lane_distance);
                let bounds = is_drawn.then(|| LaneBounds::new(&[Segment::new(a, b)], &[], distance, 0.0));
                let rules = Rules::from(map).within(bounds.as_ref());
                way_round(rules, &mut search, [a, b], &self.links[index].line, budget)?.unwrap_or_default()
            };
            let cost = if line.is_empty() { f64::INFINITY } else { price(map, edge, &line, config) };
            self.links[index] = Link { cost, line, ..self.links[index] };
        }
        self.priced = Some(map.version());
        Ok(())
    }

    /// The cheapest route from one of `entries` to one of `exits`.
    /// Each edge's cost is multiplied by its `weight`, which is at least 1.
    pub fn route(
        &self,
        entries: &[EntryPoint],
        exits: &[EntryPoint],
        goal: GridPoint,
        weight: impl Fn(usize) -> f64,
    ) -> Option<RoadRoute> {
        let part = |link: usize, share: f64| share * self.links[link].cost * weight(link);
        // How each node was reached: its cost, the edge, and the entry if that edge was the first.
        let mut reached: Vec<Option<(f64, usize, Option<EntryPoint>)>> = vec![None; self.points.len()];
        let mut open = OpenList::default();
        let mut relax = |open: &mut OpenList<_>, cost: f64, link: usize, entry| {
            let node = self.links[link].to;
            if cost < reached[node].map_or(f64::INFINITY, |(known, ..)| known) {
                reached[node] = Some((cost, link, entry));
                open.push(
                    cost + self.least_rate * self.points[node].distance(goal),
                    (OrderedFloat(cost), node),
                );
            }
        };
        let mut best: Option<(f64, Option<EntryPoint>, EntryPoint)> = None;
        let mut finish = |cost: f64, entry, exit: EntryPoint| {
            best = best.filter(|known| known.0 <= cost).or(Some((cost, entry, exit)));
            best.map_or(f64::INFINITY, |known| known.0)
        };

        let mut bound = f64::INFINITY;
        for entry in entries {
            relax(&mut open, entry.cost + part(entry.link, 1.0 - entry.share), entry.link, Some(*entry));
            for exit in exits.iter().filter(|exit| exit.link == entry.link && exit.share >= entry.share) {
                bound = finish(
                    entry.cost + part(exit.link, exit.share - entry.share) + exit.cost,
                    Some(*entry),
                    *exit,
                );
            }
        }
        while let Some((_, (OrderedFloat(cost), node))) = open.pop().filter(|&(estimate, _)| estimate < bound)
        {
            for &link in &self.leaving[node] {
                relax(&mut open, cost + part(link, 1.0), link, None);
                for exit in exits.iter().filter(|exit| exit.link == link) {
                    bound = finish(cost + part(link, exit.share) + exit.cost, None, *exit);
                }
            }
        }

        let (_, mut entry, exit) = best?;
        let mut links = vec![exit.link];
        while entry.is_none() {
            let (_, link, first) = reached[self.links[links[links.len() - 1]].from]?;
            links.push(link);
            entry = first;
        }
        links.reverse();
        Some(RoadRoute { entry: entry?, links, exit }.trimmed())
    }
}

impl RoadRoute {
    /// Without a first or last edge of which it drives nothing.
    fn trimmed(mut self) -> Self {
        if self.links.len() > 1 && self.entry.share > 1.0 - 1e-9 {
            self.links.remove(0);
            (self.entry.link, self.entry.share) = (self.links[0], 0.0);
        }
        if self.links.len() > 1 && self.exit.share < 1e-9 {
            self.links.pop();
            (self.exit.link, self.exit.share) = (self.links[self.links.len() - 1], 1.0);
        }
        self
    }
}

/// What it costs to drive `edge` along `line`, in cells.
fn price(map: &PreparedMap, edge: &Edge, line: &[GridPoint], config: &Config) -> f64 {
    let traversal_cost = map.traversal_cost();
    let in_zones: f64 = line.windows(2).map(|pair| traversal_cost.for_zones(pair[0], pair[1])).sum();
    if let Some(metres) = edge.fixed_cost {
        return map.cells(metres) + in_zones;
    }
    let costs = line.windows(2).map(|pair| {
        let penalties =
            cells_along(pair[0], pair[1], STRIDE).map(|cell| f64::from(traversal_cost.for_narrowness(cell)));
        let count = penalties.len() as f64;
        pair[0].distance(pair[1]) * (1.0 + penalties.sum::<f64>() / count)
    });
    let narrowness = 2.0 * config.inflation_radius() / edge.mean_width.max(1e-9);
    let slowness = (config.robot.max_speed / edge.speed_limit).max(1.0).sqrt();
    (costs.sum::<f64>() + in_zones) * (1.0 + config.roadmap.narrow_cost * narrowness) * slowness
        + map.cells(edge.penalty)
}

/// The cells in the middle of equal parts of a segment, each at most `stride` long.
fn cells_along(a: GridPoint, b: GridPoint, stride: f64) -> impl ExactSizeIterator<Item = Cell> {
    let parts = (a.distance(b) / stride).ceil().max(1.0);
    (0..parts as u32).map(move |part| Cell::containing(a.lerp(b, (f64::from(part) + 0.5) / parts)))
}
