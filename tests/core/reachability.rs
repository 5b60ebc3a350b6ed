//! Where a body can get to: out of its margin, back to where it came from, and on from there.

use std::f64::consts::PI;

use clearway::{Config, Failure, Pose, Request, Status};
use fastrand::Rng;

use crate::bodies::{profile, random_footprint, trip};
use crate::oracle::audit;
use crate::scene::{FREE, Scene, Successes, UNKNOWN, WALL, between, config, for_seeds};
use crate::sweep::body_clearance;

/// A body that may reverse, on a map without unknown cells, since a start clears those under it.
fn reversing_robot(rng: &mut Rng) -> (Scene, Config) {
    let mut scene = Scene::random(rng, 90);
    (0..rng.u32(..8)).for_each(|_| scene.scribble(rng));
    scene.data.iter_mut().filter(|value| **value == UNKNOWN).for_each(|value| *value = WALL);
    let mut config = config("robot.allow_reverse=true goal.tolerance=0 search.time_limit=600");
    config.robot.footprint = Some(random_footprint(rng, 0.5));
    config.robot.safety_margin = [0.0, 0.03, 0.1][rng.usize(..3)];
    config.robot.min_turning_radius = [0.0, 0.4, 1.0][rng.usize(..3)];
    (scene, config)
}

/// A pose at which the body fits, half the time with under 3 cm to spare.
fn parked(scene: &Scene, config: &Config, rng: &mut Rng) -> Option<Pose> {
    let (margin, most) = (config.robot.safety_margin, if rng.bool() { 0.03 } else { 1.0 });
    let mut stances = (0..300).map(|_| (scene.random_point(rng), between(rng, -PI, PI)));
    let spare = |stance| body_clearance(scene, config, stance, margin + 0.04) - margin;
    let (position, yaw) = stances.find(|&stance| (0.003..most).contains(&spare(stance)))?;
    Some(Pose { position, yaw: Some(yaw) })
}

#[test]
fn a_reversing_body_can_go_back_and_what_it_reaches_in_two_trips_it_reaches_in_one() {
    let plans = Successes::default();
    for_seeds(30, |rng| {
        let (scene, config) = reversing_robot(rng);
        let poses: Vec<Pose> = (0..3).filter_map(|_| parked(&scene, &config, rng)).collect();
        let mut planner = scene.planner(&config);
        let mut reaches = |from: usize, to: usize| {
            let request = Request::new(poses[from], poses[to]);
            match plans.count(planner.plan(&request)) {
                Ok(plan) => audit(&scene, &config, &request, &plan),
                Err(Failure::NoPath { .. } | Failure::CannotManoeuvre { .. }) => return false,
                Err(failure) => panic!("{failure}"),
            }
            true
        };
        if poses.len() == 3 {
            let sides = [(0, 1), (1, 2), (2, 0)].map(|(a, b)| {
                let there = reaches(a, b);
                assert_eq!(there, reaches(b, a), "between {:?} and {:?}", poses[a], poses[b]);
                there
            });
            assert_ne!(sides.iter().filter(|&&side| side).count(), 2, "{sides:?} round {poses:?}");
        }
    });
    plans.assert_share(0.5);
}

#[test]
fn a_long_body_threads_a_gap_with_two_centimetres_to_each_side() {
    let walls = [[0.0, 2.15, 2.0, 3.55], [2.45, 2.45, 5.0, 2.6]];
    let mut config = config("robot.allow_reverse=true robot.safety_margin=0.05 search.time_limit=600");
    config.robot.footprint = "[[0.7, 0.155], [-0.4, 0.155], [-0.4, -0.155], [0.7, -0.155]]".parse().ok();
    let (scene, ends) = (Scene::hall(5.0, 5.0).walls(&walls), [(4.3, 3.4, 1.7), (0.5, 0.7, 1.2)]);
    for radius in [0.0, 0.6] {
        config.robot.min_turning_radius = radius;
        scene.request(&config, &trip(ends[0], ends[1])).unwrap();
        scene.request(&config, &trip(ends[1], ends[0])).unwrap();
    }
}

/// The height at which a body that is askew by `yaw` has its nearest corner `gap` from the wall along y = 0.
fn beside_the_wall(config: &Config, yaw: f64, gap: f64) -> f64 {
    let corners = config.robot.footprint.iter().flat_map(|body| body.corners());
    gap - corners.map(|at| at.x * yaw.sin() + at.y * yaw.cos()).fold(f64::MAX, f64::min)
}

#[test]
fn a_long_body_edges_away_from_a_wall_that_it_is_almost_parallel_to() {
    for (name, degrees) in [("agv", 0.8), ("agv", -1.0), ("cart", 0.3), ("cart", -2.0)] {
        let (config, yaw) = (profile(name), f64::to_radians(degrees));
        let request = trip((6.0, beside_the_wall(&config, yaw, 0.05), yaw), (3.0, 3.0, 0.0));
        let plan = Scene::hall(12.0, 6.0).request(&config, &request);
        assert!(plan.is_ok_and(|plan| plan.escape_length > 0.0), "{name} at {degrees}°");
    }
}

#[test]
fn a_cart_shunts_out_of_a_bay_in_which_it_stands_too_close() {
    let (config, yaw) = (profile("cart"), 0.05);
    let bay = Scene::hall(12.0, 6.0).walls(&[[0.0, 0.0, 12.0, 0.8]]).rect(FREE, [5.35, 0.0, 7.45, 0.8]);
    let request = trip((6.0, beside_the_wall(&config, yaw, 0.04), yaw), (3.0, 3.0, 0.0));
    assert!(bay.request(&config, &request).unwrap().escape_length > 0.0);
}

#[test]
fn a_body_that_is_parallel_to_a_wall_leaves_only_past_its_end() {
    let request = trip((6.0, 2.45, 0.0), (3.0, 4.5, 0.0));
    let beside =
        |end| Scene::hall(12.0, 6.0).walls(&[[0.0, 0.0, end, 2.0]]).request(&profile("agv"), &request);
    assert!(beside(7.0).unwrap().escape_length > 1.5);
    assert_eq!(beside(12.0).unwrap_err().status(), Status::StartOccupied);
}

#[test]
fn a_refusal_tells_a_proof_from_an_exhausted_search() {
    let refusal = |width: f64| {
        let elbow = Scene::hall(7.0, 7.0).rect(WALL, [0.0, 0.0, 7.0, 7.0]);
        let elbow = elbow.rect(FREE, [0.0, 0.0, 7.0, 1.1]).rect(FREE, [5.9, 0.0, 5.9 + width, 4.0]);
        let request = trip((2.0, 0.55, 0.0), (6.45, 5.5, PI / 2.0));
        let failure = elbow.rect(FREE, [5.9, 4.0, 7.0, 7.0]).request(&profile("agv"), &request).unwrap_err();
        assert_eq!(failure.status(), Status::NoPath);
        failure.to_string()
    };
    assert!(refusal(0.9).contains("The widest is 0.900 m wide"), "{}", refusal(0.9));
    assert!(refusal(1.1).contains("the finest search"), "{}", refusal(1.1));
}
