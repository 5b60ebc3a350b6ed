//! What is drawn over the map: the path, its stages, and the points that were asked for.

use kurbo::{Affine, BezPath, Circle, Point, Rect, Vec2};

use super::scene::{Anchor, Pen, Scene, polyline};
use super::style::{self, GOAL, INK, LABEL, OUTLINE, WHITE};
use super::view::View;
use crate::certify::Plan;
use crate::cli::output::Outcome;
use crate::geometry::{self, wrapped};
use crate::model::{Blocker, Footprint, Waypoint};

const PATH_WIDTH: f64 = 4.0;

/// Draws a line through `waypoints`, placed by `place`, in the colours of their speed limits.
pub fn speed_line(
    scene: &mut Scene,
    waypoints: &[Waypoint],
    top: f64,
    width: f64,
    place: impl Fn(&Waypoint) -> Point,
) {
    let colour = |waypoint: &Waypoint| style::speed_colour(waypoint.speed_limit / top);
    let mut first = 0;
    for run in waypoints.chunk_by(|a, b| colour(a) == colour(b)) {
        let joined = waypoints[first..].iter().take(run.len() + 1);
        scene.stroke(polyline(joined.map(&place)), Pen::new(colour(&run[0]), width));
        first += run.len();
    }
}

pub fn path(scene: &mut Scene, view: &View, plan: &Plan, top_speed: f64) {
    let place = |waypoint: &Waypoint| view.to_scene(waypoint.position);
    scene.layer("path");
    // A dark edge keeps the palest colours visible on white.
    scene.stroke(polyline(plan.waypoints.iter().map(place)), Pen::new(INK, PATH_WIDTH + 1.4));
    speed_line(scene, &plan.waypoints, top_speed, PATH_WIDTH, place);
}

/// The area that the body sweeps, with its outline at every stop and about once in its own length.
pub fn swept_body(scene: &mut Scene, view: &View, plan: &Plan, footprint: &Footprint) {
    let outline = |at: &Waypoint, yaw: f64| {
        let place = Affine::rotate(yaw).then_translate((at.position.x, at.position.y).into());
        let corners = footprint.corners().iter().map(|corner| place * Point::new(corner.x, corner.y));
        let mut outline =
            polyline(corners.map(|corner| view.to_scene(geometry::Point::new(corner.x, corner.y))));
        outline.close_path();
        outline
    };
    scene.layer("body");
    let (mut swept, mut drawn) = (BezPath::new(), f64::MIN);
    for pair in plan.waypoints.windows(2) {
        let turn = wrapped(pair[1].yaw - pair[0].yaw);
        // Outlines less than a pixel apart would only fatten the file.
        if turn.abs() > 0.05 || (pair[0].distance - drawn) * view.scale > 1.0 {
            let parts = (turn.abs() / 0.05).ceil().max(1.0);
            (0..parts as u32).for_each(|part| {
                swept.extend(outline(&pair[0], pair[0].yaw + turn * f64::from(part) / parts))
            });
            drawn = pair[0].distance;
        }
    }
    scene.fill(swept, style::SWEPT);
    let mut due = 0.0;
    for (index, at) in plan.waypoints.iter().enumerate() {
        let is_stop = at.is_stop_after(&plan.waypoints[index.saturating_sub(1)]);
        if is_stop || at.distance >= due || index + 1 == plan.waypoints.len() {
            scene.stroke(outline(at, at.yaw), style::BODY);
            due = at.distance + 2.5 * footprint.outer_radius();
        }
    }
}

pub fn stage(scene: &mut Scene, view: &View, name: &'static str, points: &[geometry::Point], pen: Pen) {
    scene.layer(name);
    scene.stroke(polyline(points.iter().map(|&point| view.to_scene(point))), pen);
}

