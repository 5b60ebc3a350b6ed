//! The promise for a round robot.

use crate::geometry::Point;
use crate::map::{PreparedMap, Probe};
use crate::model::Failure;

/// Metres of rounding forgiven when a way out is compared with the start's own clearance.
pub const ROUNDING: f64 = 1e-7;

/// What checking a safe path finds out, in metres.
pub struct Findings {
    pub min_clearance: f64,
    pub escape_length: f64,
}

/// The least clearance along `points`, if it is to be `measured`, and the length of their way out.
///
/// A robot that starts too close must never get closer than it stands, and must get out. That goes
/// for the walls by themselves too, which is all that binds it inside a zone. From the first point
/// that is out, the promise holds in full.
pub fn check(
    map: &PreparedMap,
    points: impl Iterator<Item = Point>,
    required: f64,
    measured: bool,
) -> Result<Findings, Failure> {
    let (obstacles, frame) = (map.obstacles(), map.frame());
    // A hair above the requirement, so that a bound that passes is still enough in metres.
    let enough = map.cells(required + ROUNDING / 2.0);
    let keeps_promise = |clearance: f64| clearance >= required && clearance > 0.0;
    let clearance_at = |point| map.metres(obstacles.clearance(point, enough));
    let refuse = |at: Probe, clearance| Failure::Uncertified {
        at: frame.to_world(at.point),
        clearance,
        needed: required,
    };

    let probes = obstacles.probe_all(points.map(|point| frame.to_grid(point)));
    let start = *probes.first().ok_or(Failure::Uncertified {
        at: Point::default(),
        clearance: 0.0,
        needed: required,
    })?;
    let at_start = clearance_at(start.point);
    let walls_at_start =
        if keeps_promise(at_start) { enough } else { map.walls().distance_to_point(start.point, enough) };
    let (mut least, mut escape_length, mut is_out) = (at_start, 0.0, keeps_promise(at_start));
    // Clearance beyond the least so far changes nothing, so it is not measured.
    let interest = |least: f64| if measured { map.cells(least).max(enough + 1.0) } else { enough + 1.0 };
    let mut of_interest = interest(least);
    for (&from, &to) in probes.iter().zip(&probes[1..]) {
        if is_out && from.is_plainly_above(to, of_interest) {
            continue;
        }
        let clearance = map.metres(obstacles.least_clearance(from, to, enough, of_interest));
        let is_leading_out = || {
            let from_walls = map.walls().distance_to_segment(from.point, to.point, enough);
            let is_in_zone = clearance_at(from.point) == 0.0;
            !is_out
                && clearance >= at_start - ROUNDING
                && (clearance > 0.0 || is_in_zone)
                && from_walls > 0.0
                && map.metres(from_walls - walls_at_start) >= -ROUNDING
        };
        if !keeps_promise(clearance) && !is_leading_out() {
            return Err(refuse(to, clearance));
        }
        if !is_out {
            escape_length += map.metres(from.point.distance(to.point));
            is_out = keeps_promise(clearance_at(to.point));
        }
        least = least.min(clearance);
        of_interest = interest(least);
    }
    if is_out { Ok(Findings { min_clearance: least, escape_length }) } else { Err(refuse(start, least)) }
}
