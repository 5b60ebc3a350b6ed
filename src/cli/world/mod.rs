//! `clearway world`: a map as a Gazebo world, with a robot in it.

mod mesh;
mod walls;

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::console::tell;
use super::settings::Settings;
use crate::config::{Config, RobotConfig};
use crate::geometry::{Aabb, Point};
use crate::map::{Cell, Frame, OccupancyGrid};
use crate::model::{Pose, Request};
use crate::planner::Planner;

/// The physics is not to be trusted with a body of a smaller radius, in metres.
const LEAST_RADIUS: f64 = 0.05;
/// In kg; that of a robot with a radius of 1 m, from which it scales with the square.
const MASS: f64 = 300.0;
/// With more than this, Gazebo struggles to keep up with real time.
const MANY_BOXES: usize = 1000;

#[derive(clap::Args)]
pub struct Args {
    /// The map's YAML file
    #[arg(value_name = "MAP.yaml")]
    map: PathBuf,
    /// Where the robot stands [default: the free place nearest the middle of the map]
    #[arg(long, value_name = "X,Y[,YAW]", value_parser = super::target::pose, allow_hyphen_values = true)]
    start: Option<Pose>,
    /// Save the walls in this file as one mesh, which Gazebo simulates several times faster
    #[arg(long, value_name = "FILE.obj")]
    mesh: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(args: &Args, out: &mut impl Write) -> Result<bool> {
    let given = args.settings.config()?;
    // Only walls and the body are physical: zones, closures and lanes have no say in where it may stand.
    let mut config = Config { robot: given.robot, ..Config::default() };
    config.map.occupied_threshold = given.map.occupied_threshold;
    config.map.allow_unknown = given.map.allow_unknown;
    let radius = chassis_radius(&config.robot)?;
    let grid = Arc::new(OccupancyGrid::load(&args.map)?);
    let start = match args.start {
        Some(start) => check_start(&mut Planner::new(grid.clone(), config.clone())?, start)?,
        None => middle(grid.clone(), config.clone())?,
    };
    let boxes = walls::merge(&grid, config.map.occupied_threshold);

    let (frame, height) = (grid.frame(), (2.0 * radius).max(1.0));
    let whole = Aabb::of_cells(0..frame.width(), 0..frame.height());
    let shapes = match &args.mesh {
        Some(file) => {
            let save = || mesh::save(file, frame, &boxes, height);
            vec![save().with_context(|| file.display().to_string())?]
        }
        None => boxes.iter().map(|&cells| block(frame, cells, (0.0, height))).collect(),
    };
    let walls = shapes.iter().enumerate().map(|(index, shape)| {
        format!(
            "        <collision name=\"wall{index}\">{shape}</collision>\n        \
             <visual name=\"wall{index}\">{shape}<material><diffuse>0.4 0.45 0.55</diffuse></material></visual>"
        )
    });
    write!(
        out,
        include_str!("world.sdf"),
        floor = block(frame, whole, (-0.1, 0.0)),
        walls = walls.collect::<Vec<_>>().join("\n"),
        robot = robot(&config.robot, radius, start).trim_end().replace('\n', "\n    "),
    )?;
    tell(format_args!("{} boxes of wall; the robot stands at {}", boxes.len(), start.position));
    if shapes.len() > MANY_BOXES {
        tell("so many boxes make Gazebo slow; --mesh helps");
    }
    Ok(true)
}

/// The radius of the circle about the base that holds the wheels, casters and mass.
fn chassis_radius(robot: &RobotConfig) -> Result<f64> {
    let (radius, what) = match &robot.footprint {
        Some(footprint) => {
            (-footprint.distance_to(Point::default()), "the base's depth inside robot.footprint")
        }
        None => (robot.radius, "robot.radius"),
    };
    ensure!(
        radius >= LEAST_RADIUS,
        "{what} is {} m, but Gazebo's robot needs {LEAST_RADIUS} m",
        radius as f32
    );
    Ok(radius)
}

/// The robot must not start in a wall, or the physics would throw it out.
fn check_start(planner: &mut Planner, start: Pose) -> Result<Pose> {
    let robot = &planner.config().robot;
    let (yaw, least) =
        if robot.footprint.is_some() { (start.yaw.or(Some(0.0)), 0.0) } else { (None, robot.radius) };
    let at = Pose { yaw, ..start };
    let plan = planner.plan(&Request::new(at, at)).context("--start")?;
    ensure!(plan.waypoints[0].clearance > least, "--start: the robot does not fit at {}", start.position);
    Ok(start)
}

/// The place nearest the middle of the map at which the robot has room to turn.
fn middle(grid: Arc<OccupancyGrid>, mut config: Config) -> Result<Pose> {
    if let Some(footprint) = config.robot.footprint.take() {
        config.robot.radius = footprint.outer_radius();
    }
    let planner = Planner::new(grid, config)?;
    let frame = planner.grid().frame();
    let cells = (0..frame.height()).flat_map(|y| (0..frame.width()).map(move |x| Cell::new(x, y)));
    let from_middle = |cell: &Cell| {
        i64::from(cell.x - frame.width() / 2).pow(2) + i64::from(cell.y - frame.height() / 2).pow(2)
    };
    let nearest = cells.filter(|&cell| planner.map().is_passable(cell)).min_by_key(from_middle);
    let position =
        frame.to_world(nearest.context("the robot fits nowhere on this map with room to turn")?.centre());
    Ok(Pose { position, yaw: None })
}

/// The pose and geometry of a box that covers `cells`, between two heights.
fn block(frame: &Frame, cells: Aabb, (bottom, top): (f64, f64)) -> String {
    let [x, y] = frame.to_world(cells.centre()).coords.into();
    let size = (cells.max - cells.min) * frame.resolution();
    let (z, yaw, height) = (bottom.midpoint(top), frame.yaw(), top - bottom);
    format!(
        "<pose>{x:.4} {y:.4} {z} 0 0 {yaw}</pose><geometry><box><size>{:.4} {:.4} {height}</size></box></geometry>",
        size.x, size.y
    )
}

/// The pose and geometry of the body, from `bottom` upwards.
fn body(robot: &RobotConfig, bottom: f32, height: f32) -> String {
    let (z, shape) = match &robot.footprint {
        Some(footprint) => {
            let corners = footprint.corners().iter().map(|at| format!("<point>{} {}</point>", at.x, at.y));
            (bottom, format!("<polyline>{}<height>{height}</height></polyline>", corners.collect::<String>()))
        }
        None => (
            bottom + height / 2.0,
            format!("<cylinder><radius>{}</radius><length>{height}</length></cylinder>", robot.radius),
        ),
    };
    format!("<pose>0 0 {z} 0 0 0</pose><geometry>{shape}</geometry>")
}

fn robot(robot: &RobotConfig, radius: f64, start: Pose) -> String {
    let mass = MASS * radius.powi(2);
    let radii = |share: f64| (share * radius) as f32;
    let wheel = |side: &str, y: f32| {
        format!(
            include_str!("wheel.sdf"),
            side = side,
            y = y,
            radius = radii(0.25),
            mass = (mass / 20.0) as f32,
            inertia = (0.4 * mass / 20.0 * (0.25 * radius).powi(2)) as f32,
        )
    };
    format!(
        include_str!("robot.sdf"),
        x = start.position.x,
        y = start.position.y,
        yaw = start.yaw.unwrap_or_default(),
        mass = mass as f32,
        inertia = (mass * radius * radius / 2.0) as f32,
        mass_x = radii(-0.2),
        mass_z = radii(0.25),
        body = body(robot, radii(0.1), radii(0.7)),
        caster_x = radii(0.75),
        caster_radius = radii(0.15),
        front_caster_z = radii(0.16),
        lidar_z = radii(0.9),
        wheels = (wheel("left", radii(0.7)) + &wheel("right", radii(-0.7))).trim_end().replace('\n', "\n  "),
        wheel_radius = radii(0.25),
        wheel_separation = radii(1.4),
        max_accel = robot.max_accel,
        max_decel = robot.max_decel,
        max_yaw_accel = robot.max_yaw_accel,
    )
}
