//! Driving by sensors that see in 3D: what is low, what is overhead, and what has gone.

use std::time::Duration;

use clearway::control::Velocity;
use clearway::nav2::{Body, ControlError, ControlStep, ControllerPlugin};
use clearway::perceive::Mapper;
use clearway::{Config, Planner};
use fastrand::Rng;
use nalgebra::{Isometry2, Translation3};

use crate::costmap::{Costmap, parameters};
use crate::ray_casting::{Block, Sensor};

const PERIOD: f64 = 0.05;
const RADIUS: f64 = 0.22;
const GOAL: f64 = 7.0;
const FLOOR: Block = Block([-20.0, -20.0, -1.0], [20.0, 20.0, 0.0]);

/// It drives east from (1, 3), with a costmap that shows nothing.
struct Robot {
    plugin: ControllerPlugin,
    sensors: Vec<Sensor>,
    /// Of the base frame over the floor.
    lift: f64,
    /// Odometry shows this share of the true speed.
    odometry_scale: f64,
    ground: Vec<Block>,
    obstacles: Vec<Block>,
    pose: Isometry2<f64>,
    velocity: Velocity,
    steps: u32,
    rng: Rng,
}

impl Robot {
    fn new(speed: f64, sensors: &[Sensor], obstacles: &[Block]) -> Self {
        let names = ["first", "second"][..sensors.len()].join(" ");
        let server = parameters(&format!("C.robot.max_speed={speed}"));
        let costmap = parameters(&format!("plugins=layer, layer.observation_sources={names}"));
        let mut plugin = ControllerPlugin::new(&server, "C", &costmap, drop).unwrap();
        plugin.set_path(vec![Isometry2::translation(1.0, 3.0), Isometry2::translation(GOAL, 3.0)]).unwrap();
        Self {
            plugin,
            sensors: sensors.to_vec(),
            lift: 0.0,
            odometry_scale: 1.0,
            ground: vec![FLOOR],
            obstacles: obstacles.to_vec(),
            pose: Isometry2::translation(1.0, 3.0),
            velocity: Velocity::default(),
            steps: 0,
            rng: Rng::with_seed(1),
        }
    }

    fn x(&self) -> f64 {
        self.pose.translation.x
    }

    fn sense(&mut self, now: Duration) {
        let Self { plugin, pose, lift, rng, .. } = self;
        let blocks = [&self.ground[..], &self.obstacles].concat();
        for (source, sensor) in self.sensors.iter().enumerate() {
            match sensor.is_cloud {
                true => plugin.on_cloud(source, "eye", now, &sensor.cloud(&blocks, *pose, *lift, rng)),
                false => plugin.on_scan(source, "eye", now, &sensor.scan(&blocks, *pose, *lift, rng)),
            }
        }
    }

    /// For so many `seconds`, or until it arrives. It must touch nothing.
    fn drive(&mut self, seconds: f64) -> Result<(), ControlError> {
        let grid = Costmap::hall(12.0, 6.0).grid();
        for _ in 0..(seconds / PERIOD) as u32 {
            let now = Duration::from_secs_f64(100.0 + f64::from(self.steps) * PERIOD);
            self.plugin.on_odometry(now, now, self.velocity);
            if self.steps.is_multiple_of(2) {
                self.sense(now);
            }
            self.velocity = self.plugin.step(ControlStep {
                now,
                robot: (self.pose, Some(now)),
                costmap: (grid.clone(), self.pose),
                body: Body::Round { radius: RADIUS },
                tolerances: [None; 2],
            })?;
            let moved = Velocity { linear: self.velocity.linear / self.odometry_scale, ..self.velocity };
            (self.pose, self.steps) = (self.pose * moved.displacement(PERIOD), self.steps + 1);
            let touched =
                self.obstacles.iter().find(|it| it.distance(self.x(), self.pose.translation.y) <= RADIUS);
            assert!(touched.is_none(), "at {} it touches {touched:?}", self.pose);
            if self.x() > GOAL - 0.1 {
                break;
            }
        }
        Ok(())
    }

