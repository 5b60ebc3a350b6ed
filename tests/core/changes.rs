//! Edits against a full rebuild, and obstacles from scans.

use clearway::map::{Cell, Frame, GridError};
use clearway::perceive::Scan;
use clearway::{Config, Planner, Point, Pose, Request};
use fastrand::Rng;

use crate::oracle::audit;
use crate::promise::random_config;
use crate::scene::{FREE, Scene, UNKNOWN, WALL, closure, config, for_seeds, request, scan};

fn assert_same(edited: &mut Planner, rebuilt: &mut Planner, scene: &Scene, rng: &mut Rng) {
    let (ours, theirs) = (edited.map(), rebuilt.map());
    let landmarks = [(); 3].map(|()| Cell::containing(scene.frame.to_grid(scene.random_point(rng))));
    for cell in scene.cells() {
        assert_eq!(ours.cell_clearance(cell), theirs.cell_clearance(cell), "{cell:?}");
        assert_eq!(ours.is_passable(cell), theirs.is_passable(cell), "{cell:?}");
        assert!(landmarks.iter().all(|&other| ours.connects(cell, other) == theirs.connects(cell, other)));
    }
    // Plans rest on the coarse graph too, and failures on what is known of unknown space.
    for _ in 0..4 {
        let [start, goal] = [(); 2].map(|()| Pose { position: scene.random_point(rng), yaw: None });
        assert_eq!(edited.plan(&Request::new(start, goal)), rebuilt.plan(&Request::new(start, goal)));
    }
}

#[test]
fn random_edits_give_what_a_rebuild_gives() {
    for_seeds(20, |rng| {
        let (mut scene, config) = (Scene::random(rng, 260), random_config(rng));
        let mut planner = scene.planner(&config);
        let (mut mask, mut closures) = (None, Vec::new());
        for _ in 0..8 {
            match rng.u8(..5) {
                0 => {
                    scene.scribble(rng);
                    planner.set_map(scene.grid()).unwrap();
                }
                1 => {
                    let mut zones = Scene::on(scene.frame);
                    (0..rng.u8(..4)).for_each(|_| zones.scribble(rng));
                    mask = Some(zones.grid());
                    planner.set_keepout(mask.clone());
                }
                2 => {
                    let [x, y]: [f64; 2] = scene.random_point(rng).coords.into();
                    closures.truncate(rng.usize(..2));
                    closures.push(closure([x, y, x + rng.f64(), y + rng.f64()], rng.bool().then_some(60.0)));
                    planner.set_closures(&closures);
                }
                _ => {
                    let (width, height, value) =
                        (rng.i32(1..40), rng.i32(1..40), [FREE, FREE, WALL, UNKNOWN][rng.usize(..4)]);
                    let corner = Cell::new(
                        rng.i32(0..scene.frame.width() - width),
                        rng.i32(0..scene.frame.height() - height),
                    );
                    (0..width * height)
                        .for_each(|index| scene.set(corner.offset(index % width, index / width), value));
                    planner
                        .patch_map(
                            corner,
                            width as u32,
                            height as u32,
                            &vec![value; (width * height) as usize],
                        )
                        .unwrap();
                }
            }
            let mut rebuilt = scene.planner(&config);
            rebuilt.set_keepout(mask.clone());
            rebuilt.set_closures(&closures);
            // A change of radius and back prepares everything afresh, zones included.
            rebuilt.set_config(crate::scene::config("robot.radius=0.123")).unwrap();
            rebuilt.set_config(config.clone()).unwrap();
            assert_same(&mut planner, &mut rebuilt, &scene, rng);
        }
    });
}

#[test]
fn an_unchanged_map_changes_nothing_and_a_bad_patch_is_refused() {
    let scene = Scene::hall(4.0, 4.0);
    let mut planner = scene.planner(&Config::default());
    let version = planner.map().version();
    planner.set_map(scene.grid()).unwrap();
    planner.set_map(scene.clone().rect(30, [1.0, 1.0, 2.0, 2.0]).grid()).unwrap();
    for (corner, size) in [(Cell::new(79, 0), 2), (Cell::new(-1, 0), 2), (Cell::new(1, 1), u32::MAX)] {
        assert!(matches!(
            planner.patch_map(corner, size, 2, &[WALL; 4]),
            Err(GridError::PatchOutside { .. })
        ));
    }
    assert!(matches!(
        planner.patch_map(Cell::new(0, 0), 2, 2, &[WALL; 3]),
        Err(GridError::DataLength { .. })
    ));
    assert_eq!(planner.map().version(), version);
}

