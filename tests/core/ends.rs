//! Awkward starts and goals, and what failures say.

use clearway::{Config, Path, Pose, Request, Source, Status};

use crate::oracle::{clearance, turns};
use crate::scene::{Scene, UNKNOWN, closure, config, request};

fn failure(scene: &Scene, settings: &str, start: (f64, f64), goal: (f64, f64)) -> (Status, String) {
    let failure = scene.plan(&config(settings), start, goal).unwrap_err();
    (failure.status(), failure.to_string())
}

#[test]
fn a_goal_near_or_in_an_obstacle_moves_to_the_nearest_point_with_room() {
    let scene = Scene::hall(6.0, 4.0).walls(&[[4.0, 1.0, 5.0, 3.0]]);
    for (x, offset) in [(3.9, 0.22), (4.1, 0.42), (3.69, 0.01), (3.6, 0.0)] {
        let plan = scene.plan(&Config::default(), (1.0, 1.0), (x, 2.01)).unwrap();
        assert!((plan.goal_offset - offset).abs() < 0.003, "{x} moved {}", plan.goal_offset);
        assert_eq!(plan.notes().is_empty(), offset == 0.0);
    }
    let (status, message) = failure(&scene, "goal.tolerance=0.1", (1.0, 1.0), (3.9, 2.0));
    assert_eq!(status, Status::GoalOccupied);
    assert!(message.contains("has 0.100 m of room and needs 0.320 m") && message.contains("goal.tolerance"));
}

#[test]
fn a_goal_never_moves_across_a_wall() {
    let scene = Scene::hall(6.0, 4.0).walls(&[[4.0, 0.0, 4.05, 4.0], [4.3, 0.0, 6.0, 4.0]]);
    assert_eq!(failure(&scene, "goal.tolerance=1", (1.0, 2.0), (4.1, 2.0)).0, Status::GoalOccupied);
    let divided = Scene::hall(6.0, 4.0).walls(&[[4.0, 0.0, 4.05, 4.0]]);
    assert_eq!(failure(&divided, "goal.tolerance=1", (1.0, 2.0), (4.1, 2.0)).0, Status::NoPath);
}

#[test]
fn a_start_inside_the_margin_is_led_out_without_a_hop() {
    let scene = Scene::hall(8.0, 4.0);
    let plan = scene.plan(&Config::default(), (1.0, 0.25), (7.0, 0.9)).unwrap();
    assert!(plan.escape_length > 0.0 && plan.notes()[0].contains("lead out"));
    assert!(plan.key_points.iter().any(|key| key.source == Source::Escape));
    let rooms: Vec<f64> =
        plan.waypoints.iter().map(|waypoint| clearance(&scene, waypoint.position, 0.32)).collect();
    assert!(rooms.windows(2).all(|pair| pair[1] >= pair[0] - 1e-9));
    assert!(turns(&plan).iter().all(|turn| turn.abs() < 0.1));
}

#[test]
fn a_robot_wedged_in_a_slot_backs_out_along_it() {
    let scene = Scene::hall(6.0, 4.0).walls(&[[0.0, 0.0, 2.0, 1.75], [0.0, 2.25, 2.0, 4.0]]);
    assert!(scene.plan(&Config::default(), (1.0, 2.0), (5.0, 3.0)).unwrap().escape_length > 1.0);
    let (status, message) = failure(&scene, "start.escape_distance=0.5", (1.0, 2.0), (5.0, 3.0));
    assert_eq!(status, Status::StartOccupied);
    assert!(message.contains("the start (1.00, 2.00) has 0.250 m of room and needs 0.320 m"));
    assert_eq!(failure(&scene, "", (1.0, 1.0), (5.0, 3.0)).0, Status::StartOccupied);
}

#[test]
fn the_search_for_a_way_out_of_a_wide_zone_can_be_cancelled() {
    let mut planner = Scene::hall(10.0, 10.0).planner(&Config::default());
    planner.set_closures(&[closure([2.0, 2.0, 8.0, 8.0], None)]);
    let request = request((5.0, 5.0), (1.0, 1.0));
    assert_eq!(planner.plan(&request).unwrap_err().status(), Status::StartOccupied);
    request.cancel.cancel();
    assert_eq!(planner.plan(&request).unwrap_err().status(), Status::Cancelled);
}

