//! Every plan of an update draws on the update's one budget.
//!
//! The parameters allow each plan ten minutes, so one that took its own budget would succeed.

use super::*;
use crate::geometry::Point;
use crate::map::{Closure, Frame, OccupancyGrid};
use crate::perceive::Scan;

struct Drive {
    planner: Planner,
    mission: Mission,
}

impl Drive {
    /// From (1, 2) to (9, 2) in an empty hall of 10 m × 10 m.
    fn new() -> Self {
        let frame = Frame::new(200, 200, 0.05, Point::default(), 0.0).unwrap();
        let mut config = Config::default();
        config.search.time_limit = 600.0;
        let planner = Planner::new(OccupancyGrid::new(frame, vec![0; 40_000]).unwrap().into(), config);
        Self { planner: planner.unwrap(), mission: Mission::new(Pose::at(9.0, 2.0), Vec::new()) }
    }

    fn update(&mut self, now: f64, seconds: f64) -> Update {
        self.mission.update_within(&mut self.planner, Pose::at(1.0, 2.0), now, &budget(seconds))
    }
}

fn budget(seconds: f64) -> Budget {
    Budget::new(seconds, Cancel::default())
}

#[test]
fn a_first_plan_and_a_replan_draw_on_it() {
    assert_eq!(Drive::new().update(0.0, 0.0), Update::Failed(Failure::Timeout { limit: 0.0 }));
    let mut drive = Drive::new();
    assert!(matches!(drive.update(0.0, 600.0), Update::Planned(_)));
    drive.mission.ask_for_new_plan();
    assert_eq!(drive.update(0.1, 0.0), Update::Blocked(Failure::Timeout { limit: 0.0 }));
}

#[test]
fn the_search_for_a_better_route_draws_on_it() {
    for (seconds, is_taken) in [(0.0, false), (600.0, true)] {
        let mut drive = Drive::new();
        let polygon = [(5.0, 0.0), (5.2, 0.0), (5.2, 8.0), (5.0, 8.0)].map(|(x, y)| Point::new(x, y)).into();
        drive.planner.set_closures(&[Closure { name: "wall".into(), polygon, ..Closure::default() }]);
        drive.update(0.0, 600.0);
        drive.planner.set_closures(&[]);
        assert_eq!(matches!(drive.update(1.0, seconds), Update::Planned(_)), is_taken);
    }
}

#[test]
fn expiry_draws_on_it_and_holds_obstacles_back_when_it_runs_out() {
    for (seconds, is_held) in [(0.0, true), (600.0, false)] {
        let mut drive = Drive::new();
        let (sensor, ranges) = (nalgebra::Isometry3::translation(5.0, 8.0, 0.0), vec![1.0; 3]);
        let scan = Scan { sensor, ranges, angle_increment: 0.01, range_max: 8.0, ..Scan::default() };
        drive.planner.observe(&scan, 0.0);
        drive.update(0.0, 600.0);
        assert_eq!(drive.update(11.0, seconds), Update::Unchanged);
        assert_eq!(drive.planner.has_obstacles(), is_held);
    }
}

#[test]
fn a_run_out_draws_on_it() {
    let (mut planner, mut momentum) = (Drive::new().planner, Momentum::default());
    let robot = Pose::at(4.0, 2.0).facing(0.0);
    momentum.observe(Pose::at(3.0, 2.0).facing(0.0), 0.0);
    momentum.observe(robot, 1.0);
    let back = Request::new(robot, Pose::at(1.0, 5.0));
    let sudden = planner.plan(&back).unwrap();
    let old = planner.plan(&Request::new(Pose::at(1.0, 2.0), Pose::at(8.0, 2.0))).unwrap();
    let mut last = (old.clone(), Progress::new(&old));
    last.1.advance(&old, robot.position);
    for (seconds, runs_out) in [(0.0, false), (600.0, true)] {
        assert_eq!(
            momentum.allow_for(&mut planner, &back, sudden.clone(), &last, 0.3, &budget(seconds)) != sudden,
            runs_out
        );
    }
}
