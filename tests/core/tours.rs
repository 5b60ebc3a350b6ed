//! One plan that stops at several places.

use std::f64::consts::FRAC_PI_2;

use clearway::roads::{Place, Places};
use clearway::{Approach, Failure, Gear, Pose, Request, Status};

use crate::bodies::profile;
use crate::scene::{Scene, between, config, for_seeds};
use crate::sweep::angle;

fn legs(start: Pose, stops: &[Pose]) -> Vec<Request> {
    stops.iter().map(|&stop| Request::new(start, stop)).collect()
}

#[test]
fn a_tour_rests_at_each_stop_in_its_heading_and_uses_its_approach() {
    let dock = Pose::at(6.0, 1.3).facing(-FRAC_PI_2);
    let stops = [Pose::at(9.0, 5.0).facing(2.0), dock, Pose::at(3.0, 5.0), Pose::at(2.0, 2.0).facing(1.0)];
    let approach = Some(Approach { length: 1.0, gear: Gear::Forward, speed: None, margin: None });
    for config in ["round", "agv", "cart"].map(profile) {
        let mut planner = Scene::hall(12.0, 8.0).planner(&config);
        planner.set_places(Places::new(vec![Place { name: "dock".into(), pose: dock, approach }]).unwrap());
        let plan = planner.plan_tour(&legs(Pose::at(2.0, 2.0).facing(0.0), &stops)).unwrap();
        assert_eq!(
            Vec::from_iter(plan.stops.iter().map(|stop| stop.name.as_deref())),
            [None, Some("dock"), None, None]
        );
        for (stop, asked) in plan.stops.iter().zip(stops) {
            let at = plan.waypoints[stop.waypoint];
            assert!(
                at.position == asked.position && asked.yaw.is_none_or(|yaw| angle(yaw, at.yaw).abs() < 1e-9)
            );
            assert!(
                (at.distance, at.time) == (stop.distance, stop.time)
                    && (at.speed_limit <= config.robot.min_speed || at.remaining == 0.0)
            );
        }
        let mut at_dock =
            plan.waypoints.iter().filter(|at| (at.distance - plan.stops[1].distance).abs() < 0.99);
        assert!(at_dock.all(|at| (at.position.x - 6.0).abs() < 1e-6));
        assert!(
            plan.waypoints
                .windows(2)
                .all(|step| step[0].distance < step[1].distance && step[0].time < step[1].time)
        );
        assert_eq!((plan.length, plan.duration), (plan.stops[3].distance, plan.stops[3].time));
    }
}

#[test]
fn a_tour_that_fails_names_the_stop() {
    let mut planner = Scene::hall(12.0, 8.0).walls(&[[8.0, 0.0, 8.2, 8.0]]).planner(&config(""));
    let failure =
        planner.plan_tour(&legs(Pose::at(1.0, 1.0), &[Pose::at(5.0, 5.0), Pose::at(10.0, 5.0)])).unwrap_err();
    assert!(matches!(failure, Failure::OnTour { number: 2, .. }) && failure.status() == Status::NoPath);
}

#[test]
fn no_swap_of_two_stops_makes_the_quickest_order_quicker() {
    for_seeds(3, |rng| {
        let mut planner = Scene::hall(16.0, 10.0).walls(&[[7.5, 0.0, 8.5, 7.0]]).planner(&config(""));
        let mut pose = || {
            Pose::at(between(rng, 1.0, 6.5) + 8.5 * f64::from(rng.u8(..2)), between(rng, 1.0, 9.0))
                .facing(between(rng, -3.0, 3.0))
        };
        let (start, stops) = (pose(), [(); 6].map(|()| pose()));
        let mut order = planner.quickest_order(start, &stops, Some(start));
        let mut duration = |order: &[usize]| {
            let stops: Vec<_> = order.iter().map(|&index| stops[index]).chain([start]).collect();
            planner.plan_tour(&legs(start, &stops)).unwrap().duration
        };
        let least = duration(&order);
        for (a, b) in (0..6).flat_map(|a| (0..a).map(move |b| (a, b))) {
            order.swap(a, b);
            assert!(duration(&order) >= least - 1e-6);
            order.swap(a, b);
        }
    });
}
