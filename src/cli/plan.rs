//! `clearway plan`: one plan, or a file of them.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::{Instant, SystemTime};

use anyhow::{Context, Result};
use indicatif::ProgressBar;

use super::console::{progress_bar, tell};
use super::itinerary::{self, Itinerary};
use super::output::{Format, Outcome, Points, Printer};
use super::picture::{self, ImageFile, Layer};
use super::queries;
use super::settings::Settings;
use super::site::{Site, spare_the_inputs};
use super::target::Target;
use crate::io::RoadFiles;
use crate::io::order::Address;
use crate::map::Closures;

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
    /// How to print a plan [default: text, or json with --queries]
    #[arg(long, ignore_case = true, help_heading = "Output")]
    format: Option<Format>,
    /// Print only these points
    #[arg(long, ignore_case = true, help_heading = "Output")]
    points: Option<Points>,
    /// Draw the plan in a .png or .svg file
    #[arg(long, value_name = "FILE", value_parser = ImageFile::named, help_heading = "Output")]
    image: Option<ImageFile>,
    /// What to draw besides the map
    #[arg(long, value_delimiter = ',', default_value = "inflation,path,profile", requires = "image")]
    #[arg(ignore_case = true, help_heading = "Output")]
    layers: Vec<Layer>,
    #[command(flatten)]
    address: Address,
    #[command(flatten)]
    settings: Settings,
}

/// Returns whether every request gave a plan.
pub fn run(args: &Args, out: &mut impl Write) -> Result<bool> {
    let config = args.site.config(&args.settings)?;
    let files = RoadFiles::load(&config)?;
    let mut requests = match &args.queries {
        Some(file) => queries::load(file, &files.places).with_context(|| file.display().to_string())?,
        None => args.itinerary.legs(
            args.start.as_ref().context("--start is needed")?,
            args.goal.as_ref(),
            &files.places,
        )?,
    };
    if let Some(image) = &args.image {
        spare_the_inputs("--image", &image.path, &args.site.map, &config)?;
    }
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
    planner.set_closures(closures.list());
    if planner.config().uses_roads() {
        planner.prepare_roads();
    }

    if args.quickest_order {
        requests = itinerary::quickest(&mut planner, requests, args.goal.is_some())?;
    }
    let tour = args.itinerary.is_tour().then(|| requests.clone());
    let requests = tour.as_ref().map_or(requests, |legs| vec![itinerary::overall(legs)]);

    let batch = args.queries.is_some();
    let format = args.format.unwrap_or(if batch { Format::Json } else { Format::Text });
    let mut printer = Printer::new(out, format, args.points, args.address.clone());
    // Results that scroll past on a terminal are their own progress.
    let show_bar = batch && !io::stdout().is_terminal();
    let bar = if show_bar { progress_bar(requests.len()) } else { ProgressBar::hidden() };
    let mut all_planned = true;
    for (number, request) in (1..).zip(&requests) {
        let began = Instant::now();
        let result = match &tour {
            Some(legs) => planner.plan_tour(legs),
            None => planner.plan(request),
        };
        let planning_time = began.elapsed().as_secs_f64();
        let outcome =
            Outcome { query: batch.then_some(number), request, places: &files.places, result, planning_time };
        if let Some(image) = &args.image {
            let scene = picture::draw(&mut planner, &outcome, &args.layers);
            image.save(&scene)?;
        }
        for remark in printer.print(&mut planner, &outcome)? {
            bar.suspend(|| tell(remark));
        }
        all_planned &= outcome.result.is_ok();
        bar.inc(1);
    }
    Ok(all_planned && !printer.has_refused)
}

fn closures_in_force(file: &str) -> Result<Closures> {
    let mut closures = if file.is_empty() { Closures::default() } else { Closures::load(file.as_ref())? };
    for closure in closures.drop_expired(SystemTime::now()) {
        tell(format!("closure {:?} has expired, and is left out", closure.name));
    }
    Ok(closures)
}
