//! A road network as users see it: in metres, with ids.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::geometry::{GridPoint, Point};
use crate::model::Operation;
use crate::shape::Passage;

/// Nodes joined by straight, one-way edges. A two-way road has an edge each way.
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize, serde::Serialize)]
pub struct RoadNetwork {
    /// No two have the same id.
    pub nodes: Vec<Node>,
    /// No two have the same id.
    pub edges: Vec<Edge>,
}

impl RoadNetwork {
    /// Each edge whose nodes exist, with where it begins and ends.
    pub fn lines(&self) -> impl Iterator<Item = (&Edge, [Point; 2])> {
        let positions: HashMap<u32, Point> = self.nodes.iter().map(|node| (node.id, node.position)).collect();
        self.edges
            .iter()
            .filter_map(move |edge| Some((edge, [*positions.get(&edge.from)?, *positions.get(&edge.to)?])))
    }

    /// For each road, the edge at the middle of its length.
    pub(crate) fn middles(&self) -> BTreeMap<u32, (&Edge, [Point; 2])> {
        let (mut to_go, mut middles) = (HashMap::<u32, f64>::new(), BTreeMap::new());
        self.edges.iter().for_each(|edge| *to_go.entry(edge.road).or_default() += edge.length / 2.0);
        for line @ (edge, _) in self.lines() {
            if *to_go.entry(edge.road).and_modify(|left| *left -= edge.length).or_default() <= 1e-9 {
                middles.entry(edge.road).or_insert(line);
            }
        }
        middles
    }

    /// For each node that has an edge, the nodes that it is joined to in either direction.
    pub(crate) fn neighbours(&self) -> HashMap<u32, Vec<u32>> {
        let mut neighbours: HashMap<u32, Vec<u32>> = HashMap::new();
        for (edge, _) in self.lines() {
            for (node, other) in [(edge.from, edge.to), (edge.to, edge.from)] {
                neighbours.entry(node).or_default().push(other);
            }
        }
        for others in neighbours.values_mut() {
            others.sort_unstable();
            others.dedup();
        }
        neighbours
    }
}

/// A point of the network.
#[derive(Clone, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
pub struct Node {
    /// It stays the same while the map near the node does.
    pub id: u32,
    /// Where it is.
    pub position: Point,
    /// Why it is a node.
    pub kind: NodeKind,
    /// What people call it.
    pub name: Option<String>,
    /// What is due there.
    pub operations: Vec<Operation>,
}

/// Why a point is a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum NodeKind {
    /// A road ends here.
    End,
    /// Three or more roads meet.
    Junction,
    /// A road turns by more than 20°.
    Turn,
    /// A road bends by less; the node is there so that every edge is straight.
    Bend,
    /// A named place.
    Place,
}

/// A straight piece of a road's centre line, in one direction. It keeps the promise.
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize, serde::Serialize)]
pub struct Edge {
    /// It stays the same while both its nodes do.
    pub id: u32,
    /// The id of the node that it leaves.
    pub from: u32,
    /// The id of the node that it reaches.
    pub to: u32,
    /// The id shared by all edges from one junction, end or place to the next.
    pub road: u32,
    /// What people call the road.
    pub name: Option<String>,
    /// In metres.
    pub length: f64,
    /// Twice the least clearance along it, in metres.
    pub least_width: f64,
    /// Twice the mean clearance.
    pub mean_width: f64,
    /// In m/s.
    pub speed_limit: f64,
    /// A further limit on a drawn edge, as a share of the top speed.
    #[serde(default)]
    pub speed_share: Option<f64>,
    /// Metres that a route pays extra for using it.
    pub penalty: f64,
    /// Whether it was extracted from a map, and not drawn.
    pub is_centre_line: bool,
    /// Metres that a route pays for it, whatever its length, width, speed and penalty.
    pub fixed_cost: Option<f64>,
    /// What is due on joining or leaving it.
    pub operations: Vec<Operation>,
}

impl Edge {
    /// The lesser of its limits in m/s, for a robot with this `top_speed`.
    pub fn speed_limit_at(&self, top_speed: f64) -> f64 {
        self.speed_share.map_or(self.speed_limit, |share| self.speed_limit.min(share * top_speed))
    }

    pub(super) fn passage(&self, from: GridPoint, to: GridPoint) -> Passage {
        let (road, road_name, speed_limit) = (self.road, self.name.clone(), self.speed_limit);
        Passage { from, to, edge: self.id, road, road_name, speed_limit, ..Passage::default() }
    }
}

/// An edge of a loaded network that was left out.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Rejection {
    /// One of its ends is not in the network.
    #[error("edge {edge} names node {node}, which does not exist")]
    NoSuchNode {
        /// Its id.
        edge: u32,
        /// The id that no node has.
        node: u32,
    },
    /// It does not keep the promise.
    #[error("edge {edge} from {from} to {to} has {clearance:.3} m of room and needs {needed:.3} m")]
    TooClose {
        /// Its id.
        edge: u32,
        /// Where it begins.
        from: Point,
        /// Where it ends.
        to: Point,
        /// Its least clearance, in metres.
        clearance: f64,
        /// What the robot needs.
        needed: f64,
    },
}

impl Rejection {
    /// Where the edge runs, if both its nodes exist.
    pub fn line(&self) -> Option<[Point; 2]> {
        if let Self::TooClose { from, to, .. } = *self { Some([from, to]) } else { None }
    }
}
