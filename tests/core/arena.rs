//! Planner and follower in a closed loop, among people, on a robot with a real one's flaws: its lidar
//! sweeps, its commands act late, its wheels have limits and its pose jitters.

use std::collections::VecDeque;
use std::f64::consts::{PI, TAU};
use std::time::{Duration, Instant};

use clearway::control::{Follower, Outcome, SafetyFilter, Velocity};
use clearway::geometry::{Planar, Vector};
use clearway::map::Cell;
use clearway::perceive::{Mapper, Scan};
use clearway::{Cancel, Config, Mission, Path, Planner, Point, Pose, Update};
use fastrand::Rng;
use nalgebra::{Isometry2, Isometry3, Vector3};

use crate::scene::{Scene, between, config};
use crate::sweep::body_clearance;

/// Seconds of one step of the physics, and the steps of one period of control.
const STEP: f64 = 0.01;
const STEPS: usize = 5;
const RANGE: f64 = 8.0;

/// A person, a post or another robot.
#[derive(Clone, Copy, Debug)]
pub struct Disc {
    pub centre: Point,
    pub radius: f64,
    pub velocity: Vector,
}

impl Disc {
    pub fn person(x: f64, y: f64, velocity: Vector) -> Self {
        Self { centre: Point::new(x, y), radius: 0.25, velocity }
    }
}

#[derive(Clone, Copy)]
pub struct Flaws {
    /// Steps from a command until it acts, and of one turn of the lidar.
    pub latency: usize,
    pub scan_period: usize,
    /// The standard deviation of localisation, in metres, with a third as many radians.
    pub jitter: f64,
    /// Odometry gives the mean velocity over this many steps.
    pub smoothing: usize,
    pub field_of_view: f64,
    pub beams: usize,
}

pub const USUAL: Flaws =
    Flaws { latency: 10, scan_period: 10, jitter: 0.0, smoothing: 1, field_of_view: TAU, beams: 450 };
/// As Gazebo's differential drive and that of `ros2_control` report it.
pub const SMOOTHED: Flaws = Flaws { smoothing: 10, beams: 360, ..USUAL };

/// A round robot that is about as quick as a person, with further `settings`.
pub fn walking_pace(settings: &str) -> Config {
    let limits = "robot.max_speed=1.2 robot.max_accel=1 robot.max_decel=1 robot.max_lateral_accel=1";
    config(&format!(
        "robot.radius=0.25 {limits} robot.max_yaw_rate=1.5 robot.max_yaw_accel=3 search.time_limit=600 {settings}"
    ))
}

#[derive(Debug, Default)]
pub struct Report {
    pub ending: Option<Update>,
    pub seconds: f64,
    /// To any disc while it moves at over 0.2 m/s, and to anything at all.
    pub least_gap: f64,
    pub least_clearance: f64,
    pub plans: Vec<Path>,
    pub stops: u32,
    /// The periods of control in which the follower took something to move.
    pub tracked: u32,
    pub track: Vec<Isometry2<f64>>,
    /// Of each step of the follower, with the perception before it.
    pub step_times: Vec<Duration>,
}

impl Report {
    fn blank() -> Self {
        Self { least_gap: f64::INFINITY, least_clearance: f64::INFINITY, ..Self::default() }
    }

    pub fn has_arrived(&self) -> bool {
        matches!(self.ending, Some(Update::Arrived { .. }))
    }
}

pub struct Driver {
    pub planner: Planner,
    pub mapper: Mapper,
    pub report: Report,
    pub velocity: Velocity,
    config: Config,
    flaws: Flaws,
    mission: Mission,
    follower: Follower,
    filter: SafetyFilter,
    /// One for each step, newest last.
    poses: VecDeque<Isometry2<f64>>,
    commands: VecDeque<Velocity>,
    velocities: VecDeque<Velocity>,
    error: Isometry2<f64>,
    is_under_way: bool,
}

