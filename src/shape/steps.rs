//! The roads that a finished path takes: as steps for people, and as milestones for orders.

use std::ops::Range;

use ordered_float::OrderedFloat;

use super::reference_path::{Passage, passes};
use super::resample::Sample;
use crate::geometry::{GridPoint, Planar, Polyline};
use crate::map::PreparedMap;
use crate::model::{Direction, Milestone, ScheduledOperation, Step, Waypoint};

/// The turn at a junction is judged over this many metres to either side.
const TURN_WINDOW: f64 = 4.0;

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
    let (mut steps, mut since, mut operations) = (Vec::new(), 0.0, Vec::new());
    for (index, (passage, span)) in passages.iter().zip(spans).enumerate() {
        for (due, at) in [(&passage.on_enter, span.start), (&passage.on_exit, span.end)] {
            let distance = line.distances[at];
            operations
                .extend(due.iter().cloned().map(|operation| ScheduledOperation { distance, operation }));
        }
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
            operations: std::mem::take(&mut operations),
        });
    }
    steps
}

/// A milestone at the end of each passage.
pub fn milestones(
    map: &PreparedMap,
    passages: &[&Passage],
    spans: &[Range<usize>],
    samples: &[Sample],
    waypoints: &[Waypoint],
) -> Vec<Milestone> {
    let milestone = |(passage, span): (&&Passage, &Range<usize>)| Milestone {
        distance: waypoints[span.end].distance,
        edge: passage.edge,
        node: passage.node.filter(|_| passes(map, samples[span.end].point, passage.to)),
    };
    passages.iter().zip(spans).map(milestone).collect()
}
