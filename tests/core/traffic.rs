//! Keeping to a side, and zones that are slow or one-way.

use std::f64::consts::{FRAC_PI_2, PI};

use clearway::config::{Algorithm, KeepSide};
use clearway::map::Closure;
use clearway::{Config, Failure, OneWayRule, Path, Point, Pose};

use crate::arena::{Arena, USUAL, walking_pace};
use crate::bodies::{profile, trip};
use crate::oracle::audit;
use crate::roads::{block, goes_north, town};
use crate::scene::{Scene, Successes, between, closure, config, for_seeds, request};

/// A round robot with each route finder.
fn finders() -> impl Iterator<Item = (&'static str, Algorithm)> {
    Algorithm::ALL.iter().map(|&finder| ("round", finder))
}

fn keeping(side: KeepSide, mut config: Config) -> Config {
    config.path.keep_side = side;
    config
}

/// How near two paths come, more than 4 m from their ends.
fn separation(one: &Path, other: &Path) -> f64 {
    let middle = |path: &Path| {
        Vec::from_iter(
            path.waypoints.iter().filter(|at| at.distance.min(at.remaining) > 4.0).map(|at| at.position),
        )
    };
    let others = middle(other);
    middle(one).iter().flat_map(|a| others.iter().map(|&b| a.distance(b))).fold(f64::INFINITY, f64::min)
}

#[test]
fn the_two_directions_keep_apart_along_an_aisle_and_round_its_corner() {
    let aisles = town(20.0, 18.0, &[[0.5, 0.5, 19.5, 3.7], [16.3, 0.5, 19.5, 17.5]]);
    let robots = finders().chain([("agv", Algorithm::Jps), ("cart", Algorithm::Jps)]);
    for (name, finder) in robots {
        for (side, sign) in [(KeepSide::Right, -1.0), (KeepSide::Left, 1.0)] {
            let mut config = keeping(side, profile(name));
            config.search.algorithm = finder;
            let there = aisles.request(&config, &trip((2.0, 2.1, 0.0), (17.9, 16.0, FRAC_PI_2))).unwrap();
            let back = aisles.request(&config, &trip((17.9, 16.0, -FRAC_PI_2), (2.0, 2.1, PI))).unwrap();
            let apart = separation(&there, &back);
            assert!(apart >= 2.0 * config.inflation_radius(), "{name}, {finder:?}: {apart}");
            assert!(
                there
                    .waypoints
                    .iter()
                    .all(|at| !(6.0..13.0).contains(&at.position.x) || sign * (at.position.y - 2.1) > 0.3)
            );
        }
    }
}

#[test]
fn a_trip_that_goes_nowhere_has_no_side() {
    let plan = Scene::hall(4.0, 4.0).plan(&keeping(KeepSide::Right, config("")), (2.0, 2.0), (2.0, 2.0));
    assert_eq!(plan.unwrap().length, 0.0);
}

#[test]
fn it_takes_the_middle_of_a_door_and_hugs_no_wall_of_a_hall() {
    let config = keeping(KeepSide::Right, config(""));
    let aisle = Scene::hall(20.0, 3.2).walls(&[[10.0, 0.0, 11.0, 1.1], [10.0, 2.1, 11.0, 3.2]]);
    let plan = aisle.plan(&config, (1.0, 1.6), (19.0, 1.6)).unwrap();
    let y_at = |x: f64| plan.waypoints.iter().find(|at| at.position.x >= x).unwrap().position.y;
    assert!(y_at(5.0) < 1.28 && (y_at(10.5) - 1.6).abs() < 0.05 && y_at(15.0) < 1.28);
    assert!(plan.waypoints.iter().all(|at| at.curvature.abs() < 1.0));

    let mut planner = Scene::hall(30.0, 16.0).planner(&config);
    let (mut trip, mut plan) = (request((2.0, 8.0), (28.0, 8.0)), Path::default());
    for metre in 0..20 {
        plan = Path::clone(
            &if metre == 0 { planner.plan(&trip) } else { planner.replan(&trip, &plan) }.unwrap(),
        );
        assert!(plan.waypoints.iter().all(|at| (7.4..8.001).contains(&at.position.y)));
        trip.start = plan.waypoints[20].position.into();
    }
}

#[test]
fn keeping_a_side_keeps_the_promise_and_loses_no_plan() {
    let successes = Successes::default();
    for_seeds(150, |rng| {
        let (scene, plain) = (Scene::random(rng, 240), config("search.time_limit=600"));
        let ends = clearway::Request::new(scene.random_point(rng).into(), scene.random_point(rng).into());
        let side = [KeepSide::Right, KeepSide::Left][rng.usize(..2)];
        let outcome = successes.count(scene.request(&keeping(side, plain.clone()), &ends));
        assert_eq!(outcome.is_ok(), scene.planner(&plain).plan(&ends).is_ok());
    });
    successes.assert_share(0.2);
}

