//! Driving among people and other robots, and on a cheap robot's senses.

use std::f64::consts::{FRAC_PI_2, PI};

use clearway::geometry::{Planar, Vector};
use clearway::map::Cell;
use clearway::{Config, Point, Pose};
use fastrand::Rng;

use crate::arena::{Arena, Disc, Flaws, Report, SMOOTHED, USUAL, among_wanderers, crowd, walking_pace};
use crate::missions::drive_missions;
use crate::scene::{FREE, Scene, UNKNOWN, WALL, between, closure, config, for_seeds};

const AGV: &str = "robot.footprint=[[0.6,0.4],[-0.6,0.4],[-0.6,-0.4],[0.6,-0.4]]";

/// The same with the limits of `config/agv.yaml`.
fn reversing_agv() -> Config {
    config(&format!(
        "{AGV} robot.max_speed=1.2 robot.max_yaw_rate=0.7 robot.allow_reverse=true search.time_limit=600"
    ))
}

fn east(x: f64, y: f64) -> Pose {
    Pose::at(x, y).facing(0.0)
}

#[track_caller]
fn assert_arrives(report: &Report, gap: f64, seconds: f64, plans: usize) {
    let Report { ending, least_gap, least_clearance, stops, .. } = report;
    let figures = format!(
        "{ending:?}, {:.1} s, gap {least_gap:.2}, clearance {least_clearance:.2}, {} plans, {stops} stops",
        report.seconds,
        report.plans.len()
    );
    println!("{figures}");
    assert!(report.has_arrived() && *least_clearance > 0.0 && *least_gap >= gap, "{figures}");
    assert!(report.seconds <= seconds && report.plans.len() <= plans, "{figures}");
}

/// Someone whom a robot that drove straight on would meet after seven seconds.
fn on_collision_course(width: f64, heading: f64, speed: f64, config: &Config) -> Arena {
    let (hall, velocity) = (Scene::hall(16.0, width), Vector::from_heading(heading) * speed);
    let person = Disc { centre: Point::new(8.0, width / 2.0) - velocity * 7.0, radius: 0.25, velocity };
    Arena::new(&hall, vec![person]).with(
        &hall,
        config,
        USUAL,
        east(1.0, width / 2.0),
        east(14.0, width / 2.0),
    )
}

#[test]
fn it_passes_behind_someone_who_crosses() {
    for (heading, settings) in [(FRAC_PI_2, ""), (-1.2, ""), (2.0, ""), (-FRAC_PI_2, AGV)] {
        let (mut arena, mut has_crossed) =
            (on_collision_course(20.0, heading, 1.1, &walking_pace(settings)), false);
        arena.run(|arena| {
            let (person, robot) = (arena.discs[0], arena.drivers[0].pose() * Point::ORIGIN);
            if !has_crossed && person.velocity.perp(&(robot - person.centre)) * heading < 0.0 {
                has_crossed = true;
                assert!(person.velocity.dot(&(robot - person.centre)) < 0.0, "it has cut in front");
            }
        });
        assert!(has_crossed);
        assert_arrives(&arena.drivers[0].report, 0.3, 16.0, 1);
    }
}

#[test]
fn a_robot_that_brakes_slowly_yields_in_time() {
    let (hall, velocity) = (Scene::hall(22.0, 24.0), Vector::new(0.0, 1.3));
    let person = Disc { centre: Point::new(11.0, 12.0) - velocity * 8.6, radius: 0.25, velocity };
    let in_a_lane = config("path.max_free_width=0.1 search.time_limit=600");
    let arena =
        Arena::new(&hall, vec![person]).with(&hall, &in_a_lane, USUAL, east(1.0, 12.0), east(20.0, 12.0));
    assert_arrives(&arena.trip(), 0.4, 20.0, 1);
}

#[test]
fn it_keeps_right_of_someone_who_comes_head_on() {
    for (width, settings) in [(3.0, ""), (12.0, ""), (4.0, AGV), (5.0, "robot.min_turning_radius=1")] {
        let report = on_collision_course(width, PI, 1.0, &walking_pace(settings)).trip();
        assert_arrives(&report, 0.3, 15.0, 1);
        assert!(report.track.iter().all(|pose| pose.translation.y < width / 2.0 + 0.1));
    }
}

