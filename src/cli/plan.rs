//! `clearway plan`: one plan, or a file of them.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;

use super::output::{Format, Outcome, Points, Printer};
use super::picture::{self, ImageFile, Layer};
use super::queries;
use super::settings::Settings;
use crate::config::MapConfig;
use crate::map::{Closures, OccupancyGrid};
use crate::{Planner, Point, Pose, Request};

#[derive(clap::Args)]
pub struct Args {
    /// The map's YAML file
    #[arg(value_name = "MAP.yaml")]
    map: PathBuf,
    /// Where the robot stands, in metres; the yaw is in radians, or degrees as in 90deg
    #[arg(long, value_name = "X,Y[,YAW]", value_parser = pose, allow_hyphen_values = true)]
    #[arg(required_unless_present = "queries")]
    start: Option<Pose>,
    /// Where it should arrive; without a yaw, facing any way
    #[arg(long, value_name = "X,Y[,YAW]", value_parser = pose, allow_hyphen_values = true)]
    #[arg(required_unless_present = "queries")]
    goal: Option<Pose>,
    /// A point to pass through; repeatable, in order
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true)]
    via: Vec<Point>,
    /// Plan each row of a table with the columns sx,sy,gx,gy
    #[arg(long, value_name = "FILE.csv", conflicts_with_all = ["start", "goal", "via", "image"])]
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
    settings: Settings,
}

/// Returns whether every request gave a plan.
pub fn run(args: &Args, out: &mut impl Write) -> Result<bool> {
    let config = args.settings.config()?;
    let requests = match (&args.queries, args.start.zip(args.goal)) {
        (Some(file), _) => queries::load(file).with_context(|| file.display().to_string())?,
        (None, ends) => {
            let (start, goal) = ends.context("--start and --goal are needed")?;
            vec![Request { via: args.via.clone(), ..Request::new(start, goal) }]
        }
    };
    if let Some(image) = &args.image {
        spare_the_maps(&image.path, &args.map, &config.map)?;
    }
    let closures = closures_in_force(&config.map.closures_file)?;
    let mut planner = Planner::new(Arc::new(OccupancyGrid::load(&args.map)?), config)?;
    planner.load_masks()?;
    planner.set_closures(closures.list());
    planner.prepare_roads();

    let batch = args.queries.is_some();
    let format = args.format.unwrap_or(if batch { Format::Json } else { Format::Text });
    let mut printer = Printer::new(out, format, args.points);
    // Results that scroll past on a terminal are their own progress.
    let show_bar = batch && !io::stdout().is_terminal();
    let bar = if show_bar { super::progress_bar(requests.len()) } else { ProgressBar::hidden() };
    let mut all_planned = true;
    for (number, request) in (1..).zip(&requests) {
        let began = Instant::now();
        let result = planner.plan(request);
        let planning_time = began.elapsed().as_secs_f64();
        let outcome = Outcome { query: batch.then_some(number), request, result, planning_time };
        if let Some(image) = &args.image {
            let scene = picture::draw(&mut planner, &outcome, &args.layers);
            image.save(&scene).with_context(|| image.path.display().to_string())?;
        }
        for remark in printer.print(&outcome)? {
            bar.suspend(|| super::tell(remark));
        }
        all_planned &= outcome.result.is_ok();
        bar.inc(1);
    }
    Ok(all_planned)
}

fn closures_in_force(file: &str) -> Result<Closures> {
    let mut closures = if file.is_empty() { Closures::default() } else { Closures::load(file.as_ref())? };
    for closure in closures.drop_expired(SystemTime::now()) {
        super::tell(format!("closure {:?} has expired, and is left out", closure.name));
    }
    Ok(closures)
}

/// `--image map.png` beside `map.yaml` is an easy slip, and would destroy the map or a mask.
pub fn spare_the_maps(picture: &Path, map: &Path, config: &MapConfig) -> Result<()> {
    let Ok(existing) = picture.canonicalize() else { return Ok(()) };
    let files = [
        ("map", map),
        ("keep-out mask", config.keepout_file.as_ref()),
        ("speed mask", config.speed_mask_file.as_ref()),
    ];
    for (name, file) in files.into_iter().filter(|(_, file)| !file.as_os_str().is_empty()) {
        let is_input = OccupancyGrid::image_file(file)?.canonicalize().is_ok_and(|image| image == existing);
        ensure!(!is_input, "{} is the {name}'s own image; give --image another name", picture.display());
    }
    Ok(())
}

pub fn pose(text: &str) -> Result<Pose, String> {
    match text.split(',').map(str::trim).collect::<Vec<_>>()[..] {
        [x, y] => Ok(Pose::at(finite(x)?, finite(y)?)),
        [x, y, yaw] => {
            let degrees = yaw.strip_suffix("deg").map(|degrees| finite(degrees).map(f64::to_radians));
            Ok(Pose::at(finite(x)?, finite(y)?).facing(degrees.unwrap_or_else(|| finite(yaw))?))
        }
        _ => Err("expected X,Y or X,Y,YAW, such as 1.5,-2".into()),
    }
}

fn point(text: &str) -> Result<Point, String> {
    let (x, y) =
        text.split_once(',').filter(|(_, y)| !y.contains(',')).ok_or("expected X,Y, such as 1.5,-2")?;
    Ok(Point::new(finite(x)?, finite(y)?))
}

fn finite(text: &str) -> Result<f64, String> {
    queries::number(text).ok_or_else(|| format!("{text:?} is not a finite number"))
}
