//! `clearway bench`: the grid search alone, on a Moving AI map and its scenarios.

use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use super::console::progress_bar;
use super::output::SummaryFormat;
use super::settings::Settings;
use crate::io::Scenario;
use crate::map::{Mask, OccupancyGrid};
use crate::model::Cancel;
use crate::route::Router;

/// Scenario files round their lengths.
const OPTIMAL_WITHIN: f64 = 0.01;

#[derive(clap::Args)]
pub struct Args {
    /// The map
    #[arg(value_name = "FILE.map")]
    map: PathBuf,
    /// Its scenarios
    #[arg(value_name = "FILE.scen")]
    scenarios: PathBuf,
    /// How to print the result
    #[arg(long, default_value = "text", ignore_case = true)]
    format: SummaryFormat,
    #[command(flatten)]
    settings: Settings,
}

/// Returns whether every scenario gave a route.
pub fn run(args: &Args, out: &mut impl Write) -> Result<bool> {
    let config = args.settings.config()?;
    let grid = OccupancyGrid::load_moving_ai(&args.map)?;
    let frame = grid.frame();
    let scenarios = Scenario::load_all(&args.scenarios, frame)?;
    ensure!(!scenarios.is_empty(), "{}: the file has no scenarios", args.scenarios.display());

    let began = Instant::now();
    let mask =
        Mask::from_fn(frame.width(), frame.height(), |cell| grid.get(cell) == Some(OccupancyGrid::FREE));
    let preparation_time = began.elapsed().as_secs_f64();

    let (mut router, cancel) = (Router::default(), Cancel::default());
    let (mut found, mut optimal, mut searching) = (0, 0, Duration::ZERO);
    for scenario in progress_bar(scenarios.len()).wrap_iter(scenarios.iter()) {
        let began = Instant::now();
        let route = router.find_cells(&mask, [scenario.start, scenario.goal], &config.search, &cancel);
        searching += began.elapsed();
        if let Ok(Some(route)) = route {
            found += 1;
            optimal += usize::from((route.length() - scenario.optimal_length).abs() <= OPTIMAL_WITHIN);
        }
    }

    let queries = scenarios.len();
    let mean_time = searching.as_secs_f64() / queries as f64;
    match args.format {
        SummaryFormat::Json => {
            let report = json!({
                "queries": queries,
                "found": found,
                "optimal": optimal,
                "mean_time": mean_time,
                "preparation_time": preparation_time,
            });
            writeln!(out, "{report}")?;
        }
        SummaryFormat::Text => {
            writeln!(out, "{queries} queries, {found} found, {optimal} optimal")?;
            let (each, once) = (mean_time * 1e6, preparation_time * 1e3);
            writeln!(out, "{each:.1} µs a query, after {once:.2} ms to prepare the map")?;
        }
    }
    Ok(found == queries)
}
