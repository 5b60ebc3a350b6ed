//! The profiles in config/ against the round robot and an unhurried search of the whole map, and on trips
//! that begin and end close to walls.

use std::f64::consts::PI;
use std::ops::Range;

use anyhow::{Result, bail};
use clearway::config::Algorithm;
use clearway::{Config, Failure, Path, Planner, Pose, Request, Status, Waypoint};
use fastrand::Rng;

use crate::plans::quickest;
use crate::site::open_place;
use crate::suite::{Case, Suite};
use crate::{mean, p99, print_header, timed};

const PROFILES: [&str; 2] = ["agv", "cart"];
const TRIPS: usize = 200;
/// The metres beyond the margin that a body has near a wall, and in the open.
const SPARE: [Range<f64>; 2] = [0.005..0.15, 0.15..f64::INFINITY];

pub fn print(suite: &Suite) -> Result<()> {
    let cases = suite.cases()?;
    print_against_others(&cases)?;
    print_near_walls(&cases)
}

pub fn profile_config(profile: &str) -> Result<Config> {
    let mut config = Config::default();
    config.apply_file(format!("config/{profile}.yaml").as_ref(), "/clearway")?;
    Ok(config)
}

fn print_against_others(cases: &[Case]) -> Result<()> {
    let columns =
        ["Map", "Robot", "Mean ms", "p99 ms", "Times the round robot's", "Solved", "Whole-map search solves"];
    print_header("Bodies", &[&columns[..], &["Of those, solved", "Its mean ms"]].concat());
    for Case { name, grid, requests } in cases {
        let run = |config: &Config| -> Result<(Vec<f64>, Vec<bool>)> {
            let mut planner = Planner::new(grid.clone(), config.clone())?;
            Ok(requests
                .iter()
                .map(|request| (quickest(&mut planner, request).0, planner.plan(request).is_ok()))
                .unzip())
        };
        let round = mean(run(&Config::default())?.0.into_iter());
        for profile in PROFILES {
            let mut config = profile_config(profile)?;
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

/// Trips with both headings, of whose ends half are near a wall.
fn print_near_walls(cases: &[Case]) -> Result<()> {
    let columns = ["Map", "Robot", "Solved", "Timeouts", "Median ms", "p99 ms", "Cusps a trip"];
    print_header("Bodies near walls", &columns);
    for Case { name, grid, .. } in cases {
        for profile in PROFILES {
            let mut planner = Planner::new(grid.clone(), profile_config(profile)?)?;
            let (mut rng, mut times, mut cusps, mut timeouts) =
                (Rng::with_seed(1), Vec::new(), Vec::new(), 0);
            while times.len() < TRIPS {
                let mut end = |kind: usize| parked(&planner, &SPARE[kind % 2], &mut rng);
                let request = Request::new(end(times.len())?, end(times.len() / 2)?);
                match planner.plan(&request) {
                    // No way is wide enough, so there is no manoeuvre to look for.
                    Err(Failure::NoPath { .. }) => continue,
                    Err(failure) => timeouts += usize::from(failure.status() == Status::Timeout),
                    Ok(plan) => {
                        cusps.push(plan.waypoints.chunk_by(|a, b| a.direction == b.direction).count() - 1)
                    }
                }
                times.push(quickest(&mut planner, &request).0);
            }
            times.sort_by(f64::total_cmp);
            let (solved, median) = (cusps.len(), times[TRIPS / 2]);
            let cusps = mean(cusps.into_iter().map(|count| count as f64));
            println!(
                "| {name} | {profile} | {solved} | {timeouts} | {median:.1} | {:.0} | {cusps:.2} |",
                p99(times)
            );
        }
    }
    Ok(())
}

/// A random pose at which the body has `spare` metres beyond its margin.
fn parked(planner: &Planner, spare: &Range<f64>, rng: &mut Rng) -> Result<Pose> {
    for _ in 0..100_000 {
        let (position, yaw) = (open_place(planner, rng)?, PI * (2.0 * rng.f64() - 1.0));
        let standing =
            Path { waypoints: vec![Waypoint { position, yaw, ..Waypoint::default() }], ..Path::default() };
        let margin = planner.config().robot.safety_margin;
        if planner.certify(standing).is_ok_and(|plan| spare.contains(&(plan.min_clearance - margin))) {
            return Ok(Pose { position, yaw: Some(yaw) });
        }
    }
    bail!("the map has no place where the body has {spare:?} m to spare")
}
