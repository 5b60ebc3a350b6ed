//! The controller plugin, driving an ideal robot in a hall of 12 m × 6 m.

use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::time::Duration;

use clearway::control::Velocity;
use clearway::geometry::{Planar, Vector};
use clearway::nav2::ObservationSource;
use clearway::nav2::{Body, ControlError, ControlStep, ControllerPlugin};
use clearway::perceive::Scan;
use clearway::runtime::ForeignLimit;
use clearway::{Config, Planner, Point, Pose, Request};
use nalgebra::{Isometry2, Isometry3};

use crate::costmap::{Costmap, LETHAL, parameters};

const PERIOD: f64 = 0.05;
const LIDAR: &str = "plugins=layer, layer.observation_sources=lidar, layer.lidar.topic=/scan";
const AGV: &str = "[[0.5, 0.3], [-0.5, 0.3], [-0.5, -0.3], [0.5, -0.3]]";

struct Robot {
    plugin: ControllerPlugin,
    body: Body,
    costmap: Costmap,
    /// A person's place and velocity.
    person: Option<(Point, Vector)>,
    pose: Isometry2<f64>,
    velocity: Velocity,
    seconds: f64,
    /// The pose and the speed at each step.
    track: Vec<(Point, f64)>,
}

impl Robot {
    fn new(settings: &str) -> Self {
        let server = parameters(&format!("C.robot.max_speed=1, {settings}"));
        Self {
            plugin: ControllerPlugin::new(&server, "C", &parameters(LIDAR), drop).unwrap(),
            body: Body::Round { radius: 0.22 },
            costmap: Costmap::hall(12.0, 6.0),
            person: None,
            pose: Isometry2::translation(1.0, 3.0),
            velocity: Velocity::default(),
            seconds: 0.0,
            track: Vec::new(),
        }
    }

    fn sense(&mut self, now: Duration) {
        let range = |beam: u32| {
            let towards = self.person?.0.relative_to(&self.pose).coords;
            let ray = Vector::from_heading(f64::from(beam) * TAU / 360.0);
            let depth = 0.0625 - ray.perp(&towards).powi(2);
            (depth > 0.0 && ray.dot(&towards) > 0.0).then(|| (ray.dot(&towards) - depth.sqrt()) as f32)
        };
        let ranges = (0..360).map(|beam| range(beam).unwrap_or(f32::INFINITY)).collect();
        let sensor = Isometry3::translation(0.0, 0.0, 0.2);
        let scan = Scan { sensor, angle_increment: TAU / 360.0, range_max: 8.0, ranges, ..Scan::default() };
        self.plugin.on_odometry(now, now, self.velocity);
        self.plugin.on_scan(0, "lidar", now, &scan);
    }

    fn step(&mut self) -> Result<(), ControlError> {
        let now = Duration::from_secs_f64(100.0 + self.seconds);
        self.sense(now);
        if let Some((place, velocity)) = &mut self.person {
            *place += *velocity * PERIOD;
            // Nothing clears the marks that the person leaves.
            let [x, y] = [place.x, place.y];
            self.costmap = self.costmap.clone().rect(LETHAL, [x - 0.1, y - 0.1, x + 0.1, y + 0.1]);
        }
        let (costmap, body) = ((self.costmap.grid(), self.pose), self.body.clone());
        self.velocity = self.plugin.step(ControlStep {
            now,
            robot: (self.pose, Some(now)),
            costmap,
            body,
            tolerances: [Some(0.01), Some(0.02)],
        })?;
        (self.pose, self.seconds) = (self.pose * self.velocity.displacement(PERIOD), self.seconds + PERIOD);
        self.track.push((self.pose * Point::ORIGIN, self.velocity.linear));
        Ok(())
    }

    /// Until the goal checker is satisfied.
    fn drive(&mut self, path: &[Isometry2<f64>]) -> Result<(), ControlError> {
        self.plugin.set_path(path.to_vec())?;
        loop {
            let error = self.pose.inv_mul(&path[path.len() - 1]);
            if error.translation.vector.norm() < 0.01 && error.rotation.angle().abs() < 0.02 {
                return Ok(());
            }
            assert!(self.seconds < 60.0, "at {}", self.pose);
            self.step()?;
        }
    }

