//! Moves a route out to comfort, or to the middle where there is none, by the shortest line through portals.

use ordered_float::OrderedFloat;

use super::clearance::ClearancePolicy;
use super::portals::{Portal, portals};
use super::reference_path::ReferencePath;
use super::spurs::without_spurs;
use super::straighten::straighten;
use crate::geometry::{GridPoint, Polyline, Segment, without_repeats};
use crate::map::Rules;

/// Portals stand across the route as it was, so a route that moves far needs another pass.
const MOST_PASSES: usize = 5;
/// A pass that moves no corner farther than this many metres is the last.
const CONVERGED: f64 = 0.15;

/// The shortest line, on the same side of every obstacle as `route`, that has the clearance it can have.
///
/// Every pass ends on a safe line. One that cannot is dropped, and if that is the first, the
/// result falls back to the route merely straightened.
pub fn relax<'a>(rules: impl Into<Rules<'a>>, route: Vec<GridPoint>) -> ReferencePath {
    let policy @ ClearancePolicy { map, rules, .. } = &ClearancePolicy::new(rules);
    let mut line = Polyline::new(straighten(*rules, &route));
    let is_final = line.points.len() == 2
        && (line.length() < 1.0 || policy.least(&line.points) >= map.inflation().comfort);
    let mut fell_back = false;
    for pass in (0..MOST_PASSES).take_while(|_| !is_final) {
        let Some(shortest) = shortest_through(policy, &line, &portals(policy, &line)) else {
            fell_back = pass == 0;
            break;
        };
        let relaxed = without_spurs(policy, Polyline::new(shortest));
        if !rules.tolerates(&relaxed.points) {
            break;
        }
        let before = std::mem::replace(&mut line, relaxed);
        if farthest_move(&before, &line) < map.cells(CONVERGED) {
            break;
        }
    }
    ReferencePath { route, line: line.points, fell_back, ..ReferencePath::default() }
}

/// The shortest safe line through the `portals` that stand across `route`, if one is found.
pub fn shortest_through(
    policy: &ClearancePolicy,
    route: &Polyline,
    portals: &[Portal],
) -> Option<Vec<GridPoint>> {
    made_safe(policy, route, portals, &funnel(portals)).map(without_repeats)
}

/// A point at which the shortest line passes the portal with this index.
#[derive(Clone, Copy)]
struct Corner {
    portal: usize,
    point: GridPoint,
}

/// The shortest line through all the portals, by the funnel algorithm.
fn funnel(portals: &[Portal]) -> Vec<Corner> {
    std::iter::successors(Some(Corner { portal: 0, point: portals[0].ridge }), |&apex| {
        next_corner(portals, apex)
    })
    .collect()
}

/// Narrows the view from `apex` portal by portal. The side that the view closes on is the next corner.
fn next_corner(portals: &[Portal], apex: Corner) -> Option<Corner> {
    let sides =
        |portal: usize| [portals[portal].left, portals[portal].right].map(|point| Corner { portal, point });
    let leftness = |corner: Corner, of: Corner| Segment::new(apex.point, of.point).side(corner.point);
    let mut ahead = (apex.portal + 1..portals.len()).map(sides);
    let [mut left, mut right] = ahead.next()?;
    for [new_left, new_right] in ahead {
        if leftness(new_right, left) > 0.0 && leftness(new_right, right) >= 0.0 {
            return Some(left);
        }
        if leftness(new_left, right) < 0.0 && leftness(new_left, left) <= 0.0 {
            return Some(right);
        }
        left = if leftness(new_left, left) <= 0.0 { new_left } else { left };
        right = if leftness(new_right, right) >= 0.0 { new_right } else { right };
    }
    Some(Corner { portal: portals.len() - 1, point: portals[portals.len() - 1].ridge })
}

/// The line through `corners`, mended wherever an obstacle reaches in between two portals.
fn made_safe(
    policy: &ClearancePolicy,
    route: &Polyline,
    portals: &[Portal],
    corners: &[Corner],
) -> Option<Vec<GridPoint>> {
    let mut points = vec![corners[0].point];
    let mut reached = corners[0];
    let mut ahead: Vec<Corner> = corners[1..].iter().rev().copied().collect();
    while let Some(&next) = ahead.last() {
        let (Corner { portal: from, point: a }, Corner { portal: to, point: b }) = (reached, next);
        if !policy.map.is_clear(a, b) {
            let (start, end) = (portals[from].along, portals[to].along);
            let on_chord =
                |portal: usize| policy.at(a.lerp(b, (portals[portal].along - start) / (end - start)));
            if let Some(portal) = (from + 1..to).min_by_key(|&portal| OrderedFloat(on_chord(portal))) {
                ahead.push(Corner { portal, point: portals[portal].ridge });
                continue;
            }
            points.extend(way_round(policy, route, [start, end], [a, b])?);
        }
        points.push(b);
        reached = ahead.pop()?;
    }
    Some(points)
}

/// Points that safely join two neighbouring portals: a nudge to one side or, failing that, the old route.
fn way_round(
    policy: &ClearancePolicy,
    route: &Polyline,
    along: [f64; 2],
    [a, b]: [GridPoint; 2],
) -> Option<Vec<GridPoint>> {
    if let Some(nudge) = policy.map.fit().join(a, b) {
        return Some(vec![nudge]);
    }
    let [start, end] = along;
    let mut points = vec![a, route.at(start)];
    points.extend(route.between(start, end));
    points.extend([route.at(end), b]);
    policy.is_clear(&points).then(|| straighten(policy.rules, &without_repeats(points)))
}

/// About how far apart two lines with the same ends are, judged at the corners of both.
fn farthest_move(old: &Polyline, new: &Polyline) -> f64 {
    let one_way = |from: &Polyline, to: &Polyline| {
        let (scale, nudge) = (to.length() / from.length(), 0.5);
        let [mut behind, mut ahead] = [to.cursor(), to.cursor()];
        let gaps = from.points.iter().zip(&from.distances).map(|(&point, distance)| {
            let (behind, ahead) = (behind(distance * scale - nudge), ahead(distance * scale + nudge));
            (ahead - behind).normalize().perp(&(point - behind)).abs()
        });
        gaps.fold(0.0, f64::max)
    };
    one_way(old, new).max(one_way(new, old))
}
