//! The road network that is extracted from a map, and routes along it.

use std::collections::HashSet;

use clearway::map::Cell;
use clearway::roads::{NodeKind, Place, Places, RoadNetwork};
use clearway::{Config, Direction, Failure, Plan, Planner, Point, Pose, Request, Source};

use crate::oracle::{audit, promised_clearance, sampled_clearance};
use crate::scene::{FREE, Scene, WALL, between, closure, config, for_seeds, request};

pub fn roads(settings: &str) -> Config {
    config(&format!("search.algorithm=roadmap search.time_limit=600 {settings}"))
}

/// Solid ground of this size, with `streets` cut out of it.
pub fn town(width: f64, height: f64, streets: &[[f64; 4]]) -> Scene {
    streets
        .iter()
        .fold(Scene::hall(width, height).paint(WALL, |_, _| true), |scene, &street| scene.rect(FREE, street))
}

/// A block with a street along y = 2 and one along y = 13, and a drive to the west and east at y = 6.
pub fn block() -> Scene {
    let ring =
        [[7.0, 1.0, 33.0, 3.0], [7.0, 12.0, 33.0, 14.0], [7.0, 1.0, 9.0, 14.0], [31.0, 1.0, 33.0, 14.0]];
    town(40.0, 15.0, &[&ring[..], &[[0.5, 5.0, 8.0, 7.0], [32.0, 5.0, 39.5, 7.0]]].concat())
}

pub const WEST: (f64, f64) = (1.5, 6.0);
pub const EAST: (f64, f64) = (38.5, 6.0);

pub fn goes_north(plan: &Plan) -> bool {
    plan.waypoints.iter().any(|at| at.position.y > 11.0)
}

fn count(roadmap: &RoadNetwork, kind: NodeKind) -> usize {
    roadmap.nodes.iter().filter(|node| node.kind == kind).count()
}

#[test]
fn on_any_map_the_network_is_safe_and_whole_and_finds_what_the_grid_finds() {
    for_seeds(40, |rng| {
        let settings = format!(
            "robot.radius={} roadmap.local_distance={}",
            between(rng, 0.0, 0.3),
            [0.0, 0.5][rng.usize(..2)]
        );
        let (scene, config) = (Scene::random(rng, 200), roads(&settings));
        let (mut planner, mut on_grid) =
            (scene.planner(&config), scene.planner(&crate::scene::config(&settings)));
        assert_eq!(planner.prepare_roads().check(), Ok(()));
        let needed = promised_clearance(&config);
        for (edge, [a, b]) in
            planner.prepare_roads().network().lines().filter(|(edge, _)| edge.from < edge.to)
        {
            let least = sampled_clearance(&scene, a, b, 0.03, needed + 0.1);
            assert!(
                least >= needed && least >= (edge.least_width / 2.0).min(needed + 0.1) - 1e-6,
                "{edge:?}"
            );
        }
        for _ in 0..8 {
            let [start, goal] = [(); 2].map(|()| Pose { position: scene.random_point(rng), yaw: None });
            let request = Request::new(start, goal);
            let outcome = planner.plan(&request).inspect(|plan| audit(&scene, &config, &request, plan));
            assert_eq!(outcome.err(), on_grid.plan(&request).err());
        }
    });
}

#[test]
fn the_network_stays_whole_through_random_edits() {
    for_seeds(10, |rng| {
        let mut scene = Scene::random(rng, 600);
        let mut planner = scene.planner(&roads(""));
        for _ in 0..6 {
            assert_eq!(planner.prepare_roads().check(), Ok(()));
            scene.scribble(rng);
            let [x, y]: [f64; 2] = scene.random_point(rng).coords.into();
            scene = scene.rect(FREE, [x, y, x + 1.5, y + 1.5]);
            planner.set_map(scene.grid()).unwrap();
        }
    });
}

