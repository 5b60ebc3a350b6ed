//! One leg of a request along the roads, with its first and last metres on the grid.

use std::collections::HashSet;

use super::entry_points;
use super::network::NodeKind;
use super::prepared::Roads;
use super::routing::{EntryPoint, RoadRoute};
use crate::config::Config;
use crate::geometry::{GridPoint, Polyline, without_repeats};
use crate::map::{PreparedMap, Rules};
use crate::model::{Failure, Operation, Path, Trigger};
use crate::search::endpoints::Stop;
use crate::search::{Options, Search};
use crate::shape::{Passage, ReferencePath, relax, straighten};

/// In keeping to an earlier path, all but its roads cost this many times as much.
const STRAYING: f64 = 3.0;
/// The way to at most this many edges that are out of sight is searched for.
pub(super) const SEARCHED: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    On,
    Off,
}

impl Way {
    pub(super) fn order<T>(self, stop: T, on_edge: T) -> [T; 2] {
        if self == Self::On { [stop, on_edge] } else { [on_edge, stop] }
    }
}

pub struct Trip<'a> {
    pub map: &'a PreparedMap,
    pub roads: &'a Roads,
    pub search: &'a mut Search,
    pub options: Options<'a>,
    pub config: &'a Config,
    /// A path whose roads, and whose side of each obstacle, are to be kept.
    pub previous: Option<&'a Path>,
}

