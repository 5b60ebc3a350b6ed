//! Long searches, which pick their way between regions first, against A* over every cell.

use clearway::Request;
use clearway::map::{Cell, Closure};
use fastrand::Rng;

use crate::oracle::audit;
use crate::scene::{Scene, Successes, WALL, between, closure, config, for_seeds, request};

/// A hall of 40 × 30 m with long walls, in which most ways lead far round.
fn halls(rng: &mut Rng) -> Scene {
    let mut scene = Scene::hall(40.0, 30.0);
    for _ in 0..12 {
        let (from, heading) = (Cell::new(rng.i32(0..800), rng.i32(0..600)), between(rng, 0.0, 6.3));
        for step in (0..rng.i32(100..350)).map(f64::from) {
            scene.set(from.offset((heading.cos() * step) as i32, (heading.sin() * step) as i32), WALL);
        }
    }
    (0..60).for_each(|_| scene.scribble(rng));
    scene
}

fn strip(rng: &mut Rng) -> Closure {
    let (x, y) = (between(rng, 0.0, 36.0), between(rng, 0.0, 26.0));
    let [across, up] = if rng.bool() { [0.4, 8.0] } else { [8.0, 0.4] };
    closure([x, y, x + across, y + up], None)
}

fn trip(scene: &Scene, rng: &mut Rng) -> Request {
    Request::new(scene.random_point(rng).into(), scene.random_point(rng).into())
}

#[test]
fn a_long_way_is_found_whenever_a_star_finds_one_and_is_as_short() {
    let (plans, lengths) = (Successes::default(), std::cell::Cell::new([0.0; 2]));
    for_seeds(5, |rng| {
        let (scene, configs) =
            (halls(rng), ["jps", "astar"].map(|name| config(&format!("search.algorithm={name}"))));
        let mut planners = configs.each_ref().map(|config| scene.planner(config));
        for _ in 0..12 {
            let request = trip(&scene, rng);
            let [ours, reference] = planners.each_mut().map(|planner| planner.plan(&request));
            assert_eq!(ours.is_ok(), reference.is_ok());
            if let (Ok(ours), Ok(reference)) = (plans.count(ours), reference) {
                audit(&scene, &configs[0], &request, &ours);
                assert!(
                    ours.length < 1.15 * reference.length + 0.5,
                    "{} m, not {}",
                    ours.length,
                    reference.length
                );
                lengths.update(|[sum, shortest]| [sum + ours.length, shortest + reference.length]);
            }
        }
    });
    plans.assert_share(0.6);
    let [sum, shortest] = lengths.get();
    assert!(sum < 1.01 * shortest, "{sum} m in all, not {shortest}");
}

#[test]
fn after_changes_a_long_way_is_that_of_a_map_prepared_afresh() {
    let plans = Successes::default();
    for_seeds(4, |rng| {
        let (scene, config) = (halls(rng), config(""));
        let (mut edited, mut strips) = (scene.planner(&config), Vec::new());
        for _ in 0..12 {
            strips.push(strip(rng));
            if rng.u8(..3) == 0 {
                strips.remove(0);
            }
            edited.set_closures(&strips);
        }
        let mut afresh = scene.planner(&config);
        afresh.set_closures(&strips);
        for request in (0..20).map(|_| trip(&scene, rng)) {
            assert_eq!(plans.count(edited.plan(&request)), afresh.plan(&request));
        }
    });
    plans.assert_share(0.5);
}

#[test]
fn among_costly_blocks_a_long_way_costs_what_a_stars_does() {
    let scene = Scene::hall(40.0, 30.0);
    let corners = (0..12).map(|index| [index % 4, index / 4].map(|steps| 10.0 * f64::from(steps) + 0.3));
    let blocks = Vec::from_iter(corners.map(|[x, y]| closure([x, y, x + 9.2, y + 9.2], Some(90.0))));
    let is_in_block = |at: f64| (at - 0.3).rem_euclid(10.0) < 9.2;
    let mut planners =
        ["jps", "astar"].map(|name| scene.planner(&config(&format!("search.algorithm={name}"))));
    planners.iter_mut().for_each(|planner| planner.set_closures(&blocks));
    for (start, goal) in
        [((23.8, 27.1), (27.4, 15.0)), ((5.7, 14.5), (14.5, 16.3)), ((11.1, 19.8), (36.6, 1.8))]
    {
        let [ours, reference] = planners.each_mut().map(|planner| {
            let plan = planner.plan(&request(start, goal)).unwrap();
            let inside =
                plan.waypoints.iter().filter(|at| is_in_block(at.position.x) && is_in_block(at.position.y));
            plan.length * (1.0 + 4.5 * inside.count() as f64 / plan.waypoints.len() as f64)
        });
        assert!(ours < 1.05 * reference, "{ours}, not {reference}");
    }
}