pub struct Arena {
    pub truth: Scene,
    pub discs: Vec<Disc>,
    /// Whoever walks out of this box turns back.
    pub bounds: [Point; 2],
    pub drivers: Vec<Driver>,
    steps: usize,
    rng: Rng,
}

impl Arena {
    pub fn new(truth: &Scene, discs: Vec<Disc>) -> Self {
        let bounds = [Point::new(-1e3, -1e3), Point::new(1e3, 1e3)];
        Self { truth: truth.clone(), discs, bounds, drivers: Vec::new(), steps: 0, rng: Rng::with_seed(1) }
    }

    /// Adds a robot that has `map`, and will be sent to `goal`.
    pub fn with(mut self, map: &Scene, config: &Config, flaws: Flaws, start: Pose, goal: Pose) -> Self {
        let start = Isometry2::new(start.position.coords, start.yaw.unwrap());
        self.drivers.push(Driver {
            planner: map.planner(config),
            mapper: Mapper::default(),
            report: Report::blank(),
            velocity: Velocity::default(),
            config: config.clone(),
            flaws,
            mission: Mission::new(goal, Vec::new()),
            follower: Follower::default(),
            filter: SafetyFilter::default(),
            poses: vec![start; flaws.scan_period + 2].into(),
            commands: vec![Velocity::default(); flaws.latency].into(),
            velocities: vec![Velocity::default(); flaws.smoothing].into(),
            error: Isometry2::identity(),
            is_under_way: false,
        });
        self
    }

    pub fn now(&self) -> f64 {
        self.steps as f64 * STEP
    }

    /// Until every goal has ended, or for a hundred seconds. `watch` is called after each period of control.
    pub fn run(&mut self, mut watch: impl FnMut(&mut Self)) {
        let deadline = self.now() + 100.0;
        while self.now() < deadline && self.drivers.iter().any(|driver| driver.report.ending.is_none()) {
            let others = |own: usize| {
                let robots = self.drivers.iter().enumerate().filter(|(index, _)| *index != own);
                let walking = |disc: &Disc| {
                    if self.may_walk(disc) { *disc } else { Disc { velocity: Vector::zeros(), ..*disc } }
                };
                self.discs
                    .iter()
                    .map(walking)
                    .chain(robots.flat_map(|(_, driver)| driver.as_discs()))
                    .collect()
            };
            let seen: Vec<Vec<Disc>> = (0..self.drivers.len()).map(others).collect();
            let commands: Vec<_> = (self.drivers.iter_mut().zip(&seen))
                .map(|(driver, discs)| driver.control(&self.truth, discs, self.steps, &mut self.rng))
                .collect();
            for _ in 0..STEPS {
                self.drivers.iter_mut().zip(&commands).for_each(|(driver, &command)| driver.roll(command));
                self.walk();
            }
            self.steps += STEPS;
            watch(self);
        }
    }

    /// The first robot's report, at the end.
    pub fn trip(mut self) -> Report {
        self.run(|_| {});
        self.drivers.swap_remove(0).report
    }

    /// People keep their course, but wait when their next step would bring them within 10 cm of a robot.
    pub fn may_walk(&self, disc: &Disc) -> bool {
        let next = Disc { centre: disc.centre + disc.velocity * STEP, ..*disc };
        disc.velocity != Vector::zeros()
            && self.drivers.iter().all(|driver| driver.gap(&next) >= driver.gap(disc).min(0.1))
    }

    fn walk(&mut self) {
        for index in 0..self.discs.len() {
            if self.may_walk(&self.discs[index]) {
                let Disc { centre, velocity, .. } = &mut self.discs[index];
                *centre += *velocity * STEP;
                for axis in (0..2)
                    .filter(|&axis| !(self.bounds[0][axis]..self.bounds[1][axis]).contains(&centre[axis]))
                {
                    velocity[axis] *= -1.0;
                }
            }
        }
    }
}