#[test]
fn it_passes_on_the_left_where_the_right_has_no_room() {
    let (hall, person) = (Scene::hall(16.0, 2.4), Disc::person(15.0, 0.9, -Vector::x()));
    let arena = Arena::new(&hall, vec![person]).with(
        &hall,
        &walking_pace(""),
        USUAL,
        east(1.0, 1.2),
        east(14.0, 1.2),
    );
    assert_arrives(&arena.trip(), 0.25, 15.0, 1);
}

#[test]
fn every_local_planner_avoids_a_walker_and_a_post() {
    for algorithm in ["dwa", "vfh", "potential_field"] {
        for (width, heading) in [(20.0, FRAC_PI_2), (4.0, PI)] {
            let config = walking_pace(&format!("follow.algorithm={algorithm} scan.max_range=0.1"));
            let mut arena = on_collision_course(width, heading, 1.0, &config);
            arena.discs.push(Disc {
                centre: Point::new(11.5, width / 2.0 + 0.1),
                radius: 0.1,
                velocity: Vector::zeros(),
            });
            assert_arrives(&arena.trip(), 0.03, 22.0, 4);
        }
    }
}

#[test]
fn two_robots_agree_without_talking() {
    for (width, aside) in [(12.0, 0.0), (2.4, 0.0), (3.0, 0.2), (3.0, -0.2)] {
        let (hall, config, y) = (Scene::hall(14.0, width), walking_pace(""), width / 2.0);
        let west = |x: f64| Pose::at(x, y + aside).facing(PI);
        let mut arena = Arena::new(&hall, Vec::new())
            .with(&hall, &config, USUAL, east(1.0, y), east(13.0, y))
            .with(&hall, &config, USUAL, west(13.0), west(1.0));
        arena.run(|_| {});
        for driver in &arena.drivers {
            assert_arrives(&driver.report, 0.25, 14.5, 2);
            assert_eq!(driver.report.stops, 0);
        }
    }
}

#[test]
fn two_robots_that_brake_slowly_meet_at_a_shallow_angle_without_touching() {
    let (hall, config) = (Scene::hall(13.0, 10.0), config("search.time_limit=600"));
    for_seeds(6, |rng| {
        let (from, to) = (between(rng, 3.0, 7.0), between(rng, 3.0, 7.0));
        let [a, b] = [(); 2].map(|()| between(rng, -0.3, 0.3));
        let mut arena = Arena::new(&hall, Vec::new())
            .with(&hall, &config, USUAL, east(2.0, from), Pose::at(11.0, to))
            .with(&hall, &config, USUAL, Pose::at(11.0, from + a).facing(PI), Pose::at(2.0, to + b));
        arena.run(|_| {});
        arena.drivers.iter().for_each(|driver| assert_arrives(&driver.report, 0.1, 25.0, 6));
    });
}

/// Two robots that swap ends of a hall, exactly head-on. Both must keep right.
fn assert_pass_on_the_right(config: &Config, width: f64, end: f64, seconds: f64, plans: usize) {
    let (hall, y) = (Scene::hall(14.0, width), width / 2.0);
    let mut arena = Arena::new(&hall, Vec::new())
        .with(&hall, config, SMOOTHED, east(2.0, y), Pose::at(end, y))
        .with(&hall, config, SMOOTHED, Pose::at(end, y).facing(PI), Pose::at(2.0, y));
    arena.run(|_| {});
    for (driver, left) in arena.drivers.iter().zip([1.0, -1.0]) {
        assert_arrives(&driver.report, 0.25, seconds, plans);
        assert!(driver.report.track.iter().all(|pose| (pose.translation.y - y) * left < 0.15));
    }
}

#[test]
fn two_robots_keep_right_though_each_first_sees_the_other_from_afar() {
    for_seeds(4, |rng| {
        assert_pass_on_the_right(&config("search.time_limit=600"), 10.0, between(rng, 10.5, 12.0), 14.0, 1);
    });
}

#[test]
fn two_bodies_pass_in_an_aisle() {
    assert_pass_on_the_right(&reversing_agv(), 2.8, 11.0, 20.0, 4);
}

