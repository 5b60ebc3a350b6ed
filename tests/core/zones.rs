//! Keep-out masks, closures, graded costs and slow zones.

use clearway::map::{Closure, Frame, SpeedMask};
use clearway::{Config, Planner, Point, Request, Status};

use crate::oracle::{clearance, turning};
use crate::scene::{Scene, WALL, between, closure, config, for_seeds, request};

#[test]
fn a_mask_of_any_geometry_gets_the_full_margin() {
    for_seeds(40, |rng| {
        let origin = Point::new(between(rng, 3.0, 4.0), between(rng, 1.0, 2.0));
        let frame =
            Frame::new(30, 30, [0.02, 0.05, 0.13][rng.usize(..3)], origin, between(rng, -0.5, 0.5)).unwrap();
        let mut mask = Scene::on(frame);
        (0..6).for_each(|_| mask.scribble(rng));
        let mut planner = Scene::hall(11.0, 9.0).planner(&config("path.comfort_margin=0"));
        planner.set_keepout(Some(mask.grid()));
        let plan = planner.plan(&request((0.6, 2.2), (10.4, 2.4))).unwrap();
        let forbidden = mask.cells().zip(&mask.data).filter(|(_, value)| **value == WALL);
        for (cell, _) in forbidden {
            for at in plan.waypoints.iter().map(|waypoint| frame.to_grid(waypoint.position) - cell.centre()) {
                let gap = (at.x.abs() - 0.5).max(0.0).hypot((at.y.abs() - 0.5).max(0.0));
                assert!(gap * frame.resolution() >= 0.32);
            }
        }
    });
}

#[test]
fn an_aligned_mask_equals_the_same_walls() {
    for_seeds(10, |rng| {
        let mut walls = Scene::random(rng, 100);
        walls.data.iter_mut().for_each(|value| *value = (*value).max(0));
        let mut masked = Scene::on(walls.frame).planner(&Config::default());
        masked.set_keepout(Some(walls.grid()));
        let built = walls.planner(&Config::default());
        assert!(
            walls.cells().all(|cell| masked.map().cell_clearance(cell) == built.map().cell_clearance(cell))
        );
    });
}

#[test]
fn a_closure_of_any_shape_gets_the_full_margin() {
    for_seeds(60, |rng| {
        let polygon: Vec<_> =
            (0..rng.u8(3..8)).map(|_| Point::new(between(rng, 2.0, 6.0), between(rng, 1.0, 5.0))).collect();
        let mut planner = Scene::hall(8.0, 6.0).planner(&config("path.comfort_margin=0"));
        planner.set_closures(&[Closure { polygon: polygon.clone(), ..closure([0.0; 4], None) }]);
        let plan = planner.plan(&request((0.6, 3.0), (7.4, 3.0))).unwrap();
        for (a, b) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            for on_edge in (0..=100).map(|step| a.lerp(*b, f64::from(step) / 100.0)) {
                assert!(plan.waypoints.iter().all(|waypoint| waypoint.position.distance(on_edge) >= 0.32));
            }
        }
    });
}

fn in_a_zone(walls: &[[f64; 4]]) -> (Scene, Planner) {
    let scene = Scene::hall(10.0, 8.0).walls(walls);
    let mut planner = scene.planner(&Config::default());
    planner.set_closures(&[closure([4.0, 3.0, 6.0, 5.0], None)]);
    (scene, planner)
}

#[test]
fn a_robot_in_a_zone_leaves_by_the_nearest_exit_but_never_through_a_wall() {
    let plan = in_a_zone(&[]).1.plan(&request((4.5, 4.0), (1.0, 4.0))).unwrap();
    assert!((0.82..0.9).contains(&plan.escape_length), "{}", plan.escape_length);

    let (scene, mut planner) = in_a_zone(&[[4.0, 2.0, 4.05, 6.0]]);
    let plan = planner.plan(&request((4.5, 4.0), (1.0, 4.0))).unwrap();
    assert!(
        plan.escape_length > 1.3
            && plan.waypoints.iter().all(|at| clearance(&scene, at.position, 1.0) >= 0.32)
    );

    planner.set_config(config("start.escape_distance=1")).unwrap();
    assert_eq!(planner.plan(&request((4.5, 4.0), (1.0, 4.0))).unwrap_err().status(), Status::StartOccupied);
}