impl Driver {
    pub fn pose(&self) -> Isometry2<f64> {
        self.poses[self.poses.len() - 1]
    }

    /// Begins a new mission, and gives the report of the last.
    pub fn send_to(&mut self, goal: Pose) -> Report {
        self.mission = Mission::new(goal, Vec::new());
        std::mem::replace(&mut self.report, Report::blank())
    }

    /// A footprint is a string of beads.
    fn as_discs(&self) -> Vec<Disc> {
        const BEADS: u32 = 30;
        let (robot, velocity) = (&self.config.robot, self.pose() * Vector::x() * self.velocity.linear);
        let disc = |centre: Point, radius| Disc { centre: self.pose() * centre, radius, velocity };
        let Some(corners) = robot.footprint.as_ref().map(|footprint| footprint.corners()) else {
            return vec![disc(Point::ORIGIN, robot.radius)];
        };
        let edges = corners.iter().zip(corners.iter().cycle().skip(1));
        let beads = edges.flat_map(|(from, &to)| {
            (0..BEADS).map(move |bead| from.lerp(to, f64::from(bead) / f64::from(BEADS)))
        });
        beads.map(|centre| disc(centre, 0.025)).collect()
    }

    fn gap(&self, disc: &Disc) -> f64 {
        let (local, robot) = (disc.centre.relative_to(&self.pose()), &self.config.robot);
        robot.footprint.as_ref().map_or(local.coords.norm() - robot.radius, |body| body.distance_to(local))
            - disc.radius
    }

    fn roll(&mut self, command: Velocity) {
        self.commands.push_back(command);
        let (robot, wanted) = (&self.config.robot, self.commands.pop_front().unwrap());
        let towards =
            |now: f64, wanted: f64, most: f64| now + (wanted - now).clamp(-most * STEP, most * STEP);
        self.velocity = Velocity {
            linear: towards(self.velocity.linear, wanted.linear, robot.max_accel.max(robot.max_decel)),
            angular: towards(self.velocity.angular, wanted.angular, robot.max_yaw_accel),
        };
        self.poses.push_back(self.pose() * self.velocity.displacement(STEP));
        self.poses.pop_front();
        self.velocities.push_back(self.velocity);
        self.velocities.pop_front();
    }

    fn odometry(&self) -> Velocity {
        let readings = self.velocities.iter().zip(1..);
        readings.fold(Velocity::default(), |mean, (&next, count)| mean.lerp(next, 1.0 / f64::from(count)))
    }

    fn control(&mut self, truth: &Scene, discs: &[Disc], steps: usize, rng: &mut Rng) -> Velocity {
        let (now, config) = (100.0 + steps as f64 * STEP, self.config.clone());
        if steps.is_multiple_of(50) {
            let [x, y, turn] = [1.0, 1.0, 1.0 / 3.0].map(|share| share * self.flaws.jitter * normal(rng));
            self.error = self.pose() * Isometry2::new(Vector::new(x, y), turn) * self.pose().inverse();
        }
        let believed = self.error * self.pose();
        let scan = steps.is_multiple_of(self.flaws.scan_period).then(|| self.scan(truth, discs, rng));
        if let Some(scan) = &scan {
            let start = self.error * self.pose_ago(scan.duration());
            let sensor =
                Isometry3::new(start.translation.vector.push(0.2), Vector3::z() * start.rotation.angle());
            let sweep =
                Scan { sensor, ..scan.clone() }.sweep("lidar", now - scan.duration(), &config.scan).unwrap();
            self.mapper.observe(&mut self.planner, sweep.deskewed(start, believed), now);
        }
        if steps >= 50 && self.report.ending.is_none() {
            self.plan(Pose { position: believed * Point::ORIGIN, yaw: Some(believed.rotation.angle()) }, now);
            self.record(truth, discs);
        }

        let began = Instant::now();
        self.filter.measure(now, self.odometry(), now, &config);
        if let Some(scan) = scan {
            let sweep = scan.sweep("lidar", now - scan.duration(), &config.scan).unwrap();
            self.follower.observe(&mut self.filter, sweep, &config);
        }
        let (command, outcome) = self.follower.step(&mut self.filter, believed, now, &config);
        self.report.step_times.push(began.elapsed());
        self.report.tracked += u32::from(!self.follower.tracks(&self.filter, now).is_empty());
        if outcome == Outcome::WantsNewPlan {
            self.mission.ask_for_new_plan();
        }
        command.velocity()
    }

