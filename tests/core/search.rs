//! Every grid search against a textbook Dijkstra.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use clearway::config::SearchConfig;
use clearway::internals::{CellRoute, Mask, Router};
use clearway::map::Cell;
use clearway::{Cancel, Failure};
use fastrand::Rng;

use crate::scene::{Scene, config, for_seeds};

/// The shortest length to every cell that can be reached.
pub fn dijkstra(mask: &Mask, from: Cell) -> HashMap<Cell, f64> {
    let (mut lengths, mut open) = (HashMap::new(), BinaryHeap::from([Reverse((0, from))]));
    while let Some(Reverse((bits, cell))) = open.pop() {
        if lengths.contains_key(&cell) || !mask.is_free(cell) {
            continue;
        }
        lengths.insert(cell, f64::from_bits(bits));
        for (dx, dy) in (0..9).map(|step| (step % 3 - 1, step / 3 - 1)) {
            if mask.is_free(cell.offset(dx, 0)) && mask.is_free(cell.offset(0, dy)) {
                let length = f64::from_bits(bits) + f64::from(dx * dx + dy * dy).sqrt();
                open.push(Reverse((length.to_bits(), cell.offset(dx, dy))));
            }
        }
    }
    lengths
}

/// Some are long and nearly empty, so that scans cross words and pause.
fn random_mask(rng: &mut Rng) -> (Mask, impl Fn(&mut Rng) -> Cell + use<>) {
    let (width, height) = [(70, 70), (700, 12), (9, 650), (64, 128), (1, 30)][rng.usize(..5)];
    let density = [0.0, 0.002, 0.02, 0.1, 0.3, 0.4][rng.usize(..6)];
    let free: Vec<bool> = (0..width * height).map(|_| rng.f64() >= density).collect();
    let mask = Mask::from_fn(width, height, |cell| free[(cell.y * width + cell.x) as usize]);
    (mask, move |rng: &mut Rng| Cell::new(rng.i32(0..width), rng.i32(0..height)))
}

fn afresh(mask: &Mask, from: Cell, to: Cell, settings: &SearchConfig) -> Result<Option<CellRoute>, Failure> {
    Router::default().find_cells(mask, [from, to], settings, &Cancel::default())
}

fn assert_walkable(mask: &Mask, route: &CellRoute, from: Cell, to: Cell) {
    let mut cell = from;
    for &corner in &route.corners {
        let (dx, dy) = ((corner.x - cell.x).signum(), (corner.y - cell.y).signum());
        while cell != corner {
            assert!([(dx, dy), (dx, 0), (0, dy)].iter().all(|&(x, y)| mask.is_free(cell.offset(x, y))));
            cell = cell.offset(dx, dy);
        }
    }
    assert_eq!(cell, to);
}

#[test]
fn every_algorithm_finds_a_shortest_route_exactly_when_there_is_one() {
    let settings = ["jps", "astar", "dijkstra", "dstar_lite"]
        .map(|name| config(&format!("search.algorithm={name}")).search);
    for_seeds(150, |rng| {
        let (mask, random_cell) = random_mask(rng);
        let from = random_cell(rng);
        let (lengths, mut router) = (dijkstra(&mask, from), Router::default());
        for to in (0..12).map(|_| random_cell(rng)) {
            for settings in &settings {
                let route = router.find_cells(&mask, [from, to], settings, &Cancel::default()).unwrap();
                assert_eq!(route.is_some(), lengths.contains_key(&to));
                if let Some(route) = route {
                    assert_walkable(&mask, &route, from, to);
                    assert!((route.length() - lengths[&to]).abs() < 1e-3, "{:?}", settings.algorithm);
                    assert_eq!(afresh(&mask, from, to, settings), Ok(Some(route)));
                }
            }
        }
    });
}

#[test]
fn a_weighted_route_is_within_its_weight_of_the_shortest() {
    for_seeds(60, |rng| {
        let (mask, random_cell) = random_mask(rng);
        let (from, to) = (random_cell(rng), random_cell(rng));
        let shortest = dijkstra(&mask, from).get(&to).copied();
        for name in ["jps", "astar"] {
            let options = config(&format!("search.algorithm={name} search.heuristic_weight=1.3")).search;
            let length = afresh(&mask, from, to, &options).unwrap().map(|route| route.length());
            assert_eq!(length.is_some(), shortest.is_some());
            assert!(length <= shortest.map(|shortest| 1.3 * shortest + 1e-9));
        }
    });
}

#[test]
fn a_short_query_expands_as_little_on_a_large_map_as_on_a_small_one() {
    let expansions = |side: i32| {
        let middle = Cell::new(side / 2, side / 2);
        let mask =
            Mask::from_fn(side, side, |cell| (cell.x - middle.x).abs().max((cell.y - middle.y).abs()) > 8);
        let options = config("").search;
        afresh(&mask, middle.offset(-40, 1), middle.offset(40, 0), &options).unwrap().unwrap().expansions
    };
    assert!(expansions(2000) <= expansions(200));
}

#[test]
fn a_search_stops_when_cancelled_or_out_of_time() {
    let (mask, from, to) = (Mask::from_fn(300, 300, |_| true), Cell::new(0, 0), Cell::new(299, 299));
    let cancel = Cancel::default();
    cancel.cancel();
    let settings = config("search.algorithm=dijkstra").search;
    assert_eq!(Router::default().find_cells(&mask, [from, to], &settings, &cancel), Err(Failure::Cancelled));
    let hurried = config("search.algorithm=dijkstra search.time_limit=0.000001").search;
    assert!(matches!(afresh(&mask, from, to, &hurried), Err(Failure::Timeout { .. })));
}

#[test]
fn the_time_limit_binds_the_stages_after_the_search_too() {
    // Each leg is a straight line, so the work is all in shaping its 750,000 waypoints.
    let scene = Scene::hall(40.0, 4.0);
    let mut planner = scene.planner(&config("path.spacing=0.005 search.time_limit=0.02"));
    let mut request = crate::scene::request((1.0, 2.0), (39.0, 2.0));
    request.via =
        (0..100).map(|leg| clearway::Pose::at(if leg % 2 == 0 { 39.0 } else { 1.0 }, 2.0)).collect();
    assert_eq!(planner.plan(&request).err(), Some(Failure::Timeout { limit: 0.02 }));
    assert!(planner.stage_times().iter().all(|(stage, _)| *stage != "certify"));
}
