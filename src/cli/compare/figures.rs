//! What each route finder achieved.

use std::io::{self, Write};
use std::time::Instant;

use serde::Serialize;

use crate::config::Algorithm;
use crate::geometry::wrapped;
use crate::model::{Pose, Request, Status};
use crate::planner::Planner;

/// The text lists this many of each finder's failures.
const MOST_SHOWN: usize = 3;

pub struct Trip {
    planning_time: f64,
    /// There if there was a plan.
    shape: Option<Shape>,
    failure: Option<Failed>,
}

#[derive(Clone, Copy)]
struct Shape {
    length: f64,
    min_clearance: f64,
    turning: f64,
    duration: f64,
}

/// One route finder's trips.
pub struct Run {
    pub algorithm: Algorithm,
    /// In seconds.
    pub preparation_time: f64,
    pub trips: Vec<Trip>,
}

/// In SI units. Length, clearance, turning and duration are means.
#[derive(Default, Serialize)]
pub struct Figures {
    pub algorithm: String,
    pub solved: usize,
    pub preparation_time: f64,
    pub mean_planning_time: f64,
    pub worst_planning_time: f64,
    pub length: f64,
    pub min_clearance: f64,
    pub turning: f64,
    pub duration: f64,
    pub failures: Vec<Failed>,
}

/// A trip with no plan. Its ends are as `--start` and `--goal` take them.
#[derive(Clone, Serialize)]
pub struct Failed {
    start: String,
    goal: String,
    status: Status,
}

impl Trip {
    pub fn run(planner: &mut Planner, request: &Request) -> Self {
        let began = Instant::now();
        let (plan, planning_time) = (planner.plan(request), began.elapsed().as_secs_f64());
        let typed = |Pose { position, yaw }| {
            format!("{},{}{}", position.x, position.y, yaw.map(|yaw| format!(",{yaw}")).unwrap_or_default())
        };
        let failure = plan.as_ref().err().map(|it| Failed {
            start: typed(request.start),
            goal: typed(request.goal),
            status: it.status(),
        });
        let shape = plan.ok().map(|plan| {
            let turning = plan
                .waypoints
                .windows(2)
                .map(|step| wrapped(step[1].yaw - step[0].yaw).abs())
                .fold(0.0, |sum, turn| sum + turn);
            Shape { length: plan.length, min_clearance: plan.min_clearance, turning, duration: plan.duration }
        });
        Self { planning_time, shape, failure }
    }
}

impl Figures {
    /// Shapes are compared on the trips that all have solved, apart from those that solved under half as many as the best.
    pub fn of(runs: &[Run]) -> Vec<Self> {
        let solved = |run: &Run| run.trips.iter().filter(|trip| trip.shape.is_some()).count();
        let most = runs.iter().map(solved).max().unwrap_or(0);
        let is_common = |index: usize| {
            runs.iter().filter(|run| 2 * solved(run) >= most).all(|run| run.trips[index].shape.is_some())
        };
        let figures = |run @ Run { algorithm, preparation_time, trips }: &Run| {
            let shapes = Vec::from_iter(
                (0..trips.len()).filter(|&index| is_common(index)).filter_map(|index| trips[index].shape),
            );
            let mean =
                |figure: fn(&Shape) -> f64| shapes.iter().map(figure).sum::<f64>() / shapes.len() as f64;
            let times = || trips.iter().map(|trip| trip.planning_time);
            Self {
                algorithm: algorithm.to_string(),
                solved: solved(run),
                preparation_time: *preparation_time,
                mean_planning_time: times().sum::<f64>() / trips.len() as f64,
                worst_planning_time: times().fold(0.0, f64::max),
                length: mean(|it| it.length),
                min_clearance: mean(|it| it.min_clearance),
                turning: mean(|it| it.turning),
                duration: mean(|it| it.duration),
                failures: trips.iter().filter_map(|trip| trip.failure.clone()).collect(),
            }
        };
        runs.iter().map(figures).collect()
    }
}

/// The index of the trip whose shortest plan is longest.
pub fn longest_trip(runs: &[Run]) -> usize {
    let length = |index: usize| {
        runs.iter().filter_map(|run| Some(run.trips[index].shape?.length)).reduce(f64::min).unwrap_or(0.0)
    };
    (0..runs[0].trips.len()).max_by(|&a, &b| length(a).total_cmp(&length(b))).unwrap_or(0)
}

pub fn write_table(out: &mut impl Write, figures: &[Figures], trips: usize) -> io::Result<()> {
    let line = |name: &str, cells: [String; 8]| {
        format!("{name:<21}{}", String::from_iter(cells.map(|cell| format!("{cell:>10}"))))
    };
    writeln!(
        out,
        "{}",
        line("", ["", "prepare", "mean", "worst", "length", "clearance", "turning", "trip"].map(Into::into))
    )?;
    writeln!(
        out,
        "{}",
        line("search.algorithm", ["solved", "ms", "ms", "ms", "m", "m", "degrees", "s"].map(Into::into))
    )?;
    for it in figures {
        let cell = |value: f64, decimals: usize| {
            if value.is_nan() { "-".into() } else { format!("{value:.decimals$}") }
        };
        let [prepare, mean, worst] = [it.preparation_time, it.mean_planning_time, it.worst_planning_time]
            .map(|time| cell(1e3 * time, 2));
        let (length, clearance, turning) =
            (cell(it.length, 2), cell(it.min_clearance, 2), cell(it.turning.to_degrees(), 0));
        let solved = format!("{}/{trips}", it.solved);
        writeln!(
            out,
            "{}",
            line(
                &it.algorithm,
                [solved, prepare, mean, worst, length, clearance, turning, cell(it.duration, 1)]
            )
        )?;
    }
    for it in figures {
        for Failed { start, goal, status } in it.failures.iter().take(MOST_SHOWN) {
            writeln!(out, "{}: {status} for --start {start} --goal {goal}", it.algorithm)?;
        }
    }
    Ok(())
}
