//! The safety filter, with faulty sensors and blind sectors.

use std::cell::Cell;
use std::f32::consts::PI as PI32;
use std::f64::consts::{FRAC_PI_2, PI};

use clearway::control::Outcome;
use clearway::control::Velocity;
use clearway::geometry::{Planar, Vector};
use clearway::perceive::Scan;
use clearway::{Config, Gear, Path, Point, Pose, Request};
use fastrand::Rng;

use crate::bodies::{profile, trip};
use crate::kinematic::{DT, Ending, Readings, Robot};
use crate::scene::{Scene, between, config, for_seeds};
use crate::sweep::body_clearance;

/// Metres from the body to the nearest wall, up to 0.3.
fn gap(robot: &Robot) -> f64 {
    let radius = if robot.config.robot.footprint.is_some() { 0.0 } else { robot.config.robot.radius };
    body_clearance(robot.truth, robot.config, (robot.position, robot.yaw), radius + 0.3) - radius
}

fn drive(robot: &mut Robot, plan: &Path, spoil: impl FnMut(&mut Readings)) -> Ending {
    robot.drive_with(plan, spoil, |robot| assert!(gap(robot) > 0.0, "it touches at {}", robot.position))
}

fn reason(ending: &Ending) -> &str {
    let mut reasons = ending
        .outcomes
        .iter()
        .filter_map(|each| if let Outcome::Stuck(why) = each { Some(why) } else { None });
    reasons.next().unwrap_or_else(|| panic!("{ending:?}"))
}

/// Changes each scan's ranges. Beam 180 points straight ahead.
fn ranges(mut change: impl FnMut(&mut Vec<f32>)) -> impl FnMut(&mut Readings) {
    move |readings| readings.scan.iter_mut().for_each(|(_, scan)| change(&mut scan.ranges))
}

/// A corridor with a straight plan along it.
fn corridor(config: &Config, from: f64, to: f64) -> (Scene, Path) {
    let scene = Scene::hall(12.0, 1.3);
    let plan = scene.request(config, &trip((from, 0.65, 0.0), (to, 0.65, 0.0))).unwrap();
    (scene, Path::clone(&plan))
}

fn garbage(rng: &mut Rng) -> f64 {
    let wild = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e300, -1e9, 20.0, -3.0, 0.0];
    if rng.bool() { wild[rng.usize(..wild.len())] } else { between(rng, -2.0, 2.0) }
}

fn spoil_scan(stamp: &mut f64, scan: &mut Scan, rng: &mut Rng) {
    let invalid = [f32::NAN, f32::NEG_INFINITY, 0.0, -1.0, 99.0, 0.001][rng.usize(..6)];
    let (first, count) = (rng.usize(..360), rng.usize(6..=360));
    match rng.u8(..8) {
        0..=2 => (0..count).for_each(|beam| scan.ranges[(first + beam) % 360] = invalid),
        3 => scan.ranges.iter_mut().filter(|_| rng.u8(..4) == 0).for_each(|range| *range = invalid),
        4 => scan.ranges.truncate(first),
        5 => {
            *[
                &mut scan.range_max,
                &mut scan.range_min,
                &mut scan.angle_min,
                &mut scan.angle_increment,
                &mut scan.time_increment,
                &mut scan.sensor.translation.x,
            ][rng.usize(..6)] = f64::NAN
        }
        6 => scan.ranges[first] = rng.f32() * scan.ranges[first].min(PI32),
        _ => *stamp += [-50.0, 1e6, f64::NAN][rng.usize(..3)],
    }
}

fn spoil_plan(plan: &Path, rng: &mut Rng) -> Path {
    let (mut plan, fault, shift) = (plan.clone(), rng.u8(..5), garbage(rng));
    for at in &mut plan.waypoints {
        match fault {
            0 => (at.speed_limit, at.free_left, at.free_right) = (1e6, 1e6, 1e6),
            1 => at.position.y += shift,
            2 => at.yaw += shift,
            3 => at.direction = Gear::Reverse,
            _ => at.position.x += between(rng, -0.1, 0.1),
        }
    }
    plan
}

