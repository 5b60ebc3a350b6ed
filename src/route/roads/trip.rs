//! One leg of a request along the roads, with its first and last metres on the grid.

use std::collections::HashSet;

use super::entry_points;
use super::lanes::MANOEUVRE;
use super::network::NodeKind;
use super::prepared::Roads;
use super::routing::EntryPoint;
use crate::config::Config;
use crate::geometry::{GridPoint, Polyline, without_repeats};
use crate::map::PreparedMap;
use crate::model::{Failure, Path};
use crate::search::endpoints::Stop;
use crate::search::{Options, Search};
use crate::shape::{Passage, ReferencePath, relax, straighten};

/// A network that a user drew is joined at a slant, this many metres along.
const RUN_IN: f64 = 1.0;
/// In keeping to an earlier path, all but its roads cost this many times as much.
const STRAYING: f64 = 3.0;
/// On a network that a user drew, a metre off the roads costs this many on them.
const OFF_ROAD: f64 = 5.0;
/// If no edge is in sight, the way to this many is searched for.
const SEARCHED: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    On,
    Off,
}

impl Way {
    fn order<T>(self, stop: T, on_edge: T) -> [T; 2] {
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
    /// The way between two stops of one component: on the grid alone where the roads offer none.
    pub fn leg(&mut self, from: Stop, to: Stop) -> Result<ReferencePath, Failure> {
        self.options.budget.check()?;
        let (entries, exits) = (self.entry_points(from, Way::On)?, self.entry_points(to, Way::Off)?);
        let mut path = match self.route(entries, exits, to) {
            Some((entry, links, exit)) => self.along(from, entry, &links, exit, to)?,
            None => ReferencePath { is_off_road: self.roads.is_drawn(), ..self.on_grid(from, to)? },
        };
        if let Some(last) = path.passages.last_mut() {
            let place = self.roads.places.at(self.map.frame().to_world(to.point));
            last.end_name = place.map(|place| place.name.clone());
        }
        Ok(ReferencePath { is_on_centre_lines: !self.roads.is_drawn(), ..path })
    }

    /// The open edges near `stop` that it sees or, if it sees none, the nearest that it can reach.
    fn entry_points(&mut self, stop: Stop, way: Way) -> Result<Vec<EntryPoint>, Failure> {
        let (map, roads) = (self.map, self.roads);
        let price = if roads.is_drawn() { OFF_ROAD } else { 1.0 + self.config.roadmap.narrow_cost };
        let priced = |entry: EntryPoint, line: &[GridPoint]| {
            let respects_one_way = roads.lanes.along(map, line).is_ok();
            respects_one_way
                .then(|| EntryPoint { cost: price * Polyline::new(line.to_vec()).length(), ..entry })
        };
        let near = entry_points::near(&roads.graph, stop.point);
        let in_sight = near.clone().filter(|entry| map.is_clear(stop.point, entry.point));
        let mut found: Vec<_> =
            in_sight.filter_map(|entry| priced(entry, &way.order(stop.point, entry.point))).collect();
        if found.is_empty() {
            let joined =
                near.filter_map(|entry| Some((entry, Stop::joined_to(map, entry.point, stop.cell)?)));
            for (entry, on_edge) in joined.take(SEARCHED) {
                let [from, to] = way.order(stop, on_edge);
                found.extend(priced(entry, &self.search.leg(map, from, to, self.options)?));
            }
        }
        Ok(found)
    }

    fn route(
        &self,
        mut entries: Vec<EntryPoint>,
        mut exits: Vec<EntryPoint>,
        to: Stop,
    ) -> Option<(EntryPoint, Vec<usize>, EntryPoint)> {
        let (graph, edges) = (&self.roads.graph, &self.roads.network.edges);
        let Some(previous) = self.previous else { return graph.route(&entries, &exits, to.point, |_| 1.0) };
        let kept: HashSet<u32> = previous.steps.iter().map(|step| step.road).collect();
        entries.iter_mut().chain(&mut exits).for_each(|entry| entry.cost *= STRAYING);
        let weight = |link: usize| if kept.contains(&edges[link].road) { 1.0 } else { STRAYING };
        graph.route(&entries, &exits, to.point, weight)
    }

    fn along(
        &mut self,
        from: Stop,
        entry: EntryPoint,
        links: &[usize],
        exit: EntryPoint,
        to: Stop,
    ) -> Result<ReferencePath, Failure> {
        let (map, is_drawn) = (self.map, self.roads.is_drawn());
        let (centre, mut passages) = self.centre_line(entry, links, exit);
        // The ways onto and off a road are held to its limit too.
        let last = passages.len() - 1;
        (passages[0].from, passages[last].to) = (from.point, to.point);
        let local = map.cells(if is_drawn { RUN_IN } else { self.config.roadmap.local_distance });
        let to_and_fro = from.point.distance(entry.point) + exit.point.distance(to.point);
        let next_door = to_and_fro.max(map.cells(MANOEUVRE));
        if is_drawn
            && from.point.distance(to.point) <= next_door
            && let Ok(direct) = self.on_grid(from, to)
            && Polyline::new(direct.line.clone()).length() <= next_door
        {
            return Ok(direct);
        }
        let is_short = !is_drawn && centre.length() <= 2.0 * local;
        let local = local.min(centre.length() / 2.0);
        let [on, off] =
            [local, centre.length() - local].map(|along| Stop::joined_to(map, centre.at(along), from.cell));
        let (false, Some(on), Some(off)) = (is_short, on, off) else {
            return Ok(ReferencePath { passages, ..self.on_grid(from, to)? });
        };

        let (first, last) = (self.slip_road(from, entry, on)?, self.slip_road(off, exit, to)?);
        let middle: Vec<_> = centre.between(local, centre.length() - local).collect();
        let route = without_repeats([&first.route[..], &middle, &last.route].concat());
        let line = without_repeats([first.line, middle, last.line].concat());
        // The middle of a hall is no place to go, but the lanes that a user drew are to be kept.
        let line = if is_drawn { line } else { straighten(map, &line) };
        Ok(ReferencePath {
            route,
            line,
            passages,
            fell_back: first.fell_back || last.fell_back,
            ..ReferencePath::default()
        })
    }

    /// The way between a stop and the network: by way of `entry` itself, if cutting across breaks a one-way rule.
    fn slip_road(&mut self, from: Stop, entry: EntryPoint, to: Stop) -> Result<ReferencePath, Failure> {
        match (self.on_grid(from, to), Stop::joined_to(self.map, entry.point, from.cell)) {
            (Err(Failure::WrongWay { .. }), Some(foot)) => {
                let (first, second) = (self.on_grid(from, foot)?, self.on_grid(foot, to)?);
                let (route, line) =
                    ([first.route, second.route].concat(), [first.line, second.line].concat());
                Ok(ReferencePath {
                    route,
                    line,
                    fell_back: first.fell_back || second.fell_back,
                    ..ReferencePath::default()
                })
            }
            (outcome, _) => outcome,
        }
    }

    /// A way that knows no roads, and so is refused if it drives a one-way lane the wrong way.
    fn on_grid(&mut self, from: Stop, to: Stop) -> Result<ReferencePath, Failure> {
        let (map, options) = (self.map, self.options);
        let fresh = |search: &mut Search, from, to| search.leg(map, from, to, options);
        let route = self.search.legs(map, &[from, to], self.previous, options.budget, fresh)?.concat();
        let path = relax(map, route);
        Ok(ReferencePath { passages: self.roads.lanes.along(map, &path.line)?, ..path })
    }

    /// The safe line along `links` from `entry` to `exit`, and what it passes.
    fn centre_line(&self, entry: EntryPoint, links: &[usize], exit: EntryPoint) -> (Polyline, Vec<Passage>) {
        let (graph, network) = (&self.roads.graph, &self.roads.network);
        let (mut points, mut passages) = (vec![entry.point], Vec::new());
        for (place, &index) in links.iter().enumerate() {
            let (link, from, is_last) =
                (&graph.links[index], points[points.len() - 1], place + 1 == links.len());
            if link.line.len() > 2 {
                let line = Polyline::new(link.line.clone());
                let shares =
                    [if place == 0 { entry.share } else { 0.0 }, if is_last { exit.share } else { 1.0 }];
                points.extend(line.between(shares[0] * line.length(), shares[1] * line.length()));
            }
            points.push(if is_last { exit.point } else { link.line[link.line.len() - 1] });

            let mut passage = network.edges[index].passage(from, points[points.len() - 1]);
            let node = &network.nodes[link.to];
            if !is_last && node.kind == NodeKind::Junction {
                (passage.junction, passage.end_name) = (Some(node.id), node.name.clone());
            }
            if !self.roads.is_drawn() {
                // That limit follows from the width, which each waypoint measures for itself.
                passage.speed_limit = f64::INFINITY;
            }
            passages.push(passage);
        }
        (Polyline::new(without_repeats(points)), passages)
    }
}
