//! Many plans on small, nasty maps, with every algorithm and body and with extreme parameters.
//!
//! Each seed is 100 plans, and as many under rules, so `CLEARWAY_SEEDS=0..5000` runs a million.

use clearway::config::{KeepSide, Table, Value};
use clearway::map::{Cell, Closure, Frame};
use clearway::{Config, Failure, Path, Planner, Point, Pose, Request, Waypoint};
use fastrand::Rng;

use crate::bodies::random_footprint;
use crate::oracle::{audit, clearance, flood};
use crate::promise::random_pose;
use crate::scene::{FREE, Scene, Successes, WALL, between, config, for_seeds};

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn nasty_scene(rng: &mut Rng) -> Scene {
    let resolution = pick(rng, &[0.05, 0.05, 0.05, 0.013, 0.0504, 0.1, 0.37]);
    let origin = pick(rng, &[(0.0, 0.0), (-13.7, 4.21), (691_234.5, 5_334_567.8), (-9e6, 9.9e6)]);
    let yaw = if rng.bool() { 0.0 } else { between(rng, -3.2, 3.2) };
    let (width, height) = (rng.i32(1..80), rng.i32(8..60));
    let frame = Frame::new(width as u64, height as u64, resolution, Point::new(origin.0, origin.1), yaw);
    let mut scene = Scene::on(frame.unwrap());
    match rng.u8(..4) {
        0 => {
            let density = pick(rng, &[0.003, 0.01, 0.05, 0.3]);
            scene.data.iter_mut().filter(|_| rng.f64() < density).for_each(|value| *value = WALL);
        }
        1 => {
            // A maze: from each post, a wall leads one way.
            let pitch = rng.i32(2..20);
            for post in scene.cells().filter(|cell| cell.x % pitch == 0 && cell.y % pitch == 0) {
                let (dx, dy) = pick(rng, &[(1, 0), (0, 1), (-1, 0), (0, -1)]);
                (0..pitch).for_each(|step| scene.set(post.offset(dx * step, dy * step), WALL));
            }
        }
        2 => {
            // Diagonal walls whose cells touch only at their corners, with a gap in each.
            for _ in 0..rng.u8(1..4) {
                let (x, dx, gap) = (rng.i32(0..width), pick(rng, &[1, -1]), rng.i32(0..height));
                let rows = (0..height).filter(|y| !(gap..gap + height / 4).contains(y));
                rows.for_each(|y| scene.set(Cell::new(x + dx * y, y), WALL));
            }
        }
        _ => (0..rng.u8(..8)).for_each(|_| scene.scribble(rng)),
    }
    scene
}

fn extreme_config(rng: &mut Rng, cell: f64) -> Config {
    let usual = [
        "jps",
        "jps",
        "jps",
        "astar",
        "dijkstra",
        "dstar_lite",
        "roadmap",
        "roadmap",
        "visibility",
        "prm",
        "rrt",
        "rrt_star",
    ];
    let algorithm =
        if rng.u8(..25) == 0 { pick(rng, &["hybrid", "kinodynamic_rrt_star"]) } else { pick(rng, &usual) };
    let mut config =
        config(&format!("search.algorithm={algorithm} search.time_limit=600 search.iterations=50"));
    config.robot.radius = cell * pick(rng, &[0.0, 0.3, 0.5, 0.71, 1.0, 1.5, 2.2, 4.4]);
    config.robot.safety_margin = cell * pick(rng, &[0.0, 0.0, 0.26, 1.0]);
    config.path.spacing = cell * pick(rng, &[0.4, 1.0, 1.0, 4.0, 25.0]);
    (config.map.allow_unknown, config.robot.allow_reverse) = (rng.u8(..4) == 0, rng.bool());
    if rng.u8(..10) == 0 {
        config.robot.footprint = (rng.u8(..5) > 0).then(|| random_footprint(rng, cell * 5.0));
        config.robot.min_turning_radius = cell * pick(rng, &[0.0, 0.0, 0.5, 6.0]);
    }
    // These would leave nothing to plan, or make a plan the size of a thousand others.
    let spared = ["radius", "safety_margin", "time_limit", "occupied_threshold", "spacing", "iterations"];
    let numbers = Config::parameters()
        .into_iter()
        .filter(|parameter| !spared.iter().any(|name| parameter.name.ends_with(name)));
    // A stream of its own for each name, so that a new parameter leaves the old seeds as they were.
    let salt = rng.u64(..);
    for (name, range) in numbers.filter_map(|parameter| Some((parameter.name, parameter.range.clone()?))) {
        let rng = &mut Rng::with_seed(
            name.bytes().fold(salt, |hash, byte| hash.wrapping_mul(31) ^ u64::from(byte)),
        );
        if rng.u8(..12) == 0 {
            config.set(name, &Value::Number(pick(rng, &[*range.start(), *range.end()]))).unwrap();
        }
    }
    config.robot.min_speed = config.robot.min_speed.min(config.robot.max_speed);
    config
}

