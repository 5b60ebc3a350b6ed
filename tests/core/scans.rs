//! Scans against the static map.

use clearway::map::Cell;
use clearway::perceive::Scan;
use clearway::{Config, Point};
use nalgebra::{Isometry3, Vector3};

use crate::scene::{Scene, UNKNOWN, WALL, config, request, scan};

/// `scan` with every range longer by `metres`.
fn longer(scan: &Scan, metres: f32) -> Scan {
    Scan { ranges: scan.ranges.iter().map(|range| range + metres).collect(), ..scan.clone() }
}

#[test]
fn a_wall_of_any_occupied_value_explains_hits_and_stops_rays() {
    for wall in [65, 99, WALL] {
        let corridor =
            Scene::hall(8.0, 3.0).rect(wall, [0.0, 0.0, 8.0, 0.5]).rect(wall, [0.0, 1.2, 8.0, 1.25]);
        let map = corridor.rect(UNKNOWN, [0.0, 1.25, 8.0, 3.0]);
        let mut planner = map.planner(&Config::default());
        let seen = scan(&map, Point::new(4.0, 0.85));
        let behind = Cell::new(80, 35);
        planner.observe(&longer(&seen, -0.02), 0.0);
        assert!(planner.plan(&request((1.0, 0.85), (7.0, 0.85))).is_ok(), "{wall}");
        planner.observe(&longer(&seen, 1.0), 0.0);
        assert_eq!(planner.map().cell_clearance(behind), 0.0, "{wall}");
    }
}

#[test]
fn a_hit_within_any_tolerance_of_a_thin_wall_is_that_wall() {
    let map =
        Scene::hall(6.0, 6.0).paint(WALL, |x, y| (3.0..3.05).contains(&x) || (x + y - 2.0).abs() < 0.03);
    let seen = scan(&map, Point::new(2.0, 3.0));
    for tolerance in [0.03, 0.1, 0.3] {
        let mut planner = map.planner(&config(&format!(
            "scan.wall_tolerance={tolerance} scan.max_range=1.6 robot.safety_margin=0"
        )));
        planner.observe(&longer(&seen, -0.5 * tolerance), 0.0);
        assert!(!planner.has_obstacles(), "{tolerance}");
        planner.observe(&longer(&seen, -1.5 * tolerance), 0.0);
        assert!(planner.has_obstacles(), "{tolerance}");
    }
}

#[test]
fn a_pitched_lidar_marks_obstacles_but_neither_the_floor_nor_the_ceiling() {
    let (map, pitch) = (Scene::hall(40.0, 40.0), 10.0_f64.to_radians());
    let sensor = Isometry3::new(Vector3::new(20.0, 20.0, 0.3), Vector3::y() * pitch);
    let sinks = |beam: u32| f64::from(beam).to_radians().cos() * pitch.sin();
    let ranges = (0..360).map(sinks).map(|sink| if sink > 0.0 { 0.3 / sink } else { 2.0 / -sink });
    let ranges = ranges.map(|range| if range < 30.0 { range as f32 } else { f32::INFINITY }).collect();
    let angle_increment = 1.0_f64.to_radians();
    let mut seen = Scan { sensor, angle_increment, range_max: 30.0, ranges, ..Scan::default() };
    let mut planner = map.planner(&config("scan.max_range=30"));
    planner.observe(&seen, 0.0);
    assert!(!planner.has_obstacles());

    seen.ranges[0] = 1.24;
    planner.observe(&seen, 0.0);
    let below_the_hit = Cell::new(((20.0 + 1.24 * pitch.cos()) / 0.05) as i32, 400);
    assert_eq!(planner.map().cell_clearance(below_the_hit), 0.0);
}
