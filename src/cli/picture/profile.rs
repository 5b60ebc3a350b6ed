//! Speed limit and clearance, plotted against distance.

use kurbo::{Line, Point, Rect};

use super::scene::{Anchor, Pen, Scene, polyline};
use super::style::{self, BORDER, LABEL, OBSTACLE, OFF_MAP, TICK};
use crate::certify::Plan;
use crate::config::Config;
use crate::model::Waypoint;

const PLOT_HEIGHT: f64 = 76.0;
const TITLE_HEIGHT: f64 = 32.0;

/// Draws both plots between `left` and `right`, and returns where they end.
pub fn draw(scene: &mut Scene, (left, right): (f64, f64), top: f64, plan: &Plan, config: &Config) -> f64 {
    scene.layer("profile");
    let below = |y: f64| Rect::new(left, y + TITLE_HEIGHT, right, y + TITLE_HEIGHT + PLOT_HEIGHT);
    let length = plan.length.max(config.path.spacing);

    let top_speed = config.robot.max_speed;
    let speed = Plot { area: below(top), length, highest: 1.08 * top_speed };
    let place = |at: &Waypoint| speed.place(at.distance, at.speed_limit);
    speed.frame(scene, "speed limit, m/s", plan.waypoints.iter().map(place));
    super::marks::speed_line(scene, &plan.waypoints, top_speed, 2.4, place);

    let needed = config.required_clearance();
    let most = plan.waypoints.iter().map(|at| at.clearance).fold(needed.max(0.01), f64::max);
    let clearance = Plot { area: below(speed.area.y1), length, highest: 1.08 * most };
    let curve = || plan.waypoints.iter().map(|at| clearance.place(at.distance, at.clearance));
    clearance.frame(scene, "clearance, m", curve());
    scene.fill(
        Rect::from_points(clearance.place(0.0, 0.0), clearance.place(length, needed)),
        style::INFLATION,
    );
    scene.stroke(polyline(curve()), Pen::new(OBSTACLE, 1.8));

    for (distance, label) in style::ticks(0.0, length, 12.0) {
        scene.text(label, clearance.place(distance, 0.0) + (0.0, 12.0), Anchor::Middle, TICK);
    }
    scene.text(
        "distance along the path, m",
        (clearance.area.center().x, clearance.area.y1 + 30.0),
        Anchor::Middle,
        LABEL,
    );
    clearance.area.y1 + 38.0
}

struct Plot {
    area: Rect,
    length: f64,
    highest: f64,
}

impl Plot {
    fn place(&self, distance: f64, value: f64) -> Point {
        let Self { area, length, highest } = self;
        Point::new(area.x0 + area.width() * distance / length, area.y1 - area.height() * value / highest)
    }

    /// The title, the shading under `curve`, and the rules.
    fn frame(&self, scene: &mut Scene, title: &str, curve: impl Iterator<Item = Point>) {
        scene.text(title, (self.area.x0, self.area.y0 - 10.0), Anchor::Start, LABEL);
        scene.fill(polyline(curve.chain([self.place(self.length, 0.0), self.place(0.0, 0.0)])), OFF_MAP);
        for (value, label) in style::ticks(0.0, self.highest, 4.0) {
            let rule = Line::new(self.place(0.0, value), self.place(self.length, value));
            scene.stroke(rule, Pen { width: 0.6, ..BORDER });
            scene.text(label, rule.p0 - (7.0, 0.0), Anchor::End, TICK);
        }
    }
}