/// Cells between which this robot must find a way, whichever way it faces. For a car there are none.
fn joined_cells(scene: &Scene, config: &Config, rng: &mut Rng) -> Vec<Cell> {
    let body = config.robot.footprint.as_ref().map_or(config.robot.radius, |body| body.outer_radius());
    let slack = if config.is_steered() { scene.frame.resolution() / 2.0 + 0.002 } else { 0.0 };
    let radius = body + config.robot.safety_margin + slack;
    let floods =
        (0..4).map(|_| flood(scene, Cell::containing(scene.frame.to_grid(scene.random_point(rng))), radius));
    let mut cells = Vec::from_iter(floods.max_by_key(|cells| cells.len()).unwrap());
    cells.sort();
    cells
}

/// Prints the job in hand if a check fails.
struct Witness<'a>(&'a Scene, &'a Config, &'a Request);

impl Drop for Witness<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let changed = Config::parameters()
                .into_iter()
                .filter(|parameter| self.1.get(parameter.name) != Config::default().get(parameter.name));
            let settings: Vec<_> = changed
                .map(|parameter| format!("{}={}", parameter.name, self.1.get(parameter.name).unwrap()))
                .collect();
            println!("{:?}\n{}\n{:?}", self.0.frame, settings.join(" "), self.2);
        }
    }
}

#[test]
fn nothing_is_unsafe_and_no_way_is_missed() {
    let (round, steered) = (Successes::default(), Successes::default());
    for_seeds(40, |rng| stress(rng, false, &round, &steered));
    round.assert_share(0.6);
    steered.assert_share(0.4);
}

#[test]
fn nothing_is_unsafe_under_the_rules_of_a_site() {
    let (round, steered) = (Successes::default(), Successes::default());
    for_seeds(20, |rng| stress(&mut rng.fork(), true, &round, &steered));
    round.assert_share(0.6);
    steered.assert_share(0.3);
}

#[test]
fn a_car_that_stays_where_it_is_reports_its_exact_distance_from_the_goal() {
    let plans = Successes::default();
    stress(&mut Rng::with_seed(1298), false, &plans, &plans);
    plans.assert_share(0.0);
}

#[test]
fn a_way_out_that_grazes_the_margin_is_certified() {
    let plans = Successes::default();
    stress(&mut Rng::with_seed(647).fork(), true, &plans, &plans);
    plans.assert_share(0.0);
}

#[test]
fn steps_keep_to_the_spacing_in_the_sharp_blends_of_a_tiny_robot() {
    let plans = Successes::default();
    for_seeds(60, |rng| {
        let scene = nasty_scene(rng);
        let cell = scene.frame.resolution();
        let config =
            config(&format!("robot.radius={} robot.safety_margin=0 path.spacing={}", 0.3 * cell, 0.4 * cell));
        let mut planner = scene.planner(&config);
        for _ in 0..40 {
            let mut request = Request::new(random_pose(&scene, rng), random_pose(&scene, rng));
            request.via = vec![scene.random_point(rng).into()];
            let plan = plans.count(planner.plan(&request));
            let mut steps = plan.iter().flat_map(|plan| plan.waypoints.windows(2));
            assert!(steps.all(|pair| pair[0].position.distance(pair[1].position) <= 0.4 * cell + 1e-8));
        }
    });
    plans.assert_share(0.5);
}

#[test]
fn a_bridge_with_long_steps_stays_safe_where_its_steering_changes() {
    let scene = nasty_scene(&mut Rng::with_seed(116));
    let (x, y) = (0.452_860_453_563_137_3, 0.144_018_731_187_609_08);
    let body = format!("robot.footprint=[[{x},{y}],[-{x},{y}],[-{x},-{y}],[{x},-{y}]] robot.safety_margin=0");
    let config =
        config(&format!("{body} robot.allow_reverse=true search.direction_change_cost=100 path.spacing=0.4"));
    let (start, goal) =
        ((-16.407_953_178_148_098, 5.694_277_297_141_656), (-14.696_471_884_330_334, 5.656_984_656_510_932));
    scene.plan(&config, start, goal).unwrap();
}

