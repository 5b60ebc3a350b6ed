//! Every watchdog of the follower, on a robot that drives east through an empty hall.

use std::f64::consts::PI;
use std::time::Duration;

use clearway::control::{Command, SafetyFilter, Velocity};
use clearway::perceive::Scan;
use clearway::runtime::{FollowerEffect, Supervisor};
use clearway::{Config, Path, Planner, Pose, Request};
use nalgebra::Isometry2;

use crate::host::hall;

const GOAL: u64 = 7;
const STEP: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    None,
    SilentPlanner,
    NoOdometry,
    WildOdometry,
    NoScan,
    NoPose,
    HeldWheels,
    BlindAhead,
    /// By this many seconds.
    ScanFromTheFuture(f64),
}

struct Robot {
    supervisor: Supervisor,
    config: Config,
    now: Duration,
    x: f64,
    command: Command,
}

/// What the supervisor asked for, in order.
#[derive(Debug, Default)]
struct Record {
    commands: usize,
    warnings: Vec<String>,
    replans: usize,
    failures: Vec<String>,
}

fn path() -> Path {
    let request = Request::new(Pose::at(1.0, 2.0).facing(0.0), Pose::at(9.0, 2.0));
    Path::clone(&Planner::new(hall(0.0).into(), Config::default()).unwrap().plan(&request).unwrap())
}

impl Robot {
    fn idle() -> Self {
        let (supervisor, now) = (Supervisor::new(SafetyFilter::default()), Duration::from_secs(100));
        let mut robot = Self { supervisor, config: Config::default(), now, x: 1.0, command: Command::STOP };
        robot.config.replan.patience = 3.0;
        assert_eq!(robot.run(0.2, Fault::None).commands, 0, "a joystick may have the topic");
        robot
    }

    fn driving() -> Self {
        let mut robot = Self::idle();
        robot.take_plan(robot.now, Ok(path()));
        assert!(robot.run(1.0, Fault::None).warnings.is_empty() && robot.is_moving());
        robot
    }

    fn take_plan(&mut self, stamp: Duration, path: Result<Path, String>) {
        self.supervisor.on_plan(GOAL, stamp, path, &self.config);
    }

    fn is_moving(&self) -> bool {
        self.command != Command::STOP
    }

    fn run(&mut self, seconds: f64, fault: Fault) -> Record {
        let mut record = Record::default();
        for _ in 0..(seconds / STEP.as_secs_f64()).round() as u32 {
            self.step(fault);
            for effect in self.supervisor.take_effects() {
                match effect {
                    FollowerEffect::Drive(command) => {
                        (self.command, record.commands) = (command, record.commands + 1)
                    }
                    FollowerEffect::RequestReplan => record.replans += 1,
                    FollowerEffect::FailGoal { goal_id: GOAL, reason } => record.failures.push(reason),
                    FollowerEffect::Warn(text) => record.warnings.push(text),
                    other => assert!(matches!(other, FollowerEffect::Inform(_))),
                }
            }
        }
        record
    }

    fn step(&mut self, fault: Fault) {
        let Self { supervisor, config, now, x, command } = self;
        let velocity = if fault == Fault::HeldWheels { Velocity::default() } else { command.velocity() };
        (*now, *x) = (*now + STEP, *x + velocity.linear * STEP.as_secs_f64());
        supervisor.set_time(*now);
        match fault {
            Fault::NoOdometry => {}
            Fault::WildOdometry => {
                supervisor.on_odometry(*now, Velocity { linear: 40.0, ..velocity }, config)
            }
            _ => supervisor.on_odometry(*now, velocity, config),
        }
        if fault != Fault::NoScan {
            let mut ranges = vec![5.0; 360];
            if fault == Fault::BlindAhead {
                ranges[120..240].fill(f32::NAN);
            }
            let scan = Scan {
                angle_min: -PI,
                angle_increment: PI / 180.0,
                range_max: 8.0,
                ranges,
                ..Scan::default()
            };
            let stamp = now.as_secs_f64() + if let Fault::ScanFromTheFuture(by) = fault { by } else { 0.0 };
            supervisor.on_sweep(scan.sweep("lidar", stamp, &config.scan).unwrap(), config);
        }
        if fault != Fault::SilentPlanner {
            supervisor.on_goal_status(GOAL, *now, true);
        }
        let pose = if fault == Fault::NoPose {
            Err("no transform".into())
        } else {
            Ok(Isometry2::translation(*x, 2.0))
        };
        supervisor.step(pose, (fault == Fault::NoScan).then_some("the lidar is tilted"), config);
    }
}