#[test]
fn it_crosses_a_crowd() {
    let mut trips: Vec<_> =
        (0..9).map(|seed| crowd(&walking_pace(""), &mut Rng::with_seed(seed)).trip()).collect();
    trips.iter().for_each(|trip| assert_arrives(trip, 0.0, 70.0, 30));
    assert!(trips.iter().map(|trip| trip.least_gap).sum::<f64>() / 9.0 > 0.25);
    trips.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    assert!(trips[4].seconds < 25.0 && trips[4].stops == 0);
}

#[test]
fn a_robot_that_brakes_slowly_allows_for_people_who_turn_without_warning() {
    for seed in [18, 45, 86] {
        let trip = among_wanderers(&config("search.time_limit=600"), &mut Rng::with_seed(seed));
        assert_arrives(&trip, 0.0, 45.0, 20);
    }
}

#[test]
fn it_steps_aside_for_someone_who_will_not() {
    let hall = Scene::hall(8.0, 4.0);
    for y in [2.0, 2.15, 1.8] {
        let config = walking_pace("");
        let mut arena = Arena::new(&hall, vec![Disc::person(2.9, y, -Vector::x())]).with(
            &hall,
            &config,
            USUAL,
            east(1.5, 2.0),
            east(7.0, 2.0),
        );
        arena.run(|_| {});
        assert_arrives(&arena.drivers[0].report, 0.0, 14.0, 3);
    }
}

/// Someone walks up to the AGV from this `bearing` as it sets off, facing `yaw`, and waits for it to go.
fn accosted(yaw: f64, bearing: f64) -> Arena {
    let (hall, towards) = (Scene::hall(14.0, 10.0), Vector::from_heading(bearing));
    let person = Disc { centre: Point::new(6.0, 5.0) + towards * 2.0, radius: 0.25, velocity: -towards };
    let start = Pose::at(6.0, 5.0).facing(yaw);
    Arena::new(&hall, vec![person]).with(&hall, &reversing_agv(), SMOOTHED, start, east(11.0, 5.0))
}

#[test]
fn a_body_pulls_out_of_the_way_of_someone_who_waits_for_it() {
    for (yaw, bearing) in [(0.0, 0.0), (0.0, 0.3), (2.0, 0.6), (-2.9, 1.3)] {
        let report = accosted(yaw, bearing).trip();
        assert_arrives(&report, 0.0, 30.0, 6);
        assert!(report.least_clearance > 0.06, "it has swung at them");
    }
}

#[test]
fn a_body_retreats_into_no_closure() {
    let mut arena = accosted(0.0, 0.0);
    arena.drivers[0].planner.set_closures(&[closure([0.0, 0.0, 14.0, 3.5], None)]);
    let report = arena.trip();
    assert_arrives(&report, 0.0, 35.0, 6);
    let corners = [-0.6, 0.6].map(|x| Point::new(x, -0.4));
    assert!(report.track.iter().all(|&pose| corners.iter().all(|&corner| (pose * corner).y > 3.5)));
}

#[test]
fn a_body_gets_a_plan_with_someone_standing_right_at_it() {
    let (hall, person) = (Scene::hall(14.0, 10.0), Disc::person(6.89, 5.0, Vector::zeros()));
    let arena = Arena::new(&hall, vec![person]);
    assert_arrives(
        &arena.with(&hall, &reversing_agv(), SMOOTHED, east(6.01, 5.0), east(11.0, 5.0)).trip(),
        0.0,
        40.0,
        30,
    );
}

#[test]
fn it_swerves_into_no_closure() {
    let mut arena = on_collision_course(8.0, PI, 1.0, &walking_pace("path.comfort_margin=0"));
    arena.drivers[0].planner.set_closures(&[closure([3.0, 0.0, 12.0, 3.5], None)]);
    let report = arena.trip();
    assert_arrives(&report, 0.2, report.plans[0].duration + 3.0, 1);
    assert!(report.track.iter().all(|pose| pose.translation.y > 3.5 + 0.25));
}

