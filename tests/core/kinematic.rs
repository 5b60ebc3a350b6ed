//! The follower on a kinematic robot whose commands act late.

use std::collections::VecDeque;
use std::f64::consts::TAU;

use clearway::control::{Follower, Outcome};
use clearway::control::{SafetyFilter, Velocity};
use clearway::map::Cell;
use clearway::perceive::Scan;
use clearway::{Config, Path, Point};
use nalgebra::{Isometry2, Isometry3};

use crate::scene::Scene;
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
    /// Steps from a command until it acts.
    pub lag: usize,
    /// Degrees that the lidar sees, with a beam for each, and how many metres ahead of the base it is.
    pub field_of_view: u32,
    pub lidar_ahead: f64,
    pub most_steps: u32,
    pub filter: SafetyFilter,
    pub now: f64,
}

/// What the follower is told at one step.
pub struct Readings {
    pub step: u32,
    pub pose: (Point, f64),
    /// With their stamps.
    pub odometry: Option<(f64, Velocity)>,
    pub scan: Option<(f64, Scan)>,
    pub plan: Option<Path>,
}

#[derive(Debug, Default)]
pub struct Ending {
    pub outcomes: Vec<Outcome>,
    pub seconds: f64,
    pub final_error: f64,
    pub heading_error: f64,
    /// Steps on which the command fell to zero faster than the robot brakes.
    pub halts: u32,
}

impl<'a> Robot<'a> {
    pub fn standing(truth: &'a Scene, config: &'a Config, position: Point, yaw: f64) -> Self {
        let (velocity, filter) = Default::default();
        let (lag, field_of_view, lidar_ahead, most_steps) = (2, 360, 0.0, 4000);
        Self {
            truth,
            config,
            position,
            drift: 0.0,
            yaw,
            velocity,
            lag,
            field_of_view,
            lidar_ahead,
            most_steps,
            filter,
            now: 100.0,
        }
    }

    pub fn actual(&self) -> Point {
        Point::new(self.position.x, self.position.y - self.drift)
    }

    /// Drives until the follower is done with `plan`, and shows `watch` the robot after each step.
    pub fn drive(&mut self, plan: &Path, watch: impl FnMut(&Self)) -> Ending {
        let ending = self.drive_with(plan, |_| {}, watch);
        assert_eq!(ending.halts, 0);
        ending
    }

    /// The same, with what `spoil` makes of each step's readings.
    pub fn drive_with(
        &mut self,
        plan: &Path,
        mut spoil: impl FnMut(&mut Readings),
        mut watch: impl FnMut(&Self),
    ) -> Ending {
        let (mut follower, mut ending, config) = (Follower::default(), Ending::default(), self.config);
        let mut delayed = VecDeque::from(vec![self.velocity; self.lag]);
        for step in 0..self.most_steps {
            let mut readings = Readings {
                step,
                pose: (self.position, self.yaw),
                odometry: Some((self.now, self.velocity)),
                scan: (step % SCAN_PERIOD == 0).then(|| (self.now, self.scan())),
                plan: (step == 0).then(|| plan.clone()),
            };
            spoil(&mut readings);
            readings.plan.map(|plan| follower.set_plan(&plan, config));
            readings
                .odometry
                .inspect(|&(stamp, velocity)| self.filter.measure(stamp, velocity, self.now, config));
            if let Some(Ok(sweep)) =
                readings.scan.map(|(stamp, scan)| scan.sweep("lidar", stamp, &config.scan))
            {
                follower.observe(&mut self.filter, sweep, config);
            }
            let (command, outcome) = follower.step(
                &mut self.filter,
                Isometry2::new(readings.pose.0.coords, readings.pose.1),
                self.now,
                config,
            );

            let (command, last) = (command.velocity(), delayed[self.lag - 1]);
            self.assert_within_limits(command);
            if !self.is_reachable(command, last) {
                assert_eq!(command, Velocity::default(), "from {last:?}");
                ending.halts += 1;
            }
            delayed.push_back(command);
            self.roll(delayed.pop_front().unwrap());
            watch(self);

            ending.seconds += DT;
            ending.outcomes.extend((outcome != Outcome::Driving).then_some(outcome));
            let stands = delayed.iter().chain([&self.velocity]).all(|&each| each == Velocity::default());
            if matches!(ending.outcomes[..], [.., Outcome::Arrived | Outcome::Idle]) && stands {
                break;
            }
        }
        ending.outcomes.dedup();
        let goal = plan.waypoints.last().unwrap();
        let final_error = self.position.distance(goal.position);
        Ending { final_error, heading_error: angle(self.yaw, goal.yaw).abs(), ..ending }
    }

    fn scan(&self) -> Scan {
        let (base, (sin, cos)) = (self.actual(), self.yaw.sin_cos());
        let lidar = Point::new(base.x + self.lidar_ahead * cos, base.y + self.lidar_ahead * sin);
        let angle_increment = TAU / 360.0;
        let angle_min = -angle_increment * f64::from(self.field_of_view / 2);
        let ranges = (0..(self.field_of_view + 1).min(360)).map(|beam| {
            let (sin, cos) = (self.yaw + angle_min + f64::from(beam) * angle_increment).sin_cos();
            let at = |range: f64| {
                self.truth.frame.to_grid(Point::new(lidar.x + range * cos, lidar.y + range * sin))
            };
            let mut steps = (1..800).map(|step| f64::from(step) / 100.0);
            steps.find(|&range| self.truth.is_blocked(Cell::containing(at(range)))).unwrap_or(f64::INFINITY)
                as f32
        });
        let sensor = Isometry3::translation(self.lidar_ahead, 0.0, 0.2);
        Scan {
            sensor,
            angle_min,
            angle_increment,
            range_min: 0.01,
            range_max: 8.0,
            ranges: ranges.collect(),
            ..Scan::default()
        }
    }

    fn assert_within_limits(&self, command: Velocity) {
        let robot = &self.config.robot;
        let backwards = if robot.allow_reverse { robot.max_reverse_speed } else { 0.0 };
        assert!((-backwards..=robot.max_speed).contains(&command.linear), "{command:?}");
        assert!(command.angular.abs() <= robot.max_yaw_rate, "{command:?}");
        assert!(
            command.angular.abs() * robot.min_turning_radius <= command.linear.abs() + 1e-12,
            "{command:?}"
        );
    }

    fn is_reachable(&self, command: Velocity, last: Velocity) -> bool {
        let robot = &self.config.robot;
        let accel = if command.linear.abs() > last.linear.abs() { robot.max_accel } else { robot.max_decel };
        (command.linear - last.linear).abs() <= accel * DT + 1e-9
            && (command.angular - last.angular).abs() <= robot.max_yaw_accel * DT + 1e-9
    }

    fn roll(&mut self, velocity: Velocity) {
        let (length, (sin, cos)) = (velocity.linear * DT, (self.yaw + velocity.angular * DT / 2.0).sin_cos());
        self.position = Point::new(self.position.x + length * cos, self.position.y + length * sin);
        (self.yaw, self.velocity, self.now) = (self.yaw + velocity.angular * DT, velocity, self.now + DT);
    }
}
