//! Routes on a network that a user drew.

use clearway::roads::{Edge, Node, NodeKind, Rejection, RoadNetwork};
use clearway::{Failure, Planner, Point, Pose, Request, Stage};

use crate::oracle::audit;
use crate::roads::{EAST, WEST, block, goes_north, roads};
use crate::scene::{Scene, between, closure, for_seeds, request, scan};

/// Node ids are indices. The edge from node 1 to node 2 has the id 102, and is a road of its own.
fn drawn(points: &[(f64, f64)], one_way: &[(u32, u32)], two_way: &[(u32, u32)]) -> RoadNetwork {
    let node = |(id, &(x, y))| Node { id, position: Point::new(x, y), kind: NodeKind::End, name: None };
    let edge = |(from, to): (u32, u32)| {
        let road = 100 * from.min(to) + from.max(to);
        Edge { id: 100 * from + to, from, to, road, speed_limit: f64::INFINITY, ..Edge::default() }
    };
    let ways = one_way.iter().copied().chain(two_way.iter().flat_map(|&(a, b)| [(a, b), (b, a)]));
    RoadNetwork { nodes: (0..).zip(points).map(node).collect(), edges: ways.map(edge).collect() }
}

const CORNERS: [(f64, f64); 8] =
    [WEST, (8.0, 6.0), (8.0, 2.0), (32.0, 2.0), (32.0, 6.0), EAST, (32.0, 13.0), (8.0, 13.0)];

/// The block, to be driven round anticlockwise.
fn roundabout() -> RoadNetwork {
    drawn(&CORNERS, &[(1, 2), (2, 3), (3, 4), (4, 6), (6, 7), (7, 1)], &[(0, 1), (4, 5)])
}

fn planner_on(scene: &Scene, roadmap: RoadNetwork) -> Planner {
    let mut planner = scene.planner(&roads(""));
    planner.set_road_network(Some(roadmap));
    planner
}

#[test]
fn a_one_way_road_is_never_driven_the_wrong_way() {
    let (scene, config) = (block(), roads(""));
    let planner = planner_on(&scene, roundabout());
    for_seeds(60, |rng| {
        let mut planner = planner.clone();
        let start = (between(rng, 8.0, 32.0), between(rng, 1.4, 2.6));
        let behind = ((start.0 - between(rng, 0.7, 4.0)).max(7.5), between(rng, 1.4, 2.6));
        let trip =
            request(start, [behind, WEST, (8.0, 4.5), (between(rng, 8.0, 32.0), 13.3)][rng.usize(..4)]);
        let plan = planner.plan(&trip).unwrap();
        for plan in [planner.replan(&trip, &plan).unwrap(), plan] {
            audit(&scene, &config, &trip, &plan);
            let steps = plan.waypoints.windows(2).map(|pair| (pair[0].position, pair[1].position));
            let in_the_south = steps.filter(|(at, _)| at.y < 3.0 && (9.0..31.0).contains(&at.x));
            let westwards = in_the_south.filter(|(a, b)| a.x - b.x > 0.5 * a.distance(*b));
            assert!(westwards.map(|(a, b)| a.distance(b)).sum::<f64>() <= 0.4);
            assert!(plan.fallbacks.is_empty());
        }
    });
    let length = |goal| planner.clone().plan(&request((20.0, 2.0), goal)).unwrap().length;
    assert!(length((19.0, 2.0)) > 60.0 && length((19.8, 2.0)) < 0.3 && length((21.0, 2.0)) < 1.1);
}

