//! Centre lines as a network with ids, which keeps the ids of the network before it.

use ordered_float::OrderedFloat;
use rustc_hash::{FxHashMap, FxHashSet};

use super::network::{Edge, Node, NodeKind, RoadNetwork};
use super::places::Place;
use crate::config::Config;
use crate::geometry::{GridPoint, Point, Segment, turn};
use crate::map::PreparedMap;
use crate::shape::passage_speed;

/// A corner of more than this many radians is a turn.
const TURN: f64 = 0.35;

/// The next ids that have never been used: for nodes and edges, which share a range, and for roads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counters {
    feature: u32,
    road: u32,
}

/// The network along `lines`. What `before` had in the same place keeps its id.
pub fn assemble(
    map: &PreparedMap,
    lines: &[Vec<GridPoint>],
    before: &RoadNetwork,
    counters: &mut Counters,
    config: &Config,
) -> RoadNetwork {
    let key = |point: Point| (point.x.to_bits(), point.y.to_bits());
    let old_nodes: FxHashMap<_, _> = before.nodes.iter().map(|node| (key(node.position), node.id)).collect();
    let old_edges: FxHashMap<_, _> = before.edges.iter().map(|edge| ((edge.from, edge.to), edge)).collect();
    let (mut network, mut node_ids, mut joined, mut roads) =
        (RoadNetwork::default(), FxHashMap::default(), FxHashSet::default(), FxHashSet::default());
    let mut id_of = |point: GridPoint, counters: &mut Counters| {
        let position = map.frame().to_world(point);
        *node_ids.entry(key(position)).or_insert_with(|| {
            let id = old_nodes.get(&key(position)).copied().unwrap_or_else(|| next(&mut counters.feature));
            network.nodes.push(Node {
                id,
                position,
                kind: NodeKind::End,
                name: None,
                operations: Vec::new(),
            });
            id
        })
    };
    // Junctions and ends come first, so that theirs are the short numbers.
    for end in lines.iter().flat_map(|line| [line[0], line[line.len() - 1]]) {
        id_of(end, counters);
    }
    let lines: Vec<(&Vec<GridPoint>, Vec<u32>)> =
        lines.iter().map(|line| (line, line.iter().map(|&point| id_of(point, counters)).collect())).collect();

    for (line, ids) in lines.iter().filter(|(line, _)| line.len() > 1) {
        let mut old_roads =
            ids.windows(2).filter_map(|pair| old_edges.get(&(pair[0], pair[1])).map(|edge| edge.road));
        let road = old_roads.find(|&road| roads.insert(road)).unwrap_or_else(|| next(&mut counters.road));
        for (pair, ends) in ids.windows(2).zip(line.windows(2)) {
            let measured = measure(map, ends[0], ends[1], config);
            for (from, to) in [(pair[0], pair[1]), (pair[1], pair[0])]
                .into_iter()
                .filter(|&way| way.0 != way.1 && joined.insert(way))
            {
                let id =
                    old_edges.get(&(from, to)).map_or_else(|| next(&mut counters.feature), |edge| edge.id);
                network.edges.push(Edge { id, from, to, road, is_centre_line: true, ..measured.clone() });
            }
        }
    }
    classify(&mut network);
    network
}

fn next(counter: &mut u32) -> u32 {
    *counter += 1;
    *counter
}

/// An edge with the figures of the segment from `a` to `b`, and no ids.
pub fn measure(map: &PreparedMap, a: GridPoint, b: GridPoint, config: &Config) -> Edge {
    let (obstacles, parts) = (map.obstacles(), (a.distance(b) / 4.0).ceil().max(1.0));
    let clearances =
        (0..=parts as u32).map(|part| obstacles.probe(a.lerp(b, f64::from(part) / parts)).bound());
    let least = obstacles.least_clearance(
        obstacles.probe(a),
        obstacles.probe(b),
        map.inflation().radius,
        f64::INFINITY,
    );
    let mean = map.metres((clearances.sum::<f64>() / (parts + 1.0)).max(least));
    Edge {
        length: map.metres(a.distance(b)),
        least_width: 2.0 * map.metres(least),
        mean_width: 2.0 * mean,
        speed_limit: passage_speed(mean - config.inflation_radius(), config),
        ..Edge::default()
    }
}

/// Gives each node that is no place its kind, from the nodes that it is joined to.
pub fn classify(network: &mut RoadNetwork) {
    let positions: FxHashMap<u32, Point> =
        network.nodes.iter().map(|node| (node.id, node.position)).collect();
    let neighbours = network.neighbours();
    for node in network.nodes.iter_mut().filter(|node| node.kind != NodeKind::Place) {
        node.kind = match neighbours.get(&node.id).map_or(&[][..], Vec::as_slice) {
            [] | [_] => NodeKind::End,
            [a, b] if turn(positions[a], positions[&node.id], positions[b]).abs() > TURN => NodeKind::Turn,
            [_, _] => NodeKind::Bend,
            _ => NodeKind::Junction,
        };
    }
}

/// Splits the line of the same component that is nearest to `place`, and gives the point of the split.
pub fn branch_off(
    map: &PreparedMap,
    lines: &mut Vec<Vec<GridPoint>>,
    place: GridPoint,
    is_joined: impl Fn(GridPoint) -> bool,
) -> Option<GridPoint> {
    let segments = lines
        .iter()
        .enumerate()
        .flat_map(|(road, line)| (0..line.len().max(2) - 1).map(move |index| (road, index)));
    let ends = |(road, index): (usize, usize)| {
        (lines[road][index], lines[road][(index + 1).min(lines[road].len() - 1)])
    };
    let foot = |segment| {
        let (a, b) = ends(segment);
        let on_line = Segment::new(a, b).nearest(place);
        // Nodes keep about a metre apart.
        [a, b].into_iter().find(|end| end.distance(on_line) < map.cells(1.0)).unwrap_or(on_line)
    };
    let mut nearest: Vec<_> = segments.collect();
    nearest.sort_by_cached_key(|&segment| {
        OrderedFloat(Segment::new(ends(segment).0, ends(segment).1).distance_squared(place))
    });
    let in_sight = nearest.iter().take(16).find(|&&segment| map.is_clear(place, foot(segment)));
    let (road, index) = *in_sight.or_else(|| nearest.iter().find(|&&segment| is_joined(foot(segment))))?;

    let point = foot((road, index));
    let mut rest = vec![point];
    rest.extend(lines[road].split_off(index + 1));
    lines[road].push(point);
    lines.push(rest);
    lines.iter_mut().for_each(Vec::dedup);
    Some(point)
}

/// Names the nodes that stand on `places`.
pub fn name_places(network: &mut RoadNetwork, places: &[Place]) {
    for place in places {
        if let Some(node) =
            network.nodes.iter_mut().find(|node| node.position.distance(place.pose.position) < 1e-6)
        {
            (node.kind, node.name) = (NodeKind::Place, Some(place.name.clone()));
        }
    }
}