#[test]
fn a_scanned_obstacle_gets_the_full_margin_until_it_is_seen_gone_or_expires() {
    let (map, config, crossing) = (Scene::hall(8.0, 4.0), Config::default(), request((1.0, 2.0), (7.0, 2.0)));
    let truth = map.clone().walls(&[[4.0, 1.7, 4.05, 2.3]]);
    let mut planner = map.planner(&config);
    let is_straight = |planner: &mut Planner| planner.plan(&crossing).unwrap().length < 6.001;
    let forgettings: [fn(&mut Planner); 3] = [
        |planner| planner.observe(&scan(&Scene::hall(8.0, 4.0), Point::new(3.0, 2.0)), 101.0),
        |planner| planner.expire_obstacles(110.0),
        Planner::clear_obstacles,
    ];
    for forget in forgettings {
        planner.observe(&scan(&truth, Point::new(2.5, 2.0)), 100.0);
        planner.expire_obstacles(109.0);
        audit(&truth, &config, &crossing, &planner.plan(&crossing).unwrap());
        forget(&mut planner);
        assert!(is_straight(&mut planner) && !planner.has_obstacles());
    }
}

#[test]
fn a_ray_clears_unknown_cells_but_never_a_wall() {
    let truth = Scene::hall(7.0, 3.0);
    let (crossing, seen) = (request((1.0, 1.5), (6.0, 1.5)), scan(&truth, Point::new(2.5, 1.5)));
    for (value, opens) in [(UNKNOWN, true), (WALL, false)] {
        let mut planner = truth.clone().rect(value, [3.0, 0.0, 3.5, 3.0]).planner(&Config::default());
        planner.observe(&Scan { ranges: vec![f32::INFINITY; 360], ..seen.clone() }, 0.0);
        assert!(planner.plan(&crossing).is_err(), "silence proves nothing");
        planner.observe(&seen, 0.0);
        assert_eq!(planner.plan(&crossing).is_ok(), opens);
    }
}

#[test]
fn bad_readings_neither_mark_nor_clear() {
    let (map, sensor) = (Scene::hall(8.0, 4.0), Point::new(2.0, 2.0));
    let mut planner = map.planner(&Config::default());
    let seen = scan(&map.walls(&[[4.0, 1.7, 4.05, 2.3]]), sensor);
    planner.observe(&seen, 0.0);
    let version = planner.map().version();
    for range in [f32::NAN, f32::NEG_INFINITY, 0.0, -1.0, 0.01, 9.0] {
        planner.observe(&Scan { ranges: vec![range; 360], ..seen.clone() }, 0.0);
    }
    for x in [f64::NAN, 1e300, -1e12] {
        planner.observe(&Scan { sensor: nalgebra::Isometry3::translation(x, 2.0, 0.0), ..seen.clone() }, 0.0);
    }
    assert_eq!(planner.map().version(), version);
}

#[test]
fn other_layers_outlive_a_change_of_geometry() {
    let mut planner = Scene::hall(8.0, 4.0).planner(&config("path.comfort_margin=0"));
    planner.observe(&scan(&Scene::hall(8.0, 4.0).walls(&[[3.0, 1.7, 3.05, 2.3]]), Point::new(2.0, 2.0)), 0.0);
    planner.set_closures(&[closure([5.0, 1.0, 5.5, 3.0], None)]);
    let grown = Scene::on(Frame::new(400, 300, 0.03, Point::new(-1.01, -2.0), 0.0).unwrap());
    planner.set_map(grown.grid()).unwrap();
    let truth = grown.walls(&[[3.0, 1.7, 3.04, 2.3], [5.0, 1.0, 5.5, 3.0]]);
    let plan = planner.plan(&request((1.0, 2.0), (7.0, 2.0))).unwrap();
    assert!(
        plan.waypoints.iter().all(|waypoint| crate::oracle::clearance(&truth, waypoint.position, 1.0) > 0.3)
    );
}