    #[track_caller]
    fn assert_arrives_within(mut self, seconds: f64) {
        let ending = self.drive(seconds);
        assert!(self.x() > GOAL - 0.1, "{ending:?} at {:?} with {} sensors", self.pose, self.sensors.len());
    }

    /// It comes up to an obstacle at x = 4, and gives up there.
    #[track_caller]
    fn assert_stops(mut self) {
        let ending = self.drive(60.0);
        assert!(ending.is_err() && (3.3..4.0).contains(&self.x()), "{ending:?} at {}", self.pose);
    }
}

/// Across the whole way, from x = 4.
fn barrier(depth: f64, bottom: f64, top: f64) -> Block {
    Block([4.0, -5.0, bottom], [4.0 + depth, 11.0, top])
}

/// At x = 4, with a door of this `width` on the way, and a corridor that leads to it.
fn doorway(width: f64) -> Vec<Block> {
    let sides = [[0.0, 3.0 - width / 2.0], [3.0 + width / 2.0, 6.0]];
    let jambs = sides.map(|[from, to]| Block([4.0, from, 0.0], [4.2, to, 2.5]));
    jambs.into_iter().chain([2.2, 3.7].map(|y| Block([-2.0, y, 0.0], [4.0, y + 0.1, 2.5]))).collect()
}

/// A body, and feet that stick out towards the robot.
fn person(x: f64) -> [Block; 2] {
    [Block([x, 2.8, 0.0], [x + 0.25, 3.2, 1.7]), Block([x - 0.12, 2.85, 0.0], [x, 3.15, 0.08])]
}

/// A 3D lidar alone, and a camera beside a planar lidar.
fn rigs() -> [Vec<Sensor>; 2] {
    [vec![Sensor::lidar_3d(0.4, 0.0)], vec![Sensor::depth_camera(), Sensor::planar_lidar(0.2, 0.0)]]
}

fn tilted_rig() -> Vec<Sensor> {
    vec![Sensor::planar_lidar(0.6, 20.0), Sensor::planar_lidar(0.2, 0.0)]
}

#[test]
fn a_base_frame_on_the_axle_hides_neither_a_box_nor_a_platform() {
    for sensors in rigs().into_iter().chain([tilted_rig()]) {
        for (depth, top) in [(0.3, 0.14), (10.0, 0.08)] {
            Robot { lift: 0.1, ..Robot::new(1.0, &sensors, &[barrier(depth, 0.0, top)]) }.assert_stops();
        }
        Robot { lift: 0.3, ..Robot::new(1.0, &sensors, &[]) }.assert_arrives_within(10.0);
    }
}

#[test]
fn a_pit_beside_the_way_does_not_turn_the_floor_into_an_obstacle() {
    let Block(low, high) = FLOOR;
    let ground =
        vec![Block(low, [20.0, 20.0, -0.4]), Block(low, [20.0, 3.6, 0.0]), Block(low, [5.0, high[1], 0.0])];
    for sensors in rigs() {
        Robot { lift: 0.1, ground: ground.clone(), ..Robot::new(1.0, &sensors, &[]) }
            .assert_arrives_within(10.0);
    }
}

#[test]
fn what_has_passed_under_the_view_stops_a_slow_robot_whose_odometry_falls_short() {
    for sensors in rigs().into_iter().chain([tilted_rig()]) {
        for depth in [0.03, 0.5] {
            let robot = Robot::new(0.2, &sensors, &[barrier(depth, 0.0, 0.15)]);
            Robot { odometry_scale: 0.98, ..robot }.assert_stops();
        }
    }
}

#[test]
fn what_has_passed_over_the_view_stops_it_too() {
    for sensors in rigs() {
        Robot::new(0.2, &sensors, &[barrier(0.6, 1.0, 1.1)]).assert_stops();
    }
}

#[test]
fn a_low_step_is_not_taken_for_the_wall_behind_it() {
    for sensors in rigs() {
        let wall = Block([4.2, -5.0, 0.0], [4.3, 11.0, 2.5]);
        Robot::new(0.2, &sensors, &[barrier(0.2, 0.0, 0.15), wall]).assert_stops();
    }
}