pub fn key_points(scene: &mut Scene, view: &View, plan: &Plan) {
    let points: Vec<_> = plan.key_points.iter().map(|point| point.position).collect();
    stage(scene, view, "key-points", &points, style::KEY_LEGS);
    for point in points {
        key_point(scene, view.to_scene(point));
    }
}

pub fn key_point(scene: &mut Scene, at: Point) {
    scene.fill(Circle::new(at, 2.8), WHITE);
    scene.stroke(Circle::new(at, 2.8), OUTLINE);
}

/// The start and goal at the robot's size, and the via points.
pub fn request(scene: &mut Scene, view: &View, outcome: &Outcome, radius: f64) {
    let (request, plan) = (outcome.request, outcome.result.as_ref().ok());
    let radius = (radius * view.scale).clamp(6.0, 40.0);
    let is_tour = plan.is_some_and(|plan| !plan.stops.is_empty());
    let label = |number: usize| if is_tour { number.to_string() } else { format!("via {number}") };
    let via = (1..).zip(&request.via).map(|(number, &at)| (at, label(number), WHITE, 4.5));
    let ends = [(request.start, "start".into(), INK, radius), (request.goal, "goal".into(), GOAL, radius)];
    scene.layer("request");
    for (pose, name, colour, radius) in via.chain(ends) {
        let at = view.to_scene(pose.position);
        if !view.panel.contains(at) {
            continue;
        }
        if let Some(yaw) = pose.yaw {
            let tip = |turn: f64, reach: f64| at + Vec2::from_angle(turn - yaw) * reach;
            scene.fill(polyline([tip(0.9, radius), tip(0.0, radius + 9.0), tip(-0.9, radius)]), colour);
        }
        scene.fill(Circle::new(at, radius), colour);
        scene.stroke(Circle::new(at, radius), if colour == WHITE { OUTLINE } else { Pen::new(WHITE, 1.4) });
        let name =
            outcome.places.at(pose.position).map_or(name.clone(), |place| format!("{name}: {}", place.name));
        tag(scene, view, &name, at, radius, plan);
    }
}

/// A ring round the place that is in the way, with the `width` of the gap if that is the cause.
pub fn cause(scene: &mut Scene, view: &View, blocker: &Blocker, at: geometry::Point, width: Option<f64>) {
    let (at, radius) =
        (view.to_scene(at), (width.unwrap_or(0.0) * view.scale / 2.0 + 5.0).clamp(13.0, 150.0));
    scene.layer("cause");
    if view.panel.contains(at) {
        scene.stroke(Circle::new(at, radius), Pen::new(WHITE, style::CAUSE.width + 3.0));
        scene.stroke(Circle::new(at, radius), style::CAUSE);
        let name = width.map_or(blocker.to_string(), |width| format!("{width:.2} m wide"));
        tag(scene, view, &name, at, radius, None);
    }
}

/// Names the mark at `at`, on the side where the tag hides least of the path.
fn tag(scene: &mut Scene, view: &View, name: &str, at: Point, radius: f64, plan: Option<&Plan>) {
    let (width, height) = (LABEL.width(name) + 12.0, 18.0);
    let (across, up) = (radius + 11.0 + width / 2.0, radius + 11.0 + height / 2.0);
    let sides = [(0.0, -up), (0.0, up), (across, 0.0), (-across, 0.0)];
    let cost = |tag: &Rect| {
        let waypoints = plan.iter().flat_map(|plan| &plan.waypoints);
        let hidden = waypoints.filter(|point| tag.inflate(5.0, 5.0).contains(view.to_scene(point.position)));
        (!view.panel.contains_rect(*tag), hidden.count())
    };
    let tags = sides.map(|offset| Rect::from_center_size(at + offset, (width, height)));
    let tag = tags.into_iter().min_by_key(cost).unwrap_or(tags[0]);
    scene.fill(tag.to_rounded_rect(4.0), WHITE);
    scene.stroke(tag.to_rounded_rect(4.0), style::BORDER);
    scene.text(name, tag.center(), Anchor::Middle, LABEL);
}
