//! The profiles in config/ against the round robot, and against an unhurried search of the whole map.

use anyhow::Result;
use clearway::config::Algorithm;
use clearway::{Config, Planner};

use crate::plans::quickest;
use crate::suite::{Case, Suite};
use crate::{mean, p99, print_header, timed};

pub fn print(suite: &Suite) -> Result<()> {
    let columns =
        ["Map", "Robot", "Mean ms", "p99 ms", "Times the round robot's", "Solved", "Whole-map search solves"];
    print_header("Bodies", &[&columns[..], &["Of those, solved", "Its mean ms"]].concat());
    for Case { name, grid, requests } in suite.cases()? {
        let run = |config: &Config| -> Result<(Vec<f64>, Vec<bool>)> {
            let mut planner = Planner::new(grid.clone(), config.clone())?;
            Ok(requests
                .iter()
                .map(|request| (quickest(&mut planner, request).0, planner.plan(request).is_ok()))
                .unzip())
        };
        let round = mean(run(&Config::default())?.0.into_iter());
        for profile in ["agv", "cart"] {
            let mut config = Config::default();
            config.apply_file(format!("config/{profile}.yaml").as_ref(), "/clearway")?;
            let (times, solved) = run(&config)?;

            (config.search.algorithm, config.search.time_limit) = (Algorithm::Hybrid, 600.0);
            let (mut unhurried, mut slow) = (Planner::new(grid.clone(), config)?, Vec::new());
            let solvable: Vec<bool> =
                requests.iter().map(|request| timed(&mut slow, || unhurried.plan(request).is_ok())).collect();
            let count = |flags: &[bool]| flags.iter().filter(|&&flag| flag).count();
            let both = solved.iter().zip(&solvable).filter(|(ours, its)| **ours && **its).count();
            let ours = mean(times.iter().copied());
            println!(
                "| {name} | {profile} | {ours:.1} | {:.0} | {:.1} | {} | {} | {both} | {:.0} |",
                p99(times),
                ours / round,
                count(&solved),
                count(&solvable),
                mean(slow.into_iter())
            );
        }
    }
    Ok(())
}