#[test]
fn a_gap_in_a_centre_line_does_not_split_the_graph() {
    // Two streets that are out of line and barely overlap, and then a hall too wide to have a ridge.
    let streets =
        [[0.5, 8.0, 8.0, 10.0], [8.0, 9.3, 15.0, 11.3], [15.0, 1.0, 33.0, 19.0], [33.0, 3.0, 40.0, 5.0]];
    let (scene, config) = (town(41.0, 20.0, &streets), roads("roadmap.local_distance=0.5"));
    let mut planner = scene.planner(&config);
    assert_eq!(planner.prepare_roads().check(), Ok(()));
    let roadmap = planner.prepare_roads().network().clone();
    let first = roadmap.nodes.iter().find(|node| node.position.x < 3.0).unwrap();
    let mut reached = HashSet::from([first.id]);
    while let Some(edge) =
        roadmap.edges.iter().find(|edge| reached.contains(&edge.from) && !reached.contains(&edge.to))
    {
        reached.insert(edge.to);
    }
    assert_eq!(reached.len(), roadmap.nodes.len());
    assert!(roadmap.nodes.iter().any(|node| node.position.x > 37.0));
    assert!(!scene.plan(&config, (1.5, 9.0), (39.0, 4.0)).unwrap().steps.is_empty());
}

#[test]
fn an_l_shaped_road_is_never_cut_across() {
    let scene = town(20.0, 20.0, &[[1.0, 1.0, 19.0, 3.0], [17.0, 1.0, 19.0, 19.0]]);
    for settings in
        ["", "path.tolerance=10", "path.tolerance=10 path.comfort_margin=0 roadmap.local_distance=0"]
    {
        let plan = scene.plan(&roads(settings), (2.0, 2.0), (18.0, 18.0)).unwrap();
        let keys: Vec<Point> = plan.key_points.iter().map(|key| key.position).collect();
        assert!(keys.windows(2).all(|leg| sampled_clearance(&scene, leg[0], leg[1], 0.05, 0.5) >= 0.32));
        assert!((30.0..32.1).contains(&plan.length), "{}", plan.length);
    }
    let mut planner = scene.planner(&roads(""));
    let turns = planner.prepare_roads().network().nodes.iter().filter(|node| node.kind == NodeKind::Turn);
    assert!(turns.map(|node| node.position).any(|at| at.distance(Point::new(18.0, 2.0)) < 1.5));
}

#[test]
fn a_bend_gives_up_some_comfort_for_a_wider_radius() {
    let scene = town(20.0, 20.0, &[[1.0, 1.0, 19.0, 3.0], [17.0, 1.0, 19.0, 19.0]]);
    let [wide, tight] = ["", "roadmap.bend_comfort=1"]
        .map(|settings| scene.plan(&roads(settings), (2.0, 2.0), (18.0, 18.0)).unwrap());
    let sharpest = |plan: &Plan| plan.waypoints.iter().map(|at| at.curvature.abs()).fold(0.0, f64::max);
    assert!(sharpest(&wide) < 0.8 * sharpest(&tight) && wide.min_clearance > 0.32 + 0.35 * 0.5);
}

#[test]
fn ragged_kerbs_and_bollards_make_no_junctions() {
    let mut scene = town(60.0, 8.0, &[[1.0, 1.0, 59.0, 7.0]]);
    for step in (0..80).map(f64::from) {
        let (x, y) = (6.0 + 0.6 * step, if step % 3.0 == 0.0 { 1.0 } else { 6.85 });
        scene = scene.rect(WALL, [x, y, x + 0.2, y + 0.15]);
    }
    let scene = scene.walls(&[14.0, 19.0, 24.0, 29.0, 34.0, 39.0].map(|x| [x, 5.6, x + 0.3, 5.9]));
    let mut planner = scene.planner(&roads(""));
    let mid_street =
        planner.prepare_roads().network().nodes.iter().filter(|node| (8.0..52.0).contains(&node.position.x));
    assert!(mid_street.clone().count() < 16);
    assert!(mid_street.clone().all(|node| node.kind == NodeKind::Bend));
    assert!(scene.plan(&roads(""), (3.0, 4.0), (57.0, 4.0)).unwrap().key_points.len() <= 4);
}

