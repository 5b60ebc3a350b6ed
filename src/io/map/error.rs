//! What can be wrong with a map file.

use std::path::{Path, PathBuf};

use crate::geometry::Point;
use crate::map::GridError;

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
    #[error("the image is cut short, damaged, or not PGM, PNG, BMP, JPEG, TIFF or GIF ({0})")]
    Image(Box<image::ImageError>),
    #[error("the image is cut short: {bytes} bytes cannot hold {width} × {height} pixels")]
    CutShort { bytes: u64, width: u32, height: u32 },
    #[error("there is not enough memory for the image's {0} bytes")]
    Memory(u64),
    #[error("JPEG does not keep the exact greys that this mode reads; draw the image as PNG or PGM")]
    Lossy,
    #[error(
        "the colour {colour} at {at}, pixel {column}, {row} from the top left, would have no effect; \
         paint zones {paint}, and erase other marks"
    )]
    Paint { colour: String, at: Point, column: u32, row: u32, paint: &'static str },
    #[error("line {line}: expected {expected}")]
    Line { line: usize, expected: String },
}

impl From<image::ImageError> for MapFileProblem {
    fn from(error: image::ImageError) -> Self {
        Self::Image(Box::new(error))
    }
}

/// Runs `read`, and names `path` in its error.
pub fn in_file<T>(path: &Path, read: impl FnOnce() -> Result<T, MapFileProblem>) -> Result<T, MapFileError> {
    read().map_err(|problem| MapFileError { path: path.to_owned(), problem })
}
