//! Speed limits and times.

use std::f64::consts::PI;

use clearway::{Config, Pose, Request};

use crate::scene::{Scene, config};

#[test]
fn a_straight_is_at_top_speed_until_it_must_brake_for_the_approach() {
    let plan = Scene::hall(14.0, 4.0).plan(&Config::default(), (1.0, 2.0), (13.0, 2.0)).unwrap();
    for waypoint in &plan.waypoints {
        let expected = (0.04 + (waypoint.remaining - 0.3).max(0.0)).sqrt().min(1.5);
        assert!((waypoint.speed_limit - expected).abs() < 1e-9);
    }
    // Up to speed, cruise, brake to the approach, crawl, stop.
    let expected = 3.0 + (11.7 - 2.25 - 2.21) / 1.5 + 2.6 + 0.26 / 0.2 + 0.4;
    assert!((plan.duration - expected).abs() < 0.05, "{}", plan.duration);
}

#[test]
fn a_narrow_passage_lowers_the_limit() {
    let scene = Scene::hall(16.0, 4.0).walls(&[[6.0, 0.0, 7.0, 1.65], [6.0, 2.35, 7.0, 4.0]]);
    let in_door = |settings| {
        let plan = scene.plan(&config(settings), (1.0, 2.0), (15.0, 2.0)).unwrap();
        plan.waypoints.iter().find(|waypoint| waypoint.position.x > 6.5).unwrap().speed_limit
    };
    assert!((0.4..0.55).contains(&in_door("")));
    assert_eq!(in_door("path.narrow_margin=0"), 1.5);
}

#[test]
fn the_turn_from_the_start_heading_counts_as_a_bend() {
    let first = |yaw| {
        let request = Request::new(Pose::at(2.0, 2.0).facing(yaw), Pose::at(12.0, 2.0));
        Scene::hall(14.0, 4.0).request(&Config::default(), &request).unwrap().waypoints[0]
    };
    assert_eq!(first(0.05).speed_limit, 1.5);
    assert!(first(0.8).speed_limit < 0.6 && !first(0.8).turn_in_place);
    assert!(first(PI).speed_limit == 0.05 && first(PI).turn_in_place);
}