    fn top_speed(&self, within: impl Fn(Point) -> bool) -> f64 {
        self.track.iter().filter(|(at, _)| within(*at)).map(|(_, speed)| *speed).fold(0.0, f64::max)
    }
}

/// As NavFn's: along the cells' centres, with no heading but the last.
fn on_the_grid(corners: &[[f64; 2]], yaw: f64) -> Vec<Isometry2<f64>> {
    let along = corners.windows(2).flat_map(|leg| {
        let [from, to] = [leg[0], leg[1]].map(Vector::from);
        (0..200).map(move |part| {
            from.lerp(&to, f64::from(part) / 200.0).map(|metres| (metres * 20.0).round() / 20.0)
        })
    });
    along
        .map(|at| Isometry2::new(at, 0.0))
        .chain([Isometry2::new(corners[corners.len() - 1].into(), yaw)])
        .collect()
}

fn eastwards() -> Vec<Isometry2<f64>> {
    on_the_grid(&[[1.0, 3.0], [11.0, 3.0]], 0.0)
}

#[test]
fn the_top_speed_is_required_and_the_sensors_are_the_costmaps() {
    let refusal =
        ControllerPlugin::new(&parameters("C.robot.max_sped=1"), "C", &parameters(LIDAR), drop).err();
    assert!(refusal.unwrap().contains("C.robot.max_speed is not set"));
    let layers = "plugins=a b c, a.observation_sources=scan depth wiper, a.depth.topic=points, a.depth.data_type=PointCloud2
        a.wiper.marking=false, b.observation_sources=scan, c.enabled=false, c.observation_sources=sonar";
    let sources = ObservationSource::all_of(&parameters(layers)).unwrap();
    assert_eq!(
        Vec::from_iter(sources.iter().map(|it| (&*it.topic, it.is_cloud))),
        [("scan", false), ("points", true)]
    );
}

#[test]
fn it_works_out_the_limits_of_another_planners_path() {
    for body in [Body::Round { radius: 0.22 }, Body::Polygon(AGV.parse().unwrap())] {
        let mut robot = Robot { body, pose: Isometry2::new([1.0, 3.0].into(), 2.5), ..Robot::new("") };
        robot.drive(&on_the_grid(&[[1.0, 3.0], [7.0, 1.0], [8.0, 5.0], [7.9, 3.5]], PI)).unwrap();
        let near = |x: f64, y: f64| move |at: Point| at.distance(Point::new(x, y)) < 0.15;
        let speeds = [near(4.0, 2.0), near(7.0, 1.0), near(8.0, 5.0)].map(|place| robot.top_speed(place));
        assert!(speeds[0] > 0.95 && (0.1..0.6).contains(&speeds[1]) && speeds[2] > 0.0, "{speeds:?}");
        assert!(robot.seconds < 34.0, "{}", robot.seconds);
    }
}

#[test]
fn a_car_backs_up_where_the_path_does() {
    let forwards = (0..=40).map(|step| Isometry2::new([1.0, 3.0 + 0.05 * f64::from(step)].into(), FRAC_PI_2));
    let path: Vec<_> = forwards.clone().chain(forwards.rev().skip(1).take(20)).collect();
    let car = |settings: &str| Robot {
        pose: path[0],
        ..Robot::new(&format!("C.robot.min_turning_radius=1, {settings}"))
    };
    let mut robot = car("C.robot.allow_reverse=true");
    robot.plugin.set_path(path.clone()).unwrap();
    (0..300).for_each(|_| robot.step().unwrap());
    assert!(
        robot.track.iter().any(|(at, speed)| at.y > 4.9 && *speed < 0.0)
            && (robot.pose.translation.y - 4.0).abs() < 0.02
    );
    assert!(
        matches!(car("").drive(&path), Err(ControlError::InvalidPath(why)) if why.contains("robot.allow_reverse"))
    );
}

#[test]
fn it_takes_the_limits_of_clearways_own_plan_whichever_arrives_first() {
    let mut config = Config::default();
    config.robot.max_speed = 0.6;
    let mut planner = Planner::new(Costmap::hall(12.0, 6.0).grid().into(), config).unwrap();
    let plan = planner.plan(&Request::new(Pose::at(1.0, 3.0), Pose::at(6.0, 3.0))).unwrap();
    let path: Vec<_> = plan.waypoints.iter().map(|at| Isometry2::new(at.position.coords, at.yaw)).collect();
    for steps_late in [0, 5] {
        let mut robot = Robot::new("");
        robot.plugin.set_path(path.clone()).unwrap();
        (0..steps_late).for_each(|_| robot.step().unwrap());
        robot.plugin.on_plan(plan.waypoints.clone());
        (0..100).for_each(|_| robot.step().unwrap());
        assert_eq!(robot.top_speed(|_| true), 0.6);
    }
}

