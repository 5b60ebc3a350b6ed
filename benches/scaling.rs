//! What must not grow with the map, and what may grow only as fast as it does.

use std::sync::Arc;

use anyhow::{Result, ensure};
use clearway::config::Algorithm;
use clearway::map::OccupancyGrid;
use clearway::{Config, Planner, Pose, Request, Status};
use fastrand::Rng;

use crate::maps::Map;
use crate::plans::quickest;
use crate::site::campus;
use crate::{PASSES, peak_megabytes, print_header, timed};

const REPEATS: usize = 200;

pub fn print() -> Result<()> {
    print_header("Scaling", &["Measure", "Base", "Against", "Ratio"]);
    let row = |measure: &str, base: f64, against: f64| {
        println!("| {measure} | {base:.4} | {against:.4} | {:.2} |", against / base);
    };
    let round_a_pillar = |side: i32| {
        let middle = f64::from(side) * 0.05 / 2.0;
        let request = Request::new(Pose::at(middle - 2.0, middle), Pose::at(middle + 2.0, middle));
        least_time(Map::pillar(side).grid()?, &request, Status::Ok)
    };
    row("4 m round a pillar, ms: 200² cells, against 4000²", round_a_pillar(200)?, round_a_pillar(4000)?);

    let across = |map: Map, status| {
        least_time(map.grid()?, &Request::new(Pose::at(90.0, 50.0), Pose::at(50.0, 50.0)), status)
    };
    let (open, shut) = (across(Map::trap(2000), Status::Ok)?, across(Map::pen(2000), Status::NoPath)?);
    row("A goal in a U, ms, against the same goal walled in", open, shut);

    let (small, large) = (preparation(campus(2530, 1900)?)?, preparation(campus(8000, 6010)?)?);
    row("Preparing a campus, ms: 4.8 million cells, against 48 million", small.0, large.0);
    row("The same, peak MB", small.1, large.1);

    let [small, large] = [632, 2000].map(|side| extraction(Map::random(side, 0.001, &mut Rng::with_seed(1))));
    row("Extracting roads from speckle, ms: 0.4 million cells, against 4 million", small?, large?);
    Ok(())
}

fn extraction(map: Map) -> Result<f64> {
    let (grid, mut config, mut times) = (Arc::new(map.grid()?), Config::default(), Vec::new());
    config.search.algorithm = Algorithm::Roadmap;
    for _ in 0..PASSES {
        let mut planner = Planner::new(grid.clone(), config.clone())?;
        timed(&mut times, || planner.prepare_roads().network().edges.len());
    }
    Ok(times.into_iter().fold(f64::INFINITY, f64::min))
}

fn least_time(grid: OccupancyGrid, request: &Request, expected: Status) -> Result<f64> {
    let mut planner = Planner::new(Arc::new(grid), Config::default())?;
    let status = planner.plan(request).map_or_else(|failure| failure.status(), |_| Status::Ok);
    ensure!(status == expected, "the plan's status is {status}, not {expected}");
    Ok((0..REPEATS).map(|_| quickest(&mut planner, request).0).fold(f64::INFINITY, f64::min))
}

/// The least milliseconds to prepare `grid`, and the peak megabytes with the grid itself.
fn preparation(grid: OccupancyGrid) -> Result<(f64, f64)> {
    let (own, grid) = (f64::from(grid.frame().width() * grid.frame().height()) / 1e6, Arc::new(grid));
    let (mut times, mut most) = (Vec::new(), 0.0_f64);
    for _ in 0..PASSES {
        let (planner, peak) =
            peak_megabytes(|| timed(&mut times, || Planner::new(grid.clone(), Config::default())));
        most = most.max(planner.map(|_| peak)?);
    }
    Ok((times.into_iter().fold(f64::INFINITY, f64::min), own + most))
}
