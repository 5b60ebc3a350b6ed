//! The costs of a costmap's layers count, and its inflation does not.

use clearway::{Config, Plan, Planner, Pose, Request};
use fastrand::Rng;

use crate::costmap::{Costmap, LETHAL};

fn planner(costmap: &Costmap) -> Planner {
    let mut config = Config { is_costmap: true, ..Config::default() };
    (config.map.occupied_threshold, config.map.allow_unknown) = (100, true);
    Planner::new(costmap.grid().into(), config).unwrap()
}

fn across(planner: &mut Planner) -> Plan {
    planner.plan(&Request::new(Pose::at(1.0, 1.0), Pose::at(11.0, 1.0).facing(0.0))).unwrap()
}

#[test]
fn inflation_alone_changes_no_plan() {
    let mut rng = Rng::with_seed(1);
    for (radius, scaling) in [(0.7, 3.0), (0.55, 10.0), (1.75, 2.58), (1.5, 1.0), (2.0, 5.0)] {
        let mut bare = Costmap::hall(12.0, 6.0).rect(LETHAL, [6.0, 0.0, 6.05, 3.0]);
        for _ in 0..12 {
            let (x, y) = (2.0 + 8.0 * rng.f64(), 6.0 * rng.f64());
            bare = bare.rect(LETHAL, [x, y, x + 0.06 + 0.2 * rng.f64(), y + 0.06]);
        }
        let inflated = bare.clone().inflated(radius, scaling);
        assert_eq!(across(&mut planner(&inflated)), across(&mut planner(&bare)), "{radius} {scaling}");
    }
}

#[test]
fn it_keeps_to_a_preferred_lane_and_does_not_hug_the_walls_to_avoid_the_cost() {
    let walls = Costmap::hall(12.0, 6.0).rect(LETHAL, [0.0, 0.0, 12.0, 0.05]);
    let with_lane = walls.clone().rect(120, [2.0, 0.0, 10.0, 3.5]).inflated(1.0, 2.0);
    let plain = walls.inflated(1.0, 2.0);
    let lowest = |plan: Plan| {
        let between = plan.waypoints.iter().filter(|at| (2.3..9.7).contains(&at.position.x));
        between.map(|at| at.position.y).fold(f64::MAX, f64::min)
    };
    assert!(lowest(across(&mut planner(&with_lane))) > 3.4);

    let mut changing = planner(&plain);
    changing.set_map(with_lane.grid().into()).unwrap();
    assert_eq!(across(&mut changing), across(&mut planner(&with_lane)));
    changing.set_map(plain.grid().into()).unwrap();
    assert!(lowest(across(&mut changing)) < 1.1);
}

#[test]
fn a_cost_that_rises_to_a_peak_counts_too() {
    let peak = Pose::at(6.0, 1.0).position;
    let hill = Costmap::hall(12.0, 6.0).raised(|at| (200.0 * (-at.distance_squared(peak)).exp()) as u8);
    assert!(across(&mut planner(&hill)).waypoints.iter().all(|at| at.position.distance(peak) > 1.0));
}
