//! Places with an approach, the straight before any goal, and dead ends.

use std::f64::consts::{FRAC_PI_2, PI};

use clearway::roads::{Place, Places};
use clearway::{Approach, Config, Failure, Gear, Path, Plan, Planner, Pose, Request, Status};

use crate::arena::{Arena, Flaws, USUAL};
use crate::bodies::{profile, trip};
use crate::scene::{Scene, Successes, between, config, for_seeds};
use crate::sweep::{angle, swept_clearance};

const OPEN: Pose = Pose::at(2.0, 4.0).facing(0.0);

fn approach(gear: Gear, margin: Option<f64>) -> Approach {
    Approach { length: 1.0, gear, speed: Some(0.15), margin }
}

fn docks(pose: Pose, approach: Approach) -> Places {
    Places::new(vec![Place { name: "dock".into(), pose, approach: Some(approach) }]).unwrap()
}

fn with_dock(config: &Config, pose: Pose, approach: Approach) -> Planner {
    let mut planner = Scene::hall(10.0, 7.0).planner(config);
    planner.set_places(docks(pose, approach));
    planner
}

/// The AGV's pose with its nose, or its tail, `gap` metres from the south wall.
fn facing_the_wall(gear: Gear, gap: f64) -> Pose {
    let corners = profile("agv").robot.footprint.unwrap();
    let sign = f64::from(i8::from(gear));
    let overhang = corners.corners().iter().map(|corner| sign * corner.x).fold(0.0, f64::max);
    Pose::at(6.0, overhang + gap).facing(-sign * FRAC_PI_2)
}

/// The metres at the end of `path` that lie on the line through its goal.
fn last_straight(path: &Path) -> f64 {
    let goal = path.waypoints[path.waypoints.len() - 1];
    let (sin, cos) = goal.yaw.sin_cos();
    let on_line = path.waypoints.iter().rev().take_while(|at| {
        let away = at.position - goal.position;
        (away.y * cos - away.x * sin).abs() < 1e-6
    });
    on_line.last().unwrap().remaining
}

#[test]
fn a_dock_is_entered_and_left_along_its_straight_at_its_speed() {
    for (name, gear) in [("agv", Gear::Forward), ("agv", Gear::Reverse), ("cart", Gear::Reverse)] {
        let (config, dock) = (profile(name), facing_the_wall(gear, 0.6));
        let mut planner = with_dock(&config, dock, approach(gear, None));
        let [there, back] = [Request::new(OPEN, dock), Request::new(dock, OPEN)].map(|request| {
            let plan = planner.plan(&request).unwrap();
            crate::oracle::audit(&Scene::hall(10.0, 7.0), &config, &request, &plan);
            plan
        });
        let entering = there.waypoints.iter().filter(|at| at.remaining < 0.999).map(|at| (at, true));
        let leaving = back.waypoints.iter().filter(|at| at.distance < 0.999).map(|at| (at, false));
        for (at, is_entering) in entering.chain(leaving) {
            assert!((at.position.x - 6.0).abs() < 1e-9 && angle(at.yaw, dock.yaw.unwrap()).abs() < 1e-9);
            assert!(at.speed_limit <= 0.15 && (at.direction == gear) == is_entering, "{name}: {at:?}");
        }
    }
}

#[test]
fn the_smaller_margin_holds_on_the_straight_and_nowhere_else() {
    let (config, dock) = (profile("agv"), facing_the_wall(Gear::Forward, 0.04));
    let refusal = with_dock(&config, dock, approach(Gear::Forward, None)).plan(&Request::new(OPEN, dock));
    assert!(matches!(refusal, Err(Failure::ApproachOccupied { .. })), "{refusal:?}");

    let mut planner = with_dock(&config, dock, approach(Gear::Forward, Some(0.03)));
    let plan = planner.plan(&Request::new(OPEN, dock)).unwrap();
    let hall = Scene::hall(10.0, 7.0);
    for step in plan.waypoints.windows(2) {
        let needed = if step[0].remaining <= 1.0 + 1e-9 { 0.03 } else { config.robot.safety_margin };
        let [from, to] = [step[0], step[1]].map(|at| (at.position, at.yaw));
        assert!(swept_clearance(&hall, &config, from, to, 0.5) >= needed);
    }
    assert!(planner.still_safe(&plan));
    assert_eq!(planner.plan(&Request::new(dock, OPEN)).unwrap().escape_length, 0.0);

    let shifted = |plan: &Plan, east: f64, north: f64| {
        let mut path = Path { key_points: Vec::new(), ..Path::clone(plan) };
        path.waypoints.iter_mut().for_each(|at| at.position += nalgebra::Vector2::new(east, north));
        path
    };
    assert!(planner.certify(shifted(&plan, 0.0, 0.0)).is_ok());
    assert!(planner.certify(shifted(&plan, 0.01, 0.0)).is_err());
    assert!(planner.certify(shifted(&plan, 0.0, -0.02)).is_err());
    planner.set_places(Places::default());
    assert!(!planner.still_safe(&plan));
}