#[test]
fn a_bridge_that_ends_in_a_turn_on_the_spot_ends_on_one_spot() {
    let scene = nasty_scene(&mut Rng::with_seed(841));
    let config = config(
        "robot.radius=0.11000000000000001 robot.safety_margin=0 search.algorithm=hybrid path.spacing=1.25",
    );
    let start = Pose::at(-9.934_719_819_459_037, 4.284_937_512_703_071);
    let goal = Pose::at(-11.870_941_078_879_91, 5.823_936_224_469_017).facing(-2.911_757_508_363_430_6);
    scene.request(&config, &Request::new(start, goal)).unwrap();
}

#[test]
fn a_point_with_just_enough_room_among_specks_is_certified() {
    for_seeds(60, |rng| {
        let mut scene = Scene::hall(1.5, 1.5);
        scene.data.iter_mut().filter(|_| rng.f64() < 0.3).for_each(|value| *value = WALL);
        let planner = scene.planner(&config("robot.radius=0.052 robot.safety_margin=0"));
        for position in scene
            .cells()
            .map(|cell| scene.frame.to_world(cell.centre() + clearway::geometry::Vector::new(0.47, 0.52)))
        {
            let path =
                Path { waypoints: vec![Waypoint { position, ..Waypoint::default() }], ..Path::default() };
            assert_eq!(planner.certify(path).is_ok(), clearance(&scene, position, 0.1) >= 0.052);
        }
    });
}

/// Zones that are costly, slow or one-way.
fn random_zones(scene: &Scene, rng: &mut Rng) -> Vec<Closure> {
    let zone = |number| {
        let polygon = (0..3).map(|_| scene.random_point(rng)).collect();
        let zone = Closure { name: format!("zone {number}"), polygon, ..Closure::default() };
        match rng.u8(..3) {
            0 => Closure { cost: Some(pick(rng, &[1.0, 30.0, 99.0])), ..zone },
            1 => Closure { speed_limit: Some(pick(rng, &[0.001, 0.3, 50.0])), ..zone },
            _ => Closure { direction: Some(between(rng, -3.2, 3.2)), ..zone },
        }
    };
    (0..3).map(zone).collect()
}

/// A planner for `scene` to which some of its walls are only a keep-out mask.
fn with_walls_in_mask(scene: &Scene, config: &Config, rng: &mut Rng) -> Planner {
    let (mut map, mut mask) = (scene.clone(), Scene::on(scene.frame));
    for (value, masked) in
        map.data.iter_mut().zip(&mut mask.data).filter(|(value, _)| **value == WALL && rng.bool())
    {
        (*value, *masked) = (FREE, WALL);
    }
    let mut planner = map.planner(config);
    planner.set_keepout(Some(mask.grid()));
    planner
}

fn stress(rng: &mut Rng, has_rules: bool, round: &Successes, steered: &Successes) {
    let scene = nasty_scene(rng);
    let mut config = extreme_config(rng, scene.frame.resolution());
    let joined = joined_cells(&scene, &config, rng);
    if has_rules {
        config.path.keep_side = pick(rng, &[KeepSide::None, KeepSide::Right, KeepSide::Left]);
    }
    // The audit knows no way out of a mask, so with one the robot starts in the clear.
    let is_masked = has_rules && !joined.is_empty() && rng.u8(..3) == 0;
    let mut planner =
        if is_masked { with_walls_in_mask(&scene, &config, rng) } else { scene.planner(&config) };
    let zones = if has_rules { random_zones(&scene, rng) } else { Vec::new() };
    planner.set_closures(&zones);
    let may_be_refused =
        config.robot.min_turning_radius > 0.0 || zones.iter().any(|zone| zone.direction.is_some());
    for _ in 0..100 {
        let is_joined = is_masked || (!joined.is_empty() && rng.u8(..3) > 0);
        let pose = |rng: &mut Rng| match random_pose(&scene, rng) {
            pose if is_joined => Pose { position: scene.frame.to_world(pick(rng, &joined).centre()), ..pose },
            pose => pose,
        };
        let mut request = Request::new(pose(rng), pose(rng));
        request.via = (0..rng.i32(-9..3)).map(|_| pose(rng).position.into()).collect();
        request.run_out = scene.frame.resolution() * f64::from(rng.i32(-200..20).max(0));
        let _witness = Witness(&scene, &config, &request);
        match if config.is_steered() { steered } else { round }.count(planner.plan(&request)) {
            Ok(plan) => audit(&scene, &config, &request, &plan),
            Err(failure) => {
                let is_ordinary = !matches!(failure, Failure::Uncertified { .. } | Failure::TooSharp { .. });
                assert!(is_ordinary && (!is_joined || may_be_refused), "{failure}");
            }
        }
    }
}
