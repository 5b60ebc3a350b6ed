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

use super::error::{FileError, in_file};
use crate::map::{Cell, Frame, OccupancyGrid};

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Map,
    Mask,
}

impl OccupancyGrid {
    /// Reads a map_server YAML file and the image that it names.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        Self::load_as(Role::Map, path)
    }

    /// The same for a keep-out or speed mask, in which paint that would have no effect is refused.
    pub fn load_mask(path: &Path) -> Result<Self, FileError> {
        Self::load_as(Role::Mask, path)
    }

    fn load_as(role: Role, path: &Path) -> Result<Self, FileError> {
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
                return Err(
                    "JPEG does not keep the exact greys that this mode reads; draw the image as PNG or PGM"
                        .into(),
                );
            }
            let pixels = image.decode()?;
            shading.allow_for_drift(&pixels, fidelity);
            if role == Role::Mask
                && let Some(Stray { column, row, colour }) = paint::find_stray(&pixels, shading, fidelity)
            {
                let at = frame.to_world(Cell::new(column as i32, (height - 1 - row) as i32).centre());
                let advice = format!("paint zones {}, and erase other marks", shading.paint());
                let mark = format!("the colour {colour} at {at}, pixel {column}, {row} from the top left");
                return Err(format!("{mark}, would have no effect; {advice}").into());
            }
            Ok(Self::new(frame, pixels.into_cells(|grey, alpha| shading.cell(grey, alpha) as u8))?)
        })
    }

    /// The image that a map_server YAML file names.
    pub fn image_file(path: &Path) -> Result<PathBuf, FileError> {
        in_file(path, || Ok(Description::read(path)?.image))
    }
}
