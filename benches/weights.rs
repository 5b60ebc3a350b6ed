//! What `search.heuristic_weight` saves and costs, as obstacles grow.

use std::time::Instant;

use anyhow::{Context, Result};
use clearway::config::{Algorithm, SearchConfig};
use clearway::internals::{CellRoute, Mask, Router};
use clearway::map::Cell;
use clearway::{Cancel, Config};
use fastrand::Rng;

use crate::maps::Map;
use crate::{mean, print_header};

const QUERIES: usize = 100;
const REPEATS: usize = 3;
/// In cells.
const RADII: [i32; 3] = [0, 4, 8];
const WEIGHTS: [f64; 4] = [1.0, 1.1, 1.2, 1.3];

pub fn print() -> Result<()> {
    let mut rng = Rng::with_seed(1);
    let map = Map::boxes(600, 120, &mut rng);
    let masks = RADII.map(|radius| map.mask(radius));
    let [.., tightest] = &masks;
    let (mut router, mut queries) = (Router::default(), Vec::new());
    while queries.len() < QUERIES {
        let (from, to) = map.crossing(&mut rng);
        if router.find_cells(tightest, [from, to], &Config::default().search, &Cancel::default())?.is_some() {
            queries.push((from, to));
        }
    }

    print_header(
        "Heuristic weights",
        &[
            "Radius",
            "Weight",
            "A* ms",
            "A* expansions",
            "A* length",
            "JPS ms",
            "JPS expansions",
            "JPS length",
        ],
    );
    for (radius, mask) in RADII.iter().zip(&masks) {
        for heuristic_weight in WEIGHTS {
            let [a_star, jps] = [Algorithm::AStar, Algorithm::Jps].map(|algorithm| {
                let config = SearchConfig { algorithm, heuristic_weight, ..Config::default().search };
                measure(&mut router, mask, &queries, &config)
            });
            println!("| {radius} | {heuristic_weight:.1} | {} | {} |", a_star?, jps?);
        }
    }
    Ok(())
}

/// The table cells for the mean time, expansions and length.
fn measure(
    router: &mut Router,
    mask: &Mask,
    queries: &[(Cell, Cell)],
    config: &SearchConfig,
) -> Result<String> {
    let (mut seconds, mut routes) = (f64::INFINITY, Vec::new());
    for _ in 0..REPEATS {
        let find = |&(from, to): &(Cell, Cell)| {
            router.find_cells(mask, [from, to], config, &Cancel::default())?.context("a query lost its route")
        };
        let began = Instant::now();
        routes = queries.iter().map(find).collect::<Result<_>>()?;
        seconds = seconds.min(began.elapsed().as_secs_f64());
    }
    Ok(format!(
        "{:.3} | {:.0} | {:.1}",
        1e3 * seconds / queries.len() as f64,
        mean(routes.iter().map(|route| route.expansions as f64)),
        mean(routes.iter().map(CellRoute::length)),
    ))
}