#[test]
fn what_moves_is_tracked_through_an_occlusion_and_drawn_only_once_it_stands() {
    let hall = Scene::hall(14.0, 10.0).walls(&[[3.0, 4.9, 3.1, 5.3]]);
    let (walking, leg) = (Vector::new(0.0, 1.0), |y| Disc {
        centre: Point::new(5.0, y),
        radius: 0.06,
        velocity: Vector::new(0.0, 1.0),
    });
    let cart = (0..7).map(|index| Disc {
        centre: Point::new(5.0, 0.5 + 0.15 * f64::from(index)),
        radius: 0.25,
        velocity: walking,
    });
    for (discs, is_hidden_whole) in [(vec![leg(1.0), leg(1.35)], true), (cart.collect(), false)] {
        let slow = walking_pace("robot.max_speed=0.06");
        let (mut arena, mut ids) =
            (Arena::new(&hall, discs).with(&hall, &slow, USUAL, east(1.0, 5.0), east(1.7, 5.0)), Vec::new());
        arena.run(|arena| {
            let (now, driver) = (arena.now(), &arena.drivers[0]);
            let tracks = driver.mapper.traffic(100.0 + now).moving;
            if (2.2..7.0).contains(&now) {
                assert_eq!(Vec::from_iter(driver.planner.obstacles()), [], "at {now} s, {tracks:?}");
                assert!(
                    !tracks.is_empty() && (!is_hidden_whole || tracks.len() == 1),
                    "at {now} s: {tracks:?}"
                );
                assert!(
                    !(2.0..3.0).contains(&now) || (tracks[0].velocity - walking).norm() < 0.25,
                    "{tracks:?}"
                );
                ids.extend(tracks.iter().map(|track| track.id));
            } else if now > 7.0 {
                assert!(now < 10.0 || (tracks.is_empty() && driver.planner.has_obstacles()), "at {now} s");
                arena.discs.iter_mut().for_each(|disc| disc.velocity = Vector::zeros());
            }
        });
        ids.dedup();
        assert!(arena.now() > 10.0 && (!is_hidden_whole || ids.len() == 1), "{ids:?}");
    }
}

/// A winding corridor 1.0 to 1.6 m wide, whose walls the map shows as `wall`.
fn corridor(rng: &mut Rng, wall: i8) -> (Scene, Pose) {
    let (mut scene, mut at) = (Scene::hall(14.0, 8.0).paint(wall, |_, _| true), Point::new(1.5, 1.5));
    for direction in [Vector::x(), Vector::y(), Vector::x(), -Vector::y(), Vector::x()] {
        let (to, half) = (at + direction * between(rng, 2.5, 3.5), between(rng, 0.5, 0.8));
        let to = Point::new(to.x, to.y.max(1.0));
        scene = scene.rect(FREE, [at.x - half, at.y.min(to.y) - half, to.x + half, at.y.max(to.y) + half]);
        at = to;
    }
    (scene, east(at.x, at.y))
}

#[test]
fn a_slow_lidar_and_a_jittery_pose_do_not_make_walls_into_obstacles() {
    let cheap = Flaws { latency: 15, scan_period: 20, jitter: 0.02, ..USUAL };
    for wall in [WALL, UNKNOWN] {
        for_seeds(3, |rng| {
            let (scene, goal) = corridor(rng, wall);
            let report = Arena::new(&scene, Vec::new())
                .with(&scene, &walking_pace(""), cheap, east(1.5, 1.5), goal)
                .trip();

            assert_arrives(&report, 0.0, 1.5 * report.plans[0].duration, 2);
            assert_eq!(report.stops, 0);
        });
    }
}

#[test]
fn shelves_do_not_seem_to_move_when_odometry_lags_in_a_turn() {
    let shelves = [2.0, 5.2].map(|y| [[2.0, y, 7.0, y + 1.0], [9.5, y, 14.0, y + 1.0]]);
    let hall = Scene::hall(16.0, 9.0).walls(shelves.as_flattened());
    for config in [config("search.time_limit=600"), reversing_agv()] {
        let report = Arena::new(&hall, Vec::new())
            .with(&hall, &config, SMOOTHED, east(12.0, 1.0), Pose::at(3.0, 7.5))
            .trip();
        assert_arrives(&report, 0.0, report.plans[0].duration + 6.0, 1);
        assert_eq!((report.tracked, report.stops), (0, 0));
    }
}

