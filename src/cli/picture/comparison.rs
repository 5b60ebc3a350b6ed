//! One trip by several route finders, side by side.

use kurbo::{BezPath, Circle};

use super::legend::{self, Symbol};
use super::page::{self, LEFT, RIGHT, TOP};
use super::scene::{Anchor, Pen, Scene};
use super::view::{View, explored};
use super::{backdrop, marks, style};
use crate::certify::Plan;
use crate::model::{Failure, Request};
use crate::planner::{Planner, Trace};

const COLUMNS: usize = 3;
const GAP: f64 = 16.0;
const CAPTION: f64 = 24.0;
const EXPLORED: Pen = Pen::new([125, 175, 225], 0.5);
/// A larger tree or graph is thinned to about this many edges.
const MOST_EDGES: usize = 6000;

pub struct Contender {
    pub name: String,
    pub outcome: Result<Plan, Failure>,
    pub trace: Trace,
}

pub fn draw_comparison(site: &Planner, request: &Request, contenders: &[Contender]) -> Scene {
    let (columns, top_speed) = (COLUMNS.min(contenders.len()), site.config().robot.max_speed);
    let width = ((RIGHT - LEFT + GAP) / columns as f64 - GAP).floor();
    let mut scene = page::titled(format!("From {} to {}", request.start.position, request.goal.position));
    let area = explored(site.grid());
    let mut view = View::showing(area, (LEFT, TOP + CAPTION).into(), width);
    let (height, pixels) = (view.panel.height(), backdrop::pixels(&view, site, false));
    for (index, Contender { name, outcome, trace }) in contenders.iter().enumerate() {
        let (column, row) = ((index % columns) as f64, (index / columns) as f64);
        let corner = (LEFT + column * (width + GAP), TOP + CAPTION + row * (height + CAPTION + GAP));
        view = View::showing(area, corner.into(), width);
        scene.raster(view.panel, pixels.clone());
        let mut edges = BezPath::new();
        for ends in trace.explored.iter().step_by(trace.explored.len() / MOST_EDGES + 1) {
            edges.move_to(view.to_scene(ends[0]));
            edges.line_to(view.to_scene(ends[1]));
        }
        scene.stroke(edges, EXPLORED);
        let figures = outcome.as_ref().map_or_else(
            |failure| failure.status().to_string(),
            |plan| format!("{:.1} m, {:.1} s", plan.length, plan.duration),
        );
        scene.text(
            format!("{name}: {figures}"),
            view.panel.origin() - (0.0, CAPTION / 2.0),
            Anchor::Start,
            style::LABEL,
        );
        if let Ok(plan) = outcome {
            marks::speed_line(&mut scene, &plan.waypoints, top_speed, 2.5, |at| view.to_scene(at.position));
        }
        for (end, colour) in [(request.start, style::INK), (request.goal, style::GOAL)] {
            scene.fill(Circle::new(view.to_scene(end.position), 4.0), colour);
        }
    }
    let key = [
        (Symbol::Speeds(top_speed), "speed limit, m/s".into()),
        (Symbol::Line(Pen { width: 1.5, ..EXPLORED }), "tree or graph".into()),
    ];
    let bottom = view.panel.y1;
    view.panel = kurbo::Rect { x0: LEFT, x1: RIGHT, ..view.panel };
    page::ending_at(legend::draw(&mut scene, &view, bottom + 12.0, &key), scene)
}
