//! The layout that every picture shares: a title, the map, and what follows below.

use kurbo::Size;

use super::scene::{Anchor, Scene};
use super::style;

const WIDTH: f64 = 1000.0;
const MARGIN: f64 = 24.0;
/// Leaves room for the numbers of the y axis.
pub const LEFT: f64 = 56.0;
pub const RIGHT: f64 = WIDTH - MARGIN;

/// The level of the title, and the top of a map that follows it at once.
pub const TITLE: f64 = MARGIN + 4.0;
pub const TOP: f64 = TITLE + 20.0;

/// The numbers of the x axis take this much below the map.
pub const X_AXIS: f64 = 26.0;

pub fn titled(title: impl Into<String>) -> Scene {
    let mut scene = Scene::default();
    scene.layer("heading");
    scene.text(title, (LEFT, TITLE), Anchor::Start, style::TITLE);
    scene
}

pub fn ending_at(bottom: f64, scene: Scene) -> Scene {
    Scene { size: Size::new(WIDTH, (bottom + MARGIN / 2.0).ceil()), ..scene }
}
