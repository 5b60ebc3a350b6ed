//! One leg on the lanes that a user drew. It keeps near them, and its ways on and off are bounded.

use ordered_float::OrderedFloat;

use super::entry_points;
use super::routing::{EntryPoint, RoadRoute, is_closed};
use super::trip::{SEARCHED, Trip, Way, joined};
use crate::geometry::{GridPoint, Polyline, Segment, without_repeats};
use crate::map::{LaneBounds, OVERSHOOT, Rules};
use crate::model::Failure;
use crate::search::endpoints::Stop;
use crate::shape::{LaneUse, Passage, ReferencePath, relax};

/// A way on or off is at most this many metres longer than the way to the nearest usable lane.
const LONGER_WAY: f64 = 2.0;
/// This many of those are left for smoothing.
const RESERVE: f64 = 0.2;
/// A metre off the lanes costs this many on them.
const OFF_LANE: f64 = 2.0;
/// A way joins its lane this many metres later where it can, so that it does so at a slant.
const RUN_INS: [f64; 2] = [1.0, 0.5];
/// A way within this many metres of another lane, and above this cosine to it, is really on that lane.
const BESIDE: f64 = 0.3;
const ALONG: f64 = 0.8;
/// A robot may use any lane within this many metres of a stop, to manoeuvre.
const MANOEUVRE: f64 = 4.0;
/// Centre lines are shortened within this share of `roadmap.lane_distance`. The rest is for smoothing.
const SHORTENING: f64 = 0.8;

/// The ways between a stop and the lanes.
struct Ways {
    entries: Vec<EntryPoint>,
    /// In cells; infinite if there is none.
    shortest: f64,
}

