//! Room, key points, smoothness, via points and docking.

use std::f64::consts::{FRAC_PI_2, PI};

use clearway::map::Cell;
use clearway::{Config, Failure, Path, Pose, Request, Source};

use crate::oracle::{clearance, sampled_clearance, turning, turns};
use crate::scene::{Scene, Successes, WALL, between, config, for_seeds, request};

fn corner() -> Scene {
    Scene::hall(10.0, 10.0).walls(&[[0.0, 3.0, 7.0, 10.0]])
}

fn sharpest(path: &Path) -> f64 {
    turns(path).iter().fold(0.0, |most, turn| turn.abs().max(most))
}

#[test]
fn comfort_is_kept_where_there_is_space() {
    let plan = corner().plan(&Config::default(), (1.5, 1.5), (8.5, 8.5)).unwrap();
    assert!((0.81..0.9).contains(&plan.min_clearance), "{}", plan.min_clearance);
    assert!(plan.key_points.len() <= 4 && sharpest(&plan) < 0.1);
}

#[test]
fn without_comfort_the_path_is_as_short_as_can_be() {
    let plan = corner().plan(&config("path.comfort_margin=0"), (1.5, 1.5), (8.5, 8.5)).unwrap();
    let (to_corner, radius) = (5.5_f64.hypot(1.5), 0.32_f64);
    let arc = FRAC_PI_2 - 2.0 * 1.5_f64.atan2(5.5) + 2.0 * (radius / to_corner).asin();
    let shortest = 2.0 * (to_corner.powi(2) - radius.powi(2)).sqrt() + radius * arc;
    assert!((0.0..0.02).contains(&(plan.length - shortest)), "{} against {shortest}", plan.length);
}

#[test]
fn an_aisle_is_driven_down_its_middle() {
    for width in [0.7, 0.75, 1.0, 1.25] {
        let scene = Scene::hall(14.0, 6.0).walls(&[[3.0, 0.0, 11.0, 2.0], [3.0, 2.0 + width, 11.0, 6.0]]);
        let plan = scene.plan(&Config::default(), (1.2, 4.5), (12.8, 1.0)).unwrap();
        for waypoint in plan.waypoints.iter().filter(|waypoint| (4.0..10.0).contains(&waypoint.position.x)) {
            let off = (waypoint.position.y - 2.0 - width / 2.0).abs();
            assert!(off < 0.03, "{off} m off the middle of {width} m at {}", waypoint.position);
            assert!((waypoint.free_left + waypoint.free_right - (width - 0.64)).abs() < 0.06);
        }
    }
}

#[test]
fn the_wider_door_wins_when_it_costs_little_more() {
    let crossing = |wide_from: f64, settings| {
        let walls = [[5.0, 0.0, 5.6, 1.65], [5.0, 2.35, 5.6, wide_from], [5.0, wide_from + 2.0, 5.6, 14.0]];
        let plan =
            Scene::hall(10.0, 14.0).walls(&walls).plan(&config(settings), (1.0, 2.0), (9.0, 2.0)).unwrap();
        plan.waypoints.iter().find(|waypoint| waypoint.position.x > 5.3).unwrap().position.y
    };
    for settings in ["", "search.algorithm=astar"] {
        assert!(crossing(3.0, settings) > 3.0);
        assert!(crossing(11.0, settings) < 2.35);
    }
    assert!(crossing(3.0, "path.comfort_margin=0") < 2.35);
}

#[test]
fn a_u_bend_is_never_cut_across_whatever_the_tolerance() {
    for_seeds(40, |rng| {
        let (lane, thickness) = (between(rng, 0.8, 2.5), between(rng, 0.05, 1.0));
        let scene =
            Scene::hall(6.0 + lane, 2.0 * lane + thickness).rect(WALL, [0.0, lane, 6.0, lane + thickness]);
        let config = config(&format!("path.tolerance={}", [0.0, 0.3, 10.0][rng.usize(..3)]));
        let plan = scene.plan(&config, (1.5, lane / 2.0), (1.5, 1.5 * lane + thickness)).unwrap();
        let wanted = (lane / 2.0).min(0.82) - 0.1;
        for pair in plan.key_points.windows(2) {
            assert!(
                sampled_clearance(&scene, pair[0].position, pair[1].position, 0.02, 1.0) >= wanted.max(0.32)
            );
        }
        assert!(
            plan.min_clearance >= wanted && plan.fallbacks.is_empty(),
            "{} of {wanted}",
            plan.min_clearance
        );
        assert!(turning(&plan) < PI + 0.6 && sharpest(&plan) < 0.2, "{} {}", turning(&plan), sharpest(&plan));
    });
}

