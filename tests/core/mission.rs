//! Steady replanning, missions in a changing world, and progress along a path.

use clearway::{
    Cancel, Config, Failure, Mission, Panic, Path, Planner, Point, Pose, Progress, Request, Status, Update,
    Waypoint,
};

use crate::oracle::audit;
use crate::promise::random_config;
use crate::scene::{Scene, Successes, UNKNOWN, between, closure, config, for_seeds, request, scan};

fn pillar() -> Scene {
    Scene::hall(10.0, 8.0).walls(&[[4.5, 3.5, 5.5, 4.5]])
}

fn passes_above(path: &Path) -> bool {
    path.waypoints.iter().find(|waypoint| waypoint.position.x > 5.0).unwrap().position.y > 4.0
}

fn update(mission: &mut Mission, planner: &mut Planner, (x, y): (f64, f64), now: f64) -> Update {
    mission.update(planner, Pose::at(x, y), now, &Cancel::default())
}

fn planned(update: Update) -> Path {
    if let Update::Planned(plan) = update { Path::clone(&plan) } else { panic!("{update:?}") }
}

#[test]
fn noisy_replans_round_a_pillar_keep_their_side_until_it_is_shut() {
    for_seeds(6, |rng| {
        let settings = ["", "path.comfort_margin=0", "search.algorithm=astar"][rng.usize(..3)];
        let mut planner = pillar().planner(&config(settings));
        let mut noisy =
            || request((1.0 + between(rng, -0.02, 0.02), 4.0 + between(rng, -0.02, 0.02)), (9.0, 4.0));
        let mut plan = planner.plan(&noisy()).unwrap();
        let side = passes_above(&plan);
        for _ in 0..50 {
            plan = planner.replan(&noisy(), &plan).unwrap();
            assert!(passes_above(&plan) == side && plan.length < 8.6);
        }
        // Something that only touches the path is no reason to change sides.
        let (near, far) = if side { (4.7, 8.0) } else { (3.3, 0.0) };
        planner.set_closures(&[closure([4.9, 4.0, 5.1, near], None)]);
        assert_eq!(passes_above(&planner.replan(&noisy(), &plan).unwrap()), side);
        planner.set_closures(&[closure([4.9, 4.0, 5.1, far], None)]);
        assert_ne!(passes_above(&planner.replan(&noisy(), &plan).unwrap()), side);
    });
}

#[test]
fn a_replan_after_any_change_is_sound_and_never_much_worse() {
    let (firsts, plans) = (Successes::default(), Successes::default());
    for_seeds(80, |rng| {
        let (mut scene, config) = (Scene::random(rng, 160), random_config(rng));
        let mut planner = scene.planner(&config);
        let [start, goal] = [(); 2].map(|()| Pose { position: scene.random_point(rng), yaw: None });
        let via = (0..rng.u8(..2)).map(|_| scene.random_point(rng).into()).collect();
        let mut request = Request { via, ..Request::new(start, goal) };
        let Ok(previous) = firsts.count(planner.plan(&request)) else { return };
        (0..3).for_each(|_| scene.scribble(rng));
        planner.set_map(scene.grid()).unwrap();
        request.start.position = previous.waypoints[rng.usize(..previous.waypoints.len())].position;
        match (plans.count(planner.replan(&request, &previous)), planner.plan(&request)) {
            (Ok(steady), Ok(fresh)) => {
                audit(&scene, &config, &request, &steady);
                assert!(steady.length <= 2.0 * fresh.length + 2.0);
            }
            (steady, fresh) => assert_eq!(steady, fresh),
        }
    });
    firsts.assert_share(0.5);
    plans.assert_share(0.5);
}

#[test]
fn a_previous_path_that_is_empty_or_off_the_map_gives_a_fresh_plan() {
    let request = request((1.0, 3.9), (9.0, 3.9));
    for settings in ["", "search.algorithm=roadmap"] {
        let mut planner = pillar().planner(&config(settings));
        let fresh = planner.plan(&request).unwrap();
        for xs in [&[][..], &[1.0], &[f64::NAN, f64::NAN], &[1.0, 1e300, 9.0], &[-1e12, f64::INFINITY]] {
            let at = |&x| Waypoint { position: Point::new(x, 3.9), ..Waypoint::default() };
            let previous = Path { waypoints: xs.iter().map(at).collect(), ..Path::default() };
            let plan = planner.replan(&request, &previous).unwrap();
            assert!((plan.length - fresh.length).abs() < 1.0, "{xs:?}");
        }
    }
}

