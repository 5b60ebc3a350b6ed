//! What RViz draws: a plan's speed limits and key points, what is in its way, and what moves.

use r2r::geometry_msgs::msg::{self as geometry, Pose, Quaternion, Vector3};
use r2r::std_msgs::msg::{ColorRGBA, Header};
use r2r::visualization_msgs::msg::{Marker, MarkerArray};

use crate::certify::Plan;
use crate::geometry::Point;
use crate::model::Waypoint;
use crate::perceive::Track;
use crate::runtime::Answer;

const INK: ColorRGBA = ColorRGBA { r: 0.12, g: 0.16, b: 0.23, a: 1.0 };
const MOVING: ColorRGBA = ColorRGBA { r: 0.9, g: 0.4, b: 0.1, a: 0.7 };
const BLOCKED: ColorRGBA = ColorRGBA { r: 0.88, g: 0.11, b: 0.28, a: 0.7 };
const REACHABLE: ColorRGBA = ColorRGBA { r: 0.05, g: 0.58, b: 0.53, a: 1.0 };
const LINE_WIDTH: f64 = 0.08;
const DOT_SIZE: f64 = 0.16;
const DISC_HEIGHT: f64 = 0.04;
pub const TEXT_HEIGHT: f64 = 0.25;
/// Metres between speed labels, unless that would make more than `MAX_SPEED_LABELS`.
const SPEED_LABEL_SPACING: f64 = 2.0;
const MAX_SPEED_LABELS: f64 = 50.0;

/// Markers that erase the last plan, and draw `plan` if there is one.
pub fn message(frame: &str, plan: Option<&Plan>) -> MarkerArray {
    let markers = plan.into_iter().flat_map(|plan| {
        [speed_line(plan), key_points(plan)].into_iter().chain(speed_labels(plan)).chain(source_labels(plan))
    });
    replacing_all(frame, markers)
}

/// A disc on what is in the way of `answer` or forces a detour, and a line as far as the robot can get.
pub fn cause(frame: &str, answer: &Answer) -> MarkerArray {
    let found = match &answer.outcome {
        Ok(plan) => plan.detour.clone().map(|it| (it.by, it.at, it.width, Vec::new())),
        Err(error) => {
            error.blockage().map(|it| (it.by, it.at, it.pinch.map(|pinch| pinch.width), it.reachable))
        }
    };
    let drawn = found.into_iter().flat_map(|(by, at, width, reachable)| {
        let side = width.unwrap_or(0.0).max(3.0 * DOT_SIZE);
        let disc = Marker {
            scale: Vector3 { x: side, y: side, z: DISC_HEIGHT },
            color: BLOCKED,
            ..blank("cause", Marker::CYLINDER as i32, at)
        };
        let line = Marker {
            scale: Vector3 { x: LINE_WIDTH, y: 0.0, z: 0.0 },
            points: reachable.into_iter().map(raised).collect(),
            color: REACHABLE,
            ..blank("reachable", Marker::LINE_STRIP as i32, Point::default())
        };
        let name = width.map_or(by.name().unwrap_or(by.kind()).to_owned(), |width| format!("{width:.2}m"));
        [disc, label("cause", at, side / 2.0 + TEXT_HEIGHT, name)]
            .into_iter()
            .chain((line.points.len() > 1).then_some(line))
    });
    replacing_all(frame, drawn)
}

/// A disc for each track, and an arrow to where it will be in a second.
pub fn tracks(frame: &str, tracks: &[Track]) -> MarkerArray {
    let draw = |&Track { position, velocity, radius, .. }: &Track| {
        let disc = Marker {
            scale: Vector3 { x: 2.0 * radius, y: 2.0 * radius, z: DISC_HEIGHT },
            color: MOVING,
            ..blank("tracks", Marker::CYLINDER as i32, position)
        };
        let arrow = Marker {
            scale: Vector3 { x: LINE_WIDTH / 2.0, y: DOT_SIZE, z: 0.0 },
            points: vec![raised(position), raised(position + velocity)],
            ..blank("velocities", Marker::ARROW as i32, Point::default())
        };
        [disc, arrow]
    };
    replacing_all(frame, tracks.iter().flat_map(draw))
}