#[test]
fn noisy_walls_leave_no_wiggle() {
    for_seeds(40, |rng| {
        let (half, (sin, cos)) = (between(rng, 0.55, 1.2), between(rng, 0.0, FRAC_PI_2).sin_cos());
        let dents = std::cell::RefCell::new(rng.fork());
        let scene = Scene::hall(14.0, 14.0).paint(WALL, |x, y| {
            ((y - 7.0) * cos - (x - 7.0) * sin).abs() > half - 0.1 * dents.borrow_mut().f64().powi(4)
        });
        let [start, goal] = [-5.5, 5.5].map(|along| (7.0 + along * cos, 7.0 + along * sin));
        let plan = scene.plan(&Config::default(), start, goal).unwrap();
        assert!(turning(&plan) < 0.5 && plan.length < 11.03, "{} rad in {} m", turning(&plan), plan.length);
    });
}

#[test]
fn curvature_is_continuous_and_steps_are_even() {
    let plan = corner().plan(&config("path.spacing=0.005"), (1.5, 1.5), (8.5, 8.5)).unwrap();
    let step = plan.waypoints[1].distance;
    for (pair, turn) in plan.waypoints.windows(2).zip(turns(&plan)) {
        assert!((pair[1].curvature - pair[0].curvature).abs() < 0.02);
        assert!((pair[1].distance - pair[0].distance - step).abs() < 0.005 * step);
        assert!((turn / step - pair[1].curvature).abs() < 0.01);
    }
}

#[test]
fn key_points_name_their_source() {
    let plan = corner().plan(&config("path.comfort_margin=0"), (1.5, 1.5), (8.5, 8.5)).unwrap();
    let sources: Vec<Source> = plan.key_points.iter().map(|key| key.source).collect();
    assert!(
        matches!(sources[..], [Source::Start, .., Source::Approach | Source::Turn, Source::Goal]),
        "{sources:?}"
    );
}

#[test]
fn via_points_are_passed_without_stopping() {
    let via = vec![Pose::at(4.0, 7.0), Pose::at(6.0, 3.0), Pose::at(8.0, 8.0)];
    let request = Request { via, ..Request::new(Pose::at(2.0, 2.0), Pose::at(10.0, 2.0)) };
    let plan = Scene::hall(12.0, 10.0).request(&Config::default(), &request).unwrap();
    assert_eq!(plan.key_points.iter().filter(|key| key.source == Source::Via).count(), 3);
    assert!(plan.waypoints.iter().all(|waypoint| waypoint.speed_limit >= 0.2 && !waypoint.turn_in_place));
}

#[test]
fn a_dead_end_via_point_is_a_flagged_turn_on_the_spot() {
    let request =
        Request { via: vec![Pose::at(5.0, 0.35)], ..Request::new(Pose::at(1.0, 0.35), Pose::at(2.0, 0.35)) };
    let plan = Scene::hall(6.0, 0.7).request(&Config::default(), &request).unwrap();
    let stops: Vec<_> = plan.waypoints.iter().filter(|waypoint| waypoint.turn_in_place).collect();
    assert!(matches!(stops[..], [stop] if stop.speed_limit == 0.05 && (stop.yaw.abs() - PI).abs() < 0.01));
}

#[test]
fn docking_ends_straight_along_the_heading() {
    for yaw in [0.0, 0.5, -1.0, FRAC_PI_2] {
        let request = Request::new(Pose::at(2.0, 5.0), Pose::at(9.0, 5.0).facing(yaw));
        let plan = Scene::hall(12.0, 10.0).request(&Config::default(), &request).unwrap();
        let mut last = plan.waypoints.iter().filter(|waypoint| waypoint.remaining < 0.55);
        assert!(last.all(|waypoint| (waypoint.yaw - yaw).abs() < 1e-6 && !waypoint.turn_in_place), "{yaw}");
    }
}

