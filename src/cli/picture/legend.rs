//! The key under the map: the speed scale, the scale bar and what each colour means.

use kurbo::{Line, Point, Rect};

use super::scene::{Anchor, Colour, Pen, Scene, polyline};
use super::style::{self, BORDER, LABEL, OUTLINE, SPEED_STEPS, TICK};
use super::view::View;

const ROW_HEIGHT: f64 = 28.0;
const SYMBOL_WIDTH: f64 = 20.0;
const GAP: f64 = 18.0;

pub enum Symbol {
    Area(Colour),
    Line(Pen),
    KeyPoint,
    /// The colour scale, up to this speed.
    Speeds(f64),
}

/// Draws `entries` in rows from `top`, and returns where they end.
pub fn draw(scene: &mut Scene, view: &View, top: f64, entries: &[(Symbol, String)]) -> f64 {
    scene.layer("legend");
    let mut at = Point::new(view.panel.x0, top + ROW_HEIGHT / 2.0);
    let right = scale_bar(scene, view, at.y) - GAP;
    for (symbol, label) in entries {
        let symbol_width = if matches!(symbol, Symbol::Speeds(_)) { 150.0 } else { SYMBOL_WIDTH };
        let width = symbol_width + 7.0 + LABEL.width(label);
        if at.x + width > right {
            at = Point::new(view.panel.x0, at.y + ROW_HEIGHT + 4.0);
        }
        draw_symbol(scene, symbol, Rect::new(at.x, at.y - 6.0, at.x + symbol_width, at.y + 6.0));
        scene.text(label, at + (symbol_width + 7.0, 0.0), Anchor::Start, LABEL);
        at.x += width + GAP;
    }
    at.y + ROW_HEIGHT / 2.0
}

fn draw_symbol(scene: &mut Scene, symbol: &Symbol, area: Rect) {
    let middle = Line::new((area.x0, area.center().y), (area.x1, area.center().y));
    match *symbol {
        Symbol::Area(colour) => {
            scene.fill(area.to_rounded_rect(2.0), colour);
            scene.stroke(area.to_rounded_rect(2.0), BORDER);
        }
        Symbol::Line(pen) => scene.stroke(middle, pen),
        Symbol::KeyPoint => {
            scene.stroke(middle, style::KEY_LEGS);
            super::marks::key_point(scene, area.center());
        }
        Symbol::Speeds(top) => {
            let x = |share: f64| area.x0 + share * area.width();
            // Each step runs to the end, under the next, so that no seams show.
            for share in (0..SPEED_STEPS).map(|step| step as f64 / SPEED_STEPS as f64) {
                scene.fill(Rect { x0: x(share), ..area }, style::speed_colour(share + 1e-9));
            }
            for (speed, label) in style::ticks(0.0, top, 4.0) {
                scene.text(label, (x(speed / top), area.y1 + 9.0), Anchor::Middle, TICK);
            }
        }
    }
}

/// Draws the bar against the panel's right edge, and returns where its label begins.
fn scale_bar(scene: &mut Scene, view: &View, y: f64) -> f64 {
    let metres = style::round_step(50.0 / view.scale);
    let (left, right) = (view.panel.x1 - metres * view.scale, view.panel.x1);
    let corners = [(left, y - 4.0), (left, y + 3.0), (right, y + 3.0), (right, y - 4.0)];
    scene.stroke(polyline(corners.map(Point::from)), OUTLINE);
    let label = format!("{} m", metres as f32);
    let start = left - 7.0 - LABEL.width(&label);
    scene.text(label, (start, y), Anchor::Start, LABEL);
    start
}
