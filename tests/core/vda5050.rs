//! What VDA 5050 2.1.0 (sections 6.6.6 and 6.10.2) lets a vehicle do with an order. It shares nothing
//! with the exporter.
//!
//! - Without a trajectory or a corridor, it drives the direct path between an edge's nodes.
//! - It passes a node anywhere within `allowedDeviationXY`, facing within `allowedDeviationTheta` of `theta`.
//! - It takes up an edge's `orientation`, and then the next `theta`: on the nodes if `rotationAllowed` is
//!   false, and otherwise wherever it likes. With no `orientation` or no `theta`, it may face any way.
//! - The side to which it turns is not given. Any turn of over a quarter may go either way round.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use clearway::Point;
use serde_json::Value;

use crate::sweep::angle;

/// Poses are tried every this many metres and radians.
const FINENESS: f64 = 0.02;

/// A pose that the vehicle may take, or any that is moved by up to `deviation` metres.
#[derive(Clone, Copy, Debug)]
pub struct Freedom {
    pub at: Point,
    pub yaw: f64,
    pub deviation: f64,
    /// Of its fastest part. The standard sets none on a node.
    pub max_speed: Option<f64>,
}

/// Radians from `low` to `high`.
#[derive(Clone, Copy)]
struct Headings {
    low: f64,
    high: f64,
}

impl Headings {
    const ALL: Self = Self { low: 0.0, high: TAU };

    fn about(yaw: f64, by: f64) -> Self {
        Self { low: yaw - by, high: yaw + by }
    }

    /// All that it may face while it turns from any of these to any of `next`.
    fn turning_to(self, next: Self) -> Self {
        let middle = self.low.midpoint(self.high);
        let target = middle + angle(middle, next.low.midpoint(next.high));
        let next = Self::about(target, (next.high - next.low) / 2.0);
        let both = Self { low: self.low.min(next.low), high: self.high.max(next.high) };
        if both.high - both.low > FRAC_PI_2 { Self::ALL } else { both }
    }
}

pub struct Node {
    pub at: Point,
    pub theta: Option<f64>,
    pub deviation_xy: f64,
    headings: Headings,
}

pub fn nodes(order: &Value) -> Vec<Node> {
    let read = |node: &Value| {
        let number = |key: &str| node["nodePosition"][key].as_f64();
        let theta = number("theta").inspect(|theta| assert!(theta.abs() <= PI));
        // A deviation that is not given is the vehicle's own choice, which nothing could be proved for.
        let about = |theta| Headings::about(theta, number("allowedDeviationTheta").unwrap());
        Node {
            at: Point::new(number("x").unwrap(), number("y").unwrap()),
            theta,
            deviation_xy: number("allowedDeviationXY").unwrap(),
            headings: theta.map_or(Headings::ALL, about),
        }
    };
    order["nodes"].as_array().unwrap().iter().map(read).collect()
}

/// Shows `visit` every pose that the order allows a vehicle that stands on its first node, facing `yaw`.
/// Headings are not varied unless they matter.
pub fn drive(order: &Value, yaw: Option<f64>, heading_matters: bool, mut visit: impl FnMut(Freedom)) {
    let mut cover = |from: &Node, to: &Node, headings: Headings, max_speed: Option<f64>| {
        let deviation = from.deviation_xy.max(to.deviation_xy);
        let span = if heading_matters { headings.high - headings.low } else { 0.0 };
        for at in shares(from.at.distance(to.at)).map(|share| from.at.lerp(to.at, share)) {
            for yaw in shares(span).map(|share| headings.low + share * span) {
                visit(Freedom { at, yaw, deviation, max_speed });
            }
        }
    };
    let (nodes, edges) = (nodes(order), order["edges"].as_array().unwrap());
    assert_eq!(nodes.len(), edges.len() + 1);
    let standing = yaw.map_or(Headings::ALL, |yaw| Headings::about(yaw, 0.0));
    cover(&nodes[0], &nodes[0], standing.turning_to(nodes[0].headings), None);
    for (edge, ends) in edges.iter().zip(nodes.windows(2)) {
        assert!(["trajectory", "corridor", "direction"].iter().all(|key| edge.get(key).is_none()));
        let (from, to, speed) = (&ends[0], &ends[1], edge["maxSpeed"].as_f64().or(Some(f64::INFINITY)));
        let on_edge = orientation(edge, from.at, to.at);
        let turns = [from.headings.turning_to(on_edge), on_edge.turning_to(to.headings)];
        if edge["rotationAllowed"] == false {
            cover(from, from, turns[0], None);
            cover(from, to, on_edge, speed);
            cover(to, to, turns[1], None);
        } else {
            turns.into_iter().for_each(|turn| cover(from, to, turn, speed));
        }
    }
}

fn orientation(edge: &Value, from: Point, to: Point) -> Headings {
    let Some(orientation) = edge["orientation"].as_f64() else { return Headings::ALL };
    match edge["orientationType"].as_str().unwrap_or("TANGENTIAL") {
        "GLOBAL" => Headings::about(orientation, 0.0),
        "TANGENTIAL" if from == to => Headings::ALL,
        "TANGENTIAL" => Headings::about((to.y - from.y).atan2(to.x - from.x) + orientation, 0.0),
        other => panic!("{other} is no orientationType"),
    }
}

fn shares(extent: f64) -> impl Iterator<Item = f64> {
    let parts = (extent / FINENESS).ceil();
    (0..=parts as u32).map(move |part| f64::from(part) / parts.max(1.0))
}
