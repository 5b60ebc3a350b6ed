//! The road network: what it takes to make, and its plans beside the default's.

use std::sync::Arc;

use anyhow::Result;
use clearway::config::Algorithm;
use clearway::roads::NodeKind;
use clearway::{Config, Planner};

use crate::suite::Suite;
use crate::{PASSES, mean, peak_megabytes, print_header, timed};

pub fn print(suite: &Suite) -> Result<()> {
    let columns = [
        "Map",
        "Junctions and ends",
        "Field ms",
        "Extraction ms",
        "Peak MB",
        "Plan ms",
        "Default's ms",
        "Length / default's",
    ];
    print_header("Road networks", &columns);
    let mut config = Config::default();
    config.search.algorithm = Algorithm::Roadmap;
    let least = |times: &[f64]| times.iter().copied().fold(f64::INFINITY, f64::min);
    for case in suite.with_large_campus()? {
        let (mut field, mut extraction) = (Vec::new(), Vec::new());
        let mut prepare = || -> Result<Planner> {
            let mut planner = Planner::new(Arc::clone(&case.grid), config.clone())?;
            let laps = planner.map().stage_times().iter().filter(|lap| lap.0 == "field");
            field.extend(laps.map(|lap| 1e3 * lap.1.as_secs_f64()));
            timed(&mut extraction, || planner.prepare_roads().network().edges.len());
            Ok(planner)
        };
        (1..PASSES).try_for_each(|_| prepare().map(drop))?;
        let (on_roads, megabytes) = peak_megabytes(prepare);
        let mut on_roads = on_roads?;
        on_roads.prepare_roads().check()?;
        let nodes = on_roads.prepare_roads().network().nodes.iter();
        let count = nodes.filter(|node| matches!(node.kind, NodeKind::Junction | NodeKind::End)).count();

        // A whole pass at a time, so that no plan finds its own way in the cache.
        let measure = |planner: &mut Planner| -> Result<(f64, Vec<f64>)> {
            let (mut times, mut lengths) = (vec![Vec::new(); case.requests.len()], Vec::new());
            for _ in 0..PASSES {
                let plans = case
                    .requests
                    .iter()
                    .zip(&mut times)
                    .map(|(request, times)| timed(times, || planner.plan(request)));
                lengths = plans.map(|plan| plan.map(|plan| plan.length)).collect::<Result<_, _>>()?;
            }
            Ok((mean(times.iter().map(|times| least(times))), lengths))
        };
        let (ours, lengths) = measure(&mut on_roads)?;
        let (default, shortest) = measure(&mut Planner::new(case.grid, Config::default())?)?;
        let ratio = mean(lengths.iter().zip(shortest).map(|(length, shortest)| length / shortest));
        let (name, field, extraction) = (case.name, least(&field), least(&extraction));
        println!(
            "| {name} | {count} | {field:.1} | {extraction:.1} | {megabytes:.0} | {ours:.2} | {default:.2} | {ratio:.3} |"
        );
    }
    Ok(())
}
