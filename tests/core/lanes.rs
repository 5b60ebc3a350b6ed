//! Routes on a network that a user drew.

use clearway::roads::{Edge, Node, NodeKind, Rejection, RoadNetwork};
use clearway::{Failure, OneWayRule, Operation, Path, Planner, Point, Pose, Request, Stage, Trigger};

use crate::bodies::{profile, trip};
use crate::oracle::audit;
use crate::roads::{EAST, WEST, block, goes_north, roads};
use crate::scene::{Scene, Successes, between, closure, for_seeds, request, scan};

/// Node ids are indices. The edge from node 1 to node 2 has the id 102, and is a road of its own.
pub fn drawn(points: &[(f64, f64)], one_way: &[(u32, u32)], two_way: &[(u32, u32)]) -> RoadNetwork {
    let node = |(id, &(x, y))| Node {
        id,
        position: Point::new(x, y),
        kind: NodeKind::End,
        name: None,
        operations: Vec::new(),
    };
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
fn without_a_route_there_is_no_plan_unless_free_driving_is_allowed() {
    let free = |roadmap| {
        let mut planner = block().planner(&roads("roadmap.allow_free_driving=true"));
        planner.set_road_network(Some(roadmap));
        planner
    };
    let mut planner = free(roundabout());
    planner.set_closures(&[closure([20.0, 0.5, 21.0, 4.0], None)]);
    let refusal = planner.plan(&request(WEST, EAST));
    assert!(
        matches!(refusal, Err(Failure::WrongWay { rule: OneWayRule::Lane(701 | 607), .. })),
        "{refusal:?}"
    );

    let mut broken = drawn(&CORNERS, &[], &[(0, 1), (1, 2), (3, 4), (4, 5)]);
    broken.edges.iter_mut().for_each(|edge| edge.speed_limit = 0.3);
    let refusal = planner_on(&block(), broken.clone()).plan(&request(WEST, (38.0, 6.0)));
    assert!(matches!(refusal, Err(Failure::NoLaneRoute { .. })), "{refusal:?}");
    let plan = free(broken).plan(&request(WEST, (38.0, 6.0))).unwrap();
    assert_eq!((&plan.fallbacks[..], plan.steps.len()), (&[Stage::Roadmap][..], 0));
    assert!(plan.waypoints.iter().filter(|at| at.position.x < 6.0).all(|at| at.speed_limit <= 0.3));
}

/// The distance from `point` to the nearest edge, and that edge's direction if the point is beside it.
fn nearest_lane(network: &RoadNetwork, point: Point) -> (f64, nalgebra::Vector2<f64>) {
    let gaps = network.lines().map(|(_, [a, b])| {
        let share = ((point - a).dot(&(b - a)) / (b - a).norm_squared()).clamp(0.0, 1.0);
        (a.lerp(b, share).distance(point), (b - a).normalize() * f64::from(share > 0.0 && share < 1.0))
    });
    gaps.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
}

/// All the edges of `network` are one-way.
fn assert_keeps_to(network: &RoadNetwork, path: &Path) {
    let [start, goal] =
        [0, path.waypoints.len() - 1].map(|end| nearest_lane(network, path.waypoints[end].position).0);
    let (mut against, mut off_lane) = (0.0, 0.0);
    for step in path.waypoints.windows(2) {
        let ((gap, direction), travel) =
            (nearest_lane(network, step[0].position), step[1].position - step[0].position);
        against += if travel.dot(&direction) < -0.5 * travel.norm() { travel.norm() } else { 0.0 };
        off_lane += if gap > 1.0 { travel.norm() } else { 0.0 };
        let is_near_an_end = [(0, start), (path.waypoints.len() - 1, goal)].iter().any(|&(end, way)| {
            way > 0.8 && path.waypoints[end].position.distance(step[0].position) < way + 2.0
        });
        assert!(gap <= 1.0 || is_near_an_end, "{gap} m off at {:?}", step[0]);
    }
    assert!(against <= 0.35 && off_lane <= start + goal + 4.0, "{against} m against, {off_lane} m off");
}

/// Anticlockwise round an empty yard.
fn ring() -> RoadNetwork {
    drawn(&[(4.0, 4.0), (20.0, 4.0), (20.0, 12.0), (4.0, 12.0)], &[(0, 1), (1, 2), (2, 3), (3, 0)], &[])
}

#[test]
fn every_robot_keeps_to_one_way_lanes_across_open_floor() {
    for name in ["round", "agv", "cart"] {
        let (yard, mut config, successes) = (Scene::hall(24.0, 16.0), profile(name), Successes::default());
        config.search.algorithm = clearway::config::Algorithm::Roadmap;
        let mut planner = yard.planner(&config);
        planner.set_road_network(Some(ring()));
        for_seeds(15, |rng| {
            let mut end = || (between(rng, 2.0, 22.0), between(rng, 2.0, 14.0), between(rng, -3.1, 3.1));
            let request = trip(end(), end());
            if let Ok(plan) = successes.count(planner.clone().plan(&request)) {
                audit(&yard, &config, &request, &plan);
                assert_keeps_to(&ring(), &plan);
            }
        });
        successes.assert_share(if name == "cart" { 0.85 } else { 0.99 });
    }
}

#[test]
fn a_path_on_exported_centre_lines_does_not_weave_towards_each_junction() {
    let shelves = [6.0, 13.0, 20.0].map(|x| [x, 4.0, x + 2.0, 12.0]);
    let hall = Scene::hall(28.0, 16.0).walls(&shelves);
    let exported = hall.planner(&roads("")).prepare_roads().network().clone();
    let plan = planner_on(&hall, exported.clone()).plan(&request((6.5, 2.0), (21.5, 2.0))).unwrap();
    assert!(crate::oracle::turning(&plan) < 0.7, "{}", crate::oracle::turning(&plan));
    assert!(plan.waypoints.iter().all(|at| nearest_lane(&exported, at.position).0 <= 1.0));
}

#[test]
fn a_slow_lane_is_not_left_for_a_short_cut() {
    let mut network = ring();
    network.edges.iter_mut().for_each(|edge| edge.speed_limit = 0.3);
    let plan = planner_on(&Scene::hall(24.0, 16.0), network).plan(&request((5.0, 4.0), (5.0, 12.0))).unwrap();
    assert!(plan.length > 35.0 && plan.waypoints.iter().all(|at| at.speed_limit <= 0.3), "{}", plan.length);
    assert_eq!(Vec::from_iter(plan.steps.iter().map(|step| step.road)), [1, 102, 203]);
}

#[test]
fn the_way_round_an_obstacle_keeps_within_the_lane_distance_or_there_is_none() {
    let mut planner = planner_on(&Scene::hall(24.0, 16.0), ring());
    let mut plan_past = |half: f64| {
        planner.clear_obstacles();
        let truth = Scene::hall(24.0, 16.0).walls(&[[12.0, 4.0 - half, 12.3, 4.0 + half]]);
        planner.observe(&scan(&truth, Point::new(9.0, 4.0)), 0.0);
        planner.plan(&request((6.0, 4.0), (18.0, 4.0)))
    };
    assert_keeps_to(&ring(), &plan_past(0.45).unwrap());
    let refusal = plan_past(0.9).map(|plan| plan.length);
    assert!(matches!(refusal, Err(Failure::NoLaneRoute { .. })), "{refusal:?}");
    assert!(planner.plan(&request((6.0, 4.0), (10.5, 4.0))).unwrap().length < 4.6);
}

#[test]
fn a_fixed_cost_counts_and_operations_reach_the_steps() {
    let door = Operation {
        name: "door".into(),
        kind: "open_door".into(),
        trigger: Trigger::OnEnter,
        metadata: Default::default(),
    };
    let plan_with = |cost: f64| {
        let mut network = drawn(
            &[(1.0, 1.0), (5.0, 1.0), (6.0, 1.0), (9.0, 1.0), (5.0, 5.0)],
            &[(0, 1), (1, 2), (2, 3), (0, 4), (4, 3)],
            &[],
        );
        (network.edges[1].fixed_cost, network.edges[1].operations) = (Some(cost), vec![door.clone()]);
        planner_on(&Scene::hall(10.0, 6.0), network).plan(&request((1.0, 1.0), (9.0, 1.0))).unwrap()
    };
    let due = |plan: &Path| {
        Vec::from_iter(plan.steps.iter().flat_map(|step| &step.operations).map(|due| due.distance.round()))
    };
    assert!(plan_with(1e5).length > 9.5 && due(&plan_with(1e5)).is_empty());
    assert!(plan_with(1.0).length < 8.01 && due(&plan_with(1.0)) == [4.0]);
}

#[test]
fn the_lanes_are_left_where_the_whole_trip_is_shortest() {
    // The goal is nearest to the lane that runs the other way.
    let points = [(2.0, 5.0), (18.0, 5.0), (18.0, 6.5), (2.0, 6.5)];
    let mut planner =
        planner_on(&Scene::hall(20.0, 12.0), drawn(&points, &[(0, 1), (1, 2), (2, 3), (3, 0)], &[]));
    let plan = planner.plan(&request((3.0, 5.0), (12.0, 6.2))).unwrap();
    assert!(plan.length < 10.5 && plan.steps.iter().all(|step| step.road == 1), "{}", plan.length);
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

/// A one-way ring in an empty room, which is all one road.
fn on_one_road() -> Planner {
    let mut ring =
        drawn(&[(2.0, 2.0), (10.0, 2.0), (10.0, 6.0), (2.0, 6.0)], &[(0, 1), (1, 2), (2, 3), (3, 0)], &[]);
    ring.edges.iter_mut().for_each(|edge| edge.road = 1);
    planner_on(&Scene::hall(12.0, 8.0), ring)
}

#[test]
fn a_closure_on_a_lane_is_not_driven_round() {
    let mut planner = on_one_road();
    planner.set_closures(&[closure([5.8, 1.8, 6.2, 2.2], None)]);
    let failure = planner.plan(&request((4.5, 2.0), (7.5, 2.0))).unwrap_err();
    assert_eq!(failure.blockage().unwrap().by.name(), Some("test"), "{failure}");
}

#[test]
fn closing_an_edge_leaves_the_far_side_of_its_own_road_open() {
    let mut planner = on_one_road();
    let closure = planner.prepare_roads().closure_of_edge(1).unwrap();
    planner.set_closures(&[closure]);
    assert!(planner.plan(&request((10.0, 5.0), (2.0, 5.0))).unwrap().length < 11.0);
}
