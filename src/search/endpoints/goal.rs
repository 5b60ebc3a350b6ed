//! A goal or via point as it was asked for or, if it has too little clearance, the nearest that has enough.

use super::refusal::{clearance_at, crosses_an_obstacle, occupied};
use super::stop::{Stop, attachments};
use crate::config::Config;
use crate::geometry::{GridPoint, Planar, Point};
use crate::map::{Area, Cell, Component, PreparedMap};
use crate::model::{Cause, End, Failure};

/// Where the robot will stop for `asked`, coming from the cell `from`, within `metres` of it.
pub fn reach(
    map: &PreparedMap,
    end: End,
    asked: Point,
    from: Cell,
    metres: f64,
    config: &Config,
) -> Result<(Stop, Point), Failure> {
    let point = map.frame().to_grid(asked);
    if let Some(stop) = Stop::joined_to(map, point, from) {
        return Ok((stop, asked));
    }
    let tolerance = map.cells(metres);
    let nearest = |accepts: &dyn Fn(Component) -> bool| nearest_stop(map, point, tolerance, accepts);
    // A goal with clearance of its own is not moved through a door that is too narrow.
    let own = attachments(map, point).next().map(|(stop, _)| stop);
    if own.is_none()
        && let Some(stop) = nearest(&|found| Some(found) == map.component(from))
    {
        return Ok((stop, if stop.point == point { asked } else { map.frame().to_world(stop.point) }));
    }

    let needed = config.inflation_radius();
    Err(match own.or_else(|| nearest(&|_| true)) {
        None if clearance_at(map, asked) <= needed => {
            occupied(map, end, asked, clearance_at(map, asked), metres, config)
        }
        stop => {
            let cells = [from, stop.map_or(Cell::containing(point), |stop| stop.cell)];
            let between = cells.map(|cell| map.frame().to_world(cell.centre()));
            Failure::NoPath { end, at: asked, width: 2.0 * needed, between, cause: Cause::default() }
        }
    })
}

/// The nearest safe point within `tolerance` of `asked` that is not across another obstacle.
fn nearest_stop(
    map: &PreparedMap,
    asked: GridPoint,
    tolerance: f64,
    accepts: &dyn Fn(Component) -> bool,
) -> Option<Stop> {
    // The margin's edge can lie this many cells short of the nearest anchor.
    const SLIDE: f64 = 2.0;
    let near = Area::around(Cell::containing(asked), (tolerance + SLIDE) as i32 + 1);
    let cells = near.within(map.frame().width(), map.frame().height()).cells();
    let is_on_edge = |cell: Cell| Area::around(cell, 1).cells().any(|next| !map.is_passable(next));
    let mut candidates: Vec<(f64, Cell)> = cells
        .filter(|&cell| map.is_passable(cell) && is_on_edge(cell) && map.component(cell).is_some_and(accepts))
        .map(|cell| (cell.centre().distance(asked), cell))
        .collect();
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));

    let (mut best, mut within) = (None, tolerance);
    for (distance, cell) in candidates {
        if distance > within + SLIDE {
            break;
        }
        let Some(anchor) = map.fit().anchor(cell) else { continue };
        // The nearest point lies between two anchors' lines, so slide from beside the anchor too.
        let sideways = (asked - anchor).normalize().left();
        for from in [0.0, -0.25, 0.25, -0.5, 0.5].map(|offset| anchor + sideways * offset) {
            let point = slide(map, from, asked);
            let is_nearer = point.distance(asked) <= within;
            if is_nearer && map.is_clear(anchor, point) && !crosses_an_obstacle(map, asked, point) {
                (best, within) = (Some(Stop { point, cell }), point.distance(asked));
            }
        }
    }
    best
}

/// The point as far from `anchor` towards `asked` as the robot can drive.
fn slide(map: &PreparedMap, anchor: GridPoint, asked: GridPoint) -> GridPoint {
    if map.is_clear(anchor, asked) {
        return asked;
    }
    // Cells of extra clearance, so that the path to it is not a matter of rounding. It is found as closely.
    const HAIR: f64 = 0.01;
    let keeps =
        |share| map.obstacles().keeps(anchor, anchor.lerp(asked, share), map.inflation().radius + HAIR);
    let (mut safe, mut too_far) = (0.0, 1.0);
    while (too_far - safe) * anchor.distance(asked) > HAIR {
        let share = f64::midpoint(safe, too_far);
        *(if keeps(share) { &mut safe } else { &mut too_far }) = share;
    }
    anchor.lerp(asked, safe)
}
