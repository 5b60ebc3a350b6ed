//! Slow geometry that shares nothing with the planner, and the audit of a plan that rests on it.

use std::collections::HashSet;

use clearway::map::Cell;
use clearway::{Config, Path, Point, Request};

use crate::scene::{FREE, Scene, UNKNOWN};

/// Metres of rounding forgiven; far-off origins carry a nanometre.
const ROUNDING: f64 = 1e-8;

/// R, by the manual: radius plus margin from a round robot's centre, and the margin from a footprint.
pub fn promised_clearance(config: &Config) -> f64 {
    match config.robot.footprint {
        None => config.robot.radius + config.robot.safety_margin,
        Some(_) => config.robot.safety_margin,
    }
}

/// Metres from `point` to the nearest blocked square, or `limit` if that is less.
pub fn clearance(scene: &Scene, point: Point, limit: f64) -> f64 {
    let (at, resolution) = (scene.frame.to_grid(point), scene.frame.resolution());
    let (home, mut least) = (Cell::new(at.x.floor() as i32, at.y.floor() as i32), limit / resolution);
    let mut ring = 0;
    while f64::from(ring - 1) < least {
        for along in -ring..=ring {
            for (dx, dy) in [(along, ring), (along, -ring), (ring, along), (-ring, along)] {
                if scene.is_blocked(home.offset(dx, dy)) {
                    least = least.min(to_square(at.x, at.y, home.offset(dx, dy)));
                }
            }
        }
        ring += 1;
    }
    least * resolution
}

fn to_square(x: f64, y: f64, cell: Cell) -> f64 {
    let gap = |value: f64, low: i32| ((value - f64::from(low) - 0.5).abs() - 0.5).max(0.0);
    (gap(x, cell.x).powi(2) + gap(y, cell.y).powi(2)).sqrt()
}

/// The least clearance at points at most `step` metres apart along a segment.
pub fn sampled_clearance(scene: &Scene, a: Point, b: Point, step: f64, limit: f64) -> f64 {
    if clearance(scene, a, limit + a.distance(b)) >= limit + a.distance(b) - ROUNDING {
        return limit;
    }
    let parts = (a.distance(b) / step).ceil().max(1.0);
    let points = (0..=parts as u32).map(|part| f64::from(part) / parts);
    points.fold(limit, |least, t| {
        clearance(scene, Point::new(a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t), least)
    })
}

/// The cells whose centres keep `radius` and that straight steps join to `from`.
pub fn flood(scene: &Scene, from: Cell, radius: f64) -> HashSet<Cell> {
    let fits =
        |cell: Cell| clearance(scene, scene.frame.to_world(cell.centre()), radius + 1e-5) > radius + 1e-6;
    let (mut reached, mut open) = (HashSet::new(), vec![from]);
    while let Some(cell) = open.pop() {
        if !reached.contains(&cell) && fits(cell) {
            reached.insert(cell);
            open.extend([(1, 0), (0, 1), (-1, 0), (0, -1)].map(|(dx, dy)| cell.offset(dx, dy)));
        }
    }
    reached
}

/// The change of heading at each inner waypoint, in radians.
pub fn turns(path: &Path) -> Vec<f64> {
    let turn = |[a, b, c]: [Point; 3]| {
        let (u, v) = ((b.x - a.x, b.y - a.y), (c.x - b.x, c.y - b.y));
        (u.0 * v.1 - u.1 * v.0).atan2(u.0 * v.0 + u.1 * v.1)
    };
    path.waypoints.windows(3).map(|three| turn([0, 1, 2].map(|index| three[index].position))).collect()
}

pub fn turning(path: &Path) -> f64 {
    turns(path).iter().map(|turn| turn.abs()).sum()
}

/// Panics unless `path` keeps the promise, joins the request's ends and can be driven within its limits.
pub fn audit(scene: &Scene, config: &Config, request: &Request, path: &Path) {
    if config.is_steered() {
        return crate::sweep::audit_steered(scene, config, request, path);
    }
    let (first, last) = (path.waypoints[0], path.waypoints[path.waypoints.len() - 1]);
    assert_eq!(first.position, request.start.position);
    assert_eq!(last.position.distance(request.goal.position), path.goal_offset);
    assert!(path.goal_offset <= config.goal.tolerance + ROUNDING);
    assert!(request.goal.yaw.is_none_or(|yaw| yaw == last.yaw));
    for via in &request.via {
        let nearest = path
            .waypoints
            .iter()
            .map(|waypoint| waypoint.position.distance(via.position))
            .fold(f64::MAX, f64::min);
        assert!(nearest <= path.via_offset + 1e-6, "misses {via:?} by {nearest}");
    }
    audit_clearance(&as_planned(scene, config, request.start.position), config, path);
    audit_speeds(config, path);
}