#[test]
fn it_does_not_turn_after_a_goal_that_jitters() {
    let (hall, flaws) = (Scene::hall(6.0, 3.0), Flaws { jitter: 0.02, ..SMOOTHED });
    for_seeds(8, |rng| {
        let (config, goal) = (config("search.time_limit=600"), east(between(rng, 2.0, 5.0), 1.5));
        let report = Arena::new(&hall, Vec::new()).with(&hall, &config, flaws, east(1.0, 1.5), goal).trip();
        assert_arrives(&report, 0.0, report.plans[0].duration + 5.0, 1);
        assert!(report.track.iter().all(|pose| pose.rotation.angle().abs() < FRAC_PI_2));
    });
}

#[test]
fn a_quick_body_crosses_unmapped_posts() {
    let jackal =
        "robot.footprint=[[0.21,0.165],[-0.21,0.165],[-0.21,-0.165],[0.21,-0.165]] robot.safety_margin=0.02";
    let limits = "robot.max_speed=2 robot.max_accel=2 robot.max_decel=2 robot.max_lateral_accel=2 robot.max_yaw_rate=2";
    let config = config(&format!("{jackal} {limits} robot.max_yaw_accel=6 search.time_limit=600"));
    let flaws = Flaws { latency: 5, scan_period: 5, field_of_view: 1.5 * PI, beams: 720, ..USUAL };
    for_seeds(4, |rng| {
        let (hall, mut posts) = (Scene::hall(12.0, 4.5), Vec::<Disc>::new());
        for _ in 0..80 {
            let centre = Point::new(between(rng, 3.0, 8.0), between(rng, 0.0, 4.5));
            if posts.iter().all(|post| !(0.2..0.8).contains(&post.centre.distance(centre))) {
                posts.push(Disc { centre, radius: 0.075, velocity: Vector::zeros() });
            }
        }
        let report =
            Arena::new(&hall, posts).with(&hall, &config, flaws, east(1.0, 2.2), east(11.0, 2.2)).trip();
        assert_arrives(&report, 0.0, 16.0, 40);
    });
}

/// Two doors, of which the near one is straight ahead. Someone walks into that and stands there for `seconds`.
fn someone_in_the_door(seconds: f64) -> Report {
    let hall =
        Scene::hall(12.0, 12.0).walls(&[[6.0, 0.0, 6.1, 1.5], [6.0, 2.5, 6.1, 9.0], [6.0, 10.2, 6.1, 12.0]]);
    let person = Disc::person(8.0, 2.0, Vector::new(-1.0, 0.0));
    let mut arena = Arena::new(&hall, vec![person]).with(
        &hall,
        &walking_pace(""),
        USUAL,
        east(1.0, 2.0),
        east(11.0, 1.0),
    );
    arena.run(|arena| {
        let stood = arena.now() - 2.0;
        arena.discs[0].velocity = match stood {
            ..0.0 => person.velocity,
            _ if stood < seconds => Vector::zeros(),
            _ if stood < seconds + 1.0 => -person.velocity,
            _ => Vector::y(),
        };
    });
    assert!(!hall.is_blocked(Cell::new(120, 40)));
    arena.drivers.swap_remove(0).report
}

#[test]
fn it_waits_a_little_for_someone_in_a_door_and_then_takes_the_detour() {
    let farthest = |report: &Report| report.track.iter().map(|pose| pose.translation.y).fold(0.0, f64::max);
    let (brief, long) = (someone_in_the_door(5.0), someone_in_the_door(200.0));
    assert_arrives(&brief, 0.2, 20.0, 6);
    assert_arrives(&long, 0.2, 40.0, 6);
    assert!(farthest(&brief) < 3.0 && farthest(&long) > 9.0);
}

#[test]
fn mission_after_mission_ends_in_arrival_without_contact() {
    for_seeds(1, |rng| {
        let mut missions = 0;
        drive_missions(300.0, rng, |_, report| {
            assert_arrives(&report, 0.0, 100.0, 30);
            missions += 1;
        });
        assert!(missions >= 10);
    });
}