impl Trip<'_> {
    /// The way between two stops of one component. On a user's lanes it avoids those that are `impassable`.
    pub fn leg(&mut self, from: Stop, to: Stop, impassable: &[GridPoint]) -> Result<ReferencePath, Failure> {
        self.options.budget.check()?;
        let mut path = if self.roads.is_drawn() {
            self.on_lanes(from, to, impassable)?
        } else {
            self.on_extracted(from, to)?
        };
        if let Some(last) = path.passages.last_mut() {
            let place = self.roads.places.at(self.map.frame().to_world(to.point));
            last.end_name = place.map(|place| place.name.clone());
        }
        Ok(path)
    }

    /// On the grid alone where the roads offer no route.
    fn on_extracted(&mut self, from: Stop, to: Stop) -> Result<ReferencePath, Failure> {
        let (entries, exits) = (self.entry_points(from, Way::On)?, self.entry_points(to, Way::Off)?);
        let path = match self.route(&entries, &exits, to, &[]) {
            Some(route) => self.along(from, &route, to)?,
            None => self.on_grid(from, to)?,
        };
        Ok(ReferencePath { is_on_centre_lines: true, ..path })
    }

    /// The open edges near `stop` that it sees or, if it sees none, the nearest that it can reach.
    fn entry_points(&mut self, stop: Stop, way: Way) -> Result<Vec<EntryPoint>, Failure> {
        let price = 1.0 + self.config.roadmap.narrow_cost;
        let priced = |entry: EntryPoint, length: f64| EntryPoint { cost: price * length, ..entry };
        let near = entry_points::near(&self.roads.graph, stop.point);
        let in_sight =
            near.clone().filter_map(|entry| Some(priced(entry, self.straight_way(stop, entry, way)?)));
        let mut found: Vec<_> = in_sight.collect();
        if found.is_empty() {
            for entry in near
                .filter(|entry| Stop::joined_to(self.map, entry.point, stop.cell).is_some())
                .take(SEARCHED)
            {
                found.extend(self.searched_way(stop, entry, way)?.map(|length| priced(entry, length)));
            }
        }
        Ok(found)
    }

    /// The length of the straight between `stop` and `entry`, if that is safe and respects one-way rules.
    pub(super) fn straight_way(&self, stop: Stop, entry: EntryPoint, way: Way) -> Option<f64> {
        let [from, to] = way.order(stop.point, entry.point);
        (self.map.is_clear(from, to) && Rules::from(self.map).tolerates(&[from, to]))
            .then(|| from.distance(to))
    }

    /// The length of the way between them on the grid, if that respects one-way rules.
    pub(super) fn searched_way(
        &mut self,
        stop: Stop,
        entry: EntryPoint,
        way: Way,
    ) -> Result<Option<f64>, Failure> {
        let Some(on_edge) = Stop::joined_to(self.map, entry.point, stop.cell) else { return Ok(None) };
        let [from, to] = way.order(stop, on_edge);
        let line = straighten(self.map, &self.search.leg(self.map, from, to, self.options)?);
        Ok(Rules::from(self.map).tolerates(&line).then(|| Polyline::new(line).length()))
    }

    /// The cheapest route that uses none of the links that are `shut`.
    pub(super) fn route(
        &self,
        entries: &[EntryPoint],
        exits: &[EntryPoint],
        to: Stop,
        shut: &[usize],
    ) -> Option<RoadRoute> {
        let kept: HashSet<u32> =
            self.previous.iter().flat_map(|path| &path.steps).map(|step| step.road).collect();
        let straying = if self.previous.is_some() { STRAYING } else { 1.0 };
        let [entries, exits] = [entries, exits].map(|points| {
            let open = points.iter().filter(|point| !shut.contains(&point.link));
            Vec::from_iter(open.map(|&point| EntryPoint { cost: straying * point.cost, ..point }))
        });
        self.roads.graph.route(&entries, &exits, to.point, |link| match link {
            _ if shut.contains(&link) => f64::INFINITY,
            _ if kept.contains(&self.roads.network.edges[link].road) => 1.0,
            _ => straying,
        })
    }

    fn along(&mut self, from: Stop, route: &RoadRoute, to: Stop) -> Result<ReferencePath, Failure> {
        let (map, (centre, passages)) = (self.map, self.centre_line(from, route, to));
        let local = map.cells(self.config.roadmap.local_distance);
        let [on, off] =
            [local, centre.length() - local].map(|along| Stop::joined_to(map, centre.at(along), from.cell));
        let (true, Some(on), Some(off)) = (centre.length() > 2.0 * local, on, off) else {
            return Ok(ReferencePath { passages, ..self.on_grid(from, to)? });
        };
        let middle: Vec<_> = centre.between(local, centre.length() - local).collect();
        let path = joined(self.on_grid(from, on)?, &middle, self.on_grid(off, to)?);
        // The middle of a hall is no place to go.
        Ok(ReferencePath { line: straighten(map, &path.line), passages, ..path })
    }

    /// A way that knows no roads, but respects one-way rules.
    pub(super) fn on_grid(&mut self, from: Stop, to: Stop) -> Result<ReferencePath, Failure> {
        let (map, options) = (self.map, self.options);
        let fresh = |search: &mut Search, from, to| search.leg(map, from, to, options);
        Ok(relax(map, self.search.legs(map, &[from, to], self.previous, options.budget, fresh)?.concat()))
    }

    /// The safe line along `route`, and what the leg passes. Its ways on and off count as the roads that they meet.
    pub(super) fn centre_line(&self, start: Stop, route: &RoadRoute, end: Stop) -> (Polyline, Vec<Passage>) {
        let (RoadRoute { entry, links, exit }, network) = (route, &self.roads.network);
        let passage = |link: usize, from, to| {
            // An extracted edge's limit follows from its width, which each waypoint measures for itself.
            let edge = &network.edges[link];
            let speed_limit = if self.roads.is_drawn() { edge.speed_limit } else { f64::INFINITY };
            Passage { speed_limit, ..edge.passage(from, to) }
        };
        let (mut points, mut passages) =
            (vec![entry.point], vec![passage(entry.link, start.point, entry.point)]);
        for (place, &index) in links.iter().enumerate() {
            let (link, from, is_last) =
                (&self.roads.graph.links[index], points[points.len() - 1], place + 1 == links.len());
            let shares = [if place == 0 { entry.share } else { 0.0 }, if is_last { exit.share } else { 1.0 }];
            if link.line.len() > 2 {
                let line = Polyline::new(link.line.clone());
                points.extend(line.between(shares[0] * line.length(), shares[1] * line.length()));
            }
            points.push(if is_last { exit.point } else { link.line[link.line.len() - 1] });

            let (mut passage, node) =
                (passage(index, from, points[points.len() - 1]), &network.nodes[link.to]);
            let of_edge = |on_exit| {
                network.edges[index]
                    .operations
                    .iter()
                    .filter(move |it| (it.trigger == Trigger::OnExit) == on_exit)
            };
            let [at_first, at_last]: [&[Operation]; 2] = [
                if place == 0 && shares[0] < 1e-9 { &network.nodes[link.from].operations } else { &[] },
                if shares[1] > 1.0 - 1e-9 { &node.operations } else { &[] },
            ];
            passage.on_enter = at_first.iter().chain(of_edge(false)).cloned().collect();
            passage.on_exit = of_edge(true).chain(at_last).cloned().collect();
            if !is_last {
                let has_operations =
                    !(passage.on_exit.is_empty() && network.edges[links[place + 1]].operations.is_empty());
                passage.node = (has_operations || !matches!(node.kind, NodeKind::Turn | NodeKind::Bend))
                    .then_some(node.id);
            }
            if !is_last && node.kind == NodeKind::Junction {
                (passage.junction, passage.end_name) = (Some(node.id), node.name.clone());
            }
            passages.push(passage);
        }
        passages.push(passage(exit.link, exit.point, end.point));
        (Polyline::new(without_repeats(points)), passages)
    }
}

/// The way on, the `middle` along the roads, and the way off.
pub(super) fn joined(first: ReferencePath, middle: &[GridPoint], last: ReferencePath) -> ReferencePath {
    ReferencePath {
        route: without_repeats([&first.route, middle, &last.route].concat()),
        line: without_repeats([&first.line, middle, &last.line].concat()),
        fell_back: first.fell_back || last.fell_back,
        ..ReferencePath::default()
    }
}
