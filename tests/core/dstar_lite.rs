//! D* Lite's repaired searches against searches from nothing.

use clearway::internals::{CellRoute, Router};
use clearway::map::{Cell, Closure, PreparedMap};
use clearway::{Cancel, Failure, Planner};
use fastrand::Rng;

use crate::promise::random_config;
use crate::scene::{FREE, Scene, WALL, config, for_seeds};

fn find(router: &mut Router, algorithm: &str, map: &PreparedMap, from: Cell, to: Cell) -> Option<CellRoute> {
    let settings = config(&format!("search.algorithm={algorithm} search.time_limit=600")).search;
    router.find_cells(map, [from, to], &settings, &Cancel::default()).unwrap()
}

fn afresh(algorithm: &str, map: &PreparedMap, from: Cell, to: Cell) -> Option<CellRoute> {
    find(&mut Router::default(), algorithm, map, from, to)
}

fn fill(planner: &mut Planner, corner: Cell, (width, height): (i32, i32), value: i8) {
    let frame = planner.map().frame();
    let (width, height) = (width.min(frame.width() - corner.x), height.min(frame.height() - corner.y));
    planner.patch_map(corner, width as u32, height as u32, &vec![value; (width * height) as usize]).unwrap();
}

#[test]
fn the_cost_equals_dijkstras_after_each_edit() {
    for_seeds(40, |rng| {
        let scene = Scene::random(rng, 200);
        let mut planner = scene.planner(&random_config(rng));
        let anywhere = |rng: &mut Rng| Cell::containing(scene.frame.to_grid(scene.random_point(rng)));
        let passable = |world: &PreparedMap, rng: &mut Rng| {
            (0..50).map(|_| anywhere(rng)).find(|&cell| world.is_passable(cell)).unwrap_or_default()
        };
        let (mut from, mut to) = (passable(planner.map(), rng), passable(planner.map(), rng));
        let mut router = Router::default();
        for _ in 0..15 {
            let world = planner.map();
            let route = find(&mut router, "dstar_lite", world, from, to);
            let cost = |route: &Option<CellRoute>| route.as_ref().map(|route| route.cost);
            assert_eq!(cost(&route), cost(&afresh("dijkstra", world, from, to)));
            let corners = |route: Option<CellRoute>| route.map_or(Vec::new(), |route| route.corners);
            let way = corners(route);
            assert_eq!(way, corners(afresh("dstar_lite", world, from, to)));

            match rng.u8(..10) {
                0 => to = passable(world, rng),
                1..=3 => from = passable(world, rng),
                4..=6 => from = way.get(1).copied().unwrap_or(from),
                _ => {}
            }
            if rng.u8(..3) == 0 {
                let polygon = (0..3).map(|_| scene.random_point(rng)).collect();
                let cost = (rng.u8(..4) > 0).then(|| rng.u8(1..100).into());
                let closures = [Closure { name: "works".into(), polygon, cost, ..Closure::default() }];
                planner.set_closures(&closures[..rng.usize(..=1)]);
            }
            for _ in 0..rng.u8(1..=3) {
                let on_the_way = rng.choice(way.iter().skip(2).rev().skip(1)).copied().filter(|_| rng.bool());
                let (value, most) = if rng.bool() { (WALL, 8) } else { (FREE, 40) };
                let corner = on_the_way.unwrap_or_else(|| anywhere(rng));
                fill(&mut planner, corner, (rng.i32(1..most), rng.i32(1..most)), value);
            }
        }
    });
}

const ENDS: (Cell, Cell) = (Cell::new(20, 100), Cell::new(580, 100));

fn hall_with_a_wall() -> Planner {
    Scene::hall(30.0, 10.0).walls(&[[15.0, 2.0, 15.2, 10.0]]).planner(&config(""))
}

#[test]
fn driving_on_takes_no_search_and_a_change_near_the_robot_less_than_a_new_one() {
    let ((from, to), mut planner, mut router) = (ENDS, hall_with_a_wall(), Router::default());
    let mut find =
        |planner: &Planner, from| find(&mut router, "dstar_lite", planner.map(), from, to).unwrap();
    let first = find(&planner, from);
    assert_eq!(find(&planner, first.corners[1]).expansions, 0);

    fill(&mut planner, from.offset(30, -40), (4, 50), WALL);
    let (repaired, fresh) = (find(&planner, from), afresh("dstar_lite", planner.map(), from, to).unwrap());
    assert!(repaired.cost > first.cost);
    assert!(repaired.expansions < fresh.expansions / 2, "{} of {}", repaired.expansions, fresh.expansions);
}

#[test]
fn an_interrupted_search_resumes_and_another_map_starts_afresh() {
    let ((from, to), planner, mut router) = (ENDS, hall_with_a_wall(), Router::default());
    let cancel = Cancel::default();
    cancel.cancel();
    let settings = config("search.algorithm=dstar_lite").search;
    assert_eq!(router.find_cells(planner.map(), [from, to], &settings, &cancel), Err(Failure::Cancelled));
    for planner in [planner, Scene::hall(40.0, 12.0).planner(&config(""))] {
        let route = find(&mut router, "dstar_lite", planner.map(), from, to).unwrap();
        assert_eq!(route.cost, afresh("dijkstra", planner.map(), from, to).unwrap().cost);
    }
}
