//! What it costs never to cut a corner. The two lax rules exist only here.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use anyhow::{Context, Result, ensure};
use clearway::Config;
use clearway::geometry::GridPoint;
use clearway::internals::Router;
use clearway::map::Cell;
use fastrand::Rng;

use crate::maps::{Map, square};
use crate::{mean, print_header};

const SIDE: i32 = 100;
const QUERIES: usize = 100;
/// Each row's name. The first three need 0, 1 and 2 free cells beside a diagonal step.
const RULES: [&str; 4] = ["any", "one free flank", "both free", "both free, Clearway"];

type Query = (Map, (Cell, Cell));

pub fn print() -> Result<()> {
    print_header(
        "Corner cutting",
        &["Map", "Diagonal rule", "Length", "Added", "Turns", "Least distance", "Routes that touch"],
    );
    print_rows("10% random", |rng| across(Map::random(SIDE, 0.1, rng), rng))?;
    print_rows("30% random", |rng| across(Map::random(SIDE, 0.3, rng), rng))?;
    print_rows("Shelves", |rng| across(Map::shelves(SIDE), rng))?;
    print_rows("U-shaped trap", |rng| {
        let mut cell = |columns| Cell::new(rng.i32(columns), rng.i32(30..70));
        (Map::trap(SIDE), (cell(30..70), cell(80..SIDE)))
    })
}

fn across(map: Map, rng: &mut Rng) -> Query {
    let ends = map.crossing(rng);
    (map, ends)
}

fn print_rows(name: &str, draw: impl Fn(&mut Rng) -> Query) -> Result<()> {
    let (mut rng, mut router) = (Rng::with_seed(1), Router::default());
    let mut results: Vec<[Figures; 4]> = Vec::new();
    while results.len() < QUERIES {
        let (map, (from, to)) = draw(&mut rng);
        let (settings, cancel) = (Config::default().search, Default::default());
        let Some(route) = router.find_cells(&map.mask(0), [from, to], &settings, &cancel)? else { continue };
        let [any, one, both] = [0, 1, 2].map(|flanks| {
            let cells = shortest(&map, from, to, flanks).context("only Clearway found a route");
            cells.map(|cells| Figures::of(&map, &cells))
        });
        let (both, own) = (both?, Figures::of(&map, &route.corners));
        ensure!((both.length - own.length).abs() < 1e-3, "Clearway's route is not a shortest safe one");
        results.push([any?, one?, both, own]);
    }
    let length = |rule: usize| mean(results.iter().map(|result| result[rule].length));
    for (rule, rule_name) in RULES.iter().enumerate() {
        let routes = || results.iter().map(|result| &result[rule]);
        println!(
            "| {name} | {rule_name} | {:.1} | {:.1}% | {:.1} | {:.2} | {} |",
            length(rule),
            100.0 * (length(rule) / length(0) - 1.0),
            mean(routes().map(|route| route.turns as f64)),
            routes().map(|route| route.corner_distance).fold(f64::INFINITY, f64::min),
            routes().filter(|route| route.corner_distance < 1e-9).count(),
        );
    }
    Ok(())
}

/// One route's measures, in cells.
struct Figures {
    length: f64,
    turns: usize,
    corner_distance: f64,
}

impl Figures {
    fn of(map: &Map, cells: &[Cell]) -> Self {
        let legs = || cells.windows(2).map(|pair| [pair[0].centre(), pair[1].centre()]);
        let vertices = (0..=SIDE).flat_map(|y| (0..=SIDE).map(move |x| Cell::new(x, y)));
        let is_corner = |vertex: &Cell| {
            [(0, 0), (-1, 0), (0, -1), (-1, -1)]
                .iter()
                .any(|&(dx, dy)| map.is_obstacle(vertex.offset(dx, dy)))
        };
        let corners = vertices.filter(is_corner).map(|Cell { x, y }| GridPoint::new(x.into(), y.into()));
        let nearest = |[a, b]: [GridPoint; 2], to: GridPoint| {
            a.lerp(b, ((to - a).dot(&(b - a)) / a.distance_squared(b)).clamp(0.0, 1.0))
        };
        let squared =
            corners.flat_map(|corner| legs().map(move |leg| nearest(leg, corner).distance_squared(corner)));
        let turns = legs().zip(legs().skip(1)).filter(|(a, b)| (a[1] - a[0]).perp(&(b[1] - b[0])) != 0.0);
        Self {
            length: legs().map(|[a, b]| a.distance(b)).sum(),
            turns: turns.count(),
            corner_distance: squared.fold(f64::INFINITY, f64::min).sqrt(),
        }
    }
}

/// Dijkstra's algorithm, where a diagonal step needs `flanks` free cells beside it. Of equally short
/// routes it takes one with the fewest turns, so that turns measure the rule and not the order of search.
fn shortest(map: &Map, from: Cell, to: Cell, flanks: usize) -> Option<Vec<Cell>> {
    const STRAIGHT: u64 = 1_000_000;
    const DIAGONAL: u64 = 1_414_214;
    let (mut parents, mut distances) = (HashMap::new(), HashMap::from([(from, 0)]));
    // A state is a cell and the step that led to it.
    let mut open = BinaryHeap::from([Reverse((0, 0, (from, (0, 0)), None))]);
    while let Some(Reverse((distance, turns, state @ (cell, heading), parent))) = open.pop() {
        if distance > distances[&cell] || parents.contains_key(&state) {
            continue;
        }
        parents.insert(state, parent);
        if cell == to {
            let states = std::iter::successors(Some(state), |state| parents[state]);
            return Some(states.map(|(cell, _)| cell).collect());
        }
        for step @ (dx, dy) in square(1).filter(|&step| step != (0, 0)) {
            let (next, is_diagonal) = (cell.offset(dx, dy), dx != 0 && dy != 0);
            let beside = [cell.offset(dx, 0), cell.offset(0, dy)];
            let free_flanks = beside.into_iter().filter(|&flank| map.is_free(flank)).count();
            if !map.is_free(next) || (is_diagonal && free_flanks < flanks) {
                continue;
            }
            let distance = distance + if is_diagonal { DIAGONAL } else { STRAIGHT };
            let best = distances.entry(next).or_insert(u64::MAX);
            if distance <= *best {
                *best = distance;
                open.push(Reverse((distance, turns + u32::from(step != heading), (next, step), Some(state))));
            }
        }
    }
    None
}
