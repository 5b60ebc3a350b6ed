//! The picture of what a robot was told to drive, and what it drove.

use kurbo::Circle;
use serde::Deserialize;

use super::legend::{self, Symbol};
use super::page::{self, LEFT, RIGHT, TOP};
use super::scene::{Anchor, Pen, Scene, polyline};
use super::view::View;
use super::{backdrop, marks, style, zones};
use crate::geometry::Point;
use crate::model::Waypoint;
use crate::planner::Planner;

const PLANNED: Pen = Pen::new(style::GOAL, 1.0);
const DRIVEN_WIDTH: f64 = 4.5;

#[derive(Deserialize)]
pub struct Record {
    pub format_version: u32,
    title: String,
    missions: Vec<Mission>,
    /// The outline of each obstacle that the map lacks.
    unmapped: Vec<Vec<(f64, f64)>>,
}

#[derive(Deserialize)]
struct Mission {
    /// The first plan.
    planned: Vec<(f64, f64)>,
    /// Positions, each with its speed.
    driven: Vec<(f64, f64, f64)>,
}

pub fn draw(planner: &Planner, record: &Record) -> Scene {
    let top_speed = planner.config().robot.max_speed;
    let driven = record.missions.iter().flat_map(|mission| &mission.driven);
    let driven: Vec<_> = driven
        .map(|&(x, y, speed)| Waypoint {
            position: Point::new(x, y),
            speed_limit: speed,
            ..Waypoint::default()
        })
        .collect();
    let subject: Vec<_> = driven.iter().map(|sample| sample.position).collect();
    let view = View::new(planner.grid(), &subject, (LEFT, TOP).into(), RIGHT - LEFT);
    let place = |&(x, y): &(f64, f64)| view.to_scene(Point::new(x, y));

    let mut scene = page::titled(&record.title);
    backdrop::draw(&mut scene, &view, planner, false);
    scene.layer("unmapped");
    for outline in &record.unmapped {
        scene.fill(polyline(outline.iter().map(place)), style::ROUTE.colour);
    }
    scene.layer("driven");
    marks::speed_line(&mut scene, &driven, top_speed, DRIVEN_WIDTH, |sample| view.to_scene(sample.position));
    scene.layer("planned");
    for mission in &record.missions {
        scene.stroke(polyline(mission.planned.iter().map(place)), PLANNED);
    }
    for (number, mission) in (1..).zip(&record.missions) {
        if let Some(goal) = mission.planned.last().map(place) {
            scene.fill(Circle::new(goal, 8.0), style::WHITE);
            scene.stroke(Circle::new(goal, 8.0), PLANNED);
            scene.text(number.to_string(), goal, Anchor::Middle, style::TICK);
        }
    }

    let mut key = vec![
        (Symbol::Speeds(top_speed), "driven, m/s".into()),
        (Symbol::Line(PLANNED), "first plan".into()),
        (Symbol::Area(style::OBSTACLE), "obstacle".into()),
    ];
    if !record.unmapped.is_empty() {
        key.push((Symbol::Area(style::ROUTE.colour), "not on the map".into()));
    }
    key.extend(zones::key(planner));
    let bottom = legend::draw(&mut scene, &view, view.panel.y1 + page::X_AXIS, &key);
    page::ending_at(bottom, scene)
}
