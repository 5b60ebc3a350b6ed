//! The follower on bodies.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use clearway::control::Outcome;
use clearway::{Config, Path, Point, Pose, Request};

use crate::bodies::{aisle, dead_end, profile, trip};
use crate::kinematic::{DT, Ending, Robot};
use crate::scene::{Scene, between, config, for_seeds};
use crate::sweep::body_clearance;

#[derive(Debug, Default)]
struct Drive {
    end: Ending,
    least_clearance: f64,
    backwards: f64,
    /// Radians counter-clockwise.
    turned: f64,
}

/// Drives `plan` through `truth`, from `aside` metres to the north of its start.
fn drive(truth: &Scene, config: &Config, plan: &Path, aside: f64) -> Drive {
    let first = plan.waypoints[0];
    let mut robot =
        Robot::standing(truth, config, Point::new(first.position.x, first.position.y + aside), first.yaw);
    let mut drive = Drive { least_clearance: 0.3, ..Drive::default() };
    let end = robot.drive(plan, |robot| {
        drive.backwards -= robot.velocity.linear.min(0.0) * DT;
        drive.least_clearance =
            body_clearance(truth, config, (robot.position, robot.yaw), drive.least_clearance);
    });
    Drive { end, turned: robot.yaw - first.yaw, ..drive }
}

fn arrive(scene: &Scene, config: &Config, plan: &Path) -> Drive {
    let drive = drive(scene, config, plan, 0.0);
    assert_eq!(drive.end.outcomes, [Outcome::Arrived], "{drive:?}");
    assert!(drive.end.final_error < 0.05 && drive.end.heading_error < 0.05, "{drive:?}");
    assert!(drive.least_clearance > crate::oracle::promised_clearance(config) - 0.04, "{drive:?}");
    assert!(drive.end.seconds < 1.3 * plan.duration + 4.0, "{drive:?} {}", plan.duration);
    drive
}

#[test]
fn bodies_drive_the_aisle_and_back_out_of_the_dead_end() {
    for config in ["agv", "cart"].map(profile) {
        let through = aisle().request(&config, &trip((2.5, 6.0, 2.0), (11.5, 1.2, PI))).unwrap();
        arrive(&aisle(), &config, &through);
        let out = dead_end().request(&config, &trip((7.5, 3.0, 0.0), (1.8, 1.5, -FRAC_PI_2))).unwrap();
        assert!(arrive(&dead_end(), &config, &out).backwards > 2.5);
    }
}

#[test]
fn random_missions_end_at_the_goal_with_most_of_the_margin_kept() {
    let scene = Scene::hall(12.0, 9.0).walls(&[[3.0, 2.5, 8.0, 3.3], [5.0, 5.0, 12.0, 5.8]]);
    let round_car = config("robot.min_turning_radius=0.6 robot.allow_reverse=true search.time_limit=600");
    for config in [profile("agv"), profile("cart"), round_car] {
        for_seeds(8, |rng| {
            let mut poses = std::iter::repeat_with(|| (scene.random_point(rng), between(rng, -PI, PI)))
                .filter(|&stance| body_clearance(&scene, &config, stance, 0.5) > 0.4)
                .map(|(position, yaw)| Pose { position, yaw: Some(yaw) });
            let request = Request::new(poses.next().unwrap(), poses.next().unwrap());
            arrive(&scene, &config, &scene.request(&config, &request).unwrap());
        });
    }
}

#[test]
fn it_regains_the_path_in_the_aisle_and_asks_for_another_when_far_off() {
    let config = profile("agv");
    let plan = aisle().request(&config, &trip((5.0, 3.0, 0.0), (9.0, 3.0, 0.0))).unwrap();
    let near = drive(&aisle(), &config, &plan, 0.08);
    assert!(near.end.outcomes == [Outcome::Arrived] && near.end.final_error < 0.02, "{near:?}");
    let far = drive(&Scene::hall(14.0, 6.0), &config, &plan, 0.4);
    assert!(far.end.outcomes[0] == Outcome::WantsNewPlan && far.end.final_error > 4.0, "{far:?}");
}

fn assert_stops_short(truth: &Scene, config: &Config, plan: &Path) {
    let drive = drive(truth, config, plan, 0.0);
    assert!((0.01..0.06).contains(&drive.least_clearance), "{drive:?}");
    let [Outcome::WantsNewPlan, Outcome::Stuck(reason), Outcome::Idle] = &drive.end.outcomes[..] else {
        panic!("{drive:?}")
    };
    assert!(reason.contains("an obstacle is 0.0"), "{reason}");
}

#[test]
fn a_corner_stops_short_of_an_unmapped_post_forwards_and_backwards() {
    let map = Scene::hall(9.0, 1.3);
    let truth = map.clone().walls(&[[4.5, 0.9, 4.6, 1.3]]);
    for (config, (from, to)) in [("agv", (1.0, 7.5)), ("agv", (7.5, 1.0)), ("cart", (7.5, 1.0))] {
        let mut config = profile(config);
        // With the band, the cart would swerve.
        config.follow.algorithm = clearway::config::FollowAlgorithm::Dwa;
        let plan = map.request(&config, &trip((from, 0.65, 0.0), (to, 0.65, 0.0))).unwrap();
        assert_stops_short(&truth, &config, &plan);
    }
}

#[test]
fn a_turn_on_the_spot_stops_short_of_an_unmapped_post() {
    let (map, config) = (Scene::hall(4.0, 4.0), profile("agv"));
    let plan = map.request(&config, &trip((2.0, 2.0, 0.0), (2.0, 2.0, FRAC_PI_2))).unwrap();
    assert_stops_short(&map.walls(&[[1.95, 2.6, 2.05, 2.7]]), &config, &plan);
}

#[test]
fn a_turn_on_the_spot_goes_the_way_that_was_planned() {
    let (hall, config) = (Scene::hall(4.0, 4.0), profile("agv"));
    let mut plan = Path::clone(&hall.request(&config, &trip((2.0, 2.0, 0.0), (2.0, 2.0, 1.0))).unwrap());
    let last = *plan.waypoints.last().unwrap();
    plan.waypoints.truncate(1);
    plan.waypoints.extend([-2.0, 2.3].map(|yaw| clearway::Waypoint { yaw, turn_in_place: true, ..last }));
    assert!((drive(&hall, &config, &plan, 0.0).turned - (2.3 - TAU)).abs() < 0.05);
}

#[test]
fn a_turn_on_the_spot_in_a_slow_zone_keeps_its_corners_to_the_limit() {
    let (hall, config) = (Scene::hall(4.0, 4.0), profile("agv"));
    let mut planner = hall.planner(&config);
    let grid = hall.clone().paint(20, |_, _| true).grid();
    planner.set_speed_mask(Some(clearway::map::SpeedMask {
        grid,
        base: 0.0,
        multiplier: 0.01,
        is_percent: false,
    }));
    let plan = planner.plan(&trip((2.0, 2.0, 0.0), (2.0, 2.0, 1.0))).unwrap();
    let mut fastest: f64 = 0.0;
    let mut robot = Robot::standing(&hall, &config, Point::new(2.0, 2.0), 0.0);
    let end = robot
        .drive(&plan, |robot| fastest = fastest.max(robot.velocity.angular * config.robot.outer_radius()));
    assert!(end.outcomes == [Outcome::Arrived] && (0.15..0.201).contains(&fastest), "{end:?} {fastest}");
}