/// `drawn` in place of all earlier markers on their topic.
pub fn replacing_all(frame: &str, drawn: impl Iterator<Item = Marker>) -> MarkerArray {
    let mut markers = vec![Marker { action: Marker::DELETEALL as i32, ..Default::default() }];
    markers.extend(drawn);
    for (id, marker) in (0..).zip(&mut markers) {
        marker.id = id;
        // With no stamp, a late RViz can place the markers after TF has forgotten the plan's time.
        marker.header = Header { frame_id: frame.to_owned(), ..Default::default() };
        marker.frame_locked = true;
    }
    MarkerArray { markers }
}

fn speed_line(plan: &Plan) -> Marker {
    let top = plan.waypoints.iter().map(|waypoint| waypoint.speed_limit).fold(0.0, f64::max);
    let colour = |waypoint: &Waypoint| {
        let rgb = colorous::VIRIDIS.eval_continuous(waypoint.speed_limit / top).into_array();
        let [r, g, b] = rgb.map(|level| f32::from(level) / 255.0);
        ColorRGBA { r, g, b, a: 1.0 }
    };
    Marker {
        scale: Vector3 { x: LINE_WIDTH, y: 0.0, z: 0.0 },
        points: plan.waypoints.iter().map(|waypoint| raised(waypoint.position)).collect(),
        colors: plan.waypoints.iter().map(colour).collect(),
        ..blank("speed", Marker::LINE_STRIP as i32, Point::default())
    }
}

fn key_points(plan: &Plan) -> Marker {
    Marker {
        scale: Vector3 { x: DOT_SIZE, y: DOT_SIZE, z: DOT_SIZE },
        points: plan.key_points.iter().map(|key| raised(key.position)).collect(),
        ..blank("key_points", Marker::SPHERE_LIST as i32, Point::default())
    }
}

fn speed_labels(plan: &Plan) -> impl Iterator<Item = Marker> {
    let spacing = SPEED_LABEL_SPACING.max(plan.length / MAX_SPEED_LABELS);
    let stretch = move |waypoint: &Waypoint| (waypoint.distance / spacing) as u32;
    let slowest = plan
        .waypoints
        .chunk_by(move |a, b| stretch(a) == stretch(b))
        .filter_map(|stretch| stretch.iter().min_by(|a, b| a.speed_limit.total_cmp(&b.speed_limit)));
    slowest.map(|at| label("speed_labels", at.position, -TEXT_HEIGHT, format!("{:.2}m/s", at.speed_limit)))
}

fn source_labels(plan: &Plan) -> impl Iterator<Item = Marker> {
    plan.key_points.iter().map(|key| label("sources", key.position, TEXT_HEIGHT, key.source.to_string()))
}

/// Text that stands `shift` metres from `at` along the map's y axis.
pub fn label(namespace: &str, at: Point, shift: f64, text: String) -> Marker {
    Marker {
        scale: Vector3 { x: 0.0, y: 0.0, z: TEXT_HEIGHT },
        text,
        ..blank(namespace, Marker::TEXT_VIEW_FACING as i32, Point::new(at.x, at.y + shift))
    }
}

pub fn blank(namespace: &str, shape: i32, at: Point) -> Marker {
    let pose = Pose { position: raised(at), orientation: Quaternion { x: 0.0, y: 0.0, z: 0.0, w: 1.0 } };
    Marker { ns: namespace.to_owned(), type_: shape, pose, color: INK, ..Default::default() }
}

/// A little above the floor, so that the map and the path do not hide it.
pub fn raised(at: Point) -> geometry::Point {
    geometry::Point { x: at.x, y: at.y, z: 0.02 }
}
