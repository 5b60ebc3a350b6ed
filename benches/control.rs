//! The four local planners on the same trips through a crowd, and what a step of control costs.

use std::time::Duration;

use fastrand::Rng;

use crate::arena::{Report, crowd, walking_pace};
use crate::{PASSES, mean, print_header};

const TRIPS: u64 = 20;
const PLANNERS: [&str; 4] = ["teb", "dwa", "vfh", "potential_field"];

pub fn print() {
    let columns =
        ["Local planner", "Arrive", "Contacts", "Mean s", "Mean least gap m", "Step, mean ms", "Worst ms"];
    print_header("Among people", &columns);
    for planner in PLANNERS {
        let trips: Vec<Report> = (0..TRIPS).map(|seed| trip(planner, seed)).collect();
        let arrived: Vec<&Report> = trips.iter().filter(|trip| trip.has_arrived()).collect();
        let steps: Vec<f64> =
            trips.iter().flat_map(|trip| &trip.step_times).map(|step| 1e3 * step.as_secs_f64()).collect();
        println!(
            "| {planner} | {} of {TRIPS} | {} | {:.1} | {:.2} | {:.2} | {:.2} |",
            arrived.len(),
            trips.iter().filter(|trip| trip.least_clearance <= 0.0).count(),
            mean(arrived.iter().map(|trip| trip.seconds)),
            mean(arrived.iter().map(|trip| trip.least_gap)),
            mean(steps.iter().copied()),
            steps.iter().copied().fold(0.0, f64::max),
        );
    }
}

/// Every pass is the same trip, so each step gets the least of its times.
fn trip(planner: &str, seed: u64) -> Report {
    let config = walking_pace(&format!("follow.algorithm={planner}"));
    let drive = || crowd(&config, &mut Rng::with_seed(seed)).trip();
    let mut report = drive();
    for again in (1..PASSES).map(|_| drive()) {
        report
            .step_times
            .iter_mut()
            .zip(again.step_times)
            .for_each(|(least, time)| *least = Duration::min(*least, time));
    }
    report
}
