//! Every stage and the whole plan, beside a plain A* from the `pathfinding` crate.

use std::time::Duration;

use anyhow::Result;
use clearway::map::{Cell, PreparedMap};
use clearway::{Config, Planner, Request};

use crate::suite::{Case, Suite};
use crate::{PASSES, mean, p99, peak_megabytes, print_header, timed};

pub fn print(suite: &Suite) -> Result<()> {
    let (mut preparing, mut stages) = (Vec::new(), Vec::new());
    let columns = ["Map", "Cells", "Mean ms", "p99 ms", "Peak MB", "Plain A* ms", "Times as fast"];
    print_header("Whole plans", &columns);
    for Case { name, grid, requests } in suite.cases()? {
        let (outcome, megabytes) = peak_megabytes(|| -> Result<_> {
            let mut planner = Planner::new(grid.clone(), Config::default())?;
            preparing.push((name.clone(), vec![planner.map().stage_times().to_vec()]));
            let (times, laps): (Vec<_>, Vec<_>) =
                requests.iter().map(|request| quickest(&mut planner, request)).unzip();
            stages.push((name.clone(), laps));
            Ok((planner, times))
        });
        let (planner, times) = outcome?;
        let mut plain = Vec::new();
        for request in &requests {
            std::hint::black_box(timed(&mut plain, || plain_astar(planner.map(), request)));
        }
        let (ours, theirs) = (mean(times.iter().copied()), mean(plain.into_iter()));
        let (width, height) = (grid.frame().width(), grid.frame().height());
        let megabytes = megabytes + f64::from(width) * f64::from(height) / 1e6;
        let figures =
            format!("{ours:.2} | {:.2} | {megabytes:.0} | {theirs:.1} | {:.0}", p99(times), theirs / ours);
        println!("| {name} | {width} × {height} | {figures} |");
    }
    print_stages("Stages of a plan: mean / p99 ms", &stages);
    print_stages("Stages of preparing a map: ms", &preparing);
    Ok(())
}

type Laps = Vec<(&'static str, Duration)>;

/// The milliseconds and the stages of the quickest of a few plans for `request`.
pub fn quickest(planner: &mut Planner, request: &Request) -> (f64, Laps) {
    let mut times = Vec::new();
    let passes = (0..PASSES).map(|pass| {
        drop(timed(&mut times, || planner.plan(request)));
        (times[pass], planner.stage_times().to_vec())
    });
    passes.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
}

fn print_stages(title: &str, maps: &[(String, Vec<Laps>)]) {
    let longest = maps.iter().flat_map(|(_, runs)| runs).max_by_key(|laps| laps.len());
    let stages: Vec<&str> = longest.into_iter().flatten().map(|lap| lap.0).collect();
    print_header(title, &[&["Map"], &stages[..]].concat());
    for (name, runs) in maps {
        let cells = stages.iter().map(|&stage| {
            let of_stage =
                |laps: &Laps| laps.iter().filter(|lap| lap.0 == stage).map(|lap| lap.1).sum::<Duration>();
            match runs.iter().map(|laps| 1e3 * of_stage(laps).as_secs_f64()).collect::<Vec<_>>() {
                times if times.len() == 1 => format!("{:.1}", times[0]),
                times => format!("{:.3} / {:.3}", mean(times.iter().copied()), p99(times)),
            }
        });
        println!("| {name} | {} |", cells.collect::<Vec<_>>().join(" | "));
    }
}

/// The cost of a shortest route on the same inflated grid, with the same diagonal rule.
fn plain_astar(world: &PreparedMap, request: &Request) -> Option<u32> {
    let [from, to] =
        [request.start, request.goal].map(|end| Cell::containing(world.frame().to_grid(end.position)));
    let successors = |&cell: &Cell| {
        let is_open = move |&(dx, dy): &(i32, i32)| {
            [(dx, dy), (dx, 0), (0, dy)].into_iter().all(|(x, y)| world.is_passable(cell.offset(x, y)))
        };
        let steps = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)]
            .into_iter()
            .filter(is_open);
        steps.map(move |(dx, dy)| (cell.offset(dx, dy), if dx * dy == 0 { 100 } else { 141 }))
    };
    let octile = |cell: &Cell| {
        let (dx, dy) = (cell.x.abs_diff(to.x), cell.y.abs_diff(to.y));
        100 * dx.max(dy) + 41 * dx.min(dy)
    };
    pathfinding::prelude::astar(&from, successors, octile, |&cell| cell == to).map(|(_, cost)| cost)
}
