//! The way out for a robot that stands too close: it never gets closer on the way.

use std::collections::HashSet;
use std::iter;

use super::stop::{Stop, attachments};
use crate::geometry::{GridPoint, Polyline, Vector};
use crate::map::{BitGrid, Component, PreparedMap};
use crate::model::{Budget, Failure};
use crate::search::open_list::OpenList;

/// Clearance is compared at steps of this many cells.
const CHECK_STEP: f64 = 0.5;
/// Cells of rounding forgiven in each comparison.
const ROUNDING: f64 = 1e-10;
/// The search's step is half a cell, but no less than this many metres.
const FINEST_STEP: f64 = 0.025;
/// The budget is checked once in this many points.
const CHECK_EVERY: usize = 1024;

/// Whether clearance never falls from `a` to `b`, except where it is more than the robot needs.
/// Inside a zone there is no clearance to lose, so the walls by themselves count too.
pub fn leads_out(map: &PreparedMap, a: GridPoint, b: GridPoint) -> bool {
    let radius = map.inflation().radius;
    let parts = (a.distance(b) / CHECK_STEP).ceil().max(1.0);
    (0..parts as u32).all(|part| {
        let [from, to] = [part, part + 1].map(|end| a.lerp(b, f64::from(end) / parts));
        let holds = |bits: &BitGrid, clearance| {
            clearance == 0.0 || bits.distance_to_segment(from, to, clearance) >= clearance - ROUNDING
        };
        let (walls, blocked) = (map.walls(), &map.obstacles().blocked);
        let from_walls = walls.distance_to_point(from, radius);
        let from_all = blocked.distance_to_point(from, radius);
        let may_get_out = (radius - CHECK_STEP..radius).contains(&from_all);
        from_walls > 0.0
            && holds(walls, from_walls)
            && holds(blocked, from_all)
            && (!may_get_out || stays_out(blocked, from, to, radius))
    })
}

/// Whether a short step keeps `radius` once it has it. A waypoint may fall there, and from that the promise holds in full.
fn stays_out(blocked: &BitGrid, from: GridPoint, to: GridPoint, radius: f64) -> bool {
    const PARTS: u32 = 16;
    let mut points = (1..PARTS).map(|part| from.lerp(to, f64::from(part) / f64::from(PARTS)));
    let out = points.find(|&point| blocked.distance_to_point(point, radius) >= radius);
    out.is_none_or(|out| blocked.distance_to_segment(out, to, radius) >= radius - ROUNDING)
}

/// For each component that the robot can join within `reach` of travel, nearest first: the way that
/// leads up to the place, and the place. A start that has its clearance joins at once, with no way out.
///
/// From inside a zone the way goes back along `trail`, newest point first, if that gets out in time.
pub fn exits(
    map: &PreparedMap,
    start: GridPoint,
    trail: impl Iterator<Item = GridPoint>,
    reach: f64,
    budget: &Budget,
) -> impl Iterator<Item = Result<(Vec<GridPoint>, Stop), Failure>> {
    let back = Polyline::new(way_back(map, start, trail, reach).unwrap_or(vec![start]));
    let mut flood = Flood::new(map, &back.points, reach - back.length());
    let (mut found, mut exit) = (Vec::new(), None);
    iter::from_fn(move || {
        loop {
            let is_new = |(_, component): &(Stop, Component)| !found.contains(component);
            if let Some((stop, component)) = exit.and_then(|exit| attachments(map, exit).find(is_new)) {
                found.push(component);
                return Some(Ok((flood.way_to_last(), stop)));
            }
            match flood.next_exit(budget).transpose()? {
                Ok(next) => exit = Some(next),
                Err(failure) => return Some(Err(failure)),
            }
        }
    })
}

/// `start` and as much of `trail` as leads out of the zone that it is in.
fn way_back(
    map: &PreparedMap,
    start: GridPoint,
    mut trail: impl Iterator<Item = GridPoint>,
    reach: f64,
) -> Option<Vec<GridPoint>> {
    let (mut way, mut travel) = (vec![start], 0.0);
    while let Some(&last) = way.last().filter(|&&last| map.obstacles().clearance(last, 1.0) == 0.0) {
        let next = trail.find(|next| next.distance(last) > CHECK_STEP)?;
        travel += last.distance(next);
        way.push((travel + map.inflation().radius <= reach && leads_out(map, last, next)).then_some(next)?);
    }
    Some(way)
}

/// A lattice point, and the index of the reached point that it comes from.
type Step = ((i32, i32), Option<usize>);

/// Dijkstra's algorithm on a lattice about the start, over the steps that lead out.
struct Flood<'a> {
    map: &'a PreparedMap,
    start: GridPoint,
    step: f64,
    reach: f64,
    open: OpenList<Step>,
    seen: HashSet<(i32, i32)>,
    reached: Vec<(GridPoint, Option<usize>)>,
}

impl<'a> Flood<'a> {
    /// A flood from the end of `way`.
    fn new(map: &'a PreparedMap, way: &[GridPoint], reach: f64) -> Self {
        let last = way.len() - 1;
        let reached =
            way[..last].iter().enumerate().map(|(index, &point)| (point, index.checked_sub(1))).collect();
        let (step, mut open) = (map.cells(FINEST_STEP).max(0.5), OpenList::default());
        open.push(0.0, ((0, 0), last.checked_sub(1)));
        Self { map, start: way[last], step, reach, open, seen: HashSet::new(), reached }
    }

    /// The next point from which the robot can join the grid.
    fn next_exit(&mut self, budget: &Budget) -> Result<Option<GridPoint>, Failure> {
        while let Some((travel, ((x, y), parent))) = self.open.pop() {
            let point = self.start + Vector::new(x.into(), y.into()) * self.step;
            let is_allowed = |parent: usize| leads_out(self.map, self.reached[parent].0, point);
            if self.seen.contains(&(x, y)) || !parent.is_none_or(is_allowed) {
                continue;
            }
            self.seen.insert((x, y));
            self.reached.push((point, parent));
            if self.seen.len().is_multiple_of(CHECK_EVERY) {
                budget.check()?;
            }
            if attachments(self.map, point).next().is_some() {
                return Ok(Some(point));
            }
            let knight_moves = (-2..=2).flat_map(|dx| (-2..=2).map(move |dy| (dx, dy)));
            for (dx, dy) in knight_moves.filter(|(dx, dy): &(i32, i32)| dx.abs() == 1 || dy.abs() == 1) {
                let travel = travel + self.step * f64::from(dx * dx + dy * dy).sqrt();
                if travel <= self.reach && !self.seen.contains(&(x + dx, y + dy)) {
                    self.open.push(travel, ((x + dx, y + dy), Some(self.reached.len() - 1)));
                }
            }
        }
        Ok(None)
    }

    /// The way up to the point reached last, without it and with every corner dropped that can be.
    fn way_to_last(&self) -> Vec<GridPoint> {
        let back =
            iter::successors(self.reached.last(), |(_, parent)| parent.map(|index| &self.reached[index]));
        let mut ahead: Vec<GridPoint> = back.map(|(point, _)| *point).collect();
        let mut way = Vec::new();
        while let Some(from) = ahead.pop() {
            way.push(from);
            if let Some(farthest) = ahead.iter().position(|&to| leads_out(self.map, from, to)) {
                ahead.truncate(farthest + 1);
            }
        }
        way.pop();
        way
    }
}
