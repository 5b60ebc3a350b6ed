//! `clearway compare`: every route finder that suits the robot, on the same trips.

mod advice;
mod figures;

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use figures::{Figures, Run};
use serde_json::json;

use super::console::progress_bar;
use super::output::SummaryFormat;
use super::picture::{self, ImageFile};
use super::queries;
use super::settings::Settings;
use super::site::{Site, closures_in_force, set_closures};
use super::target::{self, Target};
use crate::config::{Algorithm, Config, ConfigError, Value};
use crate::io::RoadFiles;
use crate::model::Request;
use crate::planner::Planner;
use crate::route::roads::{Place, Places};

/// Raised when a field changes its meaning or goes.
const FORMAT_VERSION: u32 = 1;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    site: Site,
    /// Compare on one trip from here, as in `plan`
    #[arg(long, value_name = "X,Y[,YAW]", value_parser = Target::pose, allow_hyphen_values = true, requires = "goal")]
    start: Option<Target>,
    /// To here
    #[arg(long, value_name = "X,Y[,YAW]", value_parser = Target::pose, allow_hyphen_values = true, requires = "start")]
    goal: Option<Target>,
    /// Compare on the trips in this table, as in `plan`
    #[arg(long, value_name = "FILE.csv", conflicts_with = "start")]
    queries: Option<PathBuf>,
    /// Compare on this many trips: between the named places, or else at random by search.seed
    #[arg(long, value_name = "COUNT", default_value = "20", conflicts_with_all = ["start", "queries"])]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=10_000))]
    trips: u16,
    /// Compare only these, such as jps,rrt
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = algorithm)]
    algorithms: Vec<Algorithm>,
    /// How to print the figures
    #[arg(long, ignore_case = true, default_value = "text", help_heading = "Output")]
    format: SummaryFormat,
    /// Draw the longest trip by each, with its tree or graph, in a .png or .svg file
    #[arg(long, value_name = "FILE", value_parser = ImageFile::named, help_heading = "Output")]
    image: Option<ImageFile>,
    #[command(flatten)]
    settings: Settings,
}

/// Returns whether the recommended route finder gave a plan for every trip.
pub fn run(args: &Args, out: &mut impl Write) -> Result<bool> {
    let config = args.site.config(&args.settings)?;
    args.site.spare_the_inputs(
        [("--image", args.image.as_ref().map(|image| image.path.as_path()))],
        &args.settings,
        &config,
    )?;
    let (files, closures) = (RoadFiles::load(&config)?, closures_in_force(&config.map.closures_file)?);
    let mut site = args.site.planner(config.clone(), &files)?;
    set_closures(&mut site, &closures);
    let requests = match (&args.queries, args.start.as_ref().zip(args.goal.as_ref())) {
        (Some(file), _) => queries::load(file, &files.places).with_context(|| file.display().to_string())?,
        (_, Some((start, goal))) => vec![target::request(start, &[], goal, &files.places)?],
        _ if files.places.list().len() > 1 => between_places(&files.places, args.trips.into())?,
        _ => site.random_trips(args.trips.into()),
    };
    ensure!(
        !requests.is_empty(),
        "there is no trip to compare on: the table is empty, or the map has no room for the robot"
    );

    let is_chosen = |it: &Algorithm| {
        if args.algorithms.is_empty() { suits(*it, &config) } else { args.algorithms.contains(it) }
    };
    let algorithms = Vec::from_iter(Algorithm::ALL.iter().copied().filter(is_chosen));
    let bar = progress_bar(algorithms.len() * requests.len());
    let mut runs = Vec::new();
    for &algorithm in &algorithms {
        let (mut planner, preparation_time) = prepared(&site, algorithm)?;
        let trips = bar.wrap_iter(requests.iter()).map(|request| figures::Trip::run(&mut planner, request));
        runs.push(Run { algorithm, preparation_time, trips: trips.collect() });
    }
    drop(bar);
    let figures = Figures::of(&runs);
    let (best, why) = advice::recommend(&figures, requests.len(), &config);
    match args.format {
        SummaryFormat::Text => {
            figures::write_table(out, &figures, requests.len())?;
            writeln!(out, "\n{why}")?;
        }
        SummaryFormat::Json => {
            let recommended = best.map(|it| &it.algorithm);
            let report = json!({ "format_version": FORMAT_VERSION, "trips": requests.len(), "algorithms": figures, "recommended": recommended, "reason": why });
            writeln!(out, "{report}")?;
        }
    }
    if let Some(image) = &args.image {
        let longest = figures::longest_trip(&runs);
        image.save(&picture::draw_comparison(
            &site,
            &requests[longest],
            &traces(&site, &algorithms, &requests[longest])?,
        ))?;
    }
    Ok(best.is_some_and(|best| best.solved == requests.len()))
}

/// Hybrid A* has nothing to add for a round robot that turns on the spot.
fn suits(algorithm: Algorithm, config: &Config) -> bool {
    algorithm != Algorithm::Hybrid || config.heading_matters()
}

/// Up to `count` trips between named places: first from each to the next, then to the next but one, and so on.
fn between_places(places: &Places, count: usize) -> Result<Vec<Request>> {
    let (list, named) = (places.list(), |place: &Place| Target::Named(place.name.clone()));
    let pairs = (1..list.len()).flat_map(|skip| list.iter().zip(list.iter().cycle().skip(skip)));
    pairs.take(count).map(|(from, to)| target::request(&named(from), &[], &named(to), places)).collect()
}

/// A planner for `algorithm`, and the seconds that it needed beyond what all need.
fn prepared(site: &Planner, algorithm: Algorithm) -> Result<(Planner, f64)> {
    let (mut planner, mut config, began) = (site.clone(), site.config().clone(), Instant::now());
    config.search.algorithm = algorithm;
    if !config.uses_roads() {
        config.roadmap.file.clear();
    }
    planner.set_config(config)?;
    if planner.config().uses_roads() {
        planner.prepare_roads();
    }
    Ok((planner, began.elapsed().as_secs_f64()))
}

fn traces(site: &Planner, algorithms: &[Algorithm], request: &Request) -> Result<Vec<picture::Contender>> {
    let trace = |&algorithm: &Algorithm| {
        let (outcome, trace) = prepared(site, algorithm)?.0.trace(request);
        Ok(picture::Contender { name: algorithm.to_string(), outcome, trace })
    };
    algorithms.iter().map(trace).collect()
}

fn algorithm(name: &str) -> Result<Algorithm, ConfigError> {
    let mut config = Config::default();
    config.set("search.algorithm", &Value::Text(name.into())).map(|()| config.search.algorithm)
}