#[test]
fn robots_that_keep_a_side_pass_each_other_on_it_without_stopping() {
    for (side, width, sign) in [("right", 3.2, -1.0), ("left", 3.2, 1.0), ("left", 12.0, 1.0)] {
        let (hall, config, y) =
            (Scene::hall(14.0, width), walking_pace(&format!("path.keep_side={side}")), width / 2.0);
        let [west, east] = [1.0, 13.0].map(|x| Pose::at(x, y));
        let mut arena = Arena::new(&hall, Vec::new())
            .with(&hall, &config, USUAL, west.facing(0.0), east)
            .with(&hall, &config, USUAL, east.facing(PI), west);
        arena.run(|_| {});
        assert!(arena.drivers.iter().all(|driver| driver.report.has_arrived() && driver.report.stops == 0));
        let halfway = arena.drivers[0].report.track.iter().find(|pose| pose.translation.x > 7.0).unwrap();
        assert!(sign * (halfway.translation.y - y) > 0.3);
    }
}

fn one_way(area: [f64; 4], direction: f64) -> Closure {
    Closure { direction: Some(direction), ..closure(area, None) }
}

#[test]
fn every_finder_goes_round_a_one_way_zone_or_says_that_it_cannot() {
    let (south, north) = (one_way([12.0, 0.0, 28.0, 4.0], PI), one_way([12.0, 11.0, 28.0, 15.0], PI));
    for (name, finder) in finders().chain([("agv", Algorithm::Jps)]) {
        let mut config = profile(name);
        config.search.algorithm = finder;
        let (mut planner, eastwards) = (block().planner(&config), request((10.0, 2.0), (30.0, 2.0)));
        let before = planner.plan(&eastwards).unwrap();
        planner.set_closures(std::slice::from_ref(&south));
        assert!(
            goes_north(&planner.plan(&eastwards).unwrap())
                && goes_north(&planner.replan(&eastwards, &before).unwrap()),
            "{finder}"
        );
        assert!(!goes_north(&planner.plan(&request((30.0, 2.0), (10.0, 2.0))).unwrap()));
        planner.set_closures(&[south.clone(), north.clone()]);
        assert!(matches!(planner.plan(&eastwards), Err(Failure::WrongWay { rule: OneWayRule::Zone(_), .. })));
    }
}

#[test]
fn no_path_makes_headway_against_a_one_way_zone() {
    let successes = Successes::default();
    for_seeds(60, |rng| {
        let (mut hall, config) = (Scene::hall(12.0, 9.0), profile(["round", "round", "agv"][rng.usize(..3)]));
        (0..rng.u8(..5)).for_each(|_| hall.scribble(rng));
        let (x, y, direction) = (between(rng, 1.0, 6.0), between(rng, 1.0, 4.0), between(rng, -PI, PI));
        let area = [x, y, x + between(rng, 1.0, 5.0), y + between(rng, 1.0, 4.0)];
        let mut end = || (between(rng, 1.0, 11.0), between(rng, 1.0, 8.0));
        let (mut planner, ends) = (hall.planner(&config), request(end(), end()));
        planner.set_closures(&[one_way(area, direction)]);
        let Ok(plan) = successes.count(planner.plan(&ends)) else { return };
        audit(&hall, &config, &ends, &plan);
        let is_inside = |at: Point| (area[0]..area[2]).contains(&at.x) && (area[1]..area[3]).contains(&at.y);
        let inside = plan
            .waypoints
            .windows(2)
            .filter(|step| step[0].distance >= plan.escape_length && is_inside(step[0].position));
        let headway = inside
            .map(|step| step[0].position - step[1].position)
            .map(|back| back.x * direction.cos() + back.y * direction.sin());
        assert!(headway.filter(|&metres| metres > 0.0).sum::<f64>() < 0.4);
    });
    successes.assert_share(0.85);
}

#[test]
fn a_slow_zone_holds_while_any_of_the_robot_is_in_it() {
    for (name, front, back) in [("round", 0.22, 0.22), ("agv", 0.6, 0.6)] {
        let mut planner = Scene::hall(20.0, 4.0).planner(&profile(name));
        planner.set_closures(&[Closure { speed_limit: Some(0.25), ..closure([9.0, 0.0, 11.0, 4.0], None) }]);
        for at in &planner.plan(&trip((1.0, 2.0, 0.0), (19.0, 2.0, 0.0))).unwrap().waypoints {
            let x = at.position.x;
            assert!(!(9.0 - front..=11.0 + back).contains(&x) || at.speed_limit <= 0.25, "{at:?}");
            assert!(!(11.2 + back..16.0).contains(&x) || at.speed_limit >= 0.5, "{at:?}");
        }
    }
}

#[test]
fn a_new_zone_gives_a_mission_a_new_plan() {
    let (mut planner, robot) = (block().planner(&config("")), Pose::at(10.0, 2.0).facing(0.0));
    let mut mission = clearway::Mission::new(Pose::at(30.0, 2.0), Vec::new());
    let slow = Closure { speed_limit: Some(0.25), ..closure([12.0, 0.0, 28.0, 4.0], None) };
    let mut plan_under = |zones: &[Closure]| {
        planner.set_closures(zones);
        mission.update(&mut planner, robot, 0.0, &Default::default());
        mission.plan().unwrap().clone()
    };
    assert!(plan_under(&[]).duration < 20.0 && plan_under(&[slow]).duration > 60.0);
    assert!(goes_north(&plan_under(&[one_way([12.0, 0.0, 28.0, 4.0], PI)])));
}
