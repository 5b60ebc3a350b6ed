//! `clearway check`: a site, looked over for one robot.

mod page;
mod report;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use report::Report;

use super::console::progress_bar;
use super::settings::Settings;
use super::site::{Site, closures_in_force};
use crate::io::{RoadFiles, text};
use crate::planner::survey::MOST_PLACES;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    site: Site,
    /// How to print the findings and the trips
    #[arg(long, ignore_case = true, default_value = "text", help_heading = "Output")]
    format: Format,
    /// Also write them as a web page, with the map
    #[arg(long, value_name = "FILE.html", help_heading = "Output")]
    html: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// To read
    Text,
    /// One object, on one line
    Json,
    /// A row for each finding, and then for each trip
    Csv,
}

/// Returns whether every place can be reached from every other.
pub fn run(args: &Args, out: &mut impl Write) -> Result<bool> {
    let config = args.site.config(&args.settings)?;
    args.site.spare_the_inputs([("--html", args.html.as_deref())], &args.settings, &config)?;
    let (files, closures) = (RoadFiles::load(&config)?, closures_in_force(&config.map.closures_file)?);
    let places = files.places.list();
    ensure!(places.len() <= MOST_PLACES, "a check takes up to {MOST_PLACES} places, not {}", places.len());
    let mut planner = args.site.planner(config, &files)?;
    planner.set_closures(closures.list());

    let bar = progress_bar(places.len().pow(2));
    let survey = planner.survey(|| bar.inc(1));
    drop(bar);
    let report = Report::new(&survey, places, planner.config());
    match args.format {
        Format::Text => report.write_text(out)?,
        Format::Json => writeln!(out, "{}", serde_json::to_string(&report)?)?,
        Format::Csv => report.write_csv(out)?,
    }
    if let Some(file) = &args.html {
        let title = args.site.map.file_name().unwrap_or_default().to_string_lossy();
        text::write(file, page::render(&title, &report, &survey, &planner)?)
            .with_context(|| file.display().to_string())?;
    }
    Ok(survey.is_connected())
}