#[test]
fn with_garbage_in_every_input_it_keeps_its_limits_and_touches_nothing() {
    let (map, driven) = (Scene::hall(8.0, 5.0), Cell::new(0.0));
    let configs = [config(""), profile("round"), profile("agv"), profile("cart")];
    for_seeds(48, |rng| {
        let config = &configs[rng.usize(..configs.len())];
        let start = Pose::at(1.5, 2.5).facing(between(rng, -PI, PI));
        let goal = Pose::at(6.5, between(rng, 1.5, 3.5)).facing(between(rng, -PI, PI));
        let plan = Path::clone(&map.planner(config).plan(&Request::new(start, goal)).unwrap());
        let boxes =
            [(); 4].map(|()| (between(rng, 3.0, 7.0), between(rng, 0.0, 4.5), between(rng, 0.15, 0.8)));
        let truth = map.clone().walls(&boxes.map(|(x, y, side)| [x, y, x + side, y + side]));

        let mut robot = Robot::standing(&truth, config, start.position, start.yaw.unwrap());
        (robot.lag, robot.most_steps) = ((config.follow.reaction_time / DT).round() as usize, 400);
        let [odometry, scans, poses, plans] = [(); 4].map(|()| [0.0, 0.02, 0.2, 0.7][rng.usize(..4)]);
        let mut error = (0.0, 0.0);
        let spoil = |readings: &mut Readings| {
            if rng.f64() < odometry {
                let velocity = Velocity { linear: garbage(rng), angular: garbage(rng) };
                let stamp = readings.odometry.unwrap().0 + if rng.u8(..4) == 0 { garbage(rng) } else { 0.0 };
                readings.odometry = (rng.u8(..8) > 0).then_some((stamp, velocity));
            }
            if let Some((stamp, scan)) = readings.scan.as_mut().filter(|_| rng.f64() < scans) {
                spoil_scan(stamp, scan, rng);
            }
            if rng.f64() < poses / 5.0 {
                error = [(garbage(rng), 0.0), (0.0, garbage(rng)), (0.0, 0.0)][rng.usize(..3)];
            }
            (readings.pose.0.y, readings.pose.1) = (readings.pose.0.y + error.0, readings.pose.1 + error.1);
            if rng.f64() < plans / 20.0 {
                readings.plan = Some(spoil_plan(&plan, rng));
            }
        };
        drive(&mut robot, &plan, spoil);
        driven.set(driven.get() + robot.position.distance(start.position));
    });
    assert!(driven.get() > 40.0, "the robots must not just stand: {} m", driven.get());
}

#[test]
fn one_wild_reading_of_odometry_changes_nothing() {
    for (config, linear) in [(profile("round"), 20.0), (profile("agv"), -3.0)] {
        let (scene, plan) = corridor(&config, 1.0, 5.0);
        let [calm, wild] = [u32::MAX, 60].map(|at| {
            let spoil = |readings: &mut Readings| {
                readings
                    .odometry
                    .iter_mut()
                    .filter(|_| readings.step == at)
                    .for_each(|each| each.1.linear = linear)
            };
            drive(&mut Robot::standing(&scene, &config, Point::new(1.0, 0.65), 0.0), &plan, spoil)
        });
        assert!(wild.outcomes == [Outcome::Arrived] && (wild.seconds - calm.seconds).abs() < 0.2, "{wild:?}");
    }
}

#[test]
fn it_does_not_drive_into_a_sector_without_valid_readings() {
    for config in [config(""), profile("agv")] {
        let (map, plan) = corridor(&config, 1.0, 11.0);
        let truth = map.walls(&[[8.0, 0.0, 8.1, 1.3]]);
        for (invalid, from) in [(f32::NAN, 0), (f32::NEG_INFINITY, 0), (0.0, 0), (f32::NAN, 10)] {
            let (mut robot, mut scans) = (Robot::standing(&truth, &config, Point::new(1.0, 0.65), 0.0), 0..);
            let blind = ranges(|all| {
                if scans.next() >= Some(from) {
                    all[170..190].fill(invalid)
                }
            });
            assert!(reason(&drive(&mut robot, &plan, blind)).contains("scan.dropout_is_free"));
            assert!(robot.position.x < if from == 0 { 1.05 } else { 5.0 }, "{}", robot.position);
        }
    }
}