#[test]
fn ends_in_one_cell_or_on_one_point_work() {
    let (scene, config) = (Scene::hall(3.0, 3.0), Config::default());
    assert_eq!(scene.plan(&config, (1.01, 1.01), (1.03, 1.02)).unwrap().waypoints.len(), 2);
    let turn = Request::new(Pose::at(1.0, 1.0).facing(0.0), Pose::at(1.0, 1.0).facing(2.0));
    let plan = scene.request(&config, &turn).unwrap();
    assert_eq!((plan.length, plan.waypoints.len(), plan.waypoints[0].turn_in_place), (0.0, 1, true));
}

#[test]
fn unknown_space_is_named_when_it_is_what_blocks() {
    let scene = Scene::hall(8.0, 3.0).rect(UNKNOWN, [3.0, 0.0, 5.0, 3.0]);
    for (goal, expected) in [((7.0, 1.5), Status::NoPath), ((4.0, 1.5), Status::GoalOccupied)] {
        let (status, message) = failure(&scene, "", (1.0, 1.5), goal);
        assert!(status == expected && message.contains("map.allow_unknown"), "{message}");
        assert!(scene.plan(&config("map.allow_unknown=true"), (1.0, 1.5), goal).is_ok());
    }
    let (_, message) = failure(&scene.walls(&[[4.0, 0.0, 4.1, 3.0]]), "", (1.0, 1.5), (7.0, 1.5));
    assert!(!message.contains("unknown") && message.contains("a wall blocks the way at (4.0"), "{message}");
}

#[test]
fn unknown_cells_under_the_robot_are_free_for_that_plan_only() {
    let scene = Scene::hall(6.0, 3.0).paint(UNKNOWN, |x, y| (x - 3.0).hypot(y - 1.5) < 0.2);
    let mut planner = scene.planner(&Config::default());
    let from = |x| Request::new(Pose::at(x, 1.5), Pose::at(5.0, 1.5));
    assert!((planner.plan(&from(3.0)).unwrap().length - 2.0).abs() < 1e-9);
    assert!(planner.plan(&from(1.0)).unwrap().length > 4.1);
}

#[test]
fn what_is_certified_does_not_depend_on_the_request_before() {
    let scene = Scene::hall(6.0, 3.0).paint(UNKNOWN, |x, y| (x - 3.0).hypot(y - 1.5) < 0.2);
    let from = |x| Request::new(Pose::at(x, 1.5), Pose::at(5.0, 1.5));
    let across = Scene::hall(6.0, 3.0).request(&Config::default(), &from(1.0)).unwrap();
    let mut planner = scene.planner(&Config::default());
    let refusal = Err(planner.certify(Path::clone(&across)).unwrap_err());

    let plan = planner.plan(&from(3.0)).unwrap();
    assert_eq!(planner.certify(Path::clone(&across)), refusal);
    planner.replan(&from(3.0), &plan).unwrap();
    assert_eq!(planner.certify(Path::clone(&across)), refusal);
    assert!(planner.still_safe(&plan));
    assert_eq!(planner.certify(Path::clone(&across)), refusal);
    assert!(planner.guarded(|planner| assert!(planner.plan(&from(3.0)).is_err())).is_err());
    assert_eq!(planner.certify(Path::clone(&across)), refusal);
}

#[test]
fn ends_off_the_map_are_named() {
    let scene = Scene::hall(3.0, 3.0);
    assert_eq!(failure(&scene, "", (-1.0, 1.0), (1.0, 1.0)).0, Status::StartOutsideMap);
    for x in [3.01, 1e300, f64::NAN, f64::NEG_INFINITY] {
        assert_eq!(failure(&scene, "", (1.0, 1.0), (x, 1.0)).0, Status::GoalOutsideMap);
        assert_eq!(failure(&scene, "", (x, 1.0), (1.0, 1.0)).0, Status::StartOutsideMap);
    }
    let request =
        Request { via: vec![Pose::at(9.0, 1.0)], ..Request::new(Pose::at(1.0, 1.0), Pose::at(2.0, 2.0)) };
    assert!(scene.request(&Config::default(), &request).unwrap_err().to_string().starts_with("via point 1"));
}
