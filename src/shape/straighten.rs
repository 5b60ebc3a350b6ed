//! Takes the grid's staircase out of a route, by joining each point to the farthest one it can see.

use super::clearance::ClearancePolicy;
use crate::geometry::{GridPoint, Polyline};
use crate::map::{Probe, Rules};

/// Long segments are cut to this many cells, so that a shortcut can end in their middle.
const LONGEST_STEP: f64 = 12.0;

/// A safe route with fewer points. No shortcut takes a place's clearance down by more than a cell.
pub fn straighten<'a>(rules: impl Into<Rules<'a>>, route: &[GridPoint]) -> Vec<GridPoint> {
    let policy = &ClearancePolicy::new(rules);
    let mut forward = shortcut(policy, route);
    if forward.len() <= 2 {
        return forward;
    }
    // A greedy pass overshoots each corner; one from the other end takes that back.
    forward.reverse();
    shortcut(policy, &forward).into_iter().rev().collect()
}

fn shortcut(policy: &ClearancePolicy, route: &[GridPoint]) -> Vec<GridPoint> {
    let line = Polyline::new(subdivided(route));
    let (points, distances) = (&line.points, &line.distances);
    let clearances: Vec<f64> =
        policy.map.obstacles().probe_all(points.iter().copied()).into_iter().map(Probe::bound).collect();
    let sees = |from: usize, to: usize| {
        let span = distances[to] - distances[from];
        let keeps_clearance = |between: usize| {
            let beside = points[from].lerp(points[to], (distances[between] - distances[from]) / span);
            let wanted = clearances[between].min(policy.target) - 1.0;
            // A point that moves by less than its spare clearance needs no probe.
            wanted <= policy.radius
                || beside.distance_squared(points[between]) <= (clearances[between] - wanted).powi(2)
                || policy.map.obstacles().probe(beside).squared >= wanted.powi(2)
        };
        (from + 1..to).all(keeps_clearance)
            && policy.map.is_clear(points[from], points[to])
            && !policy.is_chord_costlier(&points[from..=to])
            && policy.rules.allows(points[from], points[to])
    };

    let (mut kept, mut from, last) = (vec![points[0]], 0, points.len() - 1);
    while from < last {
        let (mut seen, mut hidden) = (from + 1, last + 1);
        while hidden - seen > 1 {
            let next =
                if hidden > last { (from + 4 * (seen - from)).min(last) } else { seen.midpoint(hidden) };
            *(if sees(from, next) { &mut seen } else { &mut hidden }) = next;
        }
        kept.push(points[seen]);
        from = seen;
    }
    kept
}

fn subdivided(route: &[GridPoint]) -> Vec<GridPoint> {
    let mut points = vec![route[0]];
    for pair in route.windows(2) {
        let parts = (pair[0].distance(pair[1]) / LONGEST_STEP) as u32 + 1;
        points.extend((1..parts).map(|part| pair[0].lerp(pair[1], f64::from(part) / f64::from(parts))));
        points.push(pair[1]);
    }
    points
}