/// `scene` with the unknown cells that count as free made free.
fn as_planned(scene: &Scene, config: &Config, start: Point) -> Scene {
    let (mut planned, at) = (scene.clone(), scene.frame.to_grid(start));
    for (cell, value) in scene.cells().zip(&mut planned.data).filter(|(_, value)| **value == UNKNOWN) {
        if config.map.allow_unknown
            || to_square(at.x, at.y, cell) * scene.frame.resolution() <= config.robot.radius
        {
            *value = FREE;
        }
    }
    planned
}

fn audit_clearance(scene: &Scene, config: &Config, path: &Path) {
    let (radius, resolution) = (promised_clearance(config), scene.frame.resolution());
    let at_start = clearance(scene, path.waypoints[0].position, radius + 1.0);
    assert_eq!(path.escape_length > 0.0, at_start < radius);
    let mut needed = at_start.min(radius);
    for pair in path.waypoints.windows(2) {
        let (a, b) = (pair[0].position, pair[1].position);
        assert!(
            a != b && a.distance(b) <= config.path.spacing + ROUNDING,
            "a step of {} at {a}",
            a.distance(b)
        );
        let least = sampled_clearance(scene, a, b, resolution / 8.0, needed.max(path.min_clearance) + 0.01);
        assert!(least > 0.0 && least >= needed - ROUNDING, "{least} m of room at {a}, not {needed}");
        assert!(least >= path.min_clearance - ROUNDING, "min_clearance is no lower bound at {a}");
        if needed < radius {
            // Clearance on the way out is compared at steps of half a cell.
            needed = needed.max(clearance(scene, b, radius + resolution) - resolution / 2.0).min(radius);
        }
    }
    for waypoint in path.waypoints.iter().step_by(7) {
        let room = clearance(scene, waypoint.position, waypoint.clearance + 2.0 * resolution);
        assert!(waypoint.clearance <= room + ROUNDING && waypoint.clearance >= room.min(1.0) - resolution);
        let (x, y, (sin, cos)) = (waypoint.position.x, waypoint.position.y, waypoint.yaw.sin_cos());
        for offset in [waypoint.free_left, -waypoint.free_right] {
            if offset != 0.0 && waypoint.remaining > 0.0 {
                let aside = Point::new(x - sin * offset, y + cos * offset);
                let least =
                    sampled_clearance(scene, waypoint.position, aside, 2.0 * resolution, radius + 0.01);
                assert!(least >= radius - 1e-6, "the free width at {} is not free", waypoint.position);
            }
        }
    }
}

fn audit_speeds(config: &Config, path: &Path) {
    let (robot, slack) = (&config.robot, 1.0 + 1e-4);
    let mut driving = 0.0;
    for pair in path.waypoints.windows(2) {
        let ([a, b], step) =
            ([pair[0].speed_limit, pair[1].speed_limit], pair[0].position.distance(pair[1].position));
        assert!((robot.min_speed..=robot.max_speed).contains(&a));
        assert!(a * a - b * b <= 2.0 * robot.max_decel * step + 1e-6, "cannot brake at {}", pair[0].position);
        assert!(
            pair[1].remaining > config.goal.approach_distance
                || b <= config.goal.approach_speed.max(robot.min_speed) * slack
        );
        assert!(pair[1].time > pair[0].time && (pair[1].distance - pair[0].distance - step).abs() < 1e-6);
        driving += 2.0 * step / (a + b);
    }
    assert!(path.duration.is_finite() && path.duration * slack + 1e-6 >= driving);
    for (turn, three) in turns(path).iter().zip(path.waypoints.windows(3)) {
        let (curvature, speed) =
            (2.0 * turn.abs() / (three[2].distance - three[0].distance), three[1].speed_limit);
        let is_slow_enough = speed * speed * curvature <= robot.max_lateral_accel * 1.01 + 1e-3
            && speed * curvature <= robot.max_yaw_rate * 1.01 + 1e-3;
        assert!(speed == robot.min_speed || is_slow_enough, "too fast for the bend at {}", three[1].position);
    }
}
