//! A goal or via point as it was asked for or, if it has too little room, the nearest that has enough.

use super::{Stop, attachments, is_only_unknown, room_at};
use crate::config::Config;
use crate::geometry::{GridPoint, Planar, Point};
use crate::map::{Area, Cell, Component, World};
use crate::model::{End, Failure};

/// Where the robot will stop for `asked`, coming from the cell `from`, within `metres` of it.
pub fn reach(
    world: &World,
    end: End,
    asked: Point,
    from: Cell,
    metres: f64,
    config: &Config,
) -> Result<(Stop, Point), Failure> {
    let point = world.frame().to_grid(asked);
    if let Some(stop) = Stop::joined_to(world, point, from) {
        return Ok((stop, asked));
    }
    let tolerance = world.cells(metres);
    let nearest = |accepts: &dyn Fn(Component) -> bool| nearest_stop(world, point, tolerance, accepts);
    // A goal with room of its own is not moved through a door that is too narrow.
    let own = attachments(world, point).next().map(|(stop, _)| stop);
    if own.is_none()
        && let Some(stop) = nearest(&|found| Some(found) == world.component(from))
    {
        return Ok((stop, if stop.point == point { asked } else { world.frame().to_world(stop.point) }));
    }

    let needed = config.inflation_radius();
    let is_through_unknown = |cell| {
        let optimist = world.optimist();
        optimist
            .is_some_and(|map| map.component(cell).is_some_and(|found| map.component(from) == Some(found)))
    };
    Err(match own.or_else(|| nearest(&|_| true)) {
        Some(stop) if is_through_unknown(stop.cell) => Failure::OnlyThroughUnknown { end, at: asked },
        None if room_at(world, asked) <= needed => {
            occupied(world, end, asked, room_at(world, asked), metres, config)
        }
        _ => Failure::NoPath { end, at: asked, width: 2.0 * needed },
    })
}

/// Why an end with this `room` cannot be used or moved.
pub fn occupied(world: &World, end: End, at: Point, room: f64, tolerance: f64, config: &Config) -> Failure {
    if is_only_unknown(world, at) {
        return Failure::InUnknown { end, at };
    }
    let [from_walls, from_all] = [&world.walls, &world.obstacles.blocked]
        .map(|bits| bits.distance_to_point(world.frame().to_grid(at), world.needs.radius));
    if from_all < from_walls && from_walls == world.needs.radius {
        return Failure::InZone { end, at };
    }
    Failure::GoalOccupied { end, at, room, needed: config.required_clearance(), tolerance }
}

/// The nearest safe point within `tolerance` of `asked` that is not across another obstacle.
fn nearest_stop(
    world: &World,
    asked: GridPoint,
    tolerance: f64,
    accepts: &dyn Fn(Component) -> bool,
) -> Option<Stop> {
    // The margin's edge can lie this many cells short of the nearest anchor.
    const SLIDE: f64 = 2.0;
    let near = Area::around(Cell::containing(asked), (tolerance + SLIDE) as i32 + 1);
    let cells = near.within(world.frame().width(), world.frame().height()).cells();
    let is_on_edge = |cell: Cell| Area::around(cell, 1).cells().any(|next| !world.is_passable(next));
    let mut candidates: Vec<(f64, Cell)> = cells
        .filter(|&cell| {
            world.is_passable(cell) && is_on_edge(cell) && world.component(cell).is_some_and(accepts)
        })
        .map(|cell| (cell.centre().distance(asked), cell))
        .collect();
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));

    let (mut best, mut within) = (None, tolerance);
    for (distance, cell) in candidates {
        if distance > within + SLIDE {
            break;
        }
        let Some(anchor) = world.fit().anchor(cell) else { continue };
        // The nearest point lies between two anchors' lines, so slide from beside the anchor too.
        let sideways = (asked - anchor).normalize().left();
        for from in [0.0, -0.25, 0.25, -0.5, 0.5].map(|offset| anchor + sideways * offset) {
            let point = slide(world, from, asked);
            let is_nearer = point.distance(asked) <= within;
            if is_nearer && world.is_clear(anchor, point) && !crosses_an_obstacle(world, asked, point) {
                (best, within) = (Some(Stop { point, cell }), point.distance(asked));
            }
        }
    }
    best
}

/// The point as far from `anchor` towards `asked` as the robot can drive.
fn slide(world: &World, anchor: GridPoint, asked: GridPoint) -> GridPoint {
    if world.is_clear(anchor, asked) {
        return asked;
    }
    // A hair of extra room, so that the path to it is not a matter of rounding.
    let keeps = |share| world.obstacles.keeps(anchor, anchor.lerp(asked, share), world.needs.radius + 0.01);
    let (mut safe, mut too_far) = (0.0, 1.0);
    while (too_far - safe) * anchor.distance(asked) > 0.01 {
        let share = f64::midpoint(safe, too_far);
        *(if keeps(share) { &mut safe } else { &mut too_far }) = share;
    }
    anchor.lerp(asked, safe)
}

/// Whether the line touches a blocked square once it has left the obstacle that it starts in.
pub fn crosses_an_obstacle(world: &World, from: GridPoint, to: GridPoint) -> bool {
    let blocked = &world.obstacles.blocked;
    let parts = (from.distance(to) * 4.0).ceil().max(1.0);
    let points = (0..=parts as u32).map(|part| from.lerp(to, f64::from(part) / parts));
    let outside: Vec<_> = points.skip_while(|&point| blocked.distance_to_point(point, 1.0) == 0.0).collect();
    outside.windows(2).any(|pair| blocked.distance_to_segment(pair[0], pair[1], 1.0) == 0.0)
}
