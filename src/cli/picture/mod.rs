//! The picture of a plan: laid out once as a [`Scene`], then saved as PNG or SVG.

mod backdrop;
mod comparison;
mod legend;
mod marks;
mod options;
mod page;
mod png;
mod profile;
mod roads;
mod scene;
mod style;
mod svg;
pub mod tracks;
mod view;
mod zones;

pub use backdrop::map_image;
pub use comparison::{Contender, draw_comparison};
use kurbo::Rect;
use legend::Symbol;
use options::Layer;
pub use options::{Drawing, ImageFile};
use page::{LEFT, RIGHT};
pub use roads::{draw_network, summary};
use scene::{Anchor, Scene};
use view::View;

use super::output::{Outcome, headline};
use crate::planner::Planner;

impl Drawing {
    /// Draws `outcome`, if a picture was asked for.
    pub fn save(&self, planner: &mut Planner, outcome: &Outcome) -> anyhow::Result<()> {
        let Some((image, layers)) = self.image() else { return Ok(()) };
        image.save(&draw(planner, outcome, layers, self.window(outcome.places)?))
    }
}

/// Draws `outcome`. A failure gets a picture too, since that often shows the cause.
fn draw(planner: &mut Planner, outcome: &Outcome, layers: &[Layer], window: Option<Rect>) -> Scene {
    let shows = |layer| layers.contains(&layer) || layers.contains(&Layer::All);
    let (request, plan) = (outcome.request, outcome.result.as_ref().ok());
    let trace = (shows(Layer::Route) || shows(Layer::Relaxed)).then(|| planner.trace(request).1);
    let config = planner.config();

    let (mut heading, mut scene, blockage) =
        (page::titled(headline(outcome)), Scene::default(), outcome.blockage());
    let corner = (LEFT, remarks(&mut heading, outcome)).into();
    let mut subject = vec![request.start.position, request.goal.position];
    subject.extend(request.via.iter().map(|via| via.position));
    subject.extend(plan.iter().flat_map(|plan| &plan.waypoints).map(|waypoint| waypoint.position));
    subject.extend(trace.iter().flat_map(|trace| &trace.route));
    subject.extend(blockage.iter().flat_map(|it| it.reachable.iter().chain([&it.at])));
    let view = match window {
        Some(window) => View::showing(window, corner, RIGHT - LEFT),
        None => View::new(planner.grid(), &subject, corner, RIGHT - LEFT),
    };

    let mut key = vec![
        (Symbol::Area(style::OBSTACLE), "obstacle".into()),
        (Symbol::Area(style::UNKNOWN), "unknown".into()),
    ];
    backdrop::draw(&mut scene, &view, planner, shows(Layer::Inflation));
    zones::name_closures(&mut scene, &view, planner);
    key.extend(zones::key(planner));
    if shows(Layer::Inflation) {
        key.push((Symbol::Area(style::INFLATION), format!("within {} m", config.inflation_radius() as f32)));
    }
    if let (Some(plan), Some(footprint)) = (plan.filter(|_| shows(Layer::Path)), &config.robot.footprint) {
        marks::swept_body(&mut scene, &view, plan, footprint);
        key.push((Symbol::Area(style::SWEPT), "swept by the body".into()));
    }
    if let Some(plan) = plan.filter(|_| shows(Layer::Path)) {
        marks::path(&mut scene, &view, plan, config.robot.max_speed);
        key.insert(0, (Symbol::Speeds(config.robot.max_speed), "speed limit, m/s".into()));
    }
    for (layer, name, points, pen) in trace.iter().flat_map(|trace| {
        [
            (Layer::Route, "route", &trace.route, style::ROUTE),
            (Layer::Relaxed, "relaxed", &trace.relaxed, style::RELAXED),
        ]
    }) {
        if shows(layer) && !points.is_empty() {
            marks::stage(&mut scene, &view, name, points, pen);
            key.push((Symbol::Line(pen), name.into()));
        }
    }
    if let Some(plan) = plan.filter(|_| shows(Layer::KeyPoints)) {
        marks::key_points(&mut scene, &view, plan);
        key.push((Symbol::KeyPoint, "key points".into()));
    }
    if let Some(reachable) = blockage.as_ref().map(|it| &it.reachable).filter(|line| line.len() > 1) {
        marks::stage(&mut scene, &view, "reachable", reachable, style::REACHABLE);
        key.push((Symbol::Line(style::REACHABLE), "as far as it gets".into()));
    }
    let radius = if config.robot.footprint.is_some() { 0.0 } else { config.robot.radius };
    marks::request(&mut scene, &view, outcome, radius);
    if let Some(it) = &blockage {
        marks::cause(&mut scene, &view, &it.by, it.at, it.pinch.map(|pinch| pinch.width));
    } else if let Some(it) = plan.and_then(|plan| plan.detour.as_ref()) {
        marks::cause(&mut scene, &view, &it.by, it.at, it.width);
    }
    if window.is_some() {
        backdrop::trim(&mut scene, &view);
    }
    scene.items.append(&mut heading.items);

    let mut bottom = legend::draw(&mut scene, &view, view.panel.y1 + page::X_AXIS, &key);
    if let Some(plan) = plan.filter(|_| shows(Layer::Profile)) {
        bottom = profile::draw(&mut scene, (LEFT, RIGHT), bottom + 12.0, plan, config);
    }
    page::ending_at(bottom, scene)
}

/// Writes the remarks under the title, and returns where they end.
fn remarks(scene: &mut Scene, outcome: &Outcome) -> f64 {
    let mut y = page::TITLE;
    for remark in outcome.remarks() {
        let mut lines = vec![String::new()];
        for word in remark.split_inclusive(' ') {
            match lines.last_mut() {
                Some(line) if style::NOTE.width(line) + style::NOTE.width(word) < RIGHT - LEFT => {
                    *line += word
                }
                _ => lines.push(word.into()),
            }
        }
        for line in lines {
            y += 20.0;
            scene.text(line, (LEFT, y), Anchor::Start, style::NOTE);
        }
    }
    y + 20.0
}