#[test]
fn a_round_robot_docks_too_but_not_backwards() {
    let (config, dock) = (config(""), Pose::at(6.0, 0.26).facing(-FRAC_PI_2));
    let mut planner = with_dock(&config, dock, approach(Gear::Forward, Some(0.02)));
    let plan = planner.plan(&Request::new(OPEN, dock)).unwrap();
    assert!(last_straight(&plan) >= 1.0 - 1e-9 && plan.goal_offset == 0.0);
    let back = planner.plan(&Request::new(dock, OPEN)).unwrap();
    assert!(back.waypoints.iter().all(|at| at.distance > 1.0 || (at.position.x - 6.0).abs() < 1e-9));

    let refusal = with_dock(&config, dock, approach(Gear::Reverse, None)).plan(&Request::new(OPEN, dock));
    assert_eq!(refusal, Err(Failure::CannotBackIn { dock: "dock".into() }));
}

#[test]
fn a_robot_on_the_straight_drives_on_in_unless_it_is_off_centre() {
    let dock = facing_the_wall(Gear::Forward, 0.15);
    let mut planner = with_dock(&profile("agv"), dock, approach(Gear::Forward, None));
    let mut length_from = |east: f64, north: f64| {
        let start = Pose::at(dock.position.x + east, dock.position.y + north).facing(-FRAC_PI_2 + 0.02);
        planner.plan(&Request::new(start, dock)).unwrap().length
    };
    assert!((length_from(0.02, 0.5) - 0.5).abs() < 1e-6);
    assert!(length_from(0.09, 0.0) >= 2.0 - 1e-6);
}

#[test]
fn the_agv_docks_with_a_jittery_pose() {
    let (hall, config) = (Scene::hall(10.0, 7.0), profile("agv"));
    let dock = facing_the_wall(Gear::Reverse, 0.15);
    for (start, goal) in [(OPEN, dock), (dock, OPEN)] {
        let flaws = Flaws { jitter: 0.02, ..USUAL };
        let mut arena = Arena::new(&hall, Vec::new()).with(&hall, &config, flaws, start, goal);
        arena.drivers[0].planner.set_places(docks(dock, approach(Gear::Reverse, Some(0.05))));
        let report = arena.trip();
        assert!(report.has_arrived() && report.plans.len() <= 3, "{report:?}");
    }
}

#[test]
fn a_longer_docking_distance_never_gives_less_straight() {
    let successes = Successes::default();
    for_seeds(12, |rng| {
        let post = [between(rng, 4.0, 7.0), between(rng, 1.0, 6.0)];
        let hall = Scene::hall(10.0, 7.0).walls(&[[post[0], post[1], post[0] + 0.4, post[1] + 0.4]]);
        let goal = (between(rng, 6.0, 8.5), between(rng, 1.5, 5.5), between(rng, -PI / 1.5, PI / 1.5));
        for mut config in [config(""), profile("agv"), profile("cart")] {
            let mut most = 0.0_f64;
            for wanted in [0.3, 0.5, 1.0, 1.5, 3.0] {
                config.goal.docking_distance = wanted;
                let outcome = hall.planner(&config).plan(&trip((1.5, 3.5, 0.0), goal));
                let Ok(plan) = successes.count(outcome) else { continue };
                let straight = last_straight(&plan).min(wanted);
                assert!(straight >= most - 0.06, "{straight} after {most}, for {wanted}: {:?}", config.robot);
                most = most.max(straight);
            }
        }
    });
    successes.assert_share(0.8);
}

