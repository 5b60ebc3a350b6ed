//! The follower on a round robot.

use std::cell::Cell;
use std::f64::consts::PI;

use clearway::control::Outcome;
use clearway::{Config, Path, Pose, Progress, Request};

use crate::kinematic::{DT, Ending, Robot};
use crate::oracle::clearance;
use crate::scene::{Scene, between, for_seeds, request};

#[derive(Debug, Default)]
struct Drive {
    end: Ending,
    least_clearance: f64,
    most_off_path: f64,
    overspeed: f64,
    turning: f64,
}

/// Drives `plan` through `truth`, believing itself `drift` metres to the north of where it is.
fn drive(truth: &Scene, plan: &Path, yaw: f64, drift: f64) -> Drive {
    let (config, mut progress) = (Config::default(), Progress::new(plan));
    let mut robot = Robot { drift, ..Robot::standing(truth, &config, plan.waypoints[0].position, yaw) };
    let mut drive = Drive { least_clearance: 1.0, ..Drive::default() };
    let end = robot.drive(plan, |robot| {
        progress.advance(plan, robot.position);
        let limit = plan.waypoints[progress.index()].speed_limit;
        drive.turning += robot.velocity.angular.abs() * DT;
        drive.least_clearance = clearance(truth, robot.actual(), drive.least_clearance);
        drive.most_off_path = drive.most_off_path.max(progress.off_path());
        drive.overspeed = drive.overspeed.max(robot.velocity.linear - limit);
    });
    Drive { end, ..drive }
}

fn assert_arrived(drive: &Drive) {
    assert_eq!(drive.end.outcomes, [Outcome::Arrived], "{drive:?}");
    assert!(drive.end.final_error < 0.03 && drive.end.heading_error < 0.05, "{drive:?}");
    assert!(drive.least_clearance > 0.24 && drive.overspeed < 0.02, "{drive:?}");
}

#[test]
fn random_missions_among_shelves_are_driven_closely_and_in_time() {
    let scene = Scene::hall(12.0, 9.0).walls(&[
        [2.0, 1.5, 9.0, 2.3],
        [3.0, 3.3, 12.0, 4.0],
        [1.0, 5.2, 6.0, 6.0],
        [7.0, 5.0, 7.2, 8.2],
    ]);
    let driven = Cell::new(0);
    for_seeds(16, |rng| {
        let [start, goal] =
            [(); 2].map(|()| Pose { position: scene.random_point(rng), yaw: Some(between(rng, -PI, PI)) });
        let Ok(plan) = scene.planner(&Config::default()).plan(&Request::new(start, goal)) else { return };
        if plan.escape_length == 0.0 {
            let drive = drive(&scene, &plan, start.yaw.unwrap(), 0.0);
            assert_arrived(&drive);
            driven.set(driven.get() + 1);
            assert!(
                drive.most_off_path < 0.08 && drive.end.seconds < 1.15 * plan.duration + 2.0,
                "{drive:?} {}",
                plan.duration
            );
        }
    });
    assert!(driven.get() >= 6, "only {} missions were driven", driven.get());
}

#[test]
fn a_tight_door_is_passed_without_dithering_even_when_localisation_is_off() {
    let scene = Scene::hall(8.0, 4.0).walls(&[[4.0, 0.0, 4.2, 1.6], [4.0, 2.4, 4.2, 4.0]]);
    let plan = scene.plan(&Config::default(), (1.0, 2.0), (7.0, 2.0)).unwrap();
    for drift in [0.0, 0.05, -0.1] {
        let drive = drive(&scene, &plan, 0.0, drift);
        assert_arrived(&drive);
        assert!(drive.turning < 0.6 && drive.end.seconds < 1.2 * plan.duration, "{drive:?}");
    }
}

#[test]
fn an_unmapped_cone_is_passed_within_the_free_width() {
    let map = Scene::hall(10.0, 3.0);
    let plan = map.plan(&Config::default(), (1.0, 1.5), (9.0, 1.5)).unwrap();
    for y in [1.35, 1.5, 1.1] {
        let drive = drive(&map.clone().walls(&[[5.0, y, 5.3, y + 0.3]]), &plan, 0.0, 0.0);
        assert_arrived(&drive);
        assert!(drive.most_off_path < 0.7, "{drive:?}");
    }
    let mut hemmed_in = Path::clone(&plan);
    hemmed_in
        .waypoints
        .iter_mut()
        .for_each(|waypoint| (waypoint.free_left, waypoint.free_right) = (0.1, 0.1));
    let drive = drive(&map.walls(&[[5.0, 1.35, 5.3, 1.65]]), &hemmed_in, 0.0, 0.0);
    assert!(drive.most_off_path <= 0.1 && drive.least_clearance > 0.23, "{drive:?}");
}

#[test]
fn before_an_unmapped_wall_it_stops_and_asks_and_then_gives_up() {
    let map = Scene::hall(12.0, 3.0);
    let plan = map.plan(&Config::default(), (1.0, 1.5), (11.0, 1.5)).unwrap();
    let drive = drive(&map.walls(&[[7.0, 0.0, 7.1, 3.0]]), &plan, 0.0, 0.0);
    assert!(drive.least_clearance > 0.23, "{drive:?}");
    let [Outcome::WantsNewPlan, Outcome::Stuck(reason), Outcome::Idle] = &drive.end.outcomes[..] else {
        panic!("{drive:?}")
    };
    assert!(reason.contains("an obstacle is"));
}

#[test]
fn it_turns_on_the_spot_where_the_plan_says_so() {
    let scene = Scene::hall(6.0, 0.7);
    let there_and_back = Request { via: vec![Pose::at(4.0, 0.35)], ..request((1.0, 0.35), (2.0, 0.35)) };
    let drive = drive(&scene, &scene.request(&Config::default(), &there_and_back).unwrap(), 0.0, 0.0);
    assert_arrived(&drive);
    assert!(drive.end.seconds > 12.0 && drive.most_off_path < 0.03, "{drive:?}");
}

#[test]
fn a_plan_that_only_turns_is_followed() {
    let (scene, here) = (Scene::hall(3.0, 3.0), Pose::at(1.5, 1.5));
    let plan = scene.request(&Config::default(), &Request::new(here.facing(0.0), here.facing(-2.0))).unwrap();
    assert_arrived(&drive(&scene, &plan, 0.0, 0.0));
}
