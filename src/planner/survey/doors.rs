//! Gaps that matter and are too tight, or nearly so.
//!
//! A gap matters if a slightly wider robot has real floor on both sides of it, and no short way round.

use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::finding::{Finding, Kind};
use super::floor::regions;
use crate::geometry::Planar;
use crate::map::bits::ones;
use crate::map::{Area, Cell, DOOR_SLACK, Gap, PreparedMap};
use crate::model::{Blocker, Budget};
use crate::planner::Planner;
use crate::search::shortest_route;

/// A door is nearly too tight with under this many metres to spare.
const SPARE: f64 = 0.1;
/// A gap with under this share of the width needed is a crack, and no door.
const CRACK: f64 = 0.45;
/// The way round a gap that matters is this many metres longer, and the floor beyond it this many square metres.
const WAY_ROUND: f64 = 8.0;
const LEAST_AREA: f64 = 0.5;
/// The floor beyond a gap is looked for over this many cells.
const MOST_CELLS: usize = 5000;
/// A speck has at most this many cells.
const SPECK: usize = 6;

pub fn find(planner: &Planner) -> Vec<Finding> {
    let (map, budget) = (planner.map(), Budget::unlimited());
    let wide = map.for_connectivity(map.inflation().radius + map.cells(SPARE / 2.0));
    let [regions, own] = [&wide, map].map(|map| regions(map, planner));
    let is_floor = |cell| {
        wide.component(cell).is_some_and(|it| regions[&it].area >= LEAST_AREA || regions[&it].places > 0)
    };
    let is_in_use = |cell| {
        planner.places().list().is_empty() || map.component(cell).is_some_and(|it| own[&it].places > 0)
    };
    let is_far = |ends @ [a, b]: [Cell; 2]| {
        let round =
            wide.connects(a, b).then(|| shortest_route(wide.mask(), ends, &budget).ok()).flatten().flatten();
        round.is_none_or(|round| map.metres(round.length() - a.centre().distance(b.centre())) > WAY_ROUND)
    };
    let (mut findings, mut covered) = (Vec::<Finding>::new(), FxHashSet::default());
    for (cell, gap) in gaps(map, &wide) {
        if covered.insert(cell)
            && let [Some(a), Some(b)] =
                [1.0, -1.0].map(|side| floor_beyond(&wide, cell, gap, side, &mut covered))
            && is_floor(a)
            && is_floor(b)
            && (is_in_use(a) || is_in_use(b))
            && is_far([a, b])
        {
            let finding = describe(map, gap);
            if findings.iter().all(|known| known.at.distance(finding.at) > map.metres(gap.width)) {
                findings.push(finding);
            }
        }
    }
    findings
}

/// The gaps that are too tight for the `wide` robot, each with a cell on its ridge, the narrowest first.
fn gaps(map: &PreparedMap, wide: &PreparedMap) -> Vec<(Cell, Gap)> {
    let (field, widest) = (&map.obstacles().field, 2.0 * wide.inflation().radius);
    let is_on_ridge = |&cell: &Cell| {
        let falls = |dx: i32, dy: i32| {
            field.raw(cell.offset(dx, dy)) <= field.raw(cell)
                && field.raw(cell.offset(2 * dx, 2 * dy)) < field.raw(cell)
        };
        [(1, 0), (0, 1), (1, 1), (1, -1)].into_iter().any(|(dx, dy)| falls(dx, dy) && falls(-dx, -dy))
    };
    let band = map.walls().tiling().tiles().flat_map(|tile| {
        let rows = field
            .nearer_than(tile, widest / 2.0)
            .into_iter()
            .zip(field.nearer_than(tile, CRACK * map.inflation().radius - 0.5));
        (0..).zip(rows).flat_map(move |(y, (near, nearer))| {
            ones(near & !nearer).map(move |x| tile.corner().offset(x, y))
        })
    });
    let ridges = band.filter(|&cell| field.raw(cell) > 0).filter(is_on_ridge);
    let mut gaps: Vec<_> = ridges
        .filter_map(|cell| Some((cell, map.fit().gap_at(cell).filter(|gap| gap.width < widest)?)))
        .collect();
    gaps.sort_by(|a, b| a.1.width.total_cmp(&b.1.width));
    gaps
}