#[test]
fn a_plan_says_when_its_goal_is_a_dead_end() {
    let square = "robot.footprint=[[0.25,0.22],[0.25,-0.22],[-0.25,-0.22],[-0.25,0.22]]";
    let hall = Scene::hall(12.0, 6.0);
    let is_dead_end = |settings: &str, x: f64| {
        let (config, goal) = (config(settings), (x, 3.0, 0.0));
        let plan = hall.request(&config, &trip((8.0, 3.0, 0.0), goal)).unwrap();
        let back = hall.request(&config, &trip(goal, (8.0, 3.0, PI)));
        assert_eq!(back.err().map(|failure| failure.status()), plan.is_dead_end.then_some(Status::NoPath));
        assert_eq!(plan.notes().iter().any(|note| note.contains("dead end")), plan.is_dead_end);
        plan.is_dead_end
    };
    assert!(is_dead_end(square, 11.62) && !is_dead_end(square, 11.0));
    assert!(!is_dead_end(&format!("{square} robot.allow_reverse=true"), 11.62));
    assert!(is_dead_end("robot.min_turning_radius=1.0", 11.0));
    assert!(!is_dead_end("robot.min_turning_radius=1.0", 10.0));
}

#[test]
fn a_via_point_is_passed_in_the_heading_that_is_given() {
    for config in [config(""), profile("agv"), profile("cart")] {
        let via = Pose::at(6.0, 5.0).facing(FRAC_PI_2);
        let request = Request { via: vec![via], ..trip((2.0, 5.0, 0.0), (12.0, 5.0, 0.0)) };
        let plan = Scene::hall(14.0, 10.0).planner(&config).plan(&request).unwrap();
        let at = plan.waypoints.iter().find(|at| at.distance == plan.via_distances[0]).unwrap();
        assert!(at.position.distance(via.position) < 1e-3 && angle(at.yaw, FRAC_PI_2).abs() < 1e-6);
    }
}

#[test]
fn a_request_through_via_points_succeeds_whenever_its_legs_do_at_some_headings() {
    let successes = Successes::default();
    for_seeds(40, |rng| {
        let mut hall = Scene::hall(9.0, 7.0);
        (0..rng.u8(2..8)).for_each(|_| hall.scribble(rng));
        let (long, wide) = (between(rng, 0.2, 0.6), between(rng, 0.15, 0.3));
        let mut planner = hall.planner(&config(&format!(
            "robot.footprint=[[{long},{wide}],[{long},-{wide}],[-0.2,-{wide}],[-0.2,{wide}]] \
             robot.min_turning_radius={} robot.allow_reverse={} goal.tolerance=0 search.time_limit=600",
            between(rng, 0.4, 1.0),
            rng.bool()
        )));
        let mut pose =
            || Pose::at(between(rng, 1.0, 8.0), between(rng, 1.0, 6.0)).facing(between(rng, -PI, PI));
        let stops = [pose(), pose(), pose(), pose()];
        let legs = stops.windows(2).try_for_each(|leg| {
            let plan = planner.plan(&Request::new(leg[0], leg[1])).ok();
            plan.filter(|plan| plan.escape_length == 0.0).map(drop).ok_or(())
        });
        if successes.count(legs).is_ok() {
            let via = stops[1..3].iter().map(|via| via.position.into()).collect();
            planner.plan(&Request { via, ..Request::new(stops[0], stops[3]) }).unwrap();
        }
    });
    successes.assert_share(0.2);
}

#[test]
fn a_start_that_is_put_on_the_straight_says_so_and_one_deep_in_the_wall_is_refused() {
    let config = profile("agv");
    let half_width = config.robot.footprint.as_ref().unwrap().inner_radius();
    let dock = Pose::at(4.0, half_width + 0.13).facing(0.0);
    let mut planner = with_dock(&config, dock, approach(Gear::Forward, None));
    let mut from = |aside: f64, yaw| {
        planner.plan(&Request::new(Pose::at(3.5, dock.position.y - aside).facing(yaw), OPEN))
    };
    let plan = from(0.05, 0.0).unwrap();
    assert!((plan.start_offset - 0.05).abs() < 1e-9 && plan.notes()[0].contains("the start moved"));
    assert_eq!(from(0.09, -0.14).unwrap_err().status(), Status::StartOccupied);
}

#[test]
fn a_rounded_heading_is_still_the_dock() {
    let dock = facing_the_wall(Gear::Forward, 0.6);
    let mut planner = with_dock(&profile("agv"), dock, approach(Gear::Forward, None));
    assert!(last_straight(&planner.plan(&Request::new(OPEN, dock.facing(-1.57))).unwrap()) > 0.99);
}
