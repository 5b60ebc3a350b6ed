//! A planner obeys all of its `Config`, or refuses it.

use std::fs;

use clearway::io::RoadFiles;
use clearway::map::Closures;
use clearway::{Config, Planner, SetupError, Status};
use tempfile::TempDir;

use crate::scene::{Scene, config, request};

const GRAPH: &str = r#"{"features": [
    {"geometry": {"type": "Point", "coordinates": [1, 3]}, "properties": {"id": 1}},
    {"geometry": {"type": "Point", "coordinates": [8, 3]}, "properties": {"id": 2}},
    {"geometry": {"type": "LineString", "coordinates": [[1, 3], [8, 3]]},
     "properties": {"id": 3, "startid": 1, "endid": 2, "metadata": {"speed_limit": 50}}}]}"#;

/// A file of each kind for a hall of 9 m × 4 m. The mask and the closure span its middle.
fn files() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let mask = |image| {
        format!(
            "{{image: {image}, mode: raw, resolution: 4, origin: [-1, 0, 0], negate: 0, \
             occupied_thresh: 1, free_thresh: 0}}"
        )
    };
    let closure = |year| {
        format!(
            "version: 1\nclosures: [{{name: spill, polygon: [[4, 0], [5, 0], [5, 4], [4, 4]], \
             expires: {year}-01-01T00:00:00Z}}]"
        )
    };
    for (name, text) in [
        ("keepout.yaml", mask("keepout.pgm")),
        ("keepout.pgm", "P2 3 1 255 0 100 0\n".into()),
        ("speed.yaml", mask("speed.pgm")),
        ("speed.pgm", "P2 3 1 255 0 80 0\n".into()),
        ("closures.yaml", closure(2999)),
        ("expired.yaml", closure(1999)),
        ("places.yaml", "version: 1\nplaces: [{name: dock, x: 8, y: 2}]".into()),
        ("graph.geojson", GRAPH.into()),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn hall() -> Scene {
    Scene::hall(9.0, 4.0)
}

/// A planner that was made with `config`, and one that was given it later.
fn made_and_changed(config: &Config) -> [Planner; 2] {
    let mut changed = hall().planner(&Config::default());
    changed.set_config(config.clone()).unwrap();
    [hall().planner(config), changed]
}

fn naming(folder: &TempDir, parameter: &str, file: &str) -> Config {
    let mut config = config(if parameter == "roadmap.file" { "search.algorithm=roadmap" } else { "" });
    let file = folder.path().join(file).display().to_string();
    config.set(parameter, &clearway::config::Value::Text(file)).unwrap();
    config
}

fn limit_midway(planner: &mut Planner) -> f64 {
    let plan = planner.plan(&request((1.0, 3.0), (8.0, 3.0))).unwrap();
    plan.waypoints[plan.waypoints.len() / 2].speed_limit
}

#[test]
fn an_invalid_config_is_refused_and_changes_nothing() {
    let refused = |name: &str, spoil: fn(&mut Config)| {
        let (mut bad, mut planner) = (Config::default(), hall().planner(&Config::default()));
        spoil(&mut bad);
        for error in
            [Planner::new(hall().grid(), bad.clone()).unwrap_err(), planner.set_config(bad).unwrap_err()]
        {
            assert!(matches!(error, SetupError::Config(_)) && error.to_string().contains(name), "{error}");
        }
        assert_eq!(planner.config(), &Config::default());
    };
    refused("map.occupied_threshold", |config| config.map.occupied_threshold = 254);
    refused("robot.safety_margin", |config| config.robot.safety_margin = -0.2);
    refused("robot.radius", |config| config.robot.radius = f64::NAN);
    refused("path.spacing", |config| config.path.spacing = 0.0);
    refused("robot.min_speed", |config| config.robot.min_speed = 2.0);
}

#[test]
fn a_keepout_or_closures_file_shuts_the_way_while_it_is_named() {
    let (folder, across) = (files(), request((1.0, 2.0), (8.0, 2.0)));
    for (parameter, file) in [("map.keepout_file", "keepout.yaml"), ("map.closures_file", "closures.yaml")] {
        for mut planner in made_and_changed(&naming(&folder, parameter, file)) {
            assert_eq!(planner.plan(&across).unwrap_err().status(), Status::NoPath, "{parameter}");
            planner.set_config(Config::default()).unwrap();
            assert!(planner.plan(&across).is_ok(), "{parameter}");
        }
    }
    for mut planner in made_and_changed(&naming(&folder, "map.closures_file", "expired.yaml")) {
        assert!(planner.plan(&across).is_ok());
    }
}

#[test]
fn a_speed_mask_and_a_graph_follow_the_parameters_that_give_them_meaning() {
    let folder = files();
    let mut slowed = naming(&folder, "map.speed_mask_file", "speed.yaml");
    let planners = made_and_changed(&slowed);
    slowed.map.speed_mask_base = 120.0;
    for mut planner in planners {
        assert!((limit_midway(&mut planner) - 0.3).abs() < 1e-9);
        planner.set_config(slowed.clone()).unwrap();
        assert!((limit_midway(&mut planner) - 0.6).abs() < 1e-9);
    }

    let mut on_lanes = naming(&folder, "roadmap.file", "graph.geojson");
    let planners = made_and_changed(&on_lanes);
    on_lanes.robot.max_speed = 1.0;
    for mut planner in planners {
        assert_eq!(limit_midway(&mut planner), 0.75);
        planner.set_config(on_lanes.clone()).unwrap();
        assert_eq!(limit_midway(&mut planner), 0.5);
    }
}

#[test]
fn places_are_read() {
    for planner in made_and_changed(&naming(&files(), "map.places_file", "places.yaml")) {
        assert!(planner.places().get("dock").is_some());
    }
}

#[test]
fn a_missing_file_is_named_and_changes_nothing() {
    let (folder, mut planner) = (files(), hall().planner(&Config::default()));
    for parameter in
        ["map.keepout_file", "map.speed_mask_file", "map.closures_file", "map.places_file", "roadmap.file"]
    {
        let (mut config, version) = (naming(&folder, parameter, "gone"), planner.map().version());
        config.robot.radius = 0.4;
        let errors = [
            Planner::new(hall().grid(), config.clone()).unwrap_err(),
            planner.set_config(config).unwrap_err(),
        ];
        assert!(errors.iter().all(|error| error.to_string().contains("gone")), "{errors:?}");
        assert_eq!((planner.config(), planner.map().version()), (&Config::default(), version));
    }
}

#[test]
fn a_host_may_keep_the_closures_itself_and_other_parameters_leave_them_alone() {
    let folder = files();
    let mut config = naming(&folder, "map.closures_file", "not made yet.yaml");
    let own = Closures::load(&folder.path().join("closures.yaml")).unwrap();
    let mut planner =
        Planner::with_files(hall().grid(), config.clone(), &RoadFiles::default(), own.list()).unwrap();
    config.robot.radius = 0.3;
    planner.set_config(config).unwrap();
    assert_eq!(planner.plan(&request((1.0, 2.0), (8.0, 2.0))).unwrap_err().status(), Status::NoPath);
}
