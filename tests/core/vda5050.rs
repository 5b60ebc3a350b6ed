//! What VDA 5050 2.1.0 (sections 6.6.5, 6.6.6 and 6.10.2) lets a vehicle do with an order. It shares nothing
//! with the exporter.
//!
//! - It drives an edge's trajectory or, without one, the direct path between its nodes.
//! - Within a corridor it may leave that, facing any way.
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
        let (from, to, speed) = (&ends[0], &ends[1], edge["maxSpeed"].as_f64().or(Some(f64::INFINITY)));
        if edge.get("trajectory").is_some() {
            assert!(edge["rotationAllowed"] != true && edge["orientationType"] != "GLOBAL");
            let (curve, deviation) = (trajectory(edge), from.deviation_xy.max(to.deviation_xy));
            let facing = |yaw: f64| {
                edge["orientation"].as_f64().map_or(Headings::ALL, |by| Headings::about(yaw + by, 0.0))
            };
            let (first, last) = (curve[0], curve[curve.len() - 1]);
            assert!(first.0.distance(from.at) < 1e-9 && last.0.distance(to.at) < 1e-9);
            cover(from, from, from.headings.turning_to(facing(first.1)), None);
            cover(to, to, facing(last.1).turning_to(to.headings), None);
            for &(at, yaw) in &curve {
                let here = |at, deviation_xy| Node { at, theta: None, deviation_xy, headings: Headings::ALL };
                cover(&here(at, deviation), &here(at, deviation), facing(yaw), speed);
            }
            for (key, side) in [("leftWidth", 1.0), ("rightWidth", -1.0)] {
                let Some(width) = edge["corridor"][key].as_f64() else { continue };
                for &(at, yaw) in curve.iter().step_by(20) {
                    let at = Point::new(at.x - side * width * yaw.sin(), at.y + side * width * yaw.cos());
                    let aside = Node { at, theta: None, deviation_xy: 0.0, headings: Headings::ALL };
                    cover(&aside, &aside, Headings::ALL, None);
                }
            }
            continue;
        }
        assert!(edge.get("corridor").is_none());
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

/// Points at most a centimetre apart along an edge's NURBS, each with the direction of travel.
pub fn trajectory(edge: &Value) -> Vec<(Point, f64)> {
    let list = |key: &str| edge["trajectory"][key].as_array().unwrap().iter();
    let knots: Vec<f64> = list("knotVector").map(|knot| knot.as_f64().unwrap()).collect();
    let read = |point: &Value| Point::new(point["x"].as_f64().unwrap(), point["y"].as_f64().unwrap());
    let points: Vec<Point> =
        list("controlPoints").inspect(|point| assert!(point.get("weight").is_none())).map(read).collect();
    let degree = edge["trajectory"]["degree"].as_u64().unwrap() as usize;
    assert!(knots.is_sorted() && knots.len() == points.len() + degree + 1);

    // De Boor's algorithm. The last two points before the end lie on the tangent.
    let at = |span: usize, share: f64| {
        let (time, mut column) =
            (knots[span] + share * (knots[span + 1] - knots[span]), points[span - degree..=span].to_vec());
        let mut tangent = column[1] - column[0];
        for level in 1..=degree {
            tangent = column[degree] - column[degree - 1];
            for row in (level..=degree).rev() {
                let (low, high) = (knots[row + span - degree], knots[row + span + 1 - level]);
                column[row] = column[row - 1].lerp(column[row], (time - low) / (high - low));
            }
        }
        (column[degree], tangent.y.atan2(tangent.x))
    };
    let spans = (degree..points.len()).filter(|&span| knots[span] < knots[span + 1]);
    let mut curve: Vec<_> = spans
        .flat_map(|span| {
            shares(3.0 * at(span, 0.0).0.distance(at(span, 1.0).0) + 0.1).map(move |share| at(span, share))
        })
        .collect();
    curve.dedup_by(|next, kept| next.0.distance(kept.0) < 1e-9);
    curve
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
