//! Polygon bodies, turning radii and reversing.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use clearway::config::Value;
use clearway::map::Cell;
use clearway::{Config, Failure, Footprint, FootprintError, Gear, Path, Point, Pose, Request, Waypoint};
use fastrand::Rng;

use crate::oracle::{audit, flood};
use crate::promise::{random_config, random_pose};
use crate::scene::{Scene, UNKNOWN, between, closure, config, for_seeds, request};
use crate::sweep::{body_clearance, swept_clearance};

pub fn profile(name: &str) -> Config {
    let file = format!("{}/config/{name}.yaml", env!("CARGO_MANIFEST_DIR"));
    let mut config = config("search.time_limit=600");
    config.apply_file(file.as_ref(), "/clearway").unwrap();
    config
}

fn forwards_only(mut config: Config) -> Config {
    config.robot.allow_reverse = false;
    config
}

pub fn trip(start: (f64, f64, f64), goal: (f64, f64, f64)) -> Request {
    Request::new(Pose::at(start.0, start.1).facing(start.2), Pose::at(goal.0, goal.1).facing(goal.2))
}

fn backs_up(path: &Path) -> f64 {
    let backwards = path.waypoints.windows(2).filter(|pair| pair[0].direction == Gear::Reverse);
    backwards.map(|pair| pair[1].distance - pair[0].distance).sum()
}

/// Two halls, joined by a 1.2 m aisle along y = 3 and by a wide way far round.
pub fn aisle() -> Scene {
    Scene::hall(14.0, 20.0).walls(&[[4.0, 0.0, 10.0, 2.4], [4.0, 3.6, 10.0, 17.0]])
}

/// A hall with a 1.2 m dead end along y = 3.
pub fn dead_end() -> Scene {
    Scene::hall(9.0, 6.0).walls(&[[5.0, 0.0, 9.0, 2.4], [5.0, 3.6, 9.0, 6.0]])
}

#[test]
fn the_agv_takes_an_aisle_that_its_circle_cannot() {
    for request in [trip((1.5, 3.0, 0.0), (12.5, 3.0, 0.0)), trip((2.5, 6.0, 2.0), (11.5, 1.2, PI))] {
        let plan = aisle().request(&profile("agv"), &request).unwrap();
        assert!(plan.length < 15.0 && backs_up(&plan) == 0.0, "{}", plan.length);
        let inside = plan.waypoints.iter().filter(|at| (5.5..8.5).contains(&at.position.x));
        assert!(inside.map(|at| (at.position.y - 3.0).abs()).fold(0.0, f64::max) < 0.04);
        assert!(aisle().request(&config("robot.radius=0.72"), &request).unwrap().length > 30.0);
    }
}

#[test]
fn a_corner_that_the_body_cannot_sweep_is_refused_or_avoided() {
    let elbow = [[4.0, 0.0, 12.0, 2.45], [4.0, 3.55, 7.05, 8.0], [8.15, 2.4, 12.0, 8.0]];
    let (open, request) = (Scene::hall(12.0, 12.0).walls(&elbow), request((2.0, 3.0), (7.6, 9.5)));
    let shut = open.clone().walls(&[[0.0, 7.0, 4.0, 8.0]]);
    let failure = shut.request(&profile("agv"), &request).unwrap_err();
    assert!(
        matches!(failure, Failure::CannotManoeuvre { at, .. } if at.distance(Point::new(7.6, 3.0)) < 1.5),
        "{failure}"
    );
    assert!(shut.request(&config("robot.radius=0.4"), &request).is_ok());

    let mut from_the_aisle = request.clone();
    from_the_aisle.start = Pose::at(6.0, 3.0).facing(0.0);
    let plan = open.request(&profile("agv"), &from_the_aisle).unwrap();
    assert!(plan.waypoints.iter().any(|at| at.position.x < 3.5));
}

#[test]
fn a_body_backs_out_of_a_dead_end_only_if_it_may() {
    for name in ["agv", "cart"] {
        let request = trip((7.5, 3.0, 0.0), (1.8, 1.5, -FRAC_PI_2));
        let plan = dead_end().request(&profile(name), &request).unwrap();
        assert!(plan.waypoints[0].direction == Gear::Reverse && backs_up(&plan) > 2.5);
        let failure = dead_end().request(&forwards_only(profile(name)), &request).unwrap_err();
        assert!(failure.to_string().contains("robot.allow_reverse"), "{failure}");
    }
}