fn assert_one(texts: &[String], part: &str) {
    assert!(texts.len() == 1 && texts[0].contains(part), "{texts:?} should say {part:?} once");
}

#[test]
fn a_plan_is_driven_to_its_end() {
    let mut robot = Robot::driving();
    assert!(robot.run(20.0, Fault::None).warnings.is_empty());
    assert!((robot.x - 9.0).abs() < 0.03 && !robot.is_moving(), "{}", robot.x);
}

#[test]
fn an_empty_plan_stops_the_robot_and_frees_the_topic() {
    let mut robot = Robot::driving();
    robot.supervisor.on_empty_plan();
    robot.run(2.0, Fault::None);
    assert!(!robot.is_moving() && robot.run(1.0, Fault::None).commands == 0);
}

#[test]
fn a_silent_planner_stops_the_robot_which_asks_for_a_plan_when_it_is_back() {
    let mut robot = Robot::driving();
    assert!(robot.run(1.0, Fault::SilentPlanner).warnings.is_empty());
    assert_one(&robot.run(3.0, Fault::SilentPlanner).warnings, "follow.planner_timeout");
    assert!(!robot.is_moving());
    assert!(robot.run(1.0, Fault::None).replans == 1 && !robot.is_moving());
}

#[test]
fn each_missing_input_stops_the_robot_until_it_is_back_or_patience_ends() {
    for (fault, cause) in [
        (Fault::NoOdometry, "odometry has stopped"),
        (Fault::WildOdometry, "far beyond the robot's limits"),
        (Fault::NoScan, "follow.input_timeout; the lidar is tilted"),
        (Fault::NoPose, "no transform"),
    ] {
        let mut robot = Robot::driving();
        assert_one(&robot.run(0.6, fault).warnings, cause);
        assert!(!robot.is_moving(), "{fault:?}");
        robot.run(1.0, Fault::None);
        assert!(robot.is_moving(), "{fault:?}");
        assert!(robot.run(2.9, fault).failures.is_empty());
        assert_one(&robot.run(1.0, fault).failures, cause);
    }
}

#[test]
fn a_stalled_robot_asks_for_a_plan_once_and_then_gives_up() {
    let mut robot = Robot::driving();
    let first = robot.run(10.0, Fault::HeldWheels);
    assert!(first.replans == 1 && first.failures.is_empty(), "{first:?}");
    let second = robot.run(10.0, Fault::HeldWheels);
    assert!(second.replans == 0 && second.failures.len() == 1 && !robot.is_moving(), "{second:?}");
}

#[test]
fn floor_that_the_lidar_cannot_see_is_named_once() {
    let mut robot = Robot::driving();
    assert_one(&robot.run(4.0, Fault::BlindAhead).warnings, "stopping");
    assert!(!robot.is_moving());
}

#[test]
fn a_scan_with_a_wrong_stamp_does_not_show_the_floor_free_later() {
    let mut robot = Robot::driving();
    assert_one(&robot.run(0.05, Fault::ScanFromTheFuture(1000.0)).warnings, "off this node's clock");
    let blind_at = robot.x;
    robot.run(4.0, Fault::BlindAhead);
    assert!(!robot.is_moving() && robot.x < blind_at + 0.3, "{}", robot.x - blind_at);
}

#[test]
fn a_scan_that_was_left_out_does_not_become_fresh_with_time() {
    let mut robot = Robot::driving();
    robot.run(0.05, Fault::ScanFromTheFuture(0.55));
    robot.run(0.3, Fault::NoScan);
    assert!(!robot.is_moving());
}

#[test]
fn a_clock_that_jumps_back_drops_the_plan_and_a_new_one_is_asked_for() {
    let mut robot = Robot::driving();
    robot.now = Duration::ZERO;
    assert!(robot.run(0.1, Fault::None).replans == 1 && !robot.is_moving());
}

#[test]
fn a_plan_from_before_the_start_is_ignored() {
    let mut robot = Robot::idle();
    robot.take_plan(Duration::from_secs(99), Ok(path()));
    let record = robot.run(1.0, Fault::None);
    assert_one(&record.warnings, "from before");
    assert_eq!(record.commands, 0);
}

#[test]
fn a_plan_that_cannot_be_driven_fails_its_goal() {
    let mut broken = path();
    broken.waypoints[3].speed_limit = f64::NAN;
    for path in [Ok(broken), Err("it is in another frame".into())] {
        let mut robot = Robot::driving();
        robot.take_plan(robot.now, path);
        assert_one(&robot.run(2.0, Fault::None).failures, "refused the plan");
        assert!(!robot.is_moving());
    }
}