#[test]
fn a_field_of_pillars_keeps_its_roads_and_causes_no_detours() {
    let is_pillar = |x: f64, y: f64| x % 2.0 < 0.2 && y % 2.0 < 0.2;
    let scene = Scene::hall(30.0, 20.0).paint(WALL, is_pillar);
    let (mut planner, mut on_grid) = (scene.planner(&roads("")), scene.planner(&config("")));
    let lines: Vec<_> = planner.prepare_roads().network().lines().map(|line| line.1).collect();
    for at in
        (0..24).map(|index| Point::new(3.0 + 4.8 * f64::from(index % 6), 3.0 + 4.6 * f64::from(index / 6)))
    {
        let is_near =
            |&[a, b]: &[Point; 2]| (0..=20).any(|part| a.lerp(b, f64::from(part) / 20.0).distance(at) < 4.0);
        assert!(lines.iter().any(is_near), "no road near {at}");
    }
    for trip in [
        request((1.0, 1.0), (29.0, 19.0)),
        request((1.0, 11.0), (29.0, 11.0)),
        request((15.0, 1.0), (15.0, 19.0)),
    ] {
        assert!(planner.plan(&trip).unwrap().length < 1.25 * on_grid.plan(&trip).unwrap().length);
    }
}

#[test]
fn a_route_reads_as_steps_and_keeps_its_junctions() {
    let (scene, config) = (block(), roads(""));
    let roadmap = scene.planner(&config).prepare_roads().network().clone();
    assert_eq!([NodeKind::Junction, NodeKind::End].map(|kind| count(&roadmap, kind)), [2, 2]);
    let plan = scene.plan(&config, WEST, EAST).unwrap();
    let turns: Vec<_> = plan.steps.iter().map(|step| step.then).collect();
    assert_eq!(turns, [Direction::Right, Direction::Right, Direction::Arrive]);
    assert!((plan.steps.iter().map(|step| step.length).sum::<f64>() - plan.length).abs() < 1e-6);
    assert_eq!(plan.key_points.iter().filter(|key| key.source == Source::Junction).count(), 2);
    let (step, junction) = (&plan.steps[1], plan.steps[1].junction.unwrap());
    assert_eq!(
        step.to_string(),
        format!("follow road {} for {:.0} m, turn right at junction {junction}", step.road, step.length)
    );
    assert!(
        roadmap
            .nodes
            .iter()
            .any(|node| node.id == junction && node.position.distance(Point::new(32.0, 6.0)) < 1.0)
    );
}

#[test]
fn a_wide_road_is_preferred_to_a_slightly_shorter_narrow_one() {
    let scene = block().walls(&[[9.0, 1.0, 31.0, 2.1]]).rect(FREE, [7.0, 10.0, 33.0, 14.0]);
    let takes_the_wide = |settings| {
        scene.plan(&roads(settings), WEST, EAST).unwrap().waypoints.iter().any(|at| at.position.y > 9.0)
    };
    assert!(takes_the_wide("path.comfort_margin=0 roadmap.narrow_cost=1"));
    assert!(!takes_the_wide("path.comfort_margin=0 roadmap.narrow_cost=0 path.narrow_margin=0"));
}

#[test]
fn a_closed_road_reroutes_and_reopens() {
    let (mut planner, trip) = (block().planner(&roads("")), request(WEST, EAST));
    let (open, roadmap) = (planner.plan(&trip).unwrap(), planner.prepare_roads().network().clone());
    let road = open.steps[1].road;
    let edge =
        roadmap.edges.iter().filter(|edge| edge.road == road).max_by_key(|edge| edge.length as u32).unwrap();
    let corner = closure([30.0, 0.5, 34.0, 4.0], None);
    let costly = closure([10.0, 0.5, 30.0, 4.0], Some(99.0));
    for closed in [
        planner.prepare_roads().closure_of_road(road).unwrap(),
        planner.prepare_roads().closure_of_edge(edge.id).unwrap(),
        corner,
        costly,
    ] {
        planner.set_closures(std::slice::from_ref(&closed));
        let plan = planner.plan(&trip).unwrap();
        assert!(goes_north(&plan) && plan.length < 52.0, "{closed:?}: {} m", plan.length);
        assert!(plan.steps.iter().all(|step| step.road != road));
        assert_eq!(planner.prepare_roads().network(), &roadmap);
        planner.set_closures(&[]);
        assert_eq!(planner.plan(&trip).unwrap(), open);
    }
    assert_eq!(planner.prepare_roads().closure_of_road(999), None);

    planner.set_closures(&[closure([20.0, 1.0, 20.5, 2.1], None)]);
    let past = planner.plan(&trip).unwrap();
    assert!(!goes_north(&past) && past.length < open.length + 1.0);
}