#[test]
fn a_cart_backs_into_a_dock_with_its_tail_at_the_wall() {
    let plan = dead_end().request(&profile("cart"), &trip((1.5, 1.0, FRAC_PI_2), (8.6, 3.0, PI))).unwrap();
    assert_eq!((plan.goal_offset, plan.waypoints.last().unwrap().direction), (0.0, Gear::Reverse));
    assert!(plan.waypoints.iter().all(|at| !at.turn_in_place));
}

#[test]
fn a_car_that_cannot_reverse_loops_round_for_a_goal_behind_it() {
    let plan = Scene::hall(12.0, 10.0)
        .request(&forwards_only(profile("cart")), &trip((6.0, 5.0, 0.0), (4.0, 5.0, 0.0)));
    let length = plan.unwrap().length;
    assert!((TAU * 1.2..TAU * 1.2 + 5.0).contains(&length), "{length}");
}

#[test]
fn where_there_is_room_the_ordinary_path_is_kept() {
    let (scene, request) =
        (Scene::hall(14.0, 12.0).walls(&[[0.0, 5.0, 9.0, 6.0]]), request((2.0, 2.0), (2.0, 10.0)));
    let positions = |config: &Config| {
        Vec::from_iter(scene.request(config, &request).unwrap().waypoints.iter().map(|at| at.position))
    };
    let (body, mut round) = (profile("agv"), profile("agv"));
    (round.robot.footprint, round.robot.radius) = (None, 0.4);
    let (ours, its) = (positions(&body), positions(&round));
    assert!(ours.len() == its.len() && ours.iter().zip(its).all(|(a, b)| a.distance(b) < 1e-6));
    assert!(
        scene.request(&profile("round"), &request).unwrap().waypoints.iter().all(|at| at.speed_limit <= 0.5)
    );
}

#[test]
fn a_goal_with_no_room_for_the_body_moves_and_a_named_one_does_not() {
    let (scene, mut request) = (Scene::hall(8.0, 6.0), trip((2.0, 3.0, 0.0), (7.5, 3.0, 0.0)));
    assert!((0.2..0.24).contains(&scene.request(&profile("agv"), &request).unwrap().goal_offset));
    request.exact.push(request.goal.position);
    assert!(matches!(scene.request(&profile("agv"), &request), Err(Failure::GoalOccupied { .. })));
}

#[test]
fn a_body_that_stands_too_close_leads_out_without_getting_closer() {
    let (scene, nose_to_wall) = (Scene::hall(8.0, 6.0), trip((7.35, 3.0, 0.0), (2.0, 3.0, PI)));
    assert!((0.04..0.2).contains(&scene.request(&profile("agv"), &nose_to_wall).unwrap().escape_length));
    let failure = scene.request(&forwards_only(profile("agv")), &nose_to_wall).unwrap_err();
    assert!(
        matches!(failure, Failure::StartOccupied { clearance, .. } if (clearance - 0.05).abs() < 1e-6),
        "{failure}"
    );

    let blind_spot = Scene::hall(8.0, 6.0).rect(UNKNOWN, [1.4, 2.6, 2.6, 3.4]);
    assert!(blind_spot.request(&profile("agv"), &trip((2.0, 3.0, 0.0), (6.0, 3.0, 0.0))).is_ok());
}

#[test]
fn a_body_leaves_a_zone_but_never_through_a_wall() {
    let scene = Scene::hall(10.0, 6.0).walls(&[[5.0, 0.0, 5.1, 4.0]]);
    let mut planner = scene.planner(&profile("agv"));
    planner.set_closures(&[closure([3.6, 0.0, 5.0, 3.0], None)]);
    let plan = planner.plan(&trip((4.2, 1.5, 0.0), (8.0, 1.5, 0.0))).unwrap();
    assert!(plan.escape_length > 1.0);
    let stance = |at: &Waypoint| (at.position, at.yaw);
    for pair in plan.waypoints.windows(2) {
        assert!(swept_clearance(&scene, planner.config(), stance(&pair[0]), stance(&pair[1]), 0.2) >= 0.1);
    }
}