#[test]
fn replanning_near_the_goal_never_orbits() {
    let scene = Scene::hall(10.0, 10.0);
    for_seeds(200, |rng| {
        let start = Pose::at(between(rng, 4.0, 6.0), between(rng, 4.0, 6.0));
        let request = Request::new(start, Pose::at(5.0, 5.0).facing(between(rng, -PI, PI)));
        let plan = scene.request(&Config::default(), &request).unwrap();
        assert!(plan.length <= 1.35 * start.position.distance(request.goal.position) && turning(&plan) < 2.2);
    });
    let backwards = Request::new(Pose::at(2.0, 5.0), Pose::at(8.0, 5.0).facing(PI));
    let plan = scene.request(&Config::default(), &backwards).unwrap();
    assert!((plan.length - 6.0).abs() < 1e-9 && plan.waypoints.last().unwrap().turn_in_place);
}

#[test]
fn a_turning_radius_is_respected_or_the_plan_fails_and_says_where() {
    let config = config("robot.min_turning_radius=1.5 search.time_limit=600");
    assert!(sharpest(&corner().plan(&config, (1.5, 1.5), (8.5, 8.5)).unwrap()) <= 0.05 / 1.5);
    let hairpin = Scene::hall(7.0, 2.1).walls(&[[0.0, 1.0, 6.0, 1.1]]);
    let failure = hairpin.plan(&config, (1.0, 0.5), (1.0, 1.6)).unwrap_err();
    assert!(
        matches!(failure, Failure::CannotManoeuvre { at, .. } if at.x > 4.0 && clearance(&hairpin, at, 1.0) > 0.3)
    );
}

/// Whether `path` comes back to within 0.2 m of where it was over 0.45 m before.
fn has_a_spur(path: &Path) -> bool {
    path.waypoints.iter().enumerate().any(|(index, at)| {
        let mut later = path.waypoints[index..].iter().filter(|later| later.distance > at.distance + 0.45);
        later.any(|later| later.position.distance(at.position) < 0.2)
    })
}

/// Whether `path` moves away from its goal in its last half metre.
fn has_a_hook(path: &Path) -> bool {
    let goal = path.waypoints.last().unwrap().position;
    let mut last_steps = path
        .waypoints
        .windows(2)
        .filter(|pair| pair[0].remaining < 0.5 && pair[0].distance >= path.escape_length);
    last_steps.any(|pair| pair[1].position.distance(goal) > pair[0].position.distance(goal))
}

#[test]
fn paths_in_clutter_have_no_spur_and_no_hook() {
    let (config, planned) = (config("robot.safety_margin=0"), Successes::default());
    for_seeds(20, |rng| {
        let mut scene = Scene::hall(8.0, 8.0);
        for _ in 0..90 {
            let (post, size) = (Cell::new(rng.i32(0..160), rng.i32(0..160)), rng.i32(1..4));
            (0..size * size).for_each(|index| scene.set(post.offset(index % size, index / size), WALL));
        }
        let mut planner = scene.planner(&config);
        for _ in 0..50 {
            let [start, goal] = [(); 2].map(|()| scene.random_point(rng)).map(|at| (at.x, at.y));
            if let Ok(plan) = planned.count(planner.plan(&request(start, goal))) {
                assert!(!has_a_spur(&plan) && !has_a_hook(&plan), "{start:?} {goal:?}");
            }
        }
    });
    planned.assert_share(0.7);
}

#[test]
fn a_path_curves_straight_in_to_a_goal_beside_a_post() {
    let posts = Scene::hall(8.0, 6.0).walls(&[[3.2, 1.2, 3.4, 1.4], [6.2, 2.8, 6.4, 3.0]]);
    let plan = posts.plan(&config(""), (2.22, 1.46), (6.4, 2.4)).unwrap();
    assert!(plan.waypoints.iter().all(|at| at.position.x <= 6.4) && plan.length < 4.6, "{}", plan.length);
}