#[test]
fn what_is_too_close_to_measure_is_a_hit_unless_it_is_the_body() {
    let config = profile("agv");
    let (scene, plan) = corridor(&config, 1.0, 3.0);
    for (lidar_ahead, beams, arrives) in [(0.6, 175..177, false), (0.6, 0..60, true), (0.0, 175..177, true)] {
        let mut robot = Robot { lidar_ahead, ..Robot::standing(&scene, &config, Point::new(1.0, 0.65), 0.0) };
        let ending = drive(&mut robot, &plan, |readings| {
            for (_, scan) in readings.scan.iter_mut() {
                scan.range_min = 0.15;
                scan.ranges[beams.clone()].fill(f32::NEG_INFINITY);
            }
        });
        assert_eq!(ending.outcomes == [Outcome::Arrived], arrives, "{ending:?}");
        assert!(arrives || (reason(&ending).contains("an obstacle") && robot.position.x == 1.0));
    }
}

#[test]
fn scattered_dropouts_and_silent_beams_do_not_slow_it() {
    let (scene, usual, mut rng) = (Scene::hall(30.0, 20.0), config(""), Rng::with_seed(1));
    let plan = scene.request(&usual, &trip((10.0, 10.0, 0.0), (20.0, 10.0, 0.0))).unwrap();
    let seconds = |config: &Config, spoil: &mut dyn FnMut(&mut Vec<f32>)| {
        let ending =
            drive(&mut Robot::standing(&scene, config, Point::new(10.0, 10.0), 0.0), &plan, ranges(spoil));
        assert_eq!(ending.outcomes, [Outcome::Arrived]);
        ending.seconds
    };
    let (clean, cheap) = (seconds(&usual, &mut |_| {}), config("scan.dropout_is_free=true"));
    let mut drop_some =
        |all: &mut Vec<f32>| all.iter_mut().filter(|_| rng.u8(..3) == 0).for_each(|range| *range = f32::NAN);
    assert!(seconds(&usual, &mut drop_some) < clean + 0.2);
    assert_eq!(seconds(&usual, &mut |all| all.fill(8.0)), clean);
    assert_eq!(seconds(&cheap, &mut |all| all.fill(0.0)), clean);
    assert_eq!(seconds(&cheap, &mut |all| all.fill(9.0)), clean);
    assert_eq!(seconds(&cheap, &mut |all| all.fill(f32::NAN)), clean);
}

fn with_270_degrees<'a>(scene: &'a Scene, config: &'a Config, at: Point) -> Robot<'a> {
    Robot { field_of_view: 270, ..Robot::standing(scene, config, at, 0.0) }
}

#[test]
fn it_backs_up_only_over_floor_that_it_knows_unless_the_base_guards_its_rear() {
    let mut config = profile("agv");
    let ((scene, forwards), (_, backwards)) = (corridor(&config, 6.0, 9.0), corridor(&config, 9.0, 3.0));
    let mut robot = with_270_degrees(&scene, &config, Point::new(9.0, 0.65));
    assert!(reason(&drive(&mut robot, &backwards, |_| {})).contains("follow.rear_guarded"));
    assert_eq!(robot.position.x, 9.0);

    let mut robot = with_270_degrees(&scene, &config, Point::new(6.0, 0.65));
    assert_eq!(drive(&mut robot, &forwards, |_| {}).outcomes, [Outcome::Arrived]);
    assert!(reason(&drive(&mut robot, &backwards, |_| {})).contains("follow.rear_guarded"));
    assert!((8.0..8.9).contains(&robot.position.x), "it has just driven over that: {}", robot.position);

    config.follow.rear_guarded = true;
    let mut robot = with_270_degrees(&scene, &config, Point::new(9.0, 0.65));
    assert_eq!(drive(&mut robot, &backwards, |_| {}).outcomes, [Outcome::Arrived]);
}

