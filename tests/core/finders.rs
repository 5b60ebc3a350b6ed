//! What every route finder owes, and what those that sample add.

use clearway::config::Algorithm;
use clearway::{Config, Failure, Plan, Point, Request, Status};
use fastrand::Rng;

use crate::bodies::{aisle, dead_end, profile, random_footprint, trip};
use crate::oracle::audit;
use crate::promise::random_pose;
use crate::scene::{Scene, Successes, between, closure, config, for_seeds, request};

const SAMPLING: [Algorithm; 4] =
    [Algorithm::Prm, Algorithm::Rrt, Algorithm::RrtStar, Algorithm::KinodynamicRrtStar];

fn using(algorithm: Algorithm, settings: &str) -> Config {
    config(&format!("search.algorithm={algorithm} search.time_limit=600 {settings}"))
}

/// Two rooms, with a door at either end of the wall between them.
fn rooms() -> Scene {
    Scene::hall(12.0, 10.0).walls(&[[5.9, 0.0, 6.1, 1.5], [5.9, 2.5, 6.1, 7.5], [5.9, 8.5, 6.1, 10.0]])
}

fn door_taken(plan: &Plan) -> f64 {
    plan.waypoints.iter().find(|at| at.position.x > 6.0).unwrap().position.y.round()
}

#[test]
fn each_honours_via_points_closures_cancel_and_the_time_limit() {
    for &algorithm in Algorithm::ALL {
        let (config, across) = (using(algorithm, ""), request((2.0, 3.0), (10.0, 3.0)));
        let mut planner = rooms().planner(&config);
        let through =
            Request { via: vec![Point::new(3.0, 9.0).into(), Point::new(9.0, 9.0).into()], ..across.clone() };
        audit(&rooms(), &config, &through, &planner.plan(&through).unwrap());
        for (shut, open) in [(2.0, 8.0), (8.0, 2.0)] {
            planner.set_closures(&[closure([5.5, shut - 1.0, 6.5, shut + 1.0], None)]);
            assert_eq!(door_taken(&planner.plan(&across).unwrap()), open, "{algorithm}");
        }
        // With ten minutes to spend, only a refusal that needs no search comes back.
        planner.set_closures(&[closure([5.5, 0.0, 6.5, 10.0], None)]);
        assert!(matches!(planner.plan(&across), Err(Failure::NoPath { .. })), "{algorithm}");

        let hurried = using(algorithm, "search.time_limit=0.000001");
        assert_eq!(rooms().planner(&hurried).plan(&across).unwrap_err().status(), Status::Timeout);
        across.cancel.cancel();
        assert_eq!(rooms().planner(&config).plan(&across), Err(Failure::Cancelled));
    }
}

#[test]
fn each_goes_round_a_costly_zone() {
    for &algorithm in Algorithm::ALL.iter().filter(|&&it| it != Algorithm::Roadmap) {
        let mut planner = rooms().planner(&using(algorithm, ""));
        planner.set_closures(&[closure([3.5, 0.0, 8.5, 4.5], Some(90.0))]);
        assert_eq!(door_taken(&planner.plan(&request((2.0, 4.0), (10.0, 4.0))).unwrap()), 8.0, "{algorithm}");
    }
}

#[test]
fn one_seed_gives_one_plan_and_another_seed_another_tree() {
    for algorithm in SAMPLING {
        let traced = |seed| {
            let mut planner = rooms().planner(&using(algorithm, &format!("search.seed={seed}")));
            let (plan, trace) = planner.trace(&request((2.0, 5.0), (10.0, 4.0)));
            (plan.unwrap(), trace.explored)
        };
        assert_eq!(traced(7), traced(7));
        assert_ne!(traced(7).1, traced(8).1, "{algorithm}");
    }
}

