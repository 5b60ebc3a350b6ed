//! Moves a route out to comfort, or to the middle where there is none, and pulls it taut there.

use super::clearance::Room;
use super::gates::{Gate, gates};
use super::reference_path::ReferencePath;
use super::straighten::straighten;
use crate::geometry::{GridPoint, Polyline, without_repeats};
use crate::map::PreparedMap;

/// Gates stand across the route as it was, so a route that moves far needs another pass.
const MOST_PASSES: usize = 5;
/// A pass that moves no corner farther than this many metres is the last.
const SETTLED: f64 = 0.15;

/// The shortest line, on the same side of every obstacle as `route`, that has the room it can have.
///
/// Every pass ends on a safe line. One that cannot is dropped, and if that is the first, the course
/// has fallen back to the route merely straightened.
pub fn relax(map: &PreparedMap, route: Vec<GridPoint>) -> ReferencePath {
    let relaxed = relaxed(&Room::new(map), &route);
    ReferencePath {
        route,
        fell_back: relaxed.is_err(),
        line: relaxed.unwrap_or_else(|line| line),
        ..ReferencePath::default()
    }
}

fn relaxed(room: &Room, route: &[GridPoint]) -> Result<Vec<GridPoint>, Vec<GridPoint>> {
    let mut line = Polyline::new(straighten(room.map, route));
    if line.points.len() == 2
        && (line.length() < 1.0 || room.least(&line.points) >= room.map.inflation().comfort)
    {
        return Ok(line.points);
    }
    for pass in 0..MOST_PASSES {
        let gates = gates(room, &line);
        let corners = pull_taut(&gates);
        let Some(points) = made_safe(room, &line, &gates, &corners) else {
            return if pass == 0 { Err(line.points) } else { Ok(line.points) };
        };
        let relaxed = Polyline::new(without_repeats(points));
        let is_settled = farthest_move(&line, &relaxed) < room.map.cells(SETTLED);
        line = relaxed;
        if is_settled {
            break;
        }
    }
    Ok(line.points)
}

/// A point at which the taut line passes the gate with this index.
type Corner = (usize, GridPoint);

/// The shortest line through all the gates, by the funnel algorithm.
fn pull_taut(gates: &[Gate]) -> Vec<Corner> {
    std::iter::successors(Some((0, gates[0].crest)), |&apex| next_corner(gates, apex)).collect()
}

/// Narrows the view from `apex` gate by gate. The side that the view closes on is the next corner.
fn next_corner(gates: &[Gate], (from, apex): Corner) -> Option<Corner> {
    let first = gates.get(from + 1)?;
    let (mut left, mut right) = ((from + 1, first.left), (from + 1, first.right));
    let leftness = |point: GridPoint, of: GridPoint| (of - apex).perp(&(point - apex));
    for (index, gate) in gates.iter().enumerate().skip(from + 2) {
        if leftness(gate.right, left.1) > 0.0 && leftness(gate.right, right.1) >= 0.0 {
            return Some(left);
        }
        if leftness(gate.left, right.1) < 0.0 && leftness(gate.left, left.1) <= 0.0 {
            return Some(right);
        }
        if leftness(gate.left, left.1) <= 0.0 {
            left = (index, gate.left);
        }
        if leftness(gate.right, right.1) >= 0.0 {
            right = (index, gate.right);
        }
    }
    Some((gates.len() - 1, gates[gates.len() - 1].crest))
}

/// The line through `corners`, mended wherever an obstacle reaches in between two gates.
fn made_safe(room: &Room, route: &Polyline, gates: &[Gate], corners: &[Corner]) -> Option<Vec<GridPoint>> {
    let mut points = vec![corners[0].1];
    let mut reached = corners[0];
    let mut ahead: Vec<Corner> = corners[1..].iter().rev().copied().collect();
    while let Some(&next) = ahead.last() {
        let ((from, a), (to, b)) = (reached, next);
        if !room.map.is_clear(a, b) {
            let on_chord = |index: usize| {
                a.lerp(b, (gates[index].along - gates[from].along) / (gates[to].along - gates[from].along))
            };
            let tightest = (from + 1..to).min_by_key(|&index| room.at(on_chord(index)).to_bits());
            if let Some(index) = tightest {
                ahead.push((index, gates[index].crest));
                continue;
            }
            points.extend(way_round(room, route, (&gates[from], a), (&gates[to], b))?);
        }
        points.push(b);
        reached = ahead.pop()?;
    }
    Some(points)
}

/// Points that safely join two neighbouring gates: a nudge to one side or, failing that, the old route.
fn way_round(
    room: &Room,
    route: &Polyline,
    (first, a): (&Gate, GridPoint),
    (second, b): (&Gate, GridPoint),
) -> Option<Vec<GridPoint>> {
    if let Some(nudge) = room.map.fit().join(a, b) {
        return Some(vec![nudge]);
    }
    let mut points = vec![a, route.at(first.along)];
    points.extend(route.between(first.along, second.along));
    points.extend([route.at(second.along), b]);
    room.is_clear(&points).then(|| straighten(room.map, &without_repeats(points)))
}

/// About how far apart two lines with the same ends are, judged at the corners of both.
fn farthest_move(old: &Polyline, new: &Polyline) -> f64 {
    let one_way = |from: &Polyline, to: &Polyline| {
        let (scale, nudge) = (to.length() / from.length(), 0.5);
        let gaps = from.points.iter().zip(&from.distances).map(|(&point, distance)| {
            let (behind, ahead) = (to.at(distance * scale - nudge), to.at(distance * scale + nudge));
            (ahead - behind).normalize().perp(&(point - behind)).abs()
        });
        gaps.fold(0.0, f64::max)
    };
    one_way(old, new).max(one_way(new, old))
}
