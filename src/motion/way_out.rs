//! Where a body sets off from: where it stands or, if that is too close, the ends of its ways out.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::{PI, TAU};

use rustc_hash::FxHashSet;

use super::driver::Driver;
use super::moves::Move;
use super::polish::sample;
use super::port::{Port, poses_at};
use crate::certify::{WayOut, leads_out_safely};
use crate::geometry::{GridPoint, GridPose};
use crate::model::{Budget, Failure, Request};
use crate::search::endpoints::stuck;

/// A way out is searched in moves of this many metres, and with this many headings.
const STEP: (f64, f64) = (0.15, 24.0);
/// The search ends with this many ways, or at ways this many metres dearer than the first.
const ENOUGH: (usize, f64) = (6, 1.0);
/// A move that ends this many metres off the robot's trail costs four times as much.
const OFF_TRAIL: f64 = 0.3;

#[derive(Clone, Debug)]
pub struct Departure {
    pub port: Port,
    /// The poses before the port: a way out, a run-out, or none.
    pub way_out: Vec<GridPose>,
}

/// At least one departure, the cheapest first.
pub fn departures(driver: &Driver, request: &Request, budget: &Budget) -> Result<Vec<Departure>, Failure> {
    let (map, start) = (driver.map, request.start);
    let heading = start.yaw.map(|yaw| yaw - map.frame().yaw());
    let poses = || poses_at(map.frame().to_grid(start.position), heading);
    if let Some(pose) = poses().find(|&pose| driver.fits(pose)) {
        let port = Port::standing(driver, pose, heading.is_some());
        let rolling = heading.and_then(|_| run_out(driver, pose, map.cells(request.run_out)));
        // A run-out may lead into a trap, so setting off from here stays as a dear last resort.
        let cost = rolling.as_ref().map_or(0.0, |_| 10.0 * map.cells(request.run_out));
        return Ok(rolling
            .into_iter()
            .chain([Departure { port: Port { cost, ..port }, way_out: Vec::new() }])
            .collect());
    }
    // Without a heading, the robot is taken to stand as well as it can, one way or the other.
    let floors = |pose| WayOut::from(map, pose, driver.needed).floors();
    let best = poses().max_by_key(|&pose| floors(pose).map(f64::to_bits));
    let about =
        best.filter(|_| heading.is_none()).map(|best| GridPose { heading: best.heading + PI, ..best });
    let trail: Vec<_> = request.trail.iter().map(|&point| map.frame().to_grid(point)).collect();
    let mut found = Vec::new();
    for pose in best.into_iter().chain(about) {
        found.extend(ways_out(driver, pose, &trail, budget)?);
    }
    found.sort_by(|a, b| a.port.cost.total_cmp(&b.port.cost));
    if found.is_empty() {
        let room = best.map_or(0.0, |best| map.metres(floors(best)[1]));
        return Err(stuck(map, start.position, room, driver.config));
    }
    Ok(found)
}

/// The departure after `length` cells straight on, if that is safe.
fn run_out(driver: &Driver, start: GridPose, length: f64) -> Option<Departure> {
    let straight = Move::straight(length);
    let end =
        Some(straight.after(start)).filter(|end| length > 0.0 && driver.map.walls().covers(end.point))?;
    driver.drive(driver.spot(start), [straight])?;
    let mut way_out = sample(driver, start, &[straight]);
    way_out.pop();
    Some(Departure { port: Port::passed(driver, end), way_out })
}

struct Reached {
    pose: GridPose,
    /// The move that led here, and from which index.
    last: Move,
    parent: usize,
    travel: f64,
}

/// Dijkstra's algorithm over the moves that bring the body no closer than it stands.
fn ways_out(
    driver: &Driver,
    start: GridPose,
    trail: &[GridPoint],
    budget: &Budget,
) -> Result<Vec<Departure>, Failure> {
    let (map, rule) = (driver.map, WayOut::from(driver.map, start, driver.needed));
    let (step, notch) = (map.cells(STEP.0), TAU / STEP.1);
    let (reach, hard) = (map.cells(driver.config.start.escape_distance), step / driver.radius);
    let arcs =
        |sign| [0.0, hard, -hard, hard / 4.0, -hard / 4.0].map(|turn| Move { length: sign * step, turn });
    let spins = [notch, -notch].map(Move::spin).into_iter().filter(|_| driver.can_spin());
    let moves: Vec<Move> = driver.signs().flat_map(arcs).chain(spins).collect();

    let mut reached = vec![Reached { pose: start, last: Move::default(), parent: 0, travel: 0.0 }];
    let (mut open, mut seen) = (BinaryHeap::from([Reverse((0, 0))]), FxHashSet::default());
    let mut found: Vec<Departure> = Vec::new();
    while let Some(Reverse((cost, index))) = open.pop().filter(|_| found.len() < ENOUGH.0) {
        budget.check()?;
        let (cost, pose) = (f64::from_bits(cost), reached[index].pose);
        if found.first().is_some_and(|first| cost > first.port.cost + map.cells(ENOUGH.1)) {
            break;
        }
        let bin =
            [pose.point.x / step * 1.5, pose.point.y / step * 1.5, pose.heading.rem_euclid(TAU) / notch];
        if !seen.insert(bin.map(|value| value.round() as i32)) {
            continue;
        }
        if driver.fits(pose) {
            let back = std::iter::successors(Some(index), |&index| Some(reached[index].parent));
            let mut moves: Vec<Move> =
                back.take_while(|&index| index > 0).map(|index| reached[index].last).collect();
            moves.reverse();
            let mut way_out = sample(driver, start, &moves);
            if let (true, Some(end)) = (leads_out_safely(map, &way_out, driver.config), way_out.pop()) {
                found.push(Departure { port: Port { cost, ..Port::standing(driver, end, true) }, way_out });
            }
            continue;
        }
        for &next in &moves {
            let (to, from) = (next.after(pose), &reached[index]);
            let travel = from.travel + next.length.abs();
            if travel <= reach && rule.room_between(pose, to).is_some() {
                let is_astray = trail.iter().all(|&passed| passed.distance(to.point) > map.cells(OFF_TRAIL));
                let effort = driver.effort(from.last, next);
                let effort = if is_astray && !trail.is_empty() { 4.0 * effort } else { effort };
                open.push(Reverse(((cost + effort).to_bits(), reached.len())));
                reached.push(Reached { pose: to, last: next, parent: index, travel });
            }
        }
    }
    Ok(found)
}