#[test]
fn a_robot_that_stands_on_unknown_cells_keeps_its_plan() {
    let scene = pillar().paint(UNKNOWN, |x, y| (x - 1.0).hypot(y - 4.0) < 0.2);
    let (mut planner, mut mission) =
        (scene.planner(&Config::default()), Mission::new(Pose::at(9.0, 4.0), Vec::new()));
    planned(update(&mut mission, &mut planner, (1.0, 4.0), 0.0));
    for second in 1..4 {
        planner.plan(&request((1.0, 4.0), (2.0, 7.0))).unwrap();
        assert_eq!(update(&mut mission, &mut planner, (1.0, 4.0), second.into()), Update::Unchanged);
    }
}

#[test]
fn a_moving_robot_gets_room_to_brake_before_it_turns_back() {
    for body in ["", "robot.footprint=[[0.3,0.2],[-0.3,0.2],[-0.3,-0.2],[0.3,-0.2]]"] {
        let (scene, config) = (Scene::hall(16.0, 5.0).walls(&[[2.0, 2.0, 14.0, 3.0]]), config(body));
        for speed in [0.0, 0.6, 1.5] {
            let (mut planner, mut mission) =
                (scene.planner(&config), Mission::new(Pose::at(15.0, 1.0), Vec::new()));
            let mut update = |planner: &mut Planner, now: f64| {
                mission.update(planner, Pose::at(3.0 + speed * now, 1.0).facing(0.0), now, &Cancel::default())
            };
            (0..10).for_each(|tick| drop(update(&mut planner, f64::from(tick) / 10.0)));
            planner.set_closures(&[closure([10.0, 0.0, 11.0, 2.0], None)]);
            assert_eq!(update(&mut planner, 1.0), Update::Withdrawn);
            let plan = planned(update(&mut planner, 1.0));
            audit(&scene, &config, &Request::new(Pose::at(3.0 + speed, 1.0), Pose::at(15.0, 1.0)), &plan);
            assert!(plan.waypoints[0].speed_limit >= speed && passes_through_the_top(&plan));
            assert_eq!(plan.waypoints[..2].iter().any(|at| at.turn_in_place), speed == 0.0);
        }
    }
}

fn passes_through_the_top(path: &Path) -> bool {
    path.waypoints.iter().any(|at| at.position.y > 3.0)
}

#[test]
fn a_mission_replans_with_cause_and_only_then() {
    let mut planner = pillar().planner(&Config::default());
    let mut mission = Mission::new(Pose::at(9.0, 4.0), Vec::new());
    let side = passes_above(&planned(update(&mut mission, &mut planner, (1.0, 4.0), 0.0)));
    planner.set_closures(&[closure([0.0, 7.5, 0.5, 8.0], None)]);
    assert_eq!(update(&mut mission, &mut planner, (1.1, 4.05), 2.0), Update::Unchanged);

    planner.set_closures(&[closure([4.9, 4.0, 5.1, if side { 8.0 } else { 0.0 }], None)]);
    assert_eq!(update(&mut mission, &mut planner, (1.1, 4.0), 2.1), Update::Withdrawn);
    assert!(mission.plan().is_none());
    assert_ne!(passes_above(&planned(update(&mut mission, &mut planner, (1.1, 4.0), 2.1))), side);
    planner.set_closures(&[]);
    assert_eq!(update(&mut mission, &mut planner, (1.1, 4.0), 4.0), Update::Unchanged);

    assert_eq!(planned(update(&mut mission, &mut planner, (1.0, 6.0), 4.1)).waypoints[0].position.y, 6.0);
    planner.set_config(config("robot.max_speed=0.3")).unwrap();
    assert_eq!(planned(update(&mut mission, &mut planner, (1.0, 6.0), 4.2)).waypoints[0].speed_limit, 0.3);
}

#[test]
fn a_panic_costs_one_request_and_no_layer() {
    let (mut planner, request) = (pillar().planner(&Config::default()), request((1.0, 4.0), (9.0, 4.0)));
    planner.set_closures(&[closure([4.9, 4.0, 5.1, 8.0], None)]);
    let before = planner.plan(&request).unwrap();
    let panic = planner.guarded(|planner| planner.plan(&request).unwrap().waypoints[usize::MAX]).unwrap_err();
    assert!(panic.to_string().contains("index out of bounds"));
    assert_eq!(planner.guarded(|planner| planner.plan(&request)), Ok(Ok(before)));

    let shut = planner.guarded(|planner| {
        planner.set_closures(&[closure([4.9, 0.0, 5.1, 8.0], None)]);
        panic!("after a change")
    });
    assert_eq!(shut, Err::<(), _>(Panic("after a change".into())));
    assert_eq!(planner.plan(&request).unwrap_err().status(), Status::NoPath);
}

