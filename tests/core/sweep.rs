//! A dense sweep of a polygon over the map, which shares nothing with the planner, and the audit on it.

use std::f64::consts::{PI, TAU};

use clearway::map::Cell;
use clearway::{Config, Gear, Path, Point, Request, Waypoint};

use crate::oracle::promised_clearance;
use crate::scene::{FREE, Scene, UNKNOWN};

type Vector = (f64, f64);
pub type Stance = (Point, f64);

const ROUNDING: f64 = 1e-6;

pub fn angle(from: f64, to: f64) -> f64 {
    (to - from + PI).rem_euclid(TAU) - PI
}

fn sides(polygon: &[Vector]) -> impl Iterator<Item = (Vector, Vector)> {
    (0..polygon.len()).map(|index| (polygon[index], polygon[(index + 1) % polygon.len()]))
}

fn cross(origin: Vector, a: Vector, b: Vector) -> f64 {
    (a.0 - origin.0) * (b.1 - origin.1) - (a.1 - origin.1) * (b.0 - origin.0)
}

fn to_side(point: Vector, (a, b): (Vector, Vector)) -> f64 {
    let (dx, dy) = (b.0 - a.0, b.1 - a.1);
    let share =
        (((point.0 - a.0) * dx + (point.1 - a.1) * dy) / (dx * dx + dy * dy).max(1e-300)).clamp(0.0, 1.0);
    ((point.0 - a.0 - share * dx).powi(2) + (point.1 - a.1 - share * dy).powi(2)).sqrt()
}

fn winds_round(polygon: &[Vector], point: Vector) -> bool {
    let winding = |(a, b): (Vector, Vector)| match (a.1 <= point.1, b.1 <= point.1) {
        (true, false) if cross(a, b, point) > 0.0 => 1,
        (false, true) if cross(a, b, point) < 0.0 => -1,
        _ => 0,
    };
    sides(polygon).map(winding).sum::<i32>() != 0
}

fn to_cell(polygon: &[Vector], cell: Cell) -> f64 {
    let square =
        [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(dx, dy)| (f64::from(cell.x + dx), f64::from(cell.y + dy)));
    let splits = |(a, b): (Vector, Vector), (c, d): (Vector, Vector)| cross(a, b, c) * cross(a, b, d) < 0.0;
    let meet = sides(polygon).any(|ours| sides(&square).any(|its| splits(ours, its) && splits(its, ours)));
    if meet || winds_round(polygon, square[0]) || winds_round(&square, polygon[0]) {
        return 0.0;
    }
    let least = |corners: &[Vector], other: &[Vector]| {
        corners
            .iter()
            .flat_map(|&corner| sides(other).map(move |side| to_side(corner, side)))
            .fold(f64::MAX, f64::min)
    };
    least(polygon, &square).min(least(&square, polygon))
}

/// The corners in cells; a round robot's is its centre.
fn placed(scene: &Scene, config: &Config, (at, yaw): Stance) -> Vec<Vector> {
    let corners =
        config.robot.footprint.as_ref().map_or(vec![Point::default()], |body| body.corners().to_vec());
    let (sin, cos) = yaw.sin_cos();
    let place = |c: &Point| {
        scene.frame.to_grid(Point::new(at.x + c.x * cos - c.y * sin, at.y + c.x * sin + c.y * cos))
    };
    corners.iter().map(place).map(|point| (point.x, point.y)).collect()
}

/// Metres from the body to the nearest blocked square, or `limit` if that is less.
pub fn body_clearance(scene: &Scene, config: &Config, stance: Stance, limit: f64) -> f64 {
    let (polygon, mut least) = (placed(scene, config, stance), limit / scene.frame.resolution());
    let range = |axis: fn(&Vector) -> f64| {
        let values = || polygon.iter().map(axis);
        (values().fold(f64::MAX, f64::min) - least).floor() as i32
            ..=(values().fold(f64::MIN, f64::max) + least) as i32
    };
    let (columns, rows) = (range(|corner| corner.0), range(|corner| corner.1));
    for cell in rows.flat_map(|y| columns.clone().map(move |x| Cell::new(x, y))) {
        if scene.is_blocked(cell) {
            least = least.min(to_cell(&polygon, cell));
        }
    }
    least * scene.frame.resolution()
}

/// The least clearance at poses between which no corner moves more than an eighth of a cell.
pub fn swept_clearance(
    scene: &Scene,
    config: &Config,
    (a, yaw): Stance,
    (b, next): Stance,
    limit: f64,
) -> f64 {
    let (turn, reach) =
        (angle(yaw, next), config.robot.footprint.as_ref().map_or(0.0, |body| body.outer_radius()));
    let travel = a.distance(b) + reach * turn.abs();
    if travel < 0.3 && body_clearance(scene, config, (a, yaw), limit + travel) >= limit + travel - 1e-12 {
        return limit;
    }
    let parts = (8.0 * travel / scene.frame.resolution()).ceil().max(1.0);
    let shares = (0..=parts as u32).map(|part| f64::from(part) / parts);
    shares.fold(limit, |least, share| {
        body_clearance(scene, config, (a.lerp(b, share), yaw + turn * share), least)
    })
}

