//! Requests that are asked again as the robot drives.

use std::sync::Arc;

use clearway::geometry::{Planar, Vector};
use clearway::internals::{Budget, RouteMemory};
use clearway::map::Closure;
use clearway::{Cancel, Plan, Planner, Pose, Request};

use crate::oracle::audit;
use crate::scene::{Scene, Successes, between, closure, config, for_seeds, request};

/// The answer, and whether it came without a run of the stages.
fn ask(memory: &mut RouteMemory, planner: &mut Planner, request: &Request) -> (Arc<Plan>, bool) {
    let budget = Budget::new(600.0, Cancel::default());
    let (plan, recording) =
        planner.recording(|planner| memory.plan(planner, request, &budget), |plan| Some(plan.as_deref()));
    (plan.unwrap(), recording.is_none())
}

#[test]
fn the_rest_of_the_last_answer_is_as_sound_and_as_quick_as_a_new_plan() {
    let reused = Successes::default();
    for_seeds(40, |rng| {
        let (scene, config) = (Scene::random(rng, 500), config("robot.radius=0.1 search.time_limit=600"));
        let (mut planner, mut memory) = (scene.planner(&config), RouteMemory::default());
        let mut trip = Request::new(scene.random_point(rng).into(), scene.random_point(rng).into());
        let Ok(_) = planner.plan(&trip) else { return };
        let mut plan = ask(&mut memory, &mut planner, &trip).0;
        while let Some(at) = plan.waypoints.iter().find(|at| at.distance > 0.5 && at.remaining > 4.0) {
            let beside = between(rng, -at.free_right.min(0.08), at.free_left.min(0.08));
            trip.start =
                Pose::from(at.position + Vector::from_heading(at.yaw).left() * beside).facing(at.yaw);
            let was_reused;
            (plan, was_reused) = ask(&mut memory, &mut planner, &trip);
            audit(&scene, &config, &trip, &plan);
            let kept = planner.replan(&trip, &plan).unwrap();
            assert!(plan.duration < 1.05 * kept.duration + 1.0, "{} s for {}", plan.duration, kept.duration);
            reused.count(was_reused.then_some(()).ok_or(())).ok();
        }
    });
    reused.assert_share(0.7);
}

#[test]
fn only_a_change_that_could_matter_makes_it_plan_again() {
    let hall = Scene::hall(60.0, 10.0).walls(&[[6.0, 0.0, 6.2, 1.0], [6.0, 3.0, 6.2, 8.0]]);
    let (mut planner, mut memory) = (hall.planner(&config("")), RouteMemory::default());
    let (door, trip) = (closure([5.5, 0.5, 6.5, 3.5], None), request((2.0, 2.0), (10.0, 2.0)));
    let mut ask_with = |planner: &mut Planner, closures: &[Closure]| {
        planner.set_closures(closures);
        ask(&mut memory, planner, &trip)
    };
    let (round, _) = ask_with(&mut planner, std::slice::from_ref(&door));
    let (again, was_reused) = ask_with(&mut planner, &[door, closure([50.0, 4.0, 51.0, 5.0], None)]);
    assert!(was_reused && again.waypoints == round.waypoints && round.length > 15.0);
    assert!(ask_with(&mut planner, &[]).0.length < 8.1);

    let slow = [Closure { speed_limit: Some(0.4), ..closure([0.0, 0.0, 12.0, 10.0], None) }];
    assert!(ask_with(&mut planner, &slow).0.waypoints.iter().all(|at| at.speed_limit <= 0.4));
    planner.set_config(config("robot.max_speed=0.2")).unwrap();
    assert!(ask_with(&mut planner, &slow).0.waypoints.iter().all(|at| at.speed_limit <= 0.2));
}