#[test]
fn a_body_turns_round_on_a_via_point_without_moving_it() {
    let mut request = trip((7.5, 3.0, PI), (7.5, 3.0, 0.0));
    request.via = vec![Pose::at(2.0, 3.0)];
    assert_eq!(dead_end().request(&forwards_only(profile("agv")), &request).unwrap().via_offset, 0.0);
}

#[test]
fn a_run_out_into_a_trap_is_not_taken() {
    let request = Request { run_out: 4.5, ..trip((3.0, 3.0, 0.0), (1.5, 1.5, PI)) };
    assert!(dead_end().request(&forwards_only(profile("agv")), &request).unwrap().length < 5.0);
}

#[test]
fn the_search_scales_down_with_the_robot_and_its_map() {
    let frame = clearway::map::Frame::new(60, 60, 0.005, Point::default(), 0.0).unwrap();
    let maze = Scene::on(frame).walls(&[[0.0, 0.1, 0.27, 0.13], [0.03, 0.16, 0.3, 0.19]]);
    maze.plan(
        &config("robot.radius=0.008 robot.safety_margin=0 search.algorithm=hybrid"),
        (0.05, 0.05),
        (0.25, 0.25),
    )
    .unwrap();
}

#[test]
fn a_new_footprint_takes_effect_at_once() {
    let (mut planner, request) = (aisle().planner(&profile("agv")), request((1.5, 3.0), (12.5, 3.0)));
    let (unloaded, mut loaded) = (planner.plan(&request).unwrap(), profile("agv"));
    loaded
        .set("robot.footprint", &Value::Text("[[0.6,0.55],[-0.6,0.55],[-0.6,-0.55],[0.6,-0.55]]".into()))
        .unwrap();
    planner.set_config(loaded).unwrap();
    assert!(!planner.still_safe(&unloaded) && planner.plan(&request).unwrap().length > 30.0);
}

#[test]
fn footprints_are_read_as_people_write_them() {
    let square: Footprint = "[[1, 0.5], [-1, 0.5], [-1, -0.5], [1, -0.5]]".parse().unwrap();
    assert_eq!("[ [1.0,.5],[-1,5e-1],\r\n [-1,-0.5], [+1,-0.5], [1,0.5], ]".parse(), Ok(square.clone()));
    assert_eq!((square.to_string().parse(), square.inner_radius()), (Ok(square), 0.5));
    for (text, error) in [
        ("[[1,1],[-1,-1],[1,-1],[-1,1]]", FootprintError::Tangled),
        ("[[0,0],[1,1],[2,2]]", FootprintError::Tangled),
        ("[[0,0],[1,1]]", FootprintError::Count(2)),
        ("[[600,400],[-600,400],[0,-400]]", FootprintError::TooFar(Point::new(600.0, 400.0))),
        ("1.2 x 0.8", FootprintError::Syntax),
    ] {
        assert_eq!(text.parse::<Footprint>(), Err(error));
    }
    assert_eq!(config("robot.footprint=[]"), Config::default());
}

/// A box or a star, which is often concave, about a point that is often not the base.
pub fn random_footprint(rng: &mut Rng, largest: f64) -> Footprint {
    let (size, shift) = (between(rng, 0.2, 1.0) * largest, if rng.bool() { 0.0 } else { 0.8 });
    let centre = (between(rng, -shift, shift) * size, between(rng, -shift, shift) * size / 2.0);
    let (count, width) = (rng.u32(4..10), between(rng, 0.3, 1.0));
    let star = (0..count).map(|index| {
        let (angle, radius) =
            (TAU * (f64::from(index) + rng.f64() * 0.8) / f64::from(count), between(rng, 0.3, 1.0));
        (radius * angle.cos(), radius * angle.sin())
    });
    let mut corners: Vec<_> = star.collect();
    if rng.bool() {
        corners = vec![(1.0, width), (-1.0, width), (-1.0, -width), (1.0, -width)];
    }
    Footprint::new(
        corners.iter().map(|(x, y)| Point::new(centre.0 + size * x, centre.1 + size * y)).collect(),
    )
    .unwrap()
}

fn random_steered_config(rng: &mut Rng) -> Config {
    let mut config = random_config(rng);
    config.robot.footprint = (rng.u8(..5) > 0).then(|| random_footprint(rng, 0.5));
    config.robot.min_turning_radius = [0.0, 0.0, 0.0, 0.05, 0.4, 1.0][rng.usize(..6)];
    config.robot.allow_reverse = rng.bool();
    if rng.u8(..10) == 0 {
        config.set("search.algorithm", &Value::Text("hybrid".into())).unwrap();
    }
    config
}

