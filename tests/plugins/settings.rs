//! What the plugins take from parameters, and from a costmap's outline and zones.

use std::f64::consts::TAU;

use clearway::config::Value;
use clearway::geometry::{Planar, Vector};
use clearway::map::OccupancyGrid;
use clearway::nav2::{Body, BodyWatch, KeepoutToggle, stack};
use clearway::runtime::Mask;
use clearway::{Config, Path, Point, Pose};

use crate::costmap::{Costmap, parameters};
use crate::planner::Server;

#[test]
fn a_misspelt_name_is_reported_and_a_bad_value_refused() {
    let server = Server::try_new(
        "P.robot.max_sped=1, P.safety_margin=0.2, P.use_astar=false, P.robot.radius=1, P.tolerance=0.2",
    )
    .unwrap();
    let warnings = server.warnings();
    for words in [
        "nearest is robot.max_speed",
        "nearest is robot.safety_margin",
        "ignores them: use_astar\n",
        "P.robot.radius is ignored",
    ] {
        assert!(warnings.contains(words), "{warnings}");
    }
    assert!(Server::try_new("P.robot.max_speed=-1").err().unwrap().contains("from 0.01 to 50"));
    for refused in [
        "robot.max_speed=0.3, path.spacing=0",
        "map.keepout_file=/no/such.yaml",
        "map.closures_file=/no/such.yaml",
        "follow.rate=10",
    ] {
        assert!(server.plugin.set_parameters(&parameters(refused)).is_err(), "{refused}");
    }
    assert_eq!(server.go(11.0, 1.0).unwrap().waypoints[0].speed_limit, 1.5);
    server.plugin.set_parameters(&parameters("robot.max_speed=1")).unwrap();
    assert_eq!(server.go(11.0, 1.0).unwrap().waypoints[0].speed_limit, 1.0);
}

#[test]
fn a_car_is_known_by_what_smac_left_behind() {
    let lattice = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&lattice, r#"{"lattice_metadata": {"motion_model": "ackermann", "turning_radius": 0.8}}"#)
        .unwrap();
    for left in
        [format!("P.lattice_filepath={}", lattice.path().display()), "P.minimum_turning_radius=0.8".into()]
    {
        let path = Server::try_new(&left).unwrap().go(3.0, 5.0).unwrap();
        assert!(path.waypoints.iter().all(|at| !at.turn_in_place && at.curvature.abs() < 1.26));
    }
    let refusal = Server::try_new("P.lattice_filepath=/no/such.json").err().unwrap();
    assert!(refusal.contains("or set P.robot.min_turning_radius"));
}

#[test]
fn a_section_that_relied_on_smacs_defaults_gives_smacs_radius() {
    for (section, radius) in [
        ("P.plugin=clearway::Planner, P.reverse_penalty=2", Some(0.4)),
        ("P.plugin=clearway::Planner, P.reverse_penalty=2, P.rotation_penalty=5", Some(0.5)),
        ("P.plugin=clearway::Planner, P.reverse_penalty=2, P.cost_travel_multiplier=2", None),
        ("P.plugin=nav2_smac_planner::SmacPlanner2D, P.reverse_penalty=2", None),
        ("P.plugin=clearway::Planner, P.max_iterations=1000", None),
    ] {
        let mut derived = stack::of_planner(&parameters(section), "P").into_iter();
        let found = derived.find(|(name, _)| *name == "robot.min_turning_radius");
        assert_eq!(found.map(|(_, value)| value.unwrap()), radius.map(Value::Number), "{section}");
    }
}