#[test]
fn the_tail_swings_into_the_blind_sector_unless_a_hit_is_remembered_there() {
    let (map, config) = (Scene::hall(6.0, 4.0), profile("agv"));
    let approach = map.request(&config, &trip((1.0, 2.0, 0.0), (4.0, 2.0, 0.0))).unwrap();
    let turn = map.request(&config, &trip((4.0, 2.0, 0.0), (4.0, 2.0, FRAC_PI_2))).unwrap();
    // The edge of the lidar's view slides over each post at another speed.
    let posts = [3.55, 3.6, 3.65, 3.7, 3.8].map(|x| (map.clone().walls(&[[x, 1.4, x + 0.1, 1.5]]), false));
    for (truth, arrives) in posts.into_iter().chain([(map.clone(), true)]) {
        let mut robot = Robot { lidar_ahead: 0.6, ..with_270_degrees(&truth, &config, Point::new(1.0, 2.0)) };
        assert_eq!(drive(&mut robot, &approach, |_| {}).outcomes, [Outcome::Arrived]);
        let ending = drive(&mut robot, &turn, |_| {});
        assert_eq!(ending.outcomes == [Outcome::Arrived], arrives, "{ending:?}");
    }
}

#[test]
fn a_lidar_that_sees_half_a_circle_is_enough_to_drive_forwards() {
    let (scene, config) = (Scene::hall(8.0, 6.0), config(""));
    let plan = scene.request(&config, &trip((1.0, 1.0, 0.0), (7.0, 5.0, PI))).unwrap();
    let mut robot = Robot::standing(&scene, &config, Point::new(1.0, 1.0), 0.0);
    (robot.field_of_view, robot.lidar_ahead) = (180, 0.15);
    let ending = drive(&mut robot, &plan, |_| {});
    assert!(ending.outcomes == [Outcome::Arrived] && ending.seconds < 1.2 * plan.duration, "{ending:?}");
}

#[test]
fn it_stops_for_a_thin_post_that_gives_no_echo() {
    for config in [config(""), profile("agv")] {
        let (map, plan) = corridor(&config, 1.0, 11.0);
        let truth = map.clone().walls(&[[8.0, 0.6, 8.1, 0.7]]);
        let mut robot = Robot::standing(&truth, &config, Point::new(1.0, 0.65), 0.0);
        let ending = drive(&mut robot, &plan, |readings| {
            let (at, yaw) = readings.pose;
            for (beam, range) in (-180..).zip(readings.scan.iter_mut().flat_map(|(_, scan)| &mut scan.ranges))
            {
                let end = at + Vector::from_heading(yaw + f64::from(beam).to_radians()) * f64::from(*range);
                *range = if end.distance(Point::new(8.05, 0.65)) < 0.1 { f32::NAN } else { *range };
            }
        });
        assert!(robot.position.x > 6.5 && reason(&ending).contains("floor ahead"), "{ending:?}");
    }
}

#[test]
fn its_own_posts_and_a_lidar_on_its_very_edge_do_not_hold_it_back() {
    for mut config in [config(""), profile("agv")] {
        config.scan.min_range = 0.2;
        let (scene, plan) = corridor(&config, 1.0, 7.0);
        let standing = || Robot::standing(&scene, &config, Point::new(1.0, 0.65), 0.0);
        let posts = |reading| {
            ranges(move |all| {
                [150, 205, 60, 300].iter().for_each(|&first| all[first..first + 9].fill(reading))
            })
        };
        let mut on_the_edge = Robot {
            lidar_ahead: config.robot.footprint.as_ref().map_or(0.0, |_| 0.6),
            field_of_view: 178,
            ..standing()
        };
        let endings = [
            drive(&mut standing(), &plan, posts(0.15)),
            drive(&mut standing(), &plan, posts(f32::NEG_INFINITY)),
            drive(&mut on_the_edge, &plan, |_| {}),
        ];
        for ending in endings {
            assert!(
                ending.outcomes == [Outcome::Arrived] && ending.seconds < 1.3 * plan.duration,
                "{ending:?}"
            );
        }
    }
}