#[test]
fn a_repeated_plan_keeps_its_road_until_another_is_clearly_better() {
    let mut planner = block().planner(&roads(""));
    let trip = request(WEST, EAST);
    planner.set_closures(&[closure([20.0, 0.5, 21.0, 4.0], None)]);
    let north = planner.plan(&trip).unwrap();
    let keeps_north = |planner: &mut Planner, cost| {
        planner.set_closures(&[closure([15.0, 0.5, 25.0, 4.0], Some(cost))]);
        [planner.plan(&trip), planner.replan(&trip, &north)].map(|plan| goes_north(&plan.unwrap()))
    };
    let outcomes: Vec<_> = (1..=20).rev().map(|cost| keeps_north(&mut planner, f64::from(cost))).collect();
    let mut phases = outcomes.clone();
    phases.dedup();
    assert_eq!(phases, [[true, true], [false, true], [false, false]], "{outcomes:?}");
}

#[test]
fn a_map_edit_keeps_the_ids_of_what_it_does_not_touch() {
    let mut planner = block().planner(&roads(""));
    let before = planner.prepare_roads().network().clone();
    planner.patch_map(Cell::new(160, 180), 1, 1, &[WALL]).unwrap();
    planner.patch_map(Cell::new(140, 200), 40, 10, &[WALL; 400]).unwrap();
    assert_eq!(planner.prepare_roads().check(), Ok(()));
    let after = planner.prepare_roads().network();
    assert_eq!(count(after, NodeKind::End), 4);
    let far: Vec<_> = before.lines().filter(|(_, ends)| ends.iter().all(|end| end.x > 25.0)).collect();
    assert!(far.len() >= 6);
    for (edge, ends) in far {
        assert!(
            after
                .lines()
                .any(|(now, at)| (now.id, now.from, now.to, at) == (edge.id, edge.from, edge.to, ends))
        );
    }
}

#[test]
fn a_named_place_is_a_node_and_is_never_moved() {
    let place =
        |name: &str, x, y| Place { name: name.into(), pose: Pose::at(x, y).facing(1.0), approach: None };
    let (dock, cramped) = (place("dock", 20.0, 13.4), place("cramped", 20.0, 13.9));
    let mut planner = block().planner(&roads(""));
    planner.set_places(Places::new(vec![dock.clone(), cramped.clone()]).unwrap());
    let names: Vec<_> =
        planner.prepare_roads().network().nodes.iter().filter_map(|node| node.name.clone()).collect();
    assert_eq!(names, ["dock"]);

    let trip = |to: &Place| Request {
        exact: vec![to.pose.position],
        ..Request::new(Pose::at(WEST.0, WEST.1), to.pose)
    };
    let plan = planner.plan(&trip(&dock)).unwrap();
    let last = plan.waypoints.last().unwrap();
    assert_eq!((last.position, Some(last.yaw)), (dock.pose.position, dock.pose.yaw));
    assert!(plan.steps.last().unwrap().to_string().ends_with("arrive at dock"));
    assert!(matches!(planner.plan(&trip(&cramped)), Err(Failure::GoalOccupied { .. })));
    assert!(planner.plan(&Request { exact: Vec::new(), ..trip(&cramped) }).unwrap().goal_offset > 0.2);
}
