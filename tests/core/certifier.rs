//! The certifier against dense sampling, on paths that it must accept and paths that it must reject.

use std::cell::Cell;

use clearway::{Config, Path, Point, Waypoint};

use crate::oracle::{clearance, sampled_clearance};
use crate::scene::{Scene, between, config, for_seeds};

fn through(points: &[(f64, f64)]) -> Path {
    let waypoints =
        points.iter().map(|&(x, y)| Waypoint { position: Point::new(x, y), ..Waypoint::default() });
    Path { waypoints: waypoints.collect(), ..Path::default() }
}

#[test]
fn it_agrees_with_dense_sampling() {
    let (accepted, rejected) = (Cell::new(0), Cell::new(0));
    for_seeds(40, |rng| {
        let (scene, radius) = (Scene::random(rng, 100), between(rng, 0.01, 0.3));
        let planner = scene.planner(&config(&format!("robot.radius={radius} robot.safety_margin=0")));
        let step = scene.frame.resolution() / 40.0;
        for _ in 0..60 {
            let a = scene.random_point(rng);
            let b = Point::new(a.x + between(rng, -0.7, 0.7), a.y + between(rng, -0.7, 0.7));
            if clearance(&scene, a, 1.0) < radius {
                continue;
            }
            let sampled = sampled_clearance(&scene, a, b, step, radius + 0.2);
            match planner.certify(through(&[(a.x, a.y), (b.x, b.y)])) {
                Ok(plan) => {
                    assert!(
                        plan.min_clearance >= radius
                            && plan.min_clearance.min(radius + 0.2) <= sampled + 1e-8
                    );
                    accepted.set(accepted.get() + 1);
                }
                Err(_) => {
                    assert!(sampled < radius + step);
                    rejected.set(rejected.get() + 1);
                }
            }
        }
    });
    assert!(accepted.get() > 200 && rejected.get() > 200);
}

#[test]
fn a_micrometre_decides() {
    let planner = Scene::hall(4.0, 4.0).walls(&[[2.0, 0.0, 2.05, 2.0]]).planner(&Config::default());
    assert!(planner.certify(through(&[(1.0, 2.320001), (3.0, 2.320001)])).is_ok());
    assert!(planner.certify(through(&[(1.0, 2.319999), (3.0, 2.319999)])).is_err());
}

#[test]
fn a_point_robot_may_not_touch_a_corner() {
    let scene = Scene::hall(4.0, 4.0).walls(&[[1.0, 2.0, 2.0, 3.0], [2.0, 1.0, 3.0, 2.0]]);
    let planner = scene.planner(&config("robot.radius=0 robot.safety_margin=0"));
    assert!(planner.certify(through(&[(1.5, 1.5), (2.5, 2.5)])).is_err());
    assert!(planner.certify(through(&[(1.5, 1.5), (1.99, 1.99)])).is_ok());
}

#[test]
fn a_way_out_must_get_out_and_never_closer() {
    let planner = Scene::hall(4.0, 4.0).planner(&Config::default());
    assert!(
        (planner.certify(through(&[(0.2, 2.0), (0.5, 2.0), (1.0, 2.0)])).unwrap().escape_length - 0.3).abs()
            < 1e-9
    );
    assert!(planner.certify(through(&[(0.2, 2.0), (0.19, 2.1), (1.0, 2.0)])).is_err());
    assert!(planner.certify(through(&[(0.2, 2.0), (0.25, 3.0)])).is_err());
    assert!(planner.certify(through(&[(0.2, 2.0), (0.5, 2.0), (0.3, 3.0), (1.0, 3.0)])).is_err());
}

#[test]
fn nonsense_is_refused() {
    let planner = Scene::hall(4.0, 4.0).planner(&Config::default());
    for end in [f64::NAN, f64::INFINITY, 1e300, -1e12, 4.5] {
        assert!(planner.certify(through(&[(2.0, 2.0), (end, 2.0)])).is_err(), "{end}");
    }
    assert!(planner.certify(through(&[])).is_err());
}
