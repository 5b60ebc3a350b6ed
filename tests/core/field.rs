//! The distance field and the mask.

use clearway::map::GridError;
use clearway::{Config, Planner, SetupError};

use crate::oracle::clearance;
use crate::scene::{Scene, WALL, between, config, for_seeds};

#[test]
fn the_field_equals_brute_force() {
    for_seeds(12, |rng| {
        let scene = Scene::random(rng, 150);
        let planner = scene.planner(&Config::default());
        let reach = 63.5 * scene.frame.resolution();
        for cell in scene.cells() {
            let expected = clearance(&scene, scene.frame.to_world(cell.centre()), reach);
            assert!((planner.map().cell_clearance(cell).min(reach) - expected).abs() < 1e-8, "{cell:?}");
        }
    });
}

#[test]
fn the_field_reaches_across_tiles_and_then_saturates() {
    let scene = Scene::hall(30.0, 30.0).rect(WALL, [14.0, 14.0, 14.05, 14.05]);
    let planner = scene.planner(&config("robot.radius=4"));
    for cell in scene.cells().step_by(331) {
        let expected = clearance(&scene, scene.frame.to_world(cell.centre()), 127.5 * 0.05);
        assert!((planner.map().cell_clearance(cell) - expected).abs() < 1e-8, "{cell:?}");
    }
}

#[test]
fn a_cell_is_passable_if_its_centre_fits_and_never_if_no_part_does() {
    for_seeds(12, |rng| {
        let (scene, radius) = (Scene::random(rng, 120), between(rng, 0.0, 0.4));
        let planner = scene.planner(&config(&format!("robot.radius={radius} robot.safety_margin=0")));
        for cell in scene.cells() {
            let room = clearance(&scene, scene.frame.to_world(cell.centre()), radius + 0.01);
            let is_passable = planner.map().is_passable(cell);
            assert!(is_passable || room < radius + 1e-6);
            assert!(!is_passable || (room > 0.0 && room > radius - 0.71 * scene.frame.resolution()));
        }
    });
}

#[test]
fn a_robot_too_large_for_the_resolution_is_refused() {
    let refusal = Planner::new(Scene::hall(1.0, 1.0).grid(), config("robot.radius=7")).unwrap_err();
    assert!(matches!(refusal, SetupError::Grid(GridError::TooFine { limit, .. }) if limit == 6.0));
}

#[test]
fn the_occupied_threshold_decides_what_is_an_obstacle() {
    let costmap = Scene::hall(4.0, 2.0).rect(99, [1.9, 0.0, 2.1, 2.0]);
    let request = clearway::Request::new(clearway::Pose::at(0.5, 1.0), clearway::Pose::at(3.5, 1.0));
    let mut planner = costmap.planner(&Config::default());
    assert!(planner.plan(&request).is_err());
    planner.set_config(config("map.occupied_threshold=100")).unwrap();
    assert!(planner.plan(&request).is_ok());
}