    fn plan(&mut self, robot: Pose, now: f64) {
        self.mission.set_traffic(self.mapper.traffic(now));
        let mut update = self.mission.update(&mut self.planner, robot, now, &Cancel::default());
        if update == Update::Withdrawn {
            update = self.mission.update(&mut self.planner, robot, now, &Cancel::default());
        }
        match update {
            Update::Unchanged => {}
            Update::Planned(plan) => {
                self.follower.set_plan(&plan, &self.config).unwrap();
                self.report.plans.push(Path::clone(&plan));
            }
            Update::Withdrawn | Update::Blocked(_) => self.follower.clear(),
            ending => {
                self.follower.clear();
                self.report.ending = Some(ending);
            }
        }
    }

    fn record(&mut self, truth: &Scene, discs: &[Disc]) {
        let (pose, speed, robot) = (self.pose(), self.velocity.linear.abs(), &self.config.robot);
        let gap = discs.iter().map(|disc| self.gap(disc)).fold(f64::INFINITY, f64::min);
        let radius = if robot.footprint.is_some() { 0.0 } else { robot.radius };
        let from_walls =
            body_clearance(truth, &self.config, (pose * Point::ORIGIN, pose.rotation.angle()), radius + 0.1);
        let left = self
            .report
            .plans
            .last()
            .map_or(0.0, |plan| plan.waypoints.last().unwrap().position.distance(pose * Point::ORIGIN));
        let report = &mut self.report;
        report.least_clearance = report.least_clearance.min(gap).min(from_walls - radius);
        report.least_gap = if speed > 0.2 { report.least_gap.min(gap) } else { report.least_gap };
        report.stops += u32::from(self.is_under_way && speed < 0.05 && left > 1.0);
        self.is_under_way = speed > 0.2 || (self.is_under_way && speed >= 0.05);
        report.seconds += STEP * STEPS as f64;
        report.track.push(pose);
    }

    fn pose_ago(&self, seconds: f64) -> Isometry2<f64> {
        let back = seconds / STEP;
        let later = self.poses.len() - 1 - back as usize;
        self.poses[later].lerp_slerp(&self.poses[later - 1], back.fract())
    }

    /// A sweep that ends now.
    fn scan(&self, truth: &Scene, discs: &[Disc], rng: &mut Rng) -> Scan {
        let Flaws { field_of_view, beams, scan_period, .. } = self.flaws;
        let angle_increment = field_of_view / beams as f64;
        let (angle_min, time_increment) =
            (-angle_increment * (beams - 1) as f64 / 2.0, scan_period as f64 * STEP * angle_increment / TAU);
        let ranges = (0..beams).map(|beam| {
            let ago = (beams - 1 - beam) as f64 * time_increment;
            let pose = self.pose_ago(ago);
            let (eye, ray) = (
                pose * Point::ORIGIN,
                pose * Vector::from_heading(angle_min + beam as f64 * angle_increment),
            );
            let ranges = discs.iter().filter_map(|disc| {
                let towards = disc.centre - disc.velocity * ago - eye;
                let depth = disc.radius.powi(2) - ray.perp(&towards).powi(2);
                (depth > 0.0 && ray.dot(&towards) > 0.0).then(|| ray.dot(&towards) - depth.sqrt())
            });
            let range = to_wall(truth, eye, ray, ranges.fold(RANGE, f64::min));
            if range < RANGE - 0.1 { (range + 0.01 * normal(rng)) as f32 } else { f32::INFINITY }
        });
        let (sensor, ranges) = (Isometry3::translation(0.0, 0.0, 0.2), ranges.collect());
        Scan { sensor, angle_min, angle_increment, time_increment, range_min: 0.05, range_max: RANGE, ranges }
    }
}

