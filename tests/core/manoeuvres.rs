//! Bodies and cars near walls, through via points, and to goals close by.

use std::f64::consts::FRAC_PI_2;

use clearway::{Config, Gear, Path, Pose, Request};

use crate::bodies::{profile, trip};
use crate::scene::{Scene, between, config, for_seeds};

fn car() -> Config {
    config("robot.min_turning_radius=1.2 search.time_limit=600")
}

fn through(via: impl IntoIterator<Item = (f64, f64)>, request: Request) -> Request {
    Request { via: via.into_iter().map(|(x, y)| Pose::at(x, y)).collect(), ..request }
}

fn cusps(path: &Path) -> usize {
    path.waypoints.windows(2).filter(|pair| pair[0].direction != pair[1].direction).count()
}

#[test]
fn the_agv_leaves_a_place_side_on_to_a_wall() {
    let (hall, parked, open) = (Scene::hall(10.0, 5.0), (6.0, 0.53, 0.0), (2.0, 3.0, 0.0));
    for request in [trip(open, parked), trip(parked, open)] {
        let plan = hall.request(&profile("agv"), &request).unwrap();
        assert_eq!((plan.goal_offset, plan.escape_length), (0.0, 0.0));
    }
}

#[test]
fn a_car_is_already_turning_at_a_via_point_in_a_corner() {
    let corner = Scene::hall(11.5, 12.0).walls(&[[0.0, 3.0, 8.5, 12.0]]);
    let request = through([(10.5, 1.5)], trip((2.0, 1.5, 0.0), (10.5, 10.0, FRAC_PI_2)));
    let plan = corner.request(&car(), &request).unwrap();
    assert!(plan.length < 17.6 && plan.via_offset < 0.06, "{}", plan.length);
}

#[test]
fn a_car_weaves_through_close_via_points_without_a_loop() {
    let request = through([(7.0, 5.0), (8.0, 5.3), (9.0, 5.0)], trip((2.0, 5.0, 0.0), (12.0, 5.0, 0.0)));
    let plan = Scene::hall(14.0, 10.0).request(&car(), &request).unwrap();
    assert!(plan.length < 10.4 && plan.via_distances.len() == 3, "{}", plan.length);
}

#[test]
fn a_recorded_line_with_noise_is_driven_as_a_line() {
    for_seeds(4, |rng| {
        let via =
            Vec::from_iter((0..20).map(|index| (4.0 + f64::from(index) / 2.0, between(rng, 3.99, 4.01))));
        let mut request = through(via, trip((2.0, 4.0, 0.0), (16.0, 4.0, 0.0)));
        let plan = Scene::hall(18.0, 8.0).request(&profile("cart"), &request).unwrap();
        assert!(plan.length < 14.05 && cusps(&plan) == 0, "{}", plan.length);
        assert!(plan.via_offset < 0.06 && plan.via_distances.len() == 20);

        request.via.truncate(2);
        request.tolerance = Some(0.0);
        assert!(Scene::hall(18.0, 8.0).request(&profile("cart"), &request).unwrap().via_offset < 1e-3);
    });
}

#[test]
fn a_goal_close_by_is_missed_a_little_to_spare_a_loop_unless_it_must_be_exact() {
    let (yard, mut request) = (Scene::hall(12.0, 10.0), trip((5.7, 5.02, 0.0), (6.0, 5.0, 0.0)));
    let plan = yard.request(&car(), &request).unwrap();
    assert!(plan.length < 0.32 && plan.goal_offset < car().goal.arrival_distance, "{}", plan.length);

    request.tolerance = Some(0.0);
    let exact = yard.request(&car(), &request).unwrap();
    assert!(exact.length > 7.0 && exact.goal_offset == 0.0);
}

#[test]
fn the_agv_backs_up_to_a_goal_just_behind_it() {
    let plan =
        Scene::hall(8.0, 8.0).request(&profile("agv"), &trip((4.0, 4.0, 0.0), (3.95, 4.0, 0.0))).unwrap();
    assert!((plan.length - 0.05).abs() < 1e-3, "{}", plan.length);
    assert!(plan.waypoints.iter().all(|at| at.direction == Gear::Reverse && !at.turn_in_place));
}

#[test]
fn a_body_takes_the_far_way_round_an_elbow_that_its_circle_fits() {
    let walls =
        [[38.0, 0.0, 42.0, 2.0], [38.0, 3.1, 39.45, 74.0], [40.55, 2.0, 42.0, 5.0], [39.45, 6.1, 42.0, 74.0]];
    let plan = Scene::hall(80.0, 80.0)
        .walls(&walls)
        .request(&profile("agv"), &trip((35.0, 2.55, 0.0), (45.0, 5.55, 0.0)));
    let length = plan.unwrap().length;
    assert!((140.0..156.0).contains(&length), "{length}");
}
