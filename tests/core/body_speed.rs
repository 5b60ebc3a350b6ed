//! No part of a body exceeds the limit that holds where it is, by a slow sampling of the body.

use std::cell::Cell;
use std::f64::consts::{PI, TAU};

use clearway::map::{Frame, SpeedMask};
use clearway::{Config, Gear, Path, Point, Pose, Request, Waypoint};
use fastrand::Rng;

use crate::bodies::{profile, random_footprint, trip};
use crate::oracle::clearance;
use crate::scene::{Scene, UNKNOWN, between, config, for_seeds, request};
use crate::sweep::{Stance, angle, body_clearance};

/// A hall with posts and boxes in it.
pub fn clutter(rng: &mut Rng) -> Scene {
    let boxes = (0..rng.u8(5..12)).map(|_| {
        let (x, y) = (between(rng, 0.0, 10.0), between(rng, 0.0, 8.0));
        [x, y, x + between(rng, 0.06, 1.5), y + between(rng, 0.06, 1.0)]
    });
    Scene::hall(10.0, 8.0).walls(&boxes.collect::<Vec<_>>())
}

/// Patches of 10 to 50% of the top speed, on a grid of their own.
pub fn random_zones(rng: &mut Rng) -> Scene {
    let frame = Frame::new(150, 110, 0.07, Point::new(0.3, -0.4), between(rng, -0.2, 0.2)).unwrap();
    (0..4).fold(Scene::on(frame), |zones, _| {
        let (x, y) = (between(rng, 0.0, 9.0), between(rng, 0.0, 7.0));
        zones.rect(rng.i8(50..=90), [x, y, x + between(rng, 0.1, 2.0), y + between(rng, 0.1, 2.0)])
    })
}

pub fn mask(zones: &Scene) -> SpeedMask {
    SpeedMask { grid: zones.grid(), base: 100.0, multiplier: -1.0, is_percent: true }
}

/// A pose at which the body has at least `spare` metres beyond the promise.
pub fn free_pose(scene: &Scene, config: &Config, spare: f64, rng: &mut Rng) -> Pose {
    let needed = crate::oracle::promised_clearance(config) + spare;
    std::iter::repeat_with(|| (scene.random_point(rng), between(rng, -PI, PI)))
        .find(|&stance| body_clearance(scene, config, stance, needed + 0.1) > needed)
        .map(|(position, yaw)| Pose { position, yaw: Some(yaw) })
        .unwrap()
}

/// Points of the outline and inside it, in the base frame.
pub fn parts(config: &Config) -> Vec<Point> {
    let Some(body) = &config.robot.footprint else {
        let rim = (0..32).map(|part| (f64::from(part) * TAU / 32.0).sin_cos());
        let rim = rim.map(|(sin, cos)| Point::new(config.robot.radius * cos, config.robot.radius * sin));
        return rim.chain([Point::default()]).collect();
    };
    let sides = body.corners().iter().zip(body.corners().iter().cycle().skip(1));
    let outline = sides.flat_map(|(a, b)| (0..8).map(|part| a.lerp(*b, f64::from(part) / 8.0)));
    let halfway_in = outline.clone().step_by(4).map(|part| part.lerp(Point::default(), 0.5));
    outline.chain(halfway_in.filter(|&part| body.distance_to(part) < 0.0)).collect()
}

pub fn place(part: Point, (at, yaw): Stance) -> Point {
    let (sin, cos) = yaw.sin_cos();
    Point::new(at.x + part.x * cos - part.y * sin, at.y + part.x * sin + part.y * cos)
}

/// The limit with this many metres of `room` between the body and the nearest obstacle.
pub fn narrow_limit(room: f64, config: &Config) -> f64 {
    let (top, slow) = (config.robot.max_speed, config.path.narrow_speed.min(config.robot.max_speed));
    slow + (top - slow) * ((room - config.robot.safety_margin) / config.path.narrow_margin).clamp(0.0, 1.0)
}

/// Panics if a part is too fast, when the base drives each step at the higher of its ends' limits and turns
/// on the spot at the rate that the times give. Gives the number of such turns.
fn audit_parts(scene: &Scene, zones: &SpeedMask, config: &Config, path: &Path) -> usize {
    let (robot, parts, mut spins) = (&config.robot, parts(config), 0);
    for step in path.waypoints.windows(2) {
        let (from, to) = (step[0], step[1]);
        let (length, turn) = (from.position.distance(to.position), angle(from.yaw, to.yaw));
        let is_spin = length < 2e-4 && turn.abs() > 1e-6;
        spins += usize::from(is_spin);
        let seconds =
            if is_spin { to.time - from.time } else { length / from.speed_limit.max(to.speed_limit) };
        assert!(
            !is_spin || from.spin_rate(&to).is_some_and(|rate| (rate * seconds - turn.abs()).abs() < 1e-9)
        );
        assert!(!is_spin || turn.abs() / seconds <= robot.max_yaw_rate);
        let top = if from.direction == Gear::Reverse && !is_spin {
            robot.max_reverse_speed
        } else {
            robot.max_speed
        };
        let stance = |share: f64| (from.position.lerp(to.position, share), from.yaw + turn * share);
        let samples = 2 + ((length + turn.abs()) / 0.03) as u32;
        for share in (0..=samples).map(|sample| f64::from(sample) / f64::from(samples)) {
            for &part in &parts {
                let here = place(part, stance(share));
                let moved = here.distance(place(part, stance(share + 1e-4))) / 1e-4;
                let speed = if robot.footprint.is_some() { moved } else { length } / seconds;
                let mut limit = top.min(zones.limit_at(here, robot.max_speed).unwrap());
                // A round robot's short steps are judged at their ends, which `speed.rs` covers.
                if speed > config.path.narrow_speed
                    && (robot.footprint.is_some() || config.path.spacing > 0.2)
                {
                    limit = limit.min(narrow_limit(clearance(scene, here, 0.45), config));
                }
                assert!(speed <= limit.max(robot.min_speed) * 1.001, "{speed} m/s at {here}, not {limit}");
            }
        }
    }
    spins
}