#[test]
fn nothing_is_planned_that_clearways_controller_would_steer_otherwise() {
    let go = |planner: &str, controller: &str| {
        let smac = "P.minimum_turning_radius=0.8, P.motion_model_for_search=REEDS_SHEPP";
        let server = Server::try_new(&format!("{smac}, {planner}")).unwrap();
        let own = "FollowPath.plugin=clearway::Controller, FollowPath.robot.max_speed=1";
        server.plugin.on_controller(&parameters(&format!("{own}, {controller}"))).unwrap();
        let path = server.ask(Pose::at(6.0, 3.0).facing(0.0), Pose::at(4.8, 3.0).facing(0.0));
        let backs_up = |path: Path| path.waypoints.iter().any(|at| i8::from(at.direction) < 0);
        path.map(backs_up).map_err(|error| error.to_string())
    };
    let car = "FollowPath.robot.min_turning_radius=0.8";
    for unaware in ["", "FollowPath.robot.min_turning_radius=0.0"] {
        assert!(go("", unaware).unwrap_err().contains("set FollowPath.robot.min_turning_radius"));
    }
    assert_eq!(go("P.robot.min_turning_radius=0", ""), Ok(false));
    assert_eq!(go("", car), Ok(false));
    assert_eq!(go("", &format!("{car}, FollowPath.robot.allow_reverse=false")), Ok(false));
    assert_eq!(go("", &format!("{car}, FollowPath.robot.allow_reverse=true")), Ok(true));
    assert!(
        go("P.robot.allow_reverse=true", car).unwrap_err().contains("Set FollowPath.robot.allow_reverse")
    );
}

fn padded(corners: impl IntoIterator<Item = Vector>, padding: f64) -> Vec<Point> {
    let pad = |metres: f64| if metres == 0.0 { 0.0 } else { metres + padding.copysign(metres) };
    corners.into_iter().map(|corner| Point::new(pad(corner.x), pad(corner.y))).collect()
}

fn circle(radius: f64, padding: f64) -> Vec<Point> {
    padded((0..16).map(|corner| Vector::from_heading(TAU * f64::from(corner) / 16.0) * radius), padding)
}

#[test]
fn the_costmaps_outline_gives_the_body_whenever_that_changes() {
    let (robot, mut watch) = (Config::default().robot, BodyWatch::default());
    let mut hear = |outline: Vec<Point>| watch.hear(&outline, 0.01, &robot).map(Result::unwrap);
    assert_eq!(hear(circle(0.2, 0.01)), None, "the robot's own covers it");
    assert_eq!(hear(circle(0.4, 0.01)), Some(Body::Round { radius: 0.4 }));
    assert_eq!(hear(circle(0.4, 0.01)), None);
    assert_eq!(hear(circle(0.4, 0.06)), Some(Body::Round { radius: 0.45 }));
    let triangle = padded([[0.5, 0.0], [-0.2, 0.3], [-0.2, -0.3]].map(Vector::from), 0.01);
    assert_eq!(hear(triangle), Some(Body::Polygon("[[0.5, 0], [-0.2, 0.3], [-0.2, -0.3]]".parse().unwrap())));
    assert!(BodyWatch::default().hear(&circle(0.3, 0.01), 0.01, &robot).is_some());

    let oval: Vec<_> = circle(0.3, 0.0).iter().map(|at| Point::new(at.x, 2.0 * at.y)).collect();
    assert!(matches!(Body::within(&oval, 0.0), Ok(Body::Polygon(_))));
}

#[test]
fn two_costmaps_without_the_zones_show_that_the_filter_is_off() {
    let open = Costmap::hall(4.0, 4.0);
    let zoned = open.clone().rect(200, [1.0, 1.0, 2.0, 2.0]);
    let mask =
        OccupancyGrid::new(open.frame, zoned.costs.iter().map(|&cost| (cost / 2) as i8).collect()).unwrap();
    let mut toggle = KeepoutToggle::default();
    toggle.on_mask(&Mask::Keepout(Some(mask.into())));
    let changes = [&open, &zoned, &open, &open, &open, &zoned]
        .map(|costmap| toggle.on_costmap(&costmap.grid()).map(|mask| matches!(mask, Mask::Keepout(Some(_)))));
    assert_eq!(changes, [None, None, None, Some(false), None, Some(true)]);
}
