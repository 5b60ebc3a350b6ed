//! One leg on its way from the search to the key points, with the roads that it takes.

use std::ops::Range;

use ordered_float::OrderedFloat;

use super::resample::Sample;
use crate::geometry::{GridPoint, Planar, Polyline, SAME_POINT, Segment};
use crate::map::PreparedMap;
use crate::model::{Direction, Step, Waypoint};

/// A corner within this many metres of where the line passes a junction is that junction's key point.
const AT_JUNCTION: f64 = 2.0;
/// The turn at a junction is judged over this many metres to either side.
const TURN_WINDOW: f64 = 4.0;

#[derive(Clone, Debug, Default)]
pub struct ReferencePath {
    /// As the search found it.
    pub route: Vec<GridPoint>,
    /// Moved out to comfort, and shortest there. It is safe, and has at least two points.
    pub line: Vec<GridPoint>,
    /// Relaxing failed, so the line is merely straightened.
    pub fell_back: bool,
    /// A user's network offered no route, so this one was planned on the grid.
    pub is_off_road: bool,
    /// It follows the centre lines of an extracted network.
    pub is_on_centre_lines: bool,
    pub passages: Vec<Passage>,
}

/// One edge of the road network, as far as the leg uses it.
#[derive(Clone, Debug)]
pub struct Passage {
    pub from: GridPoint,
    pub to: GridPoint,
    pub road: u32,
    pub road_name: Option<String>,
    pub speed_limit: f64,
    /// The id of the junction at its end, if there is one.
    pub junction: Option<u32>,
    /// The name of that junction, or of the place at which the leg ends.
    pub end_name: Option<String>,
}

impl ReferencePath {
    /// The line with a point for each junction that it passes, and the indices of those points.
    pub fn line_with_junctions(&self, map: &PreparedMap) -> (Vec<GridPoint>, Vec<usize>) {
        let (mut line, mut indices, mut first) = (self.line.clone(), Vec::new(), 0);
        for &Passage { to: junction, .. } in self.passages.iter().filter(|it| it.junction.is_some()) {
            let foot = |index: usize| Segment::new(line[index], line[index + 1]).nearest(junction);
            let gap = |&index: &usize| OrderedFloat(foot(index).distance_squared(junction));
            let Some(index) = (first..line.len() - 1).min_by_key(gap) else { break };
            let point = foot(index);
            if !passes(map, point, junction) {
                continue;
            }
            first = index + usize::from(point.distance(line[index]) > point.distance(line[index + 1]));
            let is_end = first == 0 || first + 1 == line.len();
            if point.distance(line[first]) > if is_end { SAME_POINT } else { map.cells(AT_JUNCTION) } {
                first = index + 1;
                line.insert(first, point);
            }
            indices.push(first);
        }
        (line, indices)
    }
}

/// Whether `point` is in the open space about `junction`.
fn passes(map: &PreparedMap, point: GridPoint, junction: GridPoint) -> bool {
    point.distance(junction) <= 1.5 * map.obstacles().probe(junction).bound()
}

/// For each passage, the samples that run along it.
pub fn spans(map: &PreparedMap, passages: &[&Passage], samples: &[Sample]) -> Vec<Range<usize>> {
    let mut reached = 0;
    let mut nearest = |point: GridPoint, travel: f64| {
        let within =
            samples[reached].along + 1.5 * (travel + samples[reached].point.distance(point)) + map.cells(2.0);
        let ahead = (reached..samples.len()).take_while(|&index| samples[index].along <= within);
        let gap = |&index: &usize| OrderedFloat(samples[index].point.distance_squared(point));
        reached = ahead.min_by_key(gap).unwrap_or(reached);
        reached
    };
    let span = |&&Passage { from, to, .. }: &&Passage| nearest(from, 0.0)..nearest(to, from.distance(to));
    passages.iter().map(span).collect()
}

/// A step for each road, which ends at a junction or where the road changes.
pub fn steps(
    map: &PreparedMap,
    passages: &[&Passage],
    spans: &[Range<usize>],
    samples: &[Sample],
    waypoints: &[Waypoint],
) -> Vec<Step> {
    if passages.is_empty() {
        return Vec::new();
    }
    let line = Polyline {
        points: samples.iter().map(|at| at.point).collect(),
        distances: waypoints.iter().map(|at| at.distance).collect(),
    };
    let (mut steps, mut since) = (Vec::new(), 0.0);
    for (index, (passage, span)) in passages.iter().zip(spans).enumerate() {
        let next = passages.get(index + 1);
        let until = if next.is_some() { line.distances[span.end] } else { line.length() };
        let junction = passage.junction.filter(|_| passes(map, line.points[span.end], passage.to));
        let goes_on =
            |next: &Passage| junction.is_none() && (next.road == passage.road || passage.junction.is_some());
        if next.is_some_and(|next| until == since || goes_on(next)) {
            continue;
        }
        let [before, here, after] = [-TURN_WINDOW, 0.0, TURN_WINDOW].map(|offset| line.at(until + offset));
        let turn = Direction::of_turn((here - before).turn_to(after - here));
        let is_named = junction.is_some() || passage.junction.is_none();
        steps.push(Step {
            road: passage.road,
            road_name: passage.road_name.clone(),
            length: until - std::mem::replace(&mut since, until),
            then: if next.is_some() { turn } else { Direction::Arrive },
            junction,
            junction_name: passage.end_name.clone().filter(|_| is_named),
        });
    }
    steps
}
