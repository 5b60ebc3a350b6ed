//! Whole plans on random maps with random parameters: always safe, and found whenever there is a way.

use clearway::config::Algorithm;
use clearway::map::Cell;
use clearway::{Config, Failure, Point, Pose, Request};
use fastrand::Rng;

use crate::oracle::{audit, flood, promised_clearance};
use crate::scene::{Scene, Successes, between, config, for_seeds};

pub fn random_config(rng: &mut Rng) -> Config {
    let mut pick = |name: &str, values: &[&str]| format!("{name}={} ", values[rng.usize(..values.len())]);
    let settings = [
        pick("robot.radius", &["0", "0.04", "0.1", "0.175", "0.22", "0.3"]),
        pick("robot.safety_margin", &["0", "0.013", "0.1"]),
        pick("path.comfort_margin", &["0", "0.1", "0.5", "0.5", "2"]),
        pick("path.spacing", &["0.05", "0.05", "0.02", "0.2", "1.5"]),
        pick("path.tolerance", &["0.3", "0.3", "0", "3"]),
        pick("search.algorithm", &["jps", "jps", "jps", "astar", "dijkstra", "dstar_lite"]),
        pick("map.allow_unknown", &["false", "false", "true"]),
        pick("search.time_limit", &["600"]),
    ];
    config(&settings.concat())
}

pub fn random_pose(scene: &Scene, rng: &mut Rng) -> Pose {
    Pose { position: scene.random_point(rng), yaw: rng.bool().then(|| between(rng, -3.1, 3.1)) }
}

#[test]
fn any_request_gives_a_sound_plan_or_an_ordinary_failure() {
    let plans = Successes::default();
    for_seeds(150, |rng| {
        let (scene, mut config) = (Scene::random(rng, 160), random_config(rng));
        if rng.u8(..4) == 0 {
            config.search.algorithm = Algorithm::Roadmap;
        }
        let mut planner = scene.planner(&config);
        for _ in 0..10 {
            let mut request = Request::new(random_pose(&scene, rng), random_pose(&scene, rng));
            request.via = (0..rng.i32(-3..3)).map(|_| scene.random_point(rng).into()).collect();
            match plans.count(planner.plan(&request)) {
                Ok(plan) => audit(&scene, &config, &request, &plan),
                Err(failure) => assert!(!matches!(failure, Failure::Uncertified { .. }), "{failure}"),
            }
        }
    });
    plans.assert_share(0.5);
}

#[test]
fn a_plan_is_found_wherever_a_flood_fill_reaches() {
    let plans = Successes::default();
    for_seeds(100, |rng| {
        let (scene, mut config) = (Scene::random(rng, 120), random_config(rng));
        config.map.allow_unknown = false;
        let from = Cell::containing(scene.frame.to_grid(scene.random_point(rng)));
        let mut reached = Vec::from_iter(flood(&scene, from, promised_clearance(&config)));
        reached.sort();
        rng.shuffle(&mut reached);
        let pose = |cell: Cell| Pose { position: scene.frame.to_world(cell.centre()), yaw: None };
        let mut planner = scene.planner(&config);
        for &to in reached.iter().take(8) {
            let request = Request::new(pose(from), pose(to));
            let plan = plans.count(planner.plan(&request)).unwrap();
            assert_eq!((plan.goal_offset, plan.escape_length), (0.0, 0.0));
            audit(&scene, &config, &request, &plan);
        }
    });
    plans.assert_share(0.99);
}

#[test]
fn a_plan_does_not_depend_on_the_ones_before() {
    let plans = Successes::default();
    for_seeds(30, |rng| {
        let (scene, config) = (Scene::random(rng, 120), random_config(rng));
        let mut used = scene.planner(&config);
        for _ in 0..6 {
            let request = Request::new(random_pose(&scene, rng), random_pose(&scene, rng));
            assert_eq!(plans.count(used.plan(&request)), scene.planner(&config).plan(&request));
        }
    });
    plans.assert_share(0.5);
}

/// A wall at any angle through the middle of an 8 m hall, with a door and a wide way round its end.
/// Gives the door's exact width, and points on either side of it.
fn slanted_door(rng: &mut Rng) -> (Scene, f64, [(f64, f64); 2]) {
    let (sin, cos) = between(rng, 0.0, 6.3).sin_cos();
    let (half_width, half_depth) = (between(rng, 0.2, 0.5), [0.04, 0.1, 0.6][rng.usize(..3)]);
    let (cx, cy) = (between(rng, 3.9, 4.1), between(rng, 3.9, 4.1));
    let local = |at: Point| ((at.x - cx) * cos + (at.y - cy) * sin, (at.y - cy) * cos - (at.x - cx) * sin);
    let scene = Scene::hall(8.0, 8.0).paint(100, |x, y| {
        let (across, along) = local(Point::new(x, y));
        across.abs() < half_depth && along.abs() > half_width && along < 2.5
    });
    let along = |cell: &Cell| local(scene.frame.to_world(cell.centre())).1;
    let jambs = scene.cells().filter(|cell| scene.is_blocked(*cell) && along(cell).abs() < half_width + 0.2);
    let (left, right): (Vec<Cell>, Vec<Cell>) = jambs.partition(|cell| along(cell) > 0.0);
    let gap = |a: &Cell, b: &Cell| {
        f64::from(((a.x - b.x).abs() - 1).max(0)).hypot((((a.y - b.y).abs() - 1).max(0)).into())
    };
    let width = left.iter().flat_map(|a| right.iter().map(|b| gap(a, b))).fold(f64::MAX, f64::min) * 0.05;
    (scene, width, [-1.5, 1.5].map(|across| (cx + across * cos, cy + across * sin)))
}

#[test]
fn a_door_with_two_centimetres_to_spare_is_found_and_one_too_narrow_never_is() {
    for_seeds(120, |rng| {
        let (scene, width, [start, goal]) = slanted_door(rng);
        let (comfort, algorithm) = ([0.0, 0.5][rng.usize(..2)], ["jps", "jps", "astar"][rng.usize(..3)]);
        let length_with = |spare: f64| {
            let radius = (width - spare) / 2.0;
            let settings =
                format!("robot.radius={radius} path.comfort_margin={comfort} search.algorithm={algorithm}");
            let config = config(&format!("{settings} robot.safety_margin=0 search.narrow_cost=0.5"));
            scene.plan(&config, start, goal).map_or(f64::INFINITY, |plan| plan.length)
        };
        let length = length_with(0.018);
        assert!(length < 3.2, "{length} m with a door of {width} m");
        assert!(length_with(-0.0001) > 5.0);
    });
}