#[test]
fn any_body_gets_a_sound_plan_or_an_ordinary_failure() {
    for_seeds(100, |rng| {
        let (scene, config) = (Scene::random(rng, 130), random_steered_config(rng));
        let mut planner = scene.planner(&config);
        let roomy = |rng: &mut Rng| {
            let mut poses = (0..8).map(|_| random_pose(&scene, rng)).peekable();
            let first = *poses.peek().unwrap();
            poses
                .find(|pose| {
                    body_clearance(&scene, &config, (pose.position, pose.yaw.unwrap_or(0.0)), 0.01) > 0.0
                })
                .unwrap_or(first)
        };
        for _ in 0..4 {
            let mut request = Request::new(roomy(rng), roomy(rng));
            request.via = (0..rng.i32(-6..3)).map(|_| roomy(rng).position.into()).collect();
            match planner.plan(&request) {
                Ok(plan) => audit(&scene, &config, &request, &plan),
                Err(failure) => assert!(
                    !matches!(failure, Failure::Uncertified { .. } | Failure::TooSharp { .. }),
                    "{failure}"
                ),
            }
        }
    });
}

#[test]
fn a_body_that_turns_on_the_spot_goes_wherever_its_circle_does() {
    for_seeds(40, |rng| {
        let (scene, mut config) = (Scene::random(rng, 130), random_steered_config(rng));
        let circle = config.robot.footprint.insert(random_footprint(rng, 0.5)).outer_radius();
        (config.robot.min_turning_radius, config.map.allow_unknown) = (0.0, false);
        let radius = circle + config.robot.safety_margin + scene.frame.resolution() / 2.0;
        let floods = (0..5)
            .map(|_| flood(&scene, Cell::containing(scene.frame.to_grid(scene.random_point(rng))), radius));
        let mut reached = Vec::from_iter(floods.max_by_key(|cells| cells.len()).unwrap());
        reached.sort();
        rng.shuffle(&mut reached);
        let mut planner = scene.planner(&config);
        for pair in reached.chunks_exact(2).take(3) {
            let [start, goal] = [0, 1].map(|end| Pose {
                position: scene.frame.to_world(pair[end].centre()),
                ..random_pose(&scene, rng)
            });
            let request = Request::new(start, goal);
            let plan = planner.plan(&request).unwrap();
            assert_eq!((plan.goal_offset, plan.escape_length), (0.0, 0.0));
            audit(&scene, &config, &request, &plan);
        }
    });
}

#[test]
fn the_certifier_agrees_with_a_dense_sweep() {
    let verdicts = std::cell::Cell::new((0, 0));
    for_seeds(200, |rng| {
        let (scene, mut config) = (Scene::random(rng, 120), config("robot.safety_margin=0.05"));
        config.robot.footprint = Some(random_footprint(rng, 0.5));
        let planner = scene.planner(&config);
        for _ in 0..20 {
            let (a, yaw) = (scene.random_point(rng), between(rng, -PI, PI));
            let b = a.lerp(scene.random_point(rng), [0.0, 0.02, 0.2][rng.usize(..3)]);
            let ends = [(a, yaw), (b, yaw + between(rng, -3.0, 3.0))];
            if body_clearance(&scene, &config, ends[0], 0.06) > 0.051 {
                let waypoints =
                    ends.map(|(position, yaw)| Waypoint { position, yaw, ..Waypoint::default() }).into();
                let room = swept_clearance(&scene, &config, ends[0], ends[1], 0.2);
                let (passed, refused) = verdicts.get();
                match planner.certify(Path { waypoints, ..Path::default() }) {
                    Ok(plan) => {
                        assert!(room >= 0.05 && room >= plan.min_clearance.min(0.2) - 1e-6);
                        verdicts.set((passed + 1, refused));
                    }
                    Err(failure) => {
                        assert!(room < 0.05 + scene.frame.resolution() / 8.0, "{failure}");
                        verdicts.set((passed, refused + 1));
                    }
                }
            }
        }
    });
    assert!(verdicts.get().0 > 0 && verdicts.get().1 > 0);
}