impl Trip<'_> {
    pub(super) fn on_lanes(
        &mut self,
        from: Stop,
        to: Stop,
        impassable: &[GridPoint],
    ) -> Result<ReferencePath, Failure> {
        let (on, off) = (self.ways(from, Way::On)?, self.ways(to, Way::Off)?);
        let (mut route, mut shut) = (self.route(&on.entries, &off.entries, to, &[]), Vec::new());
        for &at in impassable {
            let gap = |&link: &usize| OrderedFloat(self.lane(link).distance_squared(at));
            shut.extend(route.and_then(|route| route.links.into_iter().min_by_key(gap)));
            route = self.route(&on.entries, &off.entries, to, &shut);
        }
        let mut lanes: Vec<_> = [from, to].into_iter().flat_map(|stop| self.lanes_about(stop)).collect();
        let longest = [&on, &off].map(|ways| ways.shortest + self.map.cells(LONGER_WAY));
        let direct = if impassable.is_empty() { self.next_door(from, to)? } else { None };
        let (path, ways) = match (direct, route) {
            (Some((direct, along)), _) => {
                lanes.extend(along);
                (direct, Vec::new())
            }
            (None, Some(route)) => {
                lanes.extend(route.links.iter().map(|&link| self.lane(link)));
                self.along_lanes(from, &route, to, longest)?
            }
            (None, None) if self.config.roadmap.allow_free_driving => {
                return Ok(ReferencePath { is_off_road: true, ..self.beside_lanes(from, to)? });
            }
            (None, None) => {
                let [from, to] = [from, to].map(|stop| self.map.frame().to_world(stop.point));
                return Err(Failure::NoLaneRoute { from, to, cause: Default::default() });
            }
        };
        // A way that begins beside a lane gives no more room than that lane does.
        let bounds = self.bounds(&lanes, 1.0);
        let is_apart = |way: &&Vec<GridPoint>| {
            way.iter().any(|&point| !bounds.is_on_lane(point, self.map.cells(RESERVE)))
        };
        let ways = ways
            .iter()
            .filter(is_apart)
            .flat_map(|way| way.windows(2).map(|pair| Segment::new(pair[0], pair[1])));
        Ok(ReferencePath {
            lane_use: Some(LaneUse { ways: ways.collect(), lanes, off_lane: longest[0] + longest[1] }),
            ..path
        })
    }

    /// For each usable edge near `stop`, the nearest entry point and the one that a way at the best slant meets.
    fn ways(&mut self, stop: Stop, way: Way) -> Result<Ways, Failure> {
        let (graph, spare) = (&self.roads.graph, self.map.cells(LONGER_WAY - RESERVE));
        let near: Vec<_> = entry_points::near(graph, stop.point).collect();
        let (mut found, mut shortest, mut searches) = (Vec::new(), f64::INFINITY, 0..SEARCHED);
        // On what is left of a shut lane, no way leads past the place that shuts it.
        let shut = self.nearest_lane(stop).filter(|&(gap, link)| {
            graph.links[link].cost.is_infinite() && gap <= self.map.cells(self.config.roadmap.lane_distance)
        });
        let (map, shut) = (self.map, shut.map(|(_, link)| self.lane(link)));
        let is_past = |to: GridPoint| {
            shut.is_some_and(|lane| {
                let [here, there] = [stop.point, to].map(|point| lane.nearest(point));
                map.is_clear(here, here) && !map.is_clear(here, there)
            })
        };
        for &foot in near.iter().filter(|foot| !is_past(foot.point)) {
            let (gap, lane) = (foot.point.distance(stop.point), self.lane(foot.link));
            if gap > shortest + spare {
                break;
            }
            let length = match self.straight_way(stop, foot, way) {
                None if searches.next().is_some() => self.searched_way(stop, foot, way)?,
                straight => straight,
            };
            shortest = shortest.min(length.unwrap_or(f64::INFINITY));
            found.extend(length.map(|length| (foot, length)));

            let to_bound = ((shortest + spare).powi(2) - gap * gap).max(0.0).sqrt() * 0.999;
            let along = (gap / (OFF_LANE * OFF_LANE - 1.0).sqrt()).min(to_bound)
                * if way == Way::On { 1.0 } else { -1.0 };
            let aim = foot.point + lane.step().try_normalize(0.0).unwrap_or_default() * along;
            let slanted = entry_points::foot(foot.link, &graph.links[foot.link].line, aim);
            found.extend(self.straight_way(stop, slanted, way).map(|length| (slanted, length)));
        }
        // Such a way would dodge that lane's cost, speed limit and operations.
        let is_on_another_lane = |entry: EntryPoint, length: f64| {
            let [from, to] = way.order(stop.point, entry.point);
            let is_beside = |lane: Segment| {
                lane.distance_squared(from.midpoint(to)) < self.map.cells(BESIDE).powi(2)
                    && lane.step().dot(&(to - from)) > ALONG * lane.step().norm() * from.distance(to)
            };
            length > shortest + self.map.cells(BESIDE)
                && near.iter().any(|other| is_beside(self.lane(other.link)))
        };
        found.retain(|&(entry, length)| length <= shortest + spare && !is_on_another_lane(entry, length));
        let entries =
            found.into_iter().map(|(entry, length)| EntryPoint { cost: OFF_LANE * length, ..entry });
        Ok(Ways { entries: entries.collect(), shortest })
    }

    /// The direct way, if that is no longer than the way to the lanes and back. Or if it keeps to what is left
    /// of a lane that is shut, and passes no closure. With it come the lines that the path must keep near.
    fn next_door(&mut self, from: Stop, to: Stop) -> Result<Option<(ReferencePath, Vec<Segment>)>, Failure> {
        let (map, graph) = (self.map, &self.roads.graph);
        let Some(((first, link), (second, _))) = self.nearest_lane(from).zip(self.nearest_lane(to)) else {
            return Ok(None);
        };
        let longest = (first + second).max(self.map.cells(OVERSHOOT));
        let lane = self.lane(link);
        let is_left = graph.links[link].cost.is_infinite()
            && !is_closed(map, lane.nearest(from.point), lane.nearest(to.point));
        let rest = is_left.then(|| self.bounds(&[lane], 1.0));
        let kept_to = |line: &[GridPoint]| {
            if Polyline::new(line.to_vec()).length() <= longest {
                return Some(line.windows(2).map(|pair| Segment::new(pair[0], pair[1])).collect());
            }
            let is_on =
                |rest: &LaneBounds| line.iter().all(|&point| rest.is_on_lane(point, map.cells(RESERVE)));
            rest.as_ref().is_some_and(is_on).then(|| vec![lane])
        };
        if kept_to(&[from.point, to.point]).is_none() {
            return Ok(None);
        }
        match self.beside_lanes(from, to) {
            Err(Failure::WrongWay { .. }) => Ok(None),
            direct => direct.map(|direct| kept_to(&direct.line).map(|lines| (direct, lines))),
        }
    }

    /// A way on the grid, held to the limits of the lanes that it runs along.
    fn beside_lanes(&mut self, from: Stop, to: Stop) -> Result<ReferencePath, Failure> {
        let (map, path) = (self.map, self.on_grid(from, to)?);
        let mut passages = Vec::<Passage>::new();
        for (at, heading, length) in
            path.line.windows(2).flat_map(|pair| Rules::from(map).strides(pair[0], pair[1]))
        {
            let Some((id, _)) = Rules::from(map).lane_beside(at, heading).filter(|&(_, cosine)| cosine > 0.5)
            else {
                continue;
            };
            let [from, to] = [-0.5, 0.5].map(|share| at + heading * share * length);
            match passages.last_mut().filter(|last| last.edge == id && last.to.distance(from) < length) {
                Some(last) => last.to = to,
                None => {
                    let mut edges = self.roads.drawn.iter().flat_map(|network| &network.edges);
                    passages.extend(edges.find(|edge| edge.id == id).map(|edge| edge.passage(from, to)));
                }
            }
        }
        Ok(ReferencePath { passages, ..path })
    }

    /// The leg along `route`, and its ways on and off, of which neither is over its `longest`.
    fn along_lanes(
        &mut self,
        from: Stop,
        route: &RoadRoute,
        to: Stop,
        longest: [f64; 2],
    ) -> Result<(ReferencePath, Vec<Vec<GridPoint>>), Failure> {
        let (map, (centre, passages)) = (self.map, self.centre_line(from, route, to));
        let join = |stop: Stop, way: Way, longest: f64| {
            let along = |run_in: f64| if way == Way::On { run_in } else { centre.length() - run_in };
            let is_good = |&along: &f64| {
                let length =
                    self.straight_way(stop, EntryPoint { point: centre.at(along), ..route.entry }, way);
                length.is_some_and(|length| length <= longest - map.cells(RESERVE))
            };
            let mut run_ins =
                RUN_INS.into_iter().map(|metres| along(map.cells(metres).min(centre.length() / 2.0)));
            let along = run_ins.find(is_good).unwrap_or(along(0.0));
            (along, Stop::joined_to(map, centre.at(along), stop.cell).unwrap_or(stop))
        };
        let ((joined_at, on), (left_at, off)) =
            (join(from, Way::On, longest[0]), join(to, Way::Off, longest[1]));
        let (first, last) = (self.on_grid(from, on)?, self.on_grid(off, to)?);

        let middle = without_repeats(
            [on.point].into_iter().chain(centre.between(joined_at, left_at)).chain([off.point]).collect(),
        );
        // A centre line weaves towards every junction and alcove, but a lane that was drawn is meant as it is.
        let middle = if route.links.iter().all(|&link| self.roads.network.edges[link].is_centre_line) {
            let lanes = Vec::from_iter(route.links.iter().map(|&link| self.lane(link)));
            relax(Rules::from(map).within(Some(&self.bounds(&lanes, SHORTENING))), middle).line
        } else {
            middle
        };
        let ways = vec![first.line.clone(), last.line.clone()];
        Ok((ReferencePath { passages, ..joined(first, &middle, last) }, ways))
    }

    /// The distance to the nearest lane, open or shut, and its link.
    fn nearest_lane(&self, stop: Stop) -> Option<(f64, usize)> {
        let gaps = (0..self.roads.graph.links.len())
            .map(|link| (self.lane(link).distance_squared(stop.point).sqrt(), link));
        gaps.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn lane(&self, link: usize) -> Segment {
        let (from, to) = self.roads.graph.ends(link);
        Segment::new(from, to)
    }

    fn bounds(&self, lanes: &[Segment], share: f64) -> LaneBounds {
        LaneBounds::new(lanes, &[], share * self.map.cells(self.config.roadmap.lane_distance), 0.0)
    }

    /// The parts of the open lanes on which the robot may manoeuvre at `stop`.
    fn lanes_about(&self, stop: Stop) -> impl Iterator<Item = Segment> {
        let reach = self.map.cells(MANOEUVRE);
        entry_points::near(&self.roads.graph, stop.point).filter_map(move |foot| {
            let (lane, squared) =
                (self.lane(foot.link), reach * reach - foot.point.distance_squared(stop.point));
            let half = lane.step().try_normalize(0.0).filter(|_| squared > 0.0)? * squared.sqrt();
            Some(Segment::new(lane.nearest(foot.point - half), lane.nearest(foot.point + half)))
        })
    }
}