#[test]
fn without_a_route_the_grid_takes_over_unless_it_goes_the_wrong_way() {
    let mut planner = planner_on(&block(), roundabout());
    planner.set_closures(&[closure([20.0, 0.5, 21.0, 4.0], None)]);
    assert!(matches!(planner.plan(&request(WEST, EAST)), Err(Failure::WrongWay { edge: 701, .. })));

    let mut broken = drawn(&CORNERS, &[], &[(0, 1), (1, 2), (3, 4), (4, 5)]);
    broken.edges.iter_mut().for_each(|edge| edge.speed_limit = 0.3);
    let plan = planner_on(&block(), broken).plan(&request(WEST, (38.0, 6.0))).unwrap();
    assert_eq!((&plan.fallbacks[..], plan.steps.len()), (&[Stage::Roadmap][..], 0));
    assert!(plan.waypoints.iter().filter(|at| at.position.x < 6.0).all(|at| at.speed_limit <= 0.3));
}

#[test]
fn a_long_body_keeps_to_the_lanes_too() {
    let mut planner = block().planner(&roads(
        "robot.footprint=[[0.6,0.3],[-0.3,0.3],[-0.3,-0.3],[0.6,-0.3]] robot.allow_reverse=true",
    ));
    planner.set_road_network(Some(roundabout()));
    let plan = planner
        .plan(&Request::new(Pose::at(20.0, 2.0).facing(0.0), Pose::at(18.0, 2.0).facing(0.0)))
        .unwrap();
    assert!(goes_north(&plan) && !plan.steps.is_empty());
}

#[test]
fn edges_that_do_not_fit_are_named_and_left_out() {
    let mut roadmap = roundabout();
    let stray = |id, to| Edge { id, from: 1, to, ..roadmap.edges[0].clone() };
    roadmap.edges.extend([stray(1, 4), stray(2, 99)]);
    let mut planner = planner_on(&block(), roadmap);
    let rejections = planner.prepare_roads().rejections();
    assert!(matches!(
        rejections,
        [Rejection::TooClose { edge: 1, .. }, Rejection::NoSuchNode { edge: 2, node: 99 }]
    ));
    assert_eq!(planner.prepare_roads().network().edges.len(), roundabout().edges.len());
    assert!(goes_north(&planner.plan(&request(EAST, WEST)).unwrap()));
}

/// Two lanes 2 m apart through a hall, joined at their ends.
fn hall_with_lanes() -> (Scene, Planner) {
    let points = [(2.0, 5.0), (18.0, 5.0), (18.0, 7.0), (2.0, 7.0)];
    let (scene, roadmap) = (Scene::hall(20.0, 12.0), drawn(&points, &[], &[(0, 1), (1, 2), (2, 3), (3, 0)]));
    (scene.clone(), planner_on(&scene, roadmap))
}

#[test]
fn closing_a_lane_in_a_hall_leaves_the_next_one_open() {
    let (_, mut planner) = hall_with_lanes();
    let closed = planner.prepare_roads().closure_of_edge(1).unwrap();
    planner.set_closures(&[closed]);
    let plan = planner.plan(&request((2.0, 5.0), (18.0, 5.0))).unwrap();
    let midway = plan.waypoints.iter().filter(|at| (5.0..15.0).contains(&at.position.x));
    assert!(plan.fallbacks.is_empty() && midway.map(|at| at.position.y).all(|y| (y - 7.0).abs() < 0.2));
}

#[test]
fn an_obstacle_on_a_lane_is_passed_on_one_side_as_it_shifts() {
    let ((scene, mut planner), trip) = (hall_with_lanes(), request((2.0, 5.0), (18.0, 5.0)));
    let mut sides = Vec::new();
    for (time, y) in (0..).zip([4.9, 4.7, 4.9, 4.7]) {
        planner.clear_obstacles();
        planner.observe(
            &scan(&scene.clone().walls(&[[9.8, y, 10.2, y + 0.4]]), Point::new(7.0, 5.0)),
            f64::from(time),
        );
        let plan = planner.plan(&trip).unwrap();
        assert!(plan.length < 16.5);
        sides.push(plan.waypoints.iter().find(|at| at.position.x >= 9.8).unwrap().position.y > 5.0);
    }
    assert_eq!(sides, [false; 4]);
}
