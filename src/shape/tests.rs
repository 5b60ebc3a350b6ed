//! A stage whose output is refused gives way to its input, and the plan says so.
//!
//! Sound stages hardly ever fail, so these tests mislead them: the map is prepared for another robot than
//! the one that the certifier checks.

use super::{ReferencePath, Shaper, relax};
use crate::certify::Plan;
use crate::config::Config;
use crate::geometry::{GridPoint, Point};
use crate::map::{Cell, Frame, OccupancyGrid};
use crate::model::{Budget, Cancel, Pose, Source, Stage, Stopwatch};
use crate::planner::Planner;
use crate::search::endpoints::{ResolvedRequest, Stop};

/// The centre line of the corridor, which is 0.5 m from its walls.
const CORNERS: [Point; 3] = [Point::new(1.0, 0.5), Point::new(5.5, 0.5), Point::new(5.5, 5.0)];

fn robot(radius: f64) -> Config {
    let mut config = Config::default();
    (config.robot.radius, config.robot.safety_margin, config.path.comfort_margin) = (radius, 0.0, 0.0);
    config
}

/// An L-shaped corridor, 1 m wide, prepared for a robot of this radius.
fn corridor(radius: f64) -> Planner {
    let frame = Frame::new(120, 120, 0.05, Point::default(), 0.0).unwrap();
    let cells = (0..120 * 120).map(|index| if index / 120 < 20 || index % 120 >= 100 { 0 } else { 100 });
    Planner::new(OccupancyGrid::new(frame, cells.collect()).unwrap().into(), robot(radius)).unwrap()
}

fn centre_line(planner: &Planner) -> Vec<GridPoint> {
    CORNERS.map(|corner| planner.map().frame().to_grid(corner)).into()
}

/// Shapes `reference`, and certifies it for a robot of 0.49 m.
fn shape(planner: &Planner, reference: ReferencePath) -> Plan {
    let [start, _, goal] = CORNERS.map(|position| Pose { position, yaw: None });
    let ends = [start, goal].map(|end| planner.map().frame().to_grid(end.position));
    let stops = ends.map(|point| Stop { point, cell: Cell::containing(point) }).into();
    let resolved = ResolvedRequest {
        start,
        goal,
        way_out: Vec::new(),
        is_lead_in: false,
        stops,
        goal_offset: 0.0,
        via_offset: 0.0,
    };
    let (config, courses, budget) = (robot(0.49), [reference], Budget::new(600.0, Cancel::default()));
    let mut clock = Stopwatch::start();
    let request = crate::Request::new(resolved.start, resolved.goal);
    let docking = super::Docking::new(planner.map(), &request, &config).unwrap();
    let mut shaper =
        Shaper::new(planner.map().into(), &config, &docking, &resolved, &courses, &budget, &mut clock);
    let keys = shaper.compress();
    let finish = |shaper: &mut Shaper, samples| {
        let path = shaper.limit_speeds(shaper.waypoints(&keys, samples))?;
        shaper.certify(path)
    };
    let curve = shaper.smooth(&keys).unwrap();
    finish(&mut shaper, curve).unwrap_or_else(|_| {
        let corners = shaper.fall_back_to_corners(&keys).unwrap();
        finish(&mut shaper, corners).unwrap()
    })
}

fn along_the_centre_line(planner: &Planner) -> Plan {
    shape(planner, ReferencePath { line: centre_line(planner), ..ReferencePath::default() })
}

fn assert_keeps_to_the_centre_line(plan: &Plan) {
    let is_on_it = |at: Point| (at.y - 0.5).abs() < 1e-9 || (at.x - 5.5).abs() < 1e-9;
    assert!(plan.waypoints.iter().all(|at| is_on_it(at.position)));
    assert!((plan.length - 9.0).abs() < 1e-9 && plan.min_clearance >= 0.49);
    let mut turns = plan.waypoints.iter().filter(|at| at.turn_in_place);
    assert!(turns.next().unwrap().position.distance(CORNERS[1]) < 1e-9 && turns.next().is_none());
}

#[test]
fn on_the_right_map_no_stage_falls_back() {
    let planner = corridor(0.49);
    let plan = shape(&planner, relax(planner.map(), centre_line(&planner)));
    assert!(plan.fallbacks.is_empty() && plan.length < 8.9);
}

#[test]
fn relaxing_that_finds_no_safe_line_leaves_the_route() {
    let misled = corridor(0.6);
    let reference = relax(misled.map(), centre_line(&misled));
    let plan = shape(&misled, reference.clone());
    assert_eq!(plan.fallbacks[0], Stage::Relax);
    assert_keeps_to_the_centre_line(&plan);
    // The later stages carry on from that route.
    assert_eq!(shape(&corridor(0.49), reference).fallbacks, [Stage::Relax]);
}

#[test]
fn key_points_that_are_not_safe_give_way_to_the_line_as_it_was() {
    let plan = along_the_centre_line(&corridor(0.6));
    assert_eq!(plan.fallbacks, [Stage::Compress]);
    let sources: Vec<_> = plan.key_points.iter().map(|key| key.source).collect();
    assert_eq!(sources, [Source::Start, Source::Search, Source::Goal]);
    assert_keeps_to_the_centre_line(&plan);
}

#[test]
fn a_curve_that_the_certifier_refuses_gives_way_to_sharp_corners() {
    let plan = along_the_centre_line(&corridor(0.1));
    assert_eq!(plan.fallbacks, [Stage::Smooth]);
    assert_keeps_to_the_centre_line(&plan);
}
