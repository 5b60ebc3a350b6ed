//! Hours of missions among people: whether each ends, and whether memory grows.

use fastrand::Rng;

use crate::missions::drive_missions;
use crate::{HEAP, print_header};

const ROWS: f64 = 8.0;

#[derive(clap::Args)]
#[command(next_help_heading = "The soak")]
pub struct Soak {
    /// Simulated hours, of which each takes over a minute
    #[arg(long, default_value = "1")]
    hours: f64,
    /// Picks the missions and the people
    #[arg(long, default_value = "1")]
    seed: u64,
}

#[derive(Default)]
struct Tally {
    missions: u32,
    arrived: u32,
    unended: u32,
    contacts: u32,
}

pub fn print(&Soak { hours, seed }: &Soak) {
    print_header("Soak", &["Hours", "Missions", "Arrived", "Left active", "Contacts", "Heap MB"]);
    let (mut tally, mut row) = (Tally::default(), 1.0);
    drive_missions(3600.0 * hours, &mut Rng::with_seed(seed), |now, report| {
        let has_touched = report.least_clearance <= 0.0;
        tally.missions += 1;
        tally.arrived += u32::from(report.has_arrived());
        tally.unended += u32::from(report.ending.is_none());
        tally.contacts += u32::from(has_touched);
        if has_touched || !report.has_arrived() {
            eprintln!(
                "At {now:.0} s: {:?}, with {:.3} m of clearance",
                report.ending, report.least_clearance
            );
        }
        drop(report);
        if now >= 3600.0 * hours * row / ROWS {
            let (Tally { missions, arrived, unended, contacts }, megabytes) =
                (&tally, HEAP.current_usage_as_mb());
            println!(
                "| {:.1} | {missions} | {arrived} | {unended} | {contacts} | {megabytes:.2} |",
                now / 3600.0
            );
            row += 1.0;
        }
    });
}
