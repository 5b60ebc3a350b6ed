//! Maps on disk: map_server's YAML and image, and the Moving AI benchmark formats.

mod description;
mod moving_ai;
mod paint;
mod pixels;

use std::path::{Path, PathBuf};

use description::Description;
pub use moving_ai::Scenario;
use paint::Stray;
use pixels::Fidelity;

use super::{Cell, Frame, GridError, OccupancyGrid};
use crate::geometry::Point;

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
fn in_file<T>(path: &Path, read: impl FnOnce() -> Result<T, MapFileProblem>) -> Result<T, MapFileError> {
    read().map_err(|problem| MapFileError { path: path.to_owned(), problem })
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Map,
    Mask,
}

impl OccupancyGrid {
    /// Reads a map_server YAML file and the image that it names.
    pub fn load(path: &Path) -> Result<Self, MapFileError> {
        Self::load_as(Role::Map, path)
    }

    /// The same for a keep-out or speed mask, in which paint that would have no effect is refused.
    pub fn load_mask(path: &Path) -> Result<Self, MapFileError> {
        Self::load_as(Role::Mask, path)
    }

    fn load_as(role: Role, path: &Path) -> Result<Self, MapFileError> {
        let mut map = in_file(path, || Description::read(path))?;
        let frame = |width: u32, height: u32| {
            Frame::new(width.into(), height.into(), map.resolution, map.origin, map.yaw)
        };
        // The resolution and origin are the YAML file's fault, and the size is the image's.
        in_file(path, || Ok(frame(1, 1)?))?;
        in_file(&map.image, || {
            let image = pixels::Image::open(&map.image)?;
            let ((width, height), fidelity, shading) = (image.size(), image.fidelity(), &mut map.shading);
            let frame = frame(width, height)?;
            // Noise would turn a shut cell into a costly or an unknown one.
            let needs_exact_greys = shading.is_raw() || (role == Role::Mask && !shading.is_trinary());
            if fidelity == Fidelity::Jpeg && needs_exact_greys {
                return Err(MapFileProblem::Lossy);
            }
            let pixels = image.decode()?;
            shading.allow_for_drift(&pixels, fidelity);
            if role == Role::Mask
                && let Some(Stray { column, row, colour }) = paint::find_stray(&pixels, shading, fidelity)
            {
                let at = frame.to_world(Cell::new(column as i32, (height - 1 - row) as i32).centre());
                return Err(MapFileProblem::Paint {
                    colour: colour.to_string(),
                    at,
                    column,
                    row,
                    paint: shading.paint(),
                });
            }
            Ok(Self::new(frame, pixels.into_cells(shading))?)
        })
    }

    /// The image that a map_server YAML file names.
    pub(crate) fn image_file(path: &Path) -> Result<PathBuf, MapFileError> {
        in_file(path, || Ok(Description::read(path)?.image))
    }
}