#[test]
fn a_clearly_better_route_is_taken_when_it_opens() {
    let mut planner = Scene::hall(10.0, 10.0).planner(&Config::default());
    planner.set_closures(&[closure([5.0, 0.0, 5.2, 8.0], None)]);
    let mut mission = Mission::new(Pose::at(9.0, 2.0), Vec::new());
    assert!(planned(update(&mut mission, &mut planner, (1.0, 2.0), 0.0)).length > 14.0);
    planner.set_closures(&[]);
    assert!(planned(update(&mut mission, &mut planner, (1.0, 2.0), 1.0)).length < 8.1);
}

#[test]
fn a_blocked_mission_resumes_in_time_or_fails_with_the_reason() {
    let (mut planner, wall) = (pillar().planner(&Config::default()), [closure([7.0, 0.0, 7.1, 8.0], None)]);
    let mut mission = Mission::new(Pose::at(9.0, 4.0), Vec::new());
    let mut at = |planner: &mut Planner, now| update(&mut mission, planner, (1.0, 4.0), now);
    planned(at(&mut planner, 0.0));
    planner.set_closures(&wall);
    assert_eq!(at(&mut planner, 1.0), Update::Withdrawn);
    assert!(matches!(at(&mut planner, 1.0), Update::Blocked(Failure::NoPath { .. })));
    assert_eq!(at(&mut planner, 30.0), Update::Unchanged);
    planner.set_closures(&[]);
    planned(at(&mut planner, 30.1));
    planner.set_closures(&wall);
    assert_eq!(at(&mut planner, 40.0), Update::Withdrawn);
    assert!(matches!(at(&mut planner, 40.0), Update::Blocked(_)));
    assert!(matches!(at(&mut planner, 70.5), Update::Failed(Failure::NoPath { .. })));

    let mut hopeless = Mission::new(Pose::at(19.0, 4.0), Vec::new());
    assert!(matches!(
        update(&mut hopeless, &mut planner, (1.0, 4.0), 0.0),
        Update::Failed(Failure::OutsideMap { .. })
    ));
}

#[test]
fn obstacles_that_shut_a_way_outlive_their_time_and_others_do_not() {
    // Three aisles between two shelves; the robot has seen that two are shut, and a box in a corner.
    let map = Scene::hall(12.0, 12.0).walls(&[[3.0, 1.5, 9.0, 2.0], [3.0, 3.5, 9.0, 10.0]]);
    let truth = map.clone().walls(&[[6.0, 0.0, 6.2, 3.5], [11.0, 11.0, 11.3, 11.3]]);
    let mut planner = map.planner(&config("replan.progress_timeout=100"));
    for sensor in [Point::new(4.5, 0.75), Point::new(4.5, 2.75), Point::new(10.0, 11.0)] {
        planner.observe(&scan(&truth, sensor), 0.0);
    }
    let corner = clearway::map::Cell::new(220, 222);
    assert_eq!(planner.map().cell_clearance(corner), 0.0);
    let mut mission = Mission::new(Pose::at(11.0, 1.0), Vec::new());
    assert!(planned(update(&mut mission, &mut planner, (1.0, 1.0), 0.0)).length > 20.0);
    for second in 1..60 {
        assert_eq!(update(&mut mission, &mut planner, (1.0, 1.0), second.into()), Update::Unchanged);
    }
    assert!(planner.map().cell_clearance(corner) > 0.5);
    planner.expire_obstacles(63.0);
    assert!(!planner.has_obstacles());
}

#[test]
fn a_way_that_a_scanned_obstacle_shuts_is_reported_with_its_place() {
    let map = Scene::hall(8.0, 1.2);
    let (mut planner, mut mission) =
        (map.planner(&Config::default()), Mission::new(Pose::at(7.0, 0.6), Vec::new()));
    planned(update(&mut mission, &mut planner, (1.0, 0.6), 0.0));
    planner.observe(&scan(&map.walls(&[[4.0, 0.4, 4.4, 0.8]]), Point::new(1.0, 0.6)), 0.0);
    assert_eq!(update(&mut mission, &mut planner, (1.0, 0.6), 1.0), Update::Withdrawn);
    let blocked = update(&mut mission, &mut planner, (1.0, 0.6), 1.0);
    assert!(
        matches!(&blocked, Update::Blocked(failure) if failure.blockage().is_some_and(|it| it.by.kind() == "obstacle" && (it.at.x - 4.0).abs() < 0.2)),
        "{blocked:?}"
    );
}

