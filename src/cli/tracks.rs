//! `clearway tracks`: a picture of planned against driven tracks.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::picture::{ImageFile, tracks};
use super::settings::Settings;
use crate::io::RoadFiles;
use crate::map::OccupancyGrid;

const MAX_MEGABYTES: u64 = 200;

#[derive(clap::Args)]
pub struct Args {
    /// The map's YAML file
    #[arg(value_name = "MAP.yaml")]
    map: PathBuf,
    /// The tracks, as `./run sim` records them
    #[arg(value_name = "TRACKS.json")]
    tracks: PathBuf,
    /// The .png or .svg file to draw them in
    #[arg(long, value_name = "FILE", value_parser = ImageFile::named)]
    image: ImageFile,
    #[command(flatten)]
    settings: Settings,
}

pub fn run(args: &Args) -> Result<bool> {
    let config = args.settings.config()?;
    super::site::spare_the_inputs("--image", &args.image.path, &args.map, &args.settings, &config)?;
    let read = || -> Result<tracks::Record> {
        let record: tracks::Record =
            serde_json::from_str(&crate::io::text::read(&args.tracks, MAX_MEGABYTES)?)?;
        ensure!(record.format_version == 1, "format_version is {}, but must be 1", record.format_version);
        Ok(record)
    };
    let record = read().with_context(|| args.tracks.display().to_string())?;
    let grid = Arc::new(OccupancyGrid::load(&args.map)?);
    let planner = super::site::without_closures(grid, config, &RoadFiles::default())?;
    args.image.save(&tracks::draw(&planner, &record))?;
    Ok(true)
}
