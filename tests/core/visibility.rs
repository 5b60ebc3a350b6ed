//! The visibility graph against one of every pair of points, and the default against it.

use std::f64::consts::FRAC_PI_2;

use clearway::geometry::{GridPoint, Vector};
use clearway::map::{Cell, Frame};
use clearway::{Config, Point, Request};
use fastrand::Rng;
use ordered_float::OrderedFloat;

use crate::oracle::{clearance, sampled_clearance};
use crate::scene::{Scene, Successes, WALL, config, for_seeds};

/// Each quarter circle is this many straights, which makes it under 0.4% longer.
const PARTS: u32 = 8;

fn bare_disc(algorithm: &str, radius: f64) -> Config {
    let bare = "robot.safety_margin=0 path.comfort_margin=0 goal.tolerance=0 search.time_limit=600";
    config(&format!("search.algorithm={algorithm} robot.radius={radius} {bare}"))
}

fn boxes(rng: &mut Rng, side: i32, count: usize) -> Scene {
    let mut scene = Scene::on(Frame::new(side as u64, side as u64, 0.1, Point::default(), 0.0).unwrap());
    for _ in 0..count {
        let (corner, across, up) =
            (Cell::new(rng.i32(0..side), rng.i32(0..side)), rng.i32(1..side / 4), rng.i32(1..side / 4));
        (0..across * up).for_each(|index| scene.set(corner.offset(index % across, index / across), WALL));
    }
    scene
}

fn roomy_trip(scene: &Scene, radius: f64, rng: &mut Rng) -> Request {
    let points = std::iter::repeat_with(|| scene.random_point(rng));
    let mut ends = points.filter(|&point| clearance(scene, point, 1.0) > radius + 0.02);
    Request::new(ends.next().unwrap().into(), ends.next().unwrap().into())
}

/// Dijkstra's search over every pair of the corners of polygons drawn round the obstacles' convex corners.
fn shortest_by_brute_force(scene: &Scene, radius: f64, trip: &Request) -> Option<f64> {
    let (mut points, step) = (vec![trip.start.position, trip.goal.position], FRAC_PI_2 / f64::from(PARTS));
    for cell in scene.cells().filter(|&cell| scene.is_blocked(cell)) {
        for (dx, dy) in [(1, 1), (1, -1), (-1, 1), (-1, -1)] {
            if !scene.is_blocked(cell.offset(dx, 0)) && !scene.is_blocked(cell.offset(0, dy)) {
                let corner: GridPoint = cell.centre() + Vector::new(dx.into(), dy.into()) / 2.0;
                points.extend((0..=PARTS).map(|part| f64::from(part) * step).map(|angle| {
                    let outwards = Vector::new(f64::from(dx) * angle.cos(), f64::from(dy) * angle.sin());
                    scene.frame.to_world(corner) + outwards * (radius / (step / 2.0).cos() + 1e-6)
                }));
            }
        }
    }
    points.retain(|&point| clearance(scene, point, radius + 0.01) >= radius);
    let is_clear = |a, b| {
        [0.2, radius / 16.0].iter().all(|&step| sampled_clearance(scene, a, b, step, radius + 0.01) >= radius)
    };
    let (mut lengths, mut open) = (vec![f64::INFINITY; points.len()], Vec::from_iter(0..points.len()));
    lengths[0] = 0.0;
    while let Some(place) = (0..open.len()).min_by_key(|&place| OrderedFloat(lengths[open[place]])) {
        let here = open.swap_remove(place);
        for &next in &open {
            let length = lengths[here] + points[here].distance(points[next]);
            if length < lengths[next].min(lengths[1]) && is_clear(points[here], points[next]) {
                lengths[next] = length;
            }
        }
    }
    lengths[1].is_finite().then_some(lengths[1])
}

#[test]
fn it_agrees_with_a_graph_of_every_pair() {
    let plans = Successes::default();
    for_seeds(40, |rng| {
        let (scene, radius) = (boxes(rng, 32, 6), [0.04, 0.12, 0.23][rng.usize(..3)]);
        let trip = roomy_trip(&scene, radius, rng);
        let plan = plans.count(scene.request(&bare_disc("visibility", radius), &trip));
        match (plan, shortest_by_brute_force(&scene, radius, &trip)) {
            (Ok(plan), Some(length)) => {
                assert!((0.99..1.001).contains(&(plan.length / length)), "{} for {length}", plan.length)
            }
            (plan, length) => assert!(plan.is_err() && length.is_none()),
        }
    });
    plans.assert_share(0.7);
}

#[test]
fn the_default_without_comfort_is_never_shorter_and_hardly_longer() {
    let ratios = std::cell::RefCell::new(Vec::new());
    for_seeds(60, |rng| {
        let (scene, radius) = (boxes(rng, 120, 14), [0.001, 0.1, 0.22][rng.usize(..3)]);
        let mut planners = ["visibility", "jps"].map(|name| scene.planner(&bare_disc(name, radius)));
        for _ in 0..10 {
            let trip = roomy_trip(&scene, radius, rng);
            let [shortest, default] =
                planners.each_mut().map(|planner| planner.plan(&trip).map(|plan| plan.length).ok());
            assert_eq!(shortest.is_some(), default.is_some());
            if let Some((shortest, default)) = shortest.zip(default) {
                assert!(shortest <= default + 1e-4 && default <= 1.05 * shortest, "{default} for {shortest}");
                ratios.borrow_mut().push(default / shortest);
            }
        }
    });
    let ratios = ratios.into_inner();
    assert!(ratios.len() > 400 && ratios.iter().sum::<f64>() < 1.01 * ratios.len() as f64);
}

#[test]
fn with_comfort_it_takes_a_wide_door_that_is_hardly_out_of_the_way() {
    let hall =
        Scene::hall(16.0, 8.0).walls(&[[7.9, 0.0, 8.1, 3.6], [7.9, 4.4, 8.1, 4.7], [7.9, 7.0, 8.1, 8.0]]);
    let door_taken = |comfort| {
        let config = config(&format!("search.algorithm=visibility path.comfort_margin={comfort}"));
        let plan = hall.plan(&config, (1.0, 4.0), (15.0, 4.0)).unwrap();
        plan.waypoints.iter().find(|at| at.position.x > 8.0).unwrap().position.y
    };
    assert!(door_taken(0.0) < 4.4 && door_taken(0.5) > 5.3);
}