#[test]
fn someone_who_stood_in_the_blind_range_is_seen_to_have_left() {
    let aisle = [2.5, 3.4].map(|y| Block([-2.0, y, 0.0], [9.0, y + 0.1, 2.5]));
    for sensors in rigs().into_iter().chain([vec![Sensor::lidar_3d(1.0, 0.3)]]) {
        for parts in [&person(4.0)[..1], &person(4.0)] {
            let mut robot = Robot::new(0.5, &sensors, &[&aisle, parts].concat());
            // It comes closest with this, and looks about.
            robot.plugin.set_parameters(&parameters("follow.algorithm=vfh")).unwrap();
            robot.drive(11.0).unwrap();
            assert!(robot.x() > 3.3, "{}", robot.pose);
            robot.obstacles = aisle.to_vec();
            robot.assert_arrives_within(13.0);
        }
    }
}

#[test]
fn what_is_low_does_not_go_with_someone_who_came_to_stand_by_it() {
    for sensors in rigs() {
        let mut robot = Robot::new(0.2, &sensors, &[barrier(0.1, 0.0, 0.15)]);
        robot.drive(13.0).unwrap();
        robot.obstacles.push(person(4.1)[0]);
        robot.drive(1.0).unwrap();
        robot.obstacles.pop();
        robot.assert_stops();
    }
}

#[test]
fn remembered_walls_do_not_shut_a_narrow_door() {
    for sensors in rigs().into_iter().chain([tilted_rig()]) {
        Robot::new(0.5, &sensors, &doorway(0.64)).assert_arrives_within(17.0);
    }
}

#[test]
fn a_cloud_with_sparse_or_staggered_columns_shows_the_floor_and_what_is_on_it() {
    for (spacing, stagger) in
        [(0.75, 0.0), (1.0, 0.0), (1.0, 0.3), (1.5, 0.0), (2.0, 0.0), (2.0, 0.3), (3.0, 0.0)]
    {
        let sensors = [Sensor::lidar_3d(spacing, stagger)];
        Robot::new(1.5, &sensors, &[]).assert_arrives_within(9.0);
        Robot::new(0.5, &sensors, &[Block([4.0, 2.7, 0.0], [4.3, 3.3, 0.15])]).assert_arrives_within(17.0);
        assert!(Robot::new(0.5, &sensors, &[barrier(0.3, 0.0, 0.15)]).drive(60.0).is_err());
    }
}

#[test]
fn a_sensor_that_never_starts_keeps_the_robot_standing_and_is_named() {
    let mut robot = Robot::new(1.0, &[Sensor::planar_lidar(0.2, 0.0), Sensor::depth_camera()], &[]);
    let camera = robot.sensors.pop();
    let ending = robot.drive(60.0);
    assert!(matches!(&ending, Err(ControlError::NoProgress(why)) if why.contains("on second")), "{ending:?}");
    assert_eq!(robot.x(), 1.0);

    robot.sensors.extend(camera);
    robot.plugin.reset();
    robot.assert_arrives_within(10.0);
}

#[test]
fn the_planner_sees_someone_leave_the_blind_range_but_keeps_what_is_low() {
    let (lidar, config, mut rng) = (Sensor::lidar_3d(0.4, 0.0), Config::default(), Rng::with_seed(1));
    for (obstacle, stays) in [(person(4.0)[0], false), (Block([4.0, 2.8, 0.0], [4.3, 3.2, 0.15]), true)] {
        let mut planner = Planner::new(Costmap::hall(12.0, 6.0).grid().into(), config.clone()).unwrap();
        let mut mapper = Mapper::default();
        for step in 0..50 {
            let (now, x) = (f64::from(step) / 10.0, (1.0 + f64::from(step) / 20.0).min(3.0));
            let blocks = if step < 45 || stays { &[FLOOR, obstacle][..] } else { &[FLOOR] };
            let mut cloud = lidar.cloud(blocks, Isometry2::translation(x, 3.0), 0.0, &mut rng);
            cloud.sensor = Translation3::new(x, 3.0, 0.0) * cloud.sensor;
            mapper.observe(&mut planner, cloud.sweep("lidar", now, &config.scan).unwrap(), now);
            assert!(step != 44 || planner.has_obstacles());
        }
        assert_eq!(planner.has_obstacles(), stays);
    }
}