#[test]
fn a_graph_that_is_kept_through_changes_answers_as_a_new_one() {
    let plans = Successes::default();
    for_seeds(16, |rng| {
        let config = using([Algorithm::Prm, Algorithm::Visibility][rng.usize(..2)], "robot.radius=0.1");
        let (scene, mut closures) = (Scene::random(rng, 400), Vec::new());
        let mut kept = scene.planner(&config);
        for _ in 0..5 {
            let (at, size) = (scene.random_point(rng), between(rng, 0.2, 2.0));
            closures.truncate(rng.usize(..3));
            closures.push(closure([at.x, at.y, at.x + size, at.y + size], rng.bool().then_some(50.0)));
            let (mut new, trip) =
                (scene.planner(&config), Request::new(random_pose(&scene, rng), random_pose(&scene, rng)));
            kept.set_closures(&closures);
            new.set_closures(&closures);
            assert_eq!(plans.count(kept.plan(&trip)), new.plan(&trip));
        }
    });
    plans.assert_share(0.5);
}

#[test]
fn rrt_star_never_gets_longer_with_its_budget_and_nears_the_shortest() {
    for_seeds(10, |rng| {
        let trip = request((between(rng, 1.0, 4.0), between(rng, 3.5, 6.5)), (10.0, between(rng, 3.5, 6.5)));
        let length = |algorithm, iterations| {
            let config = using(algorithm, &format!("path.comfort_margin=0 search.iterations={iterations}"));
            let (_, trace) = rooms().planner(&config).trace(&trip);
            trace.route.windows(2).map(|step| step[0].distance(step[1])).sum::<f64>()
        };
        let lengths = [0, 10, 100, 300, 1000, 3000].map(|iterations| length(Algorithm::RrtStar, iterations));
        assert!(lengths.is_sorted_by(|fewer, more| fewer >= more), "{lengths:?}");
        assert!((1.0..1.02).contains(&(lengths[5] / length(Algorithm::Visibility, 0))), "{lengths:?}");
    });
}

#[test]
fn kinodynamic_rrt_star_steers_bodies_and_gets_quicker_with_its_budget() {
    let trips = [
        (aisle(), trip((1.5, 6.0, 0.0), (12.5, 3.0, 0.0))),
        (dead_end(), trip((7.5, 3.0, 0.0), (2.0, 3.0, 3.1))),
    ];
    for name in ["round", "agv", "cart"] {
        let duration = |iterations| {
            let mut config = profile(name);
            (config.search.algorithm, config.search.iterations) = (Algorithm::KinodynamicRrtStar, iterations);
            trips.iter().map(|(scene, trip)| scene.request(&config, trip).unwrap().duration).sum::<f64>()
        };
        assert!(duration(1000) <= duration(0), "{name}");
    }
}

#[test]
fn the_default_finds_a_way_for_a_car_wherever_another_finder_does() {
    let plans = Successes::default();
    let compare = |rng: &mut Rng| {
        let (scene, mut config) =
            (Scene::random(rng, 140), using(Algorithm::Jps, "goal.tolerance=0 search.iterations=0"));
        let size = scene.frame.resolution() * between(rng, 1.0, 6.0);
        config.robot.footprint = rng.bool().then(|| random_footprint(rng, 1.5 * size));
        (config.robot.radius, config.robot.safety_margin) = (size, 0.2 * size);
        (config.robot.min_turning_radius, config.robot.allow_reverse) =
            (size * between(rng, 1.0, 4.0), rng.u8(..4) == 0);
        let mut planners =
            [Algorithm::Jps, Algorithm::Hybrid, Algorithm::KinodynamicRrtStar].map(|algorithm| {
                config.search.algorithm = algorithm;
                scene.planner(&config)
            });
        for _ in 0..8 {
            let trip = Request::new(random_pose(&scene, rng), random_pose(&scene, rng));
            if let Err(failure @ Failure::CannotManoeuvre { .. }) = plans.count(planners[0].plan(&trip)) {
                let finder = planners[1..].iter_mut().position(|other| other.plan(&trip).is_ok());
                assert_eq!(finder, None, "{failure}: {trip:?}, {:?}", config.robot);
            }
        }
    };
    for_seeds(12, compare);
    // Local repair alone fails in these.
    [119, 367, 380].into_iter().for_each(|seed| compare(&mut Rng::with_seed(seed)));
    plans.assert_share(0.2);
}
