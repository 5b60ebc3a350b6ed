//! Shut, costly, slow and one-way areas, as the planner sees them.

use kurbo::{Rect, Vec2};

use super::legend::Symbol;
use super::scene::{Anchor, Colour, Scene, polyline};
use super::style::{COSTLY, LABEL, ONE_WAY, OUTLINE, SHUT, SLOW, WHITE};
use super::view::View;
use crate::map::{Cell, KEEP_OUT};
use crate::planner::Planner;

/// How much of its colour the mildest zone has, and the severest.
const LEAST_TINT: f64 = 0.2;
const MOST_TINT: f64 = 0.65;
/// A longer name is cut short.
const MOST_LETTERS: usize = 24;

pub fn is_shut(planner: &Planner, cell: Cell) -> bool {
    planner.map().layers().zones.at(cell) == KEEP_OUT
}

/// The colour of an open `cell`, which outside all zones is `ground`.
pub fn paint(planner: &Planner, cell: Cell, mut ground: Colour) -> Colour {
    let (layers, top_speed) = (planner.map().layers(), planner.config().robot.max_speed);
    if let cost @ 1.. = layers.zones.at(cell) {
        ground = tint(ground, COSTLY, f64::from(cost) / f64::from(KEEP_OUT));
    }
    let mask = layers.speed_mask.as_ref();
    let mut limit = mask
        .and_then(|mask| mask.limit_at(layers.frame().to_world(cell.centre()), top_speed))
        .unwrap_or(top_speed);
    for zone in layers.traffic_zones.iter().filter(|zone| zone.contains(cell.centre())) {
        limit = limit.min(zone.speed_limit.unwrap_or(limit));
        ground = zone.direction.map_or(ground, |_| tint(ground, ONE_WAY, 0.0));
    }
    if limit < top_speed { tint(ground, SLOW, 1.0 - limit / top_speed) } else { ground }
}

/// `severity` is from 0 to 1.
fn tint(ground: Colour, colour: Colour, severity: f64) -> Colour {
    let share = LEAST_TINT + severity * (MOST_TINT - LEAST_TINT);
    std::array::from_fn(|i| (f64::from(ground[i]) * (1.0 - share) + f64::from(colour[i]) * share) as u8)
}

/// The legend's entries for the kinds of zone that are in use.
pub fn key(planner: &Planner) -> impl Iterator<Item = (Symbol, String)> {
    let layers = planner.map().layers();
    let has_shut = layers.keepout.is_some() || layers.closures.iter().any(|closure| closure.is_shut());
    let has_slow =
        layers.speed_mask.is_some() || layers.closures.iter().any(|zone| zone.speed_limit.is_some());
    let kinds = [
        (has_shut, SHUT, "shut"),
        (layers.zones.is_graded(), tint(WHITE, COSTLY, 0.5), "costly"),
        (has_slow, tint(WHITE, SLOW, 0.5), "slow"),
        (layers.closures.iter().any(|zone| zone.direction.is_some()), tint(WHITE, ONE_WAY, 0.0), "one-way"),
    ];
    kinds.into_iter().filter(|kind| kind.0).map(|(_, colour, name)| (Symbol::Area(colour), name.into()))
}

/// Writes each closure's name in the middle of what shows of it, with its speed limit and an arrow for its direction.
pub fn name_closures(scene: &mut Scene, view: &View, planner: &Planner) {
    scene.layer("closures");
    for closure in &planner.map().layers().closures {
        let corners = closure.polygon.iter().map(|&corner| view.to_scene(corner));
        let bounds = corners.map(|at| Rect::from_points(at, at)).reduce(|all, next| all.union(next));
        if let Some(bounds) = bounds.filter(|bounds| bounds.overlaps(view.panel)) {
            let mut name: String = closure.name.chars().take(MOST_LETTERS).collect();
            name.extend((name != closure.name).then_some('…'));
            name.extend(closure.speed_limit.map(|limit| format!(", {limit} m/s")));
            let centre = bounds.intersect(view.panel).center();
            scene.text(name, centre, Anchor::Middle, LABEL);
            if let Some(yaw) = closure.direction {
                let from_middle =
                    |turn: f64, length: f64| centre + (0.0, 24.0) + Vec2::from_angle(turn - yaw) * length;
                let tip = from_middle(0.0, 13.0);
                scene.stroke(polyline([from_middle(0.0, -13.0), tip]), OUTLINE);
                scene.stroke(polyline([from_middle(0.7, 7.5), tip, from_middle(-0.7, 7.5)]), OUTLINE);
            }
        }
    }
}
