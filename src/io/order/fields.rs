//! The JSON of an order's nodes and edges, in either version of the standard.

use serde_json::{Value, json};

use super::address::{Address, Version};
use super::edges::{Edge, Orientation};
use super::spline::knots_and_control_points;
use crate::config::Config;
use crate::geometry::{Point, wrapped};
use crate::model::Operation;

/// No node allows more radians of deviation.
const MOST_DEVIATION_THETA: f64 = 0.1;

fn round_down(value: f64) -> f64 {
    (value * 1e4 + 1e-6).floor() / 1e4
}

/// A `nodePosition` whose allowed deviations together move no part of the body more than `deviation` metres.
pub fn position(at: Point, theta: Option<f64>, deviation: f64, config: &Config, address: &Address) -> Value {
    let (xy, angle) = match &config.robot.footprint {
        Some(body) => (deviation / 2.0, deviation / 2.0 / body.outer_radius()),
        None => (deviation, f64::INFINITY),
    };
    let radius = round_down(xy.min(config.goal.arrival_distance));
    let allowed = match address.vda_version {
        Version::V2 => radius.into(),
        Version::V3 => json!({ "a": radius, "b": radius, "theta": 0.0 }),
    };
    let mut position =
        json!({ "x": at.x, "y": at.y, "mapId": address.map_id, "allowedDeviationXY": allowed });
    if let Some(theta) = theta {
        position["theta"] = wrapped(theta).into();
        position["allowedDeviationTheta"] =
            round_down(angle.min(MOST_DEVIATION_THETA).min(config.goal.arrival_angle)).into();
    }
    position
}

/// The vehicle stands until it is done.
pub fn action(operation: &Operation, id: String) -> Value {
    let given = operation.metadata.iter().filter(|(_, value)| !value.is_null());
    let parameters: Vec<_> = given.map(|(key, value)| json!({ "key": key, "value": value })).collect();
    json!({ "actionId": id, "actionType": operation.kind, "blockingType": "HARD", "actionParameters": parameters })
}

/// Adds how `edge` is to be driven.
pub fn describe(link: &mut Value, edge: &Edge, version: Version) {
    link[version.name("maxSpeed", "maximumSpeed")] = round_down(edge.max_speed).into();
    // The schema of version 3 keeps the old name, and its text has a new one.
    for name in ["maxRotationSpeed", version.name("maxRotationSpeed", "maximumRotationSpeed")] {
        link[name] = round_down(edge.max_rotation_speed).into();
    }
    link["length"] = round_down(edge.to.distance - edge.from.distance).into();
    if let Some(orientation) = edge.orientation {
        let (angle, kind) = match orientation {
            Orientation::Tangential(angle) => (angle, "TANGENTIAL"),
            Orientation::Global(angle) => (angle, "GLOBAL"),
        };
        (link["orientation"], link["orientationType"]) = (angle.into(), kind.into());
        // Between straight edges it would otherwise have to stand and turn on every node, which a car cannot.
        match version {
            Version::V2 => link["rotationAllowed"] = edge.pieces.is_empty().into(),
            Version::V3 => link["reachOrientationBeforeEntering"] = (!edge.pieces.is_empty()).into(),
        }
    }
    if !edge.pieces.is_empty() {
        let (knots, points) = knots_and_control_points(&edge.pieces);
        let points: Vec<_> = points.iter().map(|point| json!({ "x": point.x, "y": point.y })).collect();
        link["trajectory"] = json!({ "degree": 3, "knotVector": knots, "controlPoints": points });
    }
    if let Some(width) = edge.corridor {
        link["corridor"] = json!({ "leftWidth": width, "rightWidth": width });
    }
}
