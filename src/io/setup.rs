//! Making a planner and changing its parameters: they are checked, and the files that they name are read.

use std::sync::Arc;
use std::time::SystemTime;

use super::error::FileError;
use super::road_files::{RoadFiles, load_graph, load_places, named};
use crate::config::{Config, ConfigError, MapConfig};
use crate::map::{Closure, Closures, GridError, Inflation, Layers, OccupancyGrid, SpeedMask};
use crate::planner::Planner;

/// Why a planner cannot work with a [`Config`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// A parameter is out of range, or at odds with another.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// The map does not suit the robot.
    #[error(transparent)]
    Grid(#[from] GridError),
    /// A file that a parameter names cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
}

impl Planner {
    /// Prepares `grid` for the robot. This is the slow part, and happens once for each map.
    ///
    /// The masks, closures, places and graph that `config` names are read and put in force, apart from
    /// closures that have expired by now. `grid` stands for `map.file`.
    pub fn new(grid: Arc<OccupancyGrid>, config: Config) -> Result<Self, SetupError> {
        config.validate()?;
        let (roads, closures) = (RoadFiles::load(&config)?, load_closures(&config.map)?);
        Self::with_files(grid, config, &roads, closures.list())
    }

    /// The same, for a host that reads the places, the graph and the closures itself.
    pub fn with_files(
        grid: Arc<OccupancyGrid>,
        config: Config,
        roads: &RoadFiles,
        closures: &[Closure],
    ) -> Result<Self, SetupError> {
        config.validate()?;
        let inflation = Inflation::new(&config, grid.frame().resolution())?;
        let mut layers = Layers::new(grid);
        layers.keepout = load_keepout(&config.map)?;
        layers.speed_mask = load_speed_mask(&config.map)?;
        layers.closures = closures.to_vec();
        layers.draw_zones();
        let mut planner = Self::prepare(layers, inflation, config);
        planner.set_road_files(roads);
        Ok(planner)
    }

    /// Changes the parameters, and prepares the map again if they call for it. On error nothing changes.
    ///
    /// A file is read only when its name changes, or for a graph the map's frame. It replaces its layer, and
    /// a name that is taken away empties the layer.
    pub fn set_config(&mut self, config: Config) -> Result<(), SetupError> {
        config.validate()?;
        let inflation = Inflation::new(&config, self.map().frame().resolution())?;
        let (old, new) = (self.config(), &config);
        let keepout = (old.map.keepout_file != new.map.keepout_file).then(|| load_keepout(&new.map));
        let speed_mask = (speed_mask_source(old) != speed_mask_source(new)).then(|| {
            match &self.map().layers().speed_mask {
                Some(mask) if old.map.speed_mask_file == new.map.speed_mask_file => {
                    Ok(Some(speed_mask(mask.grid.clone(), &new.map)))
                }
                _ => load_speed_mask(&new.map),
            }
        });
        let closures = (old.map.closures_file != new.map.closures_file).then(|| load_closures(&new.map));
        let places = (old.map.places_file != new.map.places_file).then(|| load_places(new));
        let graph = (graph_source(old) != graph_source(new)).then(|| load_graph(new));
        let (keepout, speed_mask, closures) =
            (keepout.transpose()?, speed_mask.transpose()?, closures.transpose()?);
        let (places, graph) = (places.transpose()?, graph.transpose()?);

        self.reconfigure(config, inflation);
        if let Some(mask) = keepout {
            self.set_keepout(mask);
        }
        if let Some(mask) = speed_mask {
            self.set_speed_mask(mask);
        }
        if let Some(closures) = closures {
            self.set_closures(closures.list());
        }
        if let Some(places) = places {
            self.set_places(places);
        }
        if let Some(graph) = graph {
            self.set_road_network(graph.map(|graph| graph.network));
        }
        Ok(())
    }
}

/// All that the speed mask depends on, if it comes from a file.
fn speed_mask_source(Config { map, .. }: &Config) -> Option<impl PartialEq> {
    let meaning = (map.speed_mask_base, map.speed_mask_multiplier, map.speed_mask_percent);
    named(&map.speed_mask_file).map(|file| (file, meaning))
}

/// The same for the graph, which must be in the map's frame.
fn graph_source(config: &Config) -> Option<impl PartialEq> {
    named(&config.roadmap.file).map(|file| (file, &config.map_frame))
}

/// Refuses the mask files that a planner would, for a host that has no map yet.
pub fn check_masks(Config { map, .. }: &Config) -> Result<(), FileError> {
    load_keepout(map).and(load_speed_mask(map)).map(drop)
}

fn load_keepout(map: &MapConfig) -> Result<Option<Arc<OccupancyGrid>>, FileError> {
    named(&map.keepout_file).map(|file| OccupancyGrid::load_mask(file).map(Arc::new)).transpose()
}

fn load_speed_mask(map: &MapConfig) -> Result<Option<SpeedMask>, FileError> {
    let grid = named(&map.speed_mask_file).map(OccupancyGrid::load_mask).transpose()?;
    Ok(grid.map(|grid| speed_mask(Arc::new(grid), map)))
}

/// `grid`, with the meaning that `map` gives its values.
fn speed_mask(grid: Arc<OccupancyGrid>, map: &MapConfig) -> SpeedMask {
    SpeedMask {
        grid,
        base: map.speed_mask_base,
        multiplier: map.speed_mask_multiplier,
        is_percent: map.speed_mask_percent,
    }
}

fn load_closures(map: &MapConfig) -> Result<Closures, FileError> {
    let mut closures = named(&map.closures_file).map(Closures::load).transpose()?.unwrap_or_default();
    closures.drop_expired(SystemTime::now());
    Ok(closures)
}
