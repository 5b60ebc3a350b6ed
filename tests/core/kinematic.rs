//! The follower on a kinematic robot whose commands act a tenth of a second late.

use std::collections::VecDeque;
use std::f64::consts::TAU;

use clearway::follow::{Follower, Outcome, State, Velocity};
use clearway::{Config, Path, Point};

use crate::scene::{Scene, scan};
use crate::sweep::angle;

pub const DT: f64 = 0.05;
/// Steps from one scan to the next.
const SCAN_PERIOD: u32 = 4;

/// A robot about to set off through `truth`.
pub struct Robot<'a> {
    pub truth: &'a Scene,
    pub config: &'a Config,
    /// Where it believes itself to be, which is `drift` metres to the north of where it is.
    pub position: Point,
    pub drift: f64,
    pub yaw: f64,
    pub velocity: Velocity,
}

#[derive(Debug, Default)]
pub struct Ending {
    pub outcomes: Vec<Outcome>,
    pub seconds: f64,
    pub final_error: f64,
    pub heading_error: f64,
}

impl<'a> Robot<'a> {
    pub fn standing(truth: &'a Scene, config: &'a Config, position: Point, yaw: f64) -> Self {
        Self { truth, config, position, drift: 0.0, yaw, velocity: Velocity::default() }
    }

    pub fn actual(&self) -> Point {
        Point::new(self.position.x, self.position.y - self.drift)
    }

    /// Drives until the follower is done with `plan`, and shows `watch` the robot after each step.
    pub fn drive(&mut self, plan: &Path, mut watch: impl FnMut(&Self)) -> Ending {
        let (mut follower, mut ending) = (Follower::default(), Ending::default());
        follower.set_plan(plan);
        let (mut delayed, mut obstacles) = (VecDeque::from([self.velocity; 2]), Vec::new());
        for step in 0..4000 {
            if step % SCAN_PERIOD == 0 {
                obstacles = self.hits();
            }
            let Self { position, yaw, velocity, .. } = *self;
            let (command, outcome) =
                follower.step(&State { position, yaw, velocity, obstacles: &obstacles }, DT, self.config);
            self.assert_reachable(command, delayed[1]);
            delayed.push_back(command);
            self.roll(delayed.pop_front().unwrap());
            watch(self);

            ending.seconds += DT;
            ending.outcomes.extend((outcome != Outcome::Driving).then_some(outcome));
            if matches!(ending.outcomes[..], [.., Outcome::Arrived | Outcome::Idle])
                && self.velocity == Velocity::default()
            {
                break;
            }
        }
        ending.outcomes.dedup();
        let goal = plan.waypoints.last().unwrap();
        let final_error = self.position.distance(goal.position);
        Ending { final_error, heading_error: angle(self.yaw, goal.yaw).abs(), ..ending }
    }

    /// What its lidar sees, placed by where it believes itself to be.
    fn hits(&self) -> Vec<Point> {
        let beams = scan(self.truth, self.actual()).ranges.into_iter().map(f64::from).zip(0..);
        let place = |(range, beam): (f64, i32)| {
            let (sin, cos) = (f64::from(beam) * TAU / 360.0).sin_cos();
            Point::new(self.position.x + range * cos, self.position.y + range * sin)
        };
        beams.filter(|(range, _)| range.is_finite()).map(place).collect()
    }

    fn assert_reachable(&self, command: Velocity, last: Velocity) {
        let robot = &self.config.robot;
        let backwards = if robot.allow_reverse { robot.max_reverse_speed } else { 0.0 };
        assert!((command.linear - last.linear).abs() <= robot.max_accel * DT + 1e-9);
        assert!((command.angular - last.angular).abs() <= robot.max_yaw_accel * DT + 1e-9);
        assert!(command.angular.abs() <= robot.max_yaw_rate && -command.linear <= backwards);
        assert!(command.angular.abs() * robot.min_turning_radius <= command.linear.abs() + 1e-12);
    }

    fn roll(&mut self, velocity: Velocity) {
        let (length, (sin, cos)) = (velocity.linear * DT, (self.yaw + velocity.angular * DT / 2.0).sin_cos());
        self.position = Point::new(self.position.x + length * cos, self.position.y + length * sin);
        (self.yaw, self.velocity) = (self.yaw + velocity.angular * DT, velocity);
    }
}
