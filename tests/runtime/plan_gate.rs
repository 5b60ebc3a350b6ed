//! A follower and a planner that were told of different robots.

use std::time::Duration;

use clearway::config::Value;
use clearway::control::SafetyFilter;
use clearway::runtime::{FollowerEffect, PlanGate, Supervisor};
use clearway::{Config, Path, Planner, Pose, Request};
use nalgebra::Isometry2;

use crate::host::hall;

const LOADED: &str = "robot.footprint=[[0.9, 0.6], [-0.9, 0.6], [-0.9, -0.6], [0.9, -0.6]]";
const STOCK: &str = "robot.radius=0.22";

fn config(setting: &str) -> Config {
    let (mut config, (name, value)) = (Config::default(), setting.split_once('=').unwrap());
    config.set(name, &Value::Text(value.into())).unwrap();
    config
}

struct Follower {
    gate: PlanGate,
    supervisor: Supervisor,
}

impl Follower {
    /// It has just been sent a plan.
    fn new(own: &str, planned_for: Option<&str>) -> Self {
        let mut it =
            Self { gate: PlanGate::new(&config(own)), supervisor: Supervisor::new(SafetyFilter::blind()) };
        it.supervisor.set_time(Duration::from_secs(100));
        planned_for.into_iter().for_each(|planned_for| it.compare(own, planned_for));
        let request = Request::new(Pose::at(1.0, 2.0).facing(0.0), Pose::at(9.0, 2.0));
        let plan = Planner::new(hall(0.0).into(), Config::default()).unwrap().plan(&request).unwrap();
        it.gate.on_plan(7, Duration::from_secs(101), Ok(Path::clone(&plan)), &mut it.supervisor);
        it
    }

    fn compare(&mut self, own: &str, planned_for: &str) {
        self.gate.compare(&config(own), Some(&config(planned_for).robot), &mut self.supervisor);
    }

    /// Whether it drives during this many of the planner's heartbeats, and why it gives up, if it does.
    fn run(&mut self, heartbeats: u32) -> (bool, Option<String>) {
        let Self { gate, supervisor } = self;
        for _ in 0..heartbeats {
            let now = supervisor.now() + Duration::from_millis(200);
            supervisor.set_time(now);
            supervisor.on_odometry(now, Default::default(), gate.config());
            supervisor.on_heartbeat(7);
            gate.on_heartbeat(supervisor);
            supervisor.step(Ok(Isometry2::translation(1.0, 2.0)), None, gate.config());
        }
        let mut outcome = (false, None);
        for effect in supervisor.take_effects() {
            match effect {
                FollowerEffect::Drive(command) => outcome.0 |= command.velocity().linear > 0.0,
                FollowerEffect::FailGoal { reason, .. } => outcome.1 = Some(reason),
                _ => {}
            }
        }
        outcome
    }
}

#[test]
fn a_plan_for_a_lesser_robot_is_never_driven_and_both_are_named() {
    for (own, words) in [
        ("robot.radius=0.6", "a radius of 0.6 m"),
        (LOADED, "[0.9, 0.6]"),
        ("robot.min_turning_radius=1.2", "turning radius of 1.2 m"),
    ] {
        let (has_driven, Some(why)) = Follower::new(own, Some(STOCK)).run(5) else { panic!("{own}") };
        assert!(!has_driven && why.contains("plans for a radius of 0.22 m") && why.contains(words), "{why}");
    }
}

#[test]
fn plans_of_a_source_that_names_no_robot_are_driven() {
    assert_eq!(Follower::new(STOCK, None).run(5), (true, None));
}

#[test]
fn the_planners_larger_body_is_guarded_while_it_has_it() {
    let mut follower = Follower::new(STOCK, Some(LOADED));
    assert_eq!(follower.gate.config(), &config(LOADED));
    follower.compare(STOCK, STOCK);
    assert_eq!(follower.gate.config(), &config(STOCK));
}

#[test]
fn a_load_may_reach_the_planner_a_little_later_but_must_reach_it() {
    let mut follower = Follower::new(STOCK, Some(STOCK));
    follower.compare("robot.radius=0.3", STOCK);
    assert_eq!(follower.run(2), (true, None));
    follower.compare("robot.radius=0.3", "robot.radius=0.3");
    assert_eq!(follower.run(3), (true, None));
    follower.compare("robot.radius=0.4", "robot.radius=0.3");
    assert!(follower.run(3).1.is_some());
}
