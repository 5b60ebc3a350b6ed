//! Every route finder on the same trips.

use anyhow::Result;
use clearway::config::Algorithm;
use clearway::{Config, Planner};

use crate::suite::Suite;
use crate::{mean, print_header, timed};

pub fn print(suite: &Suite) -> Result<()> {
    let columns = [
        "Route finder",
        "Solved",
        "Mean ms",
        "Worst ms",
        "Length / jps's",
        "Trip time / jps's",
        "Clearance m",
    ];
    print_header("Route finders", &columns);
    let (cases, mut usual) = (suite.cases()?, Vec::new());
    for &algorithm in Algorithm::ALL {
        let (mut config, mut times, mut figures) = (Config::default(), Vec::new(), Vec::new());
        config.search.algorithm = algorithm;
        for case in &cases {
            let mut planner = Planner::new(case.grid.clone(), config.clone())?;
            if algorithm == Algorithm::Roadmap {
                planner.prepare_roads();
            }
            // One pass, since a second would find the graphs of the first.
            let plans = case.requests.iter().map(|request| timed(&mut times, || planner.plan(request)).ok());
            figures
                .extend(plans.map(|plan| plan.map(|plan| [plan.length, plan.duration, plan.min_clearance])));
        }
        if usual.is_empty() {
            usual.clone_from(&figures);
        }
        let both = Vec::from_iter(figures.iter().zip(&usual).filter_map(|(own, usual)| own.zip(*usual)));
        let [length, duration] =
            [0, 1].map(|figure| mean(both.iter().map(|(own, usual)| own[figure] / usual[figure])));
        println!(
            "| {algorithm} | {} of {} | {:.2} | {:.1} | {length:.3} | {duration:.3} | {:.2} |",
            figures.iter().flatten().count(),
            figures.len(),
            mean(times.iter().copied()),
            times.iter().copied().fold(0.0, f64::max),
            mean(both.iter().map(|(own, _)| own[2])),
        );
    }
    Ok(())
}