/// Metres along `ray` to the first blocked cell of a scene whose corner is at zero, or `most` if that is less.
fn to_wall(truth: &Scene, eye: Point, ray: Vector, most: f64) -> f64 {
    let (side, (x, y), (dx, dy)) = (truth.frame.resolution(), (eye.x, eye.y), (ray.x, ray.y));
    let mut cell = Cell::new((x / side) as i32, (y / side) as i32);
    let to_leave =
        |index: i32, from: f64, step: f64| (f64::from(index + i32::from(step > 0.0)) * side - from) / step;
    loop {
        let (across, up) = (to_leave(cell.x, x, dx).abs(), to_leave(cell.y, y, dy).abs());
        cell =
            if across < up { cell.offset(dx.signum() as i32, 0) } else { cell.offset(0, dy.signum() as i32) };
        if across.min(up) >= most || truth.is_blocked(cell) {
            return across.min(up).min(most);
        }
    }
}

pub fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (TAU * rng.f64()).cos()
}

/// A hall of 22 m × 7 m in which eight people walk to and fro, half along it and half across.
pub fn crowd(config: &Config, rng: &mut Rng) -> Arena {
    let (hall, bounds) = (Scene::hall(22.0, 7.0), [Point::new(3.5, 0.5), Point::new(18.5, 6.5)]);
    let people = (0..8).map(|index| {
        let heading = f64::from(index % 2 + 2 * rng.u8(..2)) * PI / 2.0 + 0.1 * normal(rng);
        let velocity = Vector::from_heading(heading) * between(rng, 0.6, 1.4);
        Disc::person(between(rng, 3.5, 18.5), between(rng, 0.5, 6.5), velocity)
    });
    let arena = Arena { bounds, ..Arena::new(&hall, people.collect()) };
    arena.with(&hall, config, USUAL, Pose::at(1.0, 3.5).facing(0.0), Pose::at(21.0, 3.5).facing(0.0))
}

/// A trip across a hall of 24 m × 12 m among five people who turn without warning, every 2 to 12 m.
pub fn among_wanderers(config: &Config, rng: &mut Rng) -> Report {
    let (hall, bounds) = (Scene::hall(24.0, 12.0), [Point::new(3.0, 0.5), Point::new(21.0, 11.5)]);
    let person = |_| {
        let velocity = Vector::x() * between(rng, 0.6, 1.4);
        Disc::person(between(rng, 3.5, 20.5), between(rng, 1.0, 11.0), velocity)
    };
    let (mut turn_times, people) = ([0.0; 5], (0..5).map(person).collect());
    let (start, goal) = (Pose::at(1.0, 6.0).facing(0.0), Pose::at(23.0, 6.0));
    let mut arena = Arena { bounds, ..Arena::new(&hall, people) }.with(&hall, config, SMOOTHED, start, goal);
    arena.run(|arena| {
        let now = arena.now();
        for (person, time) in arena.discs.iter_mut().zip(&mut turn_times).filter(|(_, time)| **time < now) {
            let (speed, heading) = (person.velocity.norm(), between(rng, 0.0, TAU));
            let ahead = person.centre + Vector::from_heading(heading);
            if (0..2).all(|axis| (bounds[0][axis]..bounds[1][axis]).contains(&ahead[axis])) {
                person.velocity = Vector::from_heading(heading) * speed;
                *time = now + between(rng, 2.0, 12.0) / speed;
            }
        }
    });
    arena.drivers.swap_remove(0).report
}