/// Panics unless the body keeps the promise along `path`, and its wheels can drive it.
pub fn audit_steered(scene: &Scene, config: &Config, request: &Request, path: &Path) {
    let (first, last) = (path.waypoints[0], path.waypoints[path.waypoints.len() - 1]);
    assert_eq!((first.position, request.start.yaw.unwrap_or(first.yaw)), (request.start.position, first.yaw));
    let is_close_by = request.start.position.distance(request.goal.position) < 1.0 + config.goal.tolerance;
    let may_miss = is_close_by && config.robot.min_turning_radius > 0.0 && config.goal.tolerance > 0.0;
    let missed = request.goal.yaw.filter(|&yaw| yaw != last.yaw).map(|yaw| angle(yaw, last.yaw).abs());
    assert!(
        missed.is_none_or(|angle| may_miss && angle <= config.goal.arrival_angle / 2.0 + 1e-9),
        "{missed:?}"
    );
    assert_eq!(last.position.distance(request.goal.position), path.goal_offset);
    assert!(path.goal_offset.max(path.via_offset) <= config.goal.tolerance + ROUNDING);
    for via in &request.via {
        assert!(
            path.waypoints.iter().any(|at| at.position.distance(via.position) <= path.via_offset + 1e-3),
            "misses {via:?}"
        );
    }

    let (mut scene, under) = (scene.clone(), placed(scene, config, (first.position, first.yaw)));
    let radius = (promised_clearance(config) - config.robot.safety_margin) / scene.frame.resolution();
    for (cell, value) in scene.cells().zip(&mut scene.data).filter(|(_, value)| **value == UNKNOWN) {
        if config.map.allow_unknown || to_cell(&under, cell) <= radius + ROUNDING {
            *value = FREE;
        }
    }
    let stances: Vec<Stance> = path.waypoints.iter().map(|at| (at.position, at.yaw)).collect();
    audit_sweep(&scene, config, &stances, path.min_clearance);
    audit_sweep(
        &scene,
        config,
        &Vec::from_iter(path.key_points.iter().map(|key| (key.position, key.yaw.unwrap()))),
        0.0,
    );
    for at in path.waypoints.iter().step_by(9) {
        assert!(
            body_clearance(&scene, config, (at.position, at.yaw), at.clearance) >= at.clearance - ROUNDING
        );
    }
    path.waypoints.windows(2).for_each(|pair| audit_step(config, &pair[0], &pair[1]));
    assert!(path.duration.is_finite() && path.duration * 1.001 >= path.length / config.robot.max_speed);
}

fn audit_sweep(scene: &Scene, config: &Config, stances: &[Stance], claimed: f64) {
    let required = promised_clearance(config);
    let mut needed = body_clearance(scene, config, stances[0], required);
    for pair in stances.windows(2) {
        let least = swept_clearance(scene, config, pair[0], pair[1], needed.max(claimed) + 1e-4);
        assert!(
            least > 0.0 && least >= needed - ROUNDING,
            "{least} m of room at {}, not {needed}",
            pair[0].0
        );
        assert!(least >= claimed - ROUNDING, "min_clearance is no lower bound at {}", pair[0].0);
        if needed < required && body_clearance(scene, config, pair[1], required + 1e-3) > required + 5e-4 {
            needed = required;
        }
    }
    assert!(needed >= required - ROUNDING, "the way out never ends");
}

fn audit_step(config: &Config, a: &Waypoint, b: &Waypoint) {
    let (robot, at) = (&config.robot, a.position);
    let (step, turn) = (at.distance(b.position), angle(a.yaw, b.yaw).abs());
    assert!(step <= config.path.spacing + ROUNDING && b.time >= a.time, "a step of {step} at {at}");
    assert!(turn * robot.min_turning_radius <= step + ROUNDING, "too sharp at {at}");
    assert!(
        a.direction == Gear::Forward
            || (robot.allow_reverse && a.speed_limit <= robot.max_reverse_speed.max(robot.min_speed)),
        "{a:?} {b:?}"
    );
    assert!(a.direction == b.direction || b.speed_limit <= robot.min_speed, "no stop at the cusp at {at}");
    assert!(a.speed_limit.powi(2) - b.speed_limit.powi(2) <= 2.0 * robot.max_decel * step + ROUNDING);
    if step > 1e-3 {
        let backwards = if a.direction == Gear::Reverse { PI } else { 0.0 };
        let slip = angle(a.yaw + backwards, (b.position.y - at.y).atan2(b.position.x - at.x)).abs();
        let allowed =
            if robot.min_turning_radius > 0.0 { step / robot.min_turning_radius / 2.0 } else { 0.5 };
        assert!(slip <= allowed * 1.01 + 1e-4, "slides by {slip} rad at {at}");
        let (speed, curvature) = (a.speed_limit.max(b.speed_limit), turn / step);
        assert!(
            speed <= robot.min_speed || speed * curvature <= robot.max_yaw_rate * 1.01,
            "too fast at {at}"
        );
    }
}
