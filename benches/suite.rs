//! The maps and queries on which whole plans are timed: generated ones, or those in a folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clearway::map::OccupancyGrid;
use clearway::{Config, Planner, Pose, Request};
use fastrand::Rng;

use crate::maps::Map;
use crate::site::{campus, open_place};

const QUERIES: usize = 100;

#[derive(clap::Args)]
#[command(
    next_help_heading = "The maps for plans, bodies and roads; a relative path starts at the project's root"
)]
pub struct Suite {
    /// Map files, or folders of them, in place of the generated maps
    #[arg(long, value_name = "PATH", num_args = 1..)]
    maps: Vec<PathBuf>,
    /// A folder with NAME.csv (sx,sy,gx,gy) for each NAME.yaml, in place of random queries
    #[arg(long, value_name = "FOLDER")]
    queries: Option<PathBuf>,
}

pub struct Case {
    pub name: String,
    pub grid: Arc<OccupancyGrid>,
    pub requests: Vec<Request>,
}

impl Suite {
    pub fn cases(&self) -> Result<Vec<Case>> {
        let mut grids = Vec::new();
        if self.maps.is_empty() {
            grids.push(("Bundled warehouse".into(), OccupancyGrid::load("maps/warehouse.yaml".as_ref())?));
            grids.push(("Boxes".into(), Map::boxes(2000, 400, &mut Rng::with_seed(1)).grid()?));
            grids.push(("Campus".into(), campus(4000, 3000)?));
        }
        for file in self.maps.iter().map(|path| map_files(path)).collect::<Result<Vec<_>>>()?.concat() {
            let name = file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            grids.push((name, OccupancyGrid::load(&file)?));
        }
        ensure!(!grids.is_empty(), "there is no .yaml file in --maps");
        grids.into_iter().map(|(name, grid)| self.case(name, Arc::new(grid))).collect()
    }

    /// The same and, among generated maps, a campus of 48 million cells.
    pub fn with_large_campus(&self) -> Result<Vec<Case>> {
        let mut cases = self.cases()?;
        if self.maps.is_empty() {
            cases.push(self.case("Large campus".into(), Arc::new(campus(8000, 6000)?))?);
        }
        Ok(cases)
    }

    fn case(&self, name: String, grid: Arc<OccupancyGrid>) -> Result<Case> {
        let requests = match &self.queries {
            Some(folder) => {
                let file = folder.join(format!("{name}.csv"));
                read_queries(&file).with_context(|| file.display().to_string())?
            }
            None => random_queries(&mut Planner::new(grid.clone(), Config::default())?)?,
        };
        ensure!(!requests.is_empty(), "{name} has no queries");
        Ok(Case { name, grid, requests })
    }
}

fn map_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files: Vec<PathBuf> = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "yaml"));
    files.sort();
    Ok(files)
}

fn read_queries(file: &Path) -> Result<Vec<Request>> {
    #[derive(serde::Deserialize)]
    struct Row {
        sx: f64,
        sy: f64,
        gx: f64,
        gy: f64,
    }
    let request = |Row { sx, sy, gx, gy }| Request::new(Pose::at(sx, sy), Pose::at(gx, gy));
    csv::Reader::from_path(file)?.into_deserialize().map(|row| Ok(request(row?))).collect()
}

/// Requests between random places that the default robot can drive between.
fn random_queries(planner: &mut Planner) -> Result<Vec<Request>> {
    let (mut rng, mut requests) = (Rng::with_seed(1), Vec::new());
    for _ in 0..100 * QUERIES {
        let mut place = || open_place(planner, &mut rng).map(|position| Pose { position, yaw: None });
        let request = Request::new(place()?, place()?);
        requests.extend(planner.plan(&request).is_ok().then_some(request));
        if requests.len() == QUERIES {
            break;
        }
    }
    Ok(requests)
}