#[test]
fn a_speed_limit_slows_it_and_never_speeds_it_up() {
    let mut robot = Robot::new("");
    robot.plugin.set_path(eastwards()).unwrap();
    for (limit, is_percent, speed) in
        [(2.0, false, 1.0), (30.0, true, 0.3), (0.001, false, 0.001), (0.0, false, 1.0)]
    {
        robot.plugin.set_speed_limit(ForeignLimit::new(limit, is_percent));
        (0..50).for_each(|_| robot.step().unwrap());
        assert!((robot.velocity.linear - speed).abs() < 1e-6, "{limit}: {:?}", robot.velocity);
    }
}

#[test]
fn it_brakes_for_a_cancel_and_starts_from_rest_after_the_server_has_stopped_it() {
    for is_told in [true, false] {
        let mut robot = Robot::new("");
        robot.plugin.set_path(eastwards()).unwrap();
        (0..60).for_each(|_| robot.step().unwrap());
        robot.velocity = Velocity::default();
        if is_told {
            robot.plugin.reset()
        } else {
            robot.seconds += 1.0
        }
        robot.plugin.set_path(eastwards()).unwrap();
        (0..60).for_each(|_| robot.step().unwrap());
        while !robot.plugin.cancel() {
            robot.step().unwrap();
        }
        let changes: Vec<_> =
            robot.track[60..].windows(2).map(|pair| (pair[1].1 - pair[0].1).abs()).collect();
        assert!(
            robot.track[60].1 < 0.06
                && robot.track[119].1 == 1.0
                && changes.iter().all(|&change| change < 0.026)
        );
    }
}

#[test]
fn it_honours_cells_that_no_sensor_shows() {
    let mut robot = Robot::new("");
    robot.costmap = robot.costmap.rect(LETHAL, [6.0, 2.7, 6.5, 3.3]);
    robot.drive(&eastwards()).unwrap();
    assert!(robot.track.iter().all(|(at, _)| !(6.0..6.5).contains(&at.x) || (at.y - 3.0).abs() > 0.5));

    let mut robot = Robot::new("");
    robot.costmap = robot.costmap.rect(LETHAL, [6.0, 0.0, 6.5, 6.0]).rect(LETHAL, [0.5, 2.5, 1.5, 3.5]);
    assert!(matches!(robot.drive(&eastwards()), Err(ControlError::NoProgress(_))));
    assert!((4.0..5.8).contains(&robot.pose.translation.x), "it leaves one zone, and enters no other");
}

#[test]
fn the_marks_that_a_walker_leaves_do_not_hold_it_up() {
    let mut robot = Robot { person: Some((Point::new(6.0, -2.5), Vector::y())), ..Robot::new("") };
    robot.drive(&eastwards()).unwrap();
    let walker = |step: usize| Point::new(6.0, -2.5 + PERIOD * step as f64);
    assert!(robot.track.iter().enumerate().all(|(step, (at, _))| at.distance(walker(step)) > 0.8));
    assert!(robot.seconds < 17.0, "{}", robot.seconds);
}

#[test]
fn a_last_step_in_any_direction_costs_no_pirouette() {
    let mut robot = Robot::new("");
    robot.drive(&[Isometry2::translation(1.04, 3.001), Isometry2::new([1.0, 3.0].into(), 0.3)]).unwrap();
    assert!(robot.seconds < 2.0, "{}", robot.seconds);
}

#[test]
fn a_path_that_is_no_path_is_refused() {
    for path in [
        vec![],
        vec![Isometry2::translation(f64::NAN, 0.0)],
        vec![Isometry2::identity(), Isometry2::translation(1e7, 0.0)],
    ] {
        assert!(matches!(Robot::new("").plugin.set_path(path), Err(ControlError::InvalidPath(_))));
    }
    Robot::new("").drive(&[Isometry2::new([1.0, 3.0].into(), 1.0)]).unwrap();
}