#[test]
fn no_part_of_any_body_exceeds_the_limit_where_it_is() {
    let (plans, spins) = (Cell::new(0), Cell::new(0));
    for_seeds(36, |rng| {
        let mut config = profile(["round", "agv", "agv", "cart"][rng.usize(..4)]);
        if config.robot.footprint.is_none() {
            config.path.spacing = [0.05, 1.7][rng.usize(..2)];
        } else if rng.u8(..3) == 0 {
            config.robot.footprint = Some(random_footprint(rng, 0.8));
        }
        let (scene, zones) = (clutter(rng), mask(&random_zones(rng)));
        let mut planner = scene.planner(&config);
        planner.set_speed_mask(Some(zones.clone()));
        let [start, goal] = [0.01, 0.1].map(|spare| free_pose(&scene, &config, spare, rng));
        if let Ok(plan) = planner.plan(&Request::new(start, goal)) {
            plans.set(plans.get() + 1);
            spins.set(spins.get() + audit_parts(&scene, &zones, &config, &plan));
        }
    });
    assert!(plans.get() >= 24 && spins.get() >= 10, "{plans:?} plans, {spins:?} turns on the spot");
}

#[test]
fn the_outer_corner_keeps_the_top_speed_in_a_bend_and_the_base_has_it_on_a_straight() {
    let (hall, config) = (Scene::hall(40.0, 40.0), profile("agv"));
    let request = Request { via: vec![Pose::at(28.0, 22.0)], ..trip((20.0, 20.0, 0.0), (30.0, 30.0, PI)) };
    let plan = hall.request(&config, &request).unwrap();
    audit_parts(&hall, &mask(&Scene::hall(1.0, 1.0)), &config, &plan);
    assert!(plan.waypoints.iter().any(|at| at.speed_limit > 1.19));
}

#[test]
fn a_slow_zone_holds_from_when_the_nose_enters_until_the_tail_has_left() {
    let (hall, zones) = (Scene::hall(20.0, 4.0), Scene::hall(20.0, 4.0).rect(90, [9.0, 0.0, 10.0, 4.0]));
    for (config, nose, tail) in [(profile("cart"), 1.05, 0.25), (config("robot.max_speed=2"), 0.22, 0.22)] {
        let mut planner = hall.planner(&config);
        planner.set_speed_mask(Some(mask(&zones)));
        for at in &planner.plan(&trip((2.0, 2.0, 0.0), (18.0, 2.0, 0.0))).unwrap().waypoints {
            let outside = (9.0 - nose - at.position.x).max(at.position.x - tail - 10.0);
            assert!(outside > 0.0 || (at.speed_limit - 0.2).abs() < 1e-9, "{at:?}");
            assert!(!(0.12..2.0).contains(&outside) || at.speed_limit > 0.21, "{at:?}");
        }
    }
}

#[test]
fn a_limit_stays_until_the_body_has_left_the_unknown_cells_after_it() {
    let hall = Scene::hall(20.0, 4.0);
    let zones = hall.clone().rect(UNKNOWN, [4.0, 0.0, 12.0, 4.0]).rect(80, [8.0, 0.0, 9.0, 4.0]);
    let mut planner = hall.planner(&Config::default());
    planner.set_speed_mask(Some(mask(&zones)));
    let plan = planner.plan(&request((1.0, 2.0), (19.0, 2.0))).unwrap();
    let limit = |x: f64| plan.waypoints.iter().find(|at| at.position.x >= x).unwrap().speed_limit;
    assert!(limit(4.5) == 1.5 && (limit(12.15) - 0.3).abs() < 1e-9 && limit(12.4) == 1.5);
}

#[test]
fn a_turn_on_the_spot_is_as_fast_as_its_corners_may_go() {
    let (hall, config) = (Scene::hall(6.0, 6.0), profile("agv"));
    for (value, expected) in [(0, 0.7), (90, 0.12 / 0.6_f64.hypot(0.4))] {
        let mut planner = hall.planner(&config);
        planner.set_speed_mask(Some(mask(&hall.clone().paint(value, |_, _| true))));
        let plan = planner.plan(&trip((3.0, 3.0, 0.0), (3.0, 3.0, 1.5))).unwrap();
        let rate = |step: &[Waypoint]| step[0].spin_rate(&step[1]).unwrap();
        assert!(plan.waypoints.windows(2).all(|step| (0.95..1.001).contains(&(rate(step) / expected))));
        assert!((plan.duration - 1.5 / expected).abs() < 0.1, "{}", plan.duration);
    }
}
