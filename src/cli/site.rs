//! The map and the files that go with it, which `plan`, `check`, `compare` and `roadmap` take.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Result, ensure};

use super::console::tell;
use super::settings::Settings;
use crate::config::{Algorithm, Config};
use crate::io::RoadFiles;
use crate::map::{Closures, OccupancyGrid};
use crate::planner::Planner;

#[derive(clap::Args)]
pub struct Site {
    /// The map's YAML file
    #[arg(value_name = "MAP.yaml")]
    pub map: PathBuf,
    /// Named places, such as docks; short for --set map.places_file=FILE
    #[arg(long, value_name = "FILE.yaml")]
    places: Option<String>,
    /// A route graph to use; sets roadmap.file, and search.algorithm to roadmap
    #[arg(long, value_name = "FILE.geojson")]
    graph: Option<String>,
}

impl Site {
    pub fn config(&self, settings: &Settings) -> Result<Config> {
        settings.config_with(|config| {
            if let Some(file) = &self.places {
                config.map.places_file = file.clone();
            }
            if let Some(file) = &self.graph {
                (config.roadmap.file, config.search.algorithm) = (file.clone(), Algorithm::Roadmap);
            }
        })
    }

    pub fn planner(&self, config: Config, files: &RoadFiles) -> Result<Planner> {
        let mut planner = without_closures(Arc::new(OccupancyGrid::load(&self.map)?), config, files)?;
        planner.notes_on(files).into_iter().for_each(tell);
        if planner.config().uses_roads() {
            planner.prepare_roads();
        }
        Ok(planner)
    }

    /// Refuses `outputs`, each with its option, that would overwrite one of the site's files or a parameter file.
    pub fn spare_the_inputs<const N: usize>(
        &self,
        outputs: [(&str, Option<&Path>); N],
        settings: &Settings,
        config: &Config,
    ) -> Result<()> {
        let mut given = outputs.into_iter().filter_map(|(option, file)| Some((option, file?)));
        given.try_for_each(|(option, file)| spare_the_inputs(option, file, &self.map, settings, config))
    }
}

/// Closures come and go, and the node makes their file only at the first, so it is read only for planning.
pub fn without_closures(grid: Arc<OccupancyGrid>, config: Config, files: &RoadFiles) -> Result<Planner> {
    Ok(Planner::with_files(grid, config, files, &[])?)
}

/// `--image map.png` beside `map.yaml` is an easy slip, and would destroy the map or a mask.
pub fn spare_the_inputs(
    option: &str,
    output: &Path,
    map: &Path,
    settings: &Settings,
    config: &Config,
) -> Result<()> {
    let Ok(existing) = output.canonicalize() else { return Ok(()) };
    let spare = |file: &Path, name: &str| {
        let is_input = file.canonicalize().is_ok_and(|file| file == existing);
        ensure!(!is_input, "{} is the {name}; give {option} another name", output.display());
        Ok(())
    };
    let maps = [
        ("map", map),
        ("keep-out mask", Path::new(&config.map.keepout_file)),
        ("speed mask", Path::new(&config.map.speed_mask_file)),
    ];
    for (name, file) in maps.into_iter().filter(|(_, file)| !file.as_os_str().is_empty()) {
        spare(file, name)?;
        spare(&OccupancyGrid::image_file(file)?, &format!("{name}'s own image"))?;
    }
    settings.files().iter().try_for_each(|file| spare(file, "parameter file"))?;
    spare(config.map.places_file.as_ref(), "places file")?;
    spare(config.map.closures_file.as_ref(), "closures file")?;
    spare(config.roadmap.file.as_ref(), "graph that is being read")
}

/// Puts `closures` in force, and tells of each mask or closure that misses the map.
pub fn set_closures(planner: &mut Planner, closures: &Closures) {
    planner.set_closures(closures.list());
    planner.zones_off_map().into_iter().for_each(|finding| tell(finding.message));
}

pub fn closures_in_force(file: &str) -> Result<Closures> {
    let mut closures = if file.is_empty() { Closures::default() } else { Closures::load(file.as_ref())? };
    for closure in closures.drop_expired(SystemTime::now()) {
        tell(format!("closure {:?} has expired, and is left out", closure.name));
    }
    Ok(closures)
}