#[test]
fn a_goal_in_a_zone_says_so() {
    let mut planner = Scene::hall(8.0, 4.0).planner(&Config::default());
    planner.set_closures(&[closure([4.0, 0.0, 8.0, 4.0], None)]);
    let failure = planner.plan(&request((1.0, 2.0), (6.0, 2.0))).unwrap_err();
    assert!(failure.to_string().contains(r#"the closure "test""#), "{failure}");
}

#[test]
fn a_robot_in_a_zone_leaves_the_way_it_came() {
    let trail = (1..30).map(|step| Point::new(5.3 - 0.1 * f64::from(step), 4.0)).collect();
    let plan = in_a_zone(&[]).1.plan(&Request { trail, ..request((5.3, 4.0), (9.0, 4.0)) }).unwrap();
    let exit = plan.waypoints.iter().find(|waypoint| waypoint.distance >= plan.escape_length).unwrap();
    assert!(exit.position.x < 4.0 && plan.escape_length < 3.0, "{} at {}", plan.escape_length, exit.position);
}

#[test]
fn a_costly_zone_is_avoided_when_that_is_cheaper_and_crossed_when_not() {
    for settings in ["", "search.algorithm=astar", "path.comfort_margin=0"] {
        let metres_inside = |zone: [f64; 4], cost| {
            let mut planner = Scene::hall(12.0, 12.0).planner(&config(settings));
            planner.set_closures(&[closure(zone, Some(cost))]);
            let plan = planner.plan(&request((1.0, 6.0), (11.0, 6.0))).unwrap();
            assert!(turning(&plan) < 2.0, "{settings} turns {}", turning(&plan));
            let is_inside = |at: Point| {
                let (x, y) = (at.x, at.y);
                x > zone[0] + 0.2 && x < zone[2] - 0.2 && y > zone[1] + 0.2 && y < zone[3] - 0.2
            };
            plan.waypoints.iter().filter(|waypoint| is_inside(waypoint.position)).count() as f64 * 0.05
        };
        assert_eq!(metres_inside([4.0, 4.0, 8.0, 7.5], 50.0), 0.0, "{settings}");
        assert!(metres_inside([4.0, 1.0, 8.0, 11.0], 2.0) > 3.5, "{settings}");
        assert!((0.5..0.8).contains(&metres_inside([5.0, -1.0, 6.0, 13.0], 99.0)), "{settings}");
    }
}

#[test]
fn a_preferred_lane_is_followed() {
    let lane =
        Scene::hall(12.0, 10.0).paint(80, |x, y| !((1.0..2.0).contains(&y) || (10.0..11.0).contains(&x)));
    let mut planner = Scene::hall(12.0, 10.0).planner(&Config::default());
    planner.set_keepout(Some(lane.grid()));
    let plan = planner.plan(&request((1.0, 1.5), (10.5, 9.0))).unwrap();
    assert!(
        plan.waypoints.iter().all(|at| at.position.y < 2.2 || at.position.x > 9.8) && turning(&plan) < 2.0
    );
}

#[test]
fn limits_fall_early_enough_to_enter_a_slow_zone_at_its_speed() {
    let zone = Scene::hall(14.0, 4.0).rect(20, [6.0, 0.0, 7.0, 4.0]).grid();
    let in_percent = SpeedMask { grid: zone.clone(), base: 0.0, multiplier: 1.0, is_percent: true };
    let in_metres = SpeedMask { grid: zone, base: 0.4, multiplier: -0.01, is_percent: false };
    for (mask, spacing) in [(in_percent, 0.05), (in_metres, 1.7)] {
        let mut planner =
            Scene::hall(14.0, 4.0).planner(&config(&format!("robot.max_speed=1 path.spacing={spacing}")));
        planner.set_speed_mask(Some(mask));
        let plan = planner.plan(&request((1.0, 2.0), (13.0, 2.0))).unwrap();
        assert_eq!(plan.waypoints[0].speed_limit, 1.0);
        for waypoint in plan.waypoints.iter().filter(|waypoint| waypoint.position.x < 7.0) {
            let to_zone = (6.0 - waypoint.position.x).max(0.0);
            assert!(waypoint.speed_limit.powi(2) <= 0.04 + to_zone + 1e-9);
        }
        let last_at_full_speed =
            plan.waypoints.iter().take_while(|waypoint| waypoint.speed_limit == 1.0).last();
        assert!(last_at_full_speed.unwrap().position.x <= 6.0 - 0.96);
        assert!(
            plan.waypoints.iter().any(|waypoint| waypoint.position.x > 7.0 && waypoint.speed_limit == 1.0)
        );
    }
}
