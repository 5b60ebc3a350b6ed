//! Limits for the base that keep every part of the body within the limit that holds where it is.
//!
//! A disc that turns covers no new floor, so a round robot's speed is that of its centre.

use super::envelope::{Envelope, clearance_between};
use super::speed::{Bend, Limit, passage_speed};
use crate::config::Config;
use crate::geometry::{Planar, Vector, wrapped};
use crate::map::{PreparedMap, SlowZones};
use crate::model::{Footprint, Gear, Waypoint};

/// A round robot's step of up to this many metres is as narrow as its ends, to within millimetres.
const SHORT_STEP: f64 = 0.2;

/// The limits at each waypoint, given those `posted` there by roads. A step's limit holds at both its ends.
pub fn body_limits(
    map: &PreparedMap,
    waypoints: &[Waypoint],
    bends: &[Bend],
    posted: &[f64],
    config: &Config,
) -> Vec<Limit> {
    let (robot, footprint) = (&config.robot, config.robot.footprint.as_ref());
    let on_road = |speed: &f64| Limit { speed: speed.max(robot.min_speed), yaw_rate: robot.max_yaw_rate };
    let mut limits: Vec<Limit> = posted.iter().map(on_road).collect();
    let mut zones = SlowZones::of(map, config);
    let is_narrow_between = footprint.is_some() || config.spacing() > SHORT_STEP;
    if zones.is_none() && !is_narrow_between {
        return limits;
    }

    let reach = map.metres(map.body().reach);
    for (index, (from, to)) in waypoints.iter().zip(&waypoints[1..]).enumerate() {
        let is_spin = config.is_steered() && bends[index].spin > 0.0;
        let of_step = [
            if is_narrow_between { narrow_limit(map, from, to, is_spin, config) } else { f64::INFINITY },
            zones.as_mut().map_or(f64::INFINITY, |zones| zones.lowest_limit(from, to, 0.0)),
            if from.direction == Gear::Reverse && !is_spin { robot.max_reverse_speed } else { f64::INFINITY },
        ];
        let of_step = of_step.into_iter().fold(f64::INFINITY, f64::min);
        let step_ratio = footprint.filter(|_| !is_spin).map_or(1.0, |body| ratio_on_step(body, from, to));
        for end in [index, index + 1] {
            let allowed = of_step.min(posted[end]).max(robot.min_speed);
            let ratio = footprint.map_or(1.0, |body| ratio_in_bend(body, bends[end].curvature));
            limits[end].speed = limits[end].speed.min(allowed / ratio.max(step_ratio));
            limits[index].yaw_rate = limits[index].yaw_rate.min(allowed / reach);
        }
    }
    limits
}

/// The speed that the narrowest place of a step allows.
fn narrow_limit(map: &PreparedMap, from: &Waypoint, to: &Waypoint, is_spin: bool, config: &Config) -> f64 {
    let (required, reach) = (config.required_clearance(), map.metres(map.body().reach));
    let (length, turn) = (to.distance - from.distance, wrapped(to.yaw - from.yaw).abs());
    let mut clearance =
        clearance_between(from.clearance.min(to.clearance), length + reach * turn, reach, turn);
    let wide = required + config.path.narrow_margin;
    if clearance < wide && (is_spin || length > SHORT_STEP) {
        let [a, b] = [from, to].map(|at| map.obstacles().probe(map.frame().to_grid(at.position)));
        clearance = clearance.max(match reach > 0.0 {
            true => Envelope::between(map, from, to).least_clearance(map, required, 2.0 * wide),
            false => map.metres(map.obstacles().least_bound(a, b, map.cells(2.0 * wide))),
        });
    }
    passage_speed(clearance - required, config)
}

/// How many times faster than the base the fastest corner moves, while position and yaw change evenly.
fn ratio_on_step(body: &Footprint, from: &Waypoint, to: &Waypoint) -> f64 {
    let (chord, turn) = (to.position - from.position, wrapped(to.yaw - from.yaw));
    let (length, travel_in_body) =
        (chord.norm().max(f64::MIN_POSITIVE), chord.heading() - from.yaw - turn / 2.0);
    let ratios = body.corners().iter().map(|corner| {
        let swing = corner.coords.left() * (turn / length);
        // The corner is fastest when its swing is most nearly along the base's travel.
        let apart = (wrapped(swing.heading() - travel_in_body).abs() - turn.abs() / 2.0).max(0.0);
        (Vector::from_heading(apart) * swing.norm() + Vector::x()).norm()
    });
    ratios.fold(1.0, f64::max)
}

/// The same on an arc of this `curvature`, to either side.
fn ratio_in_bend(body: &Footprint, curvature: f64) -> f64 {
    let ratios = body.corners().iter().map(|at| (1.0 + curvature * at.y.abs()).hypot(curvature * at.x));
    ratios.fold(1.0, f64::max)
}
