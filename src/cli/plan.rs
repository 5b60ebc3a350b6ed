//! `clearway plan`: one plan, or a file of them.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use indicatif::ProgressBar;

use super::console::{progress_bar, tell};
use super::itinerary::{self, Itinerary};
use super::output::{Outcome, Printing};
use super::picture::Drawing;
use super::queries;
use super::settings::Settings;
use super::site::{Site, closures_in_force, set_closures};
use super::target::Target;
use crate::io::RoadFiles;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    site: Site,
    /// Where the robot stands, in metres, or a place's name; the yaw is in radians, or degrees as in 90deg
    #[arg(long, value_name = "X,Y[,YAW]", value_parser = Target::pose, allow_hyphen_values = true)]
    #[arg(required_unless_present = "queries")]
    start: Option<Target>,
    /// Where it should arrive, or a place's name; without a yaw, facing any way
    #[arg(long, value_name = "X,Y[,YAW]", value_parser = Target::pose, allow_hyphen_values = true)]
    #[arg(required_unless_present_any = ["queries", "stop"])]
    goal: Option<Target>,
    #[command(flatten)]
    itinerary: Itinerary,
    /// Visit the stops in the order that takes least time
    #[arg(long, requires = "stop", conflicts_with = "via")]
    quickest_order: bool,
    /// Close this road of the network; repeatable
    #[arg(long, value_name = "ID")]
    close_road: Vec<u32>,
    /// Close this edge of the network, both ways; repeatable
    #[arg(long, value_name = "ID")]
    close_edge: Vec<u32>,
    /// Plan each row of a table with the columns sx,sy,gx,gy, or start,goal for places
    #[arg(long, value_name = "FILE.csv", conflicts_with_all = ["start", "goal", "via", "stop", "image"])]
    queries: Option<PathBuf>,
    /// Save all that the plan depends on, for `clearway replay`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["queries", "stop"], help_heading = "Output")]
    snapshot: Option<PathBuf>,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    drawing: Drawing,
    #[command(flatten)]
    settings: Settings,
}

/// Returns whether every request gave a plan.
pub fn run(args: &Args, out: &mut impl Write) -> Result<bool> {
    let config = args.site.config(&args.settings)?;
    let files = RoadFiles::load(&config)?;
    let requests = match &args.queries {
        Some(file) => queries::load(file, &files.places).with_context(|| file.display().to_string())?,
        None => args.itinerary.legs(
            args.start.as_ref().context("--start is needed")?,
            args.goal.as_ref(),
            &files.places,
        )?,
    };
    args.site.spare_the_inputs(
        [("--image", args.drawing.file()), ("--snapshot", args.snapshot.as_deref())],
        &args.settings,
        &config,
    )?;
    let mut closures = closures_in_force(&config.map.closures_file)?;
    let mut planner = args.site.planner(config, &files)?;
    for &id in &args.close_road {
        let closure = planner.prepare_roads().closure_of_road(id);
        closures.add(closure.with_context(|| format!("the network has no road {id}"))?)?;
    }
    for &id in &args.close_edge {
        let closure = planner.prepare_roads().closure_of_edge(id);
        closures.add(closure.with_context(|| format!("the network has no edge {id}"))?)?;
    }
    set_closures(&mut planner, &closures);
    if planner.config().uses_roads() {
        planner.prepare_roads();
    }

    let order = match args.quickest_order {
        true => itinerary::quickest(&mut planner, &requests, args.goal.is_some())?,
        false => (0..requests.len()).collect(),
    };
    let tour = args.itinerary.is_tour().then(|| requests.clone());
    let requests = tour.as_ref().map_or(requests, |legs| vec![itinerary::overall(legs, &order)]);

    let batch = args.queries.is_some();
    let mut printer = args.printing.printer(out, batch);
    // Results that scroll past on a terminal are their own progress.
    let show_bar = batch && !io::stdout().is_terminal();
    let bar = if show_bar { progress_bar(requests.len()) } else { ProgressBar::hidden() };
    let mut all_planned = true;
    for (number, request) in (1..).zip(&requests) {
        let began = Instant::now();
        let (result, recording) = match (&tour, &args.snapshot) {
            (Some(legs), _) => (itinerary::plan_tour(&mut planner, legs, &order), None),
            (_, Some(_)) => {
                planner.recording(|planner| planner.plan(request), |result| Some(result.as_ref()))
            }
            _ => (planner.plan(request), None),
        };
        let planning_time = began.elapsed().as_secs_f64();
        recording.zip(args.snapshot.as_ref()).map_or(Ok(()), |(recording, file)| recording.save(file))?;
        let result = result.map(|plan| planner.note_detour(plan));
        let outcome =
            Outcome { query: batch.then_some(number), request, places: &files.places, result, planning_time };
        args.drawing.save(&mut planner, &outcome)?;
        for remark in printer.print(&mut planner, &outcome)? {
            bar.suspend(|| tell(remark));
        }
        all_planned &= outcome.result.is_ok();
        bar.inc(1);
    }
    Ok(all_planned && !printer.has_refused)
}
