//! Maps on disk: map_server's YAML and image, and the Moving AI benchmark formats.

mod description;
mod moving_ai;
mod pixels;

use std::path::{Path, PathBuf};

use description::Description;
pub use moving_ai::Scenario;

use super::{Frame, GridError, OccupancyGrid};

/// Why a map file cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub struct MapFileError {
    /// The file at fault, which may be the image that a YAML file names.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: MapFileProblem,
}

/// What can be wrong with a map file.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum MapFileProblem {
    #[error(transparent)]
    Read(#[from] std::io::Error),
    #[error(transparent)]
    Yaml(#[from] serde_yaml::Error),
    #[error(transparent)]
    Grid(#[from] GridError),
    #[error("this is an image; give the map's YAML file, which names it")]
    NotYaml,
    #[error("{key} is missing; it must be {allowed}")]
    Missing { key: &'static str, allowed: &'static str },
    #[error("{key} must be {allowed}, not {found}")]
    Invalid { key: &'static str, allowed: &'static str, found: String },
    #[error("free_thresh ({free}) is above occupied_thresh ({occupied})")]
    Thresholds { free: f64, occupied: f64 },
    #[error("the image is cut short, damaged, or not PGM, PNG or BMP ({0})")]
    Image(Box<image::ImageError>),
    #[error("the image is cut short: {bytes} bytes cannot hold {width} × {height} pixels")]
    CutShort { bytes: u64, width: u32, height: u32 },
    #[error("there is not enough memory for the image's {0} bytes")]
    Memory(u64),
    #[error("line {line}: expected {expected}")]
    Line { line: usize, expected: String },
}

impl From<image::ImageError> for MapFileProblem {
    fn from(error: image::ImageError) -> Self {
        Self::Image(Box::new(error))
    }
}

/// Runs `read`, and names `path` in its error.
fn in_file<T>(path: &Path, read: impl FnOnce() -> Result<T, MapFileProblem>) -> Result<T, MapFileError> {
    read().map_err(|problem| MapFileError { path: path.to_owned(), problem })
}

impl OccupancyGrid {
    /// Reads a map_server YAML file and the image that it names.
    pub fn load(path: &Path) -> Result<Self, MapFileError> {
        let map = in_file(path, || Description::read(path))?;
        let frame = |width: u32, height: u32| {
            Frame::new(width.into(), height.into(), map.resolution, map.origin, map.yaw)
        };
        // The resolution and origin are the YAML file's fault, and the size is the image's.
        in_file(path, || Ok(frame(1, 1)?))?;
        in_file(&map.image, || {
            let image = pixels::Image::open(&map.image)?;
            let (width, height) = image.size();
            Ok(Self::new(frame(width, height)?, image.into_cells(&map.shading)?)?)
        })
    }

    /// The image that a map_server YAML file names.
    pub(crate) fn image_file(path: &Path) -> Result<PathBuf, MapFileError> {
        in_file(path, || Ok(Description::read(path)?.image))
    }
}