#[test]
fn a_goal_ends_when_the_robot_stands_or_shuttles_but_not_when_it_drives_back_a_long_way() {
    let shuttling: fn(f64) -> f64 = |now| 2.0 + (now / 2.0 % 6.0 - 3.0).abs();
    let cases =
        [(shuttling, Some(45..90)), (|_| 2.0, Some(45..47)), (|now| 51.0 - (now / 2.0 - 50.0).abs(), None)];
    for (place, expected) in cases {
        let mut planner = Scene::hall(60.0, 2.0).planner(&Config::default());
        let mut mission = Mission::new(Pose::at(58.0, 1.0), Vec::new());
        let ended = (0..400).find(|&half| {
            let now = f64::from(half) / 2.0;
            let update = update(&mut mission, &mut planner, (place(now), 1.0), now);
            matches!(update, Update::Failed(why) if why.to_string().contains("replan.progress_timeout"))
        });
        assert_eq!(ended.is_some(), expected.is_some());
        assert!(ended.zip(expected).is_none_or(|(half, seconds)| seconds.contains(&(half / 2))), "{ended:?}");
    }
}

#[test]
fn arrival_is_reported_and_distinctly_so_at_a_moved_goal() {
    let mut planner = pillar().planner(&Config::default());
    let mut mission = Mission::new(Pose::at(4.4, 4.0), Vec::new());
    planned(update(&mut mission, &mut planner, (3.0, 4.0), 0.0));
    assert_eq!(update(&mut mission, &mut planner, (4.0, 4.0), 1.0), Update::Unchanged);
    assert_eq!(update(&mut mission, &mut planner, (4.05, 4.0), 2.0), Update::Unchanged);
    let stopped_short = update(&mut mission, &mut planner, (4.05, 4.0), 4.0);
    assert!(matches!(stopped_short, Update::Arrived { goal_offset } if goal_offset > 0.2));

    let mut mission = Mission::new(Pose::at(2.0, 2.0).facing(1.0), Vec::new());
    let mut facing =
        |yaw, now| mission.update(&mut planner, Pose::at(2.0, 2.01).facing(yaw), now, &Cancel::default());
    planned(facing(0.0, 0.0));
    assert_eq!(
        [facing(0.0, 5.0), facing(0.99, 6.0)],
        [Update::Unchanged, Update::Arrived { goal_offset: 0.0 }]
    );
}

#[test]
fn a_round_trip_passes_its_via_point_before_it_arrives() {
    let mut planner = Scene::hall(8.0, 0.7).planner(&Config::default());
    let mut mission = Mission::new(Pose::at(1.0, 0.35), vec![Pose::at(6.0, 0.35)]);
    let plan = planned(update(&mut mission, &mut planner, (1.0, 0.35), 0.0));
    for waypoint in &plan.waypoints[..plan.waypoints.len() - 1] {
        assert_eq!(
            update(&mut mission, &mut planner, (waypoint.position.x, 0.35), waypoint.time),
            Update::Unchanged
        );
        assert!((mission.progress().unwrap().distance() - waypoint.distance).abs() < 0.11);
    }
    assert!(matches!(update(&mut mission, &mut planner, (1.0, 0.35), plan.duration), Update::Arrived { .. }));
}

#[test]
fn progress_stays_on_its_side_of_a_hairpin_and_survives_a_jump() {
    let scene = Scene::hall(9.0, 0.65).walls(&[[0.0, 0.3, 8.0, 0.35]]);
    let plan = scene
        .plan(
            &config("robot.radius=0.1 robot.safety_margin=0 path.narrow_margin=0 goal.approach_distance=1"),
            (1.0, 0.15),
            (1.0, 0.5),
        )
        .unwrap();
    let mut progress = Progress::new(&plan);
    for step in 0..50 {
        // Nearer the way back than the way out.
        progress.advance(&plan, Point::new(1.0 + 0.1 * f64::from(step), 0.35));
        assert!((progress.distance() - 0.1 * f64::from(step)).abs() < 0.05);
    }
    assert!(progress.speed_limit(&plan, 0.0) > 0.5 && progress.speed_limit(&plan, 10.0) < 0.5);
    progress.advance(&plan, Point::new(1.5, 0.5));
    progress.advance(&plan, Point::new(1.45, 0.5));
    assert!(progress.remaining(&plan) < 0.5 && progress.speed_limit(&plan, 0.3) == 0.2, "{progress:?}");
}