/// The first cell on one `side` of a gap at which the `wide` robot fits, unless the way narrows further first.
fn floor_beyond(
    wide: &PreparedMap,
    from: Cell,
    gap: Gap,
    side: f64,
    covered: &mut FxHashSet<Cell>,
) -> Option<Cell> {
    let (field, outwards) =
        (&wide.obstacles().field, (gap.sides[1].centre() - gap.sides[0].centre()).left() * side);
    let is_behind = |cell: Cell| {
        (cell.centre() - from.centre()).dot(&outwards) < 0.0
            && cell.centre().distance(from.centre()) < gap.width
    };
    let (mut open, mut seen) = (BinaryHeap::from([(0, from)]), FxHashSet::default());
    while let Some((_, cell)) = open.pop().filter(|_| seen.len() < MOST_CELLS) {
        covered.insert(cell);
        if wide.is_passable(cell) {
            return Some(cell);
        }
        let onwards = Area::around(cell, 1)
            .cells()
            .filter(|&next| field.at(next) >= (gap.width / 2.0 - 0.75).max(0.5) && !is_behind(next));
        open.extend(onwards.filter(|&next| seen.insert(next)).map(|next| (field.raw(next), next)));
    }
    None
}

fn describe(map: &PreparedMap, gap: Gap) -> Finding {
    let (width, needed) = (map.metres(gap.width), map.metres(2.0 * map.inflation().radius));
    let spare = gap.width - 2.0 * map.inflation().radius;
    let is_shut = spare < 0.0 || (spare < DOOR_SLACK && !map.is_passable(Cell::containing(gap.middle())));
    let (width_text, needed_text) = (format!("{width:.2}"), format!("{needed:.2}"));
    let needs = match is_shut {
        true if spare >= 0.0 || width_text == needed_text => format!("just over {width_text}"),
        false if width_text == needed_text => format!("nearly all of that {needed_text}"),
        _ => needed_text,
    };
    let figures = format!("{width_text} m wide, and the robot needs {needs} m");
    let world = |point| map.frame().to_world(point);
    let blockers = gap.sides.map(|side| map.blocker_at(side));
    let by = blockers.iter().find(|&blocker| *blocker != Blocker::Wall).unwrap_or(&Blocker::Wall);
    let (kind, at, message) = match gap.sides.into_iter().find(|&side| is_speck(map, side)) {
        Some(speck) => {
            let (at, of) = (
                world(speck.centre()),
                if map.blocker_at(speck) == Blocker::Unknown { " of unknown cells" } else { "" },
            );
            (
                Kind::Speck,
                at,
                format!(
                    "a speck{of} at {at} leaves a gap {figures}; if nothing is there, erase it from the map"
                ),
            )
        }
        None => {
            let (at, beside) = (
                world(gap.middle()),
                if *by == Blocker::Wall { String::new() } else { format!(" beside {by}") },
            );
            let kind = match by {
                _ if !is_shut => Kind::DoorNearlyTooTight,
                Blocker::Unknown => Kind::Unknown,
                _ => Kind::DoorTooTight,
            };
            (kind, at, format!("the gap at {at}{beside} is {figures}"))
        }
    };
    Finding { blocked_by: Some(by.kind()), width: Some(width), ..Finding::new(kind, at, message) }
}

/// Whether `cell` is one of a few blocked cells that touch no others.
fn is_speck(map: &PreparedMap, cell: Cell) -> bool {
    let mut cells = vec![cell];
    for index in 0..=SPECK {
        let Some(&cell) = cells.get(index) else { return true };
        let touching = Area::around(cell, 1)
            .cells()
            .filter(|next| map.obstacles().blocked.has(*next) && !cells.contains(next));
        cells.extend(touching.collect::<Vec<_>>());
    }
    false
}
