//! From an image's pixels to a grid's cells, within the one buffer that the decoder fills.

use std::path::Path;

use image::{ImageDecoder, ImageFormat, ImageReader};

use super::MapFileProblem;
use super::description::Shading;
use crate::map::OccupancyGrid;

/// An image whose header has been read.
pub(super) struct Image {
    decoder: Box<dyn ImageDecoder>,
    format: Option<ImageFormat>,
    file_bytes: u64,
}

impl Image {
    pub fn open(path: &Path) -> Result<Self, MapFileProblem> {
        let reader = ImageReader::open(path)?.with_guessed_format()?;
        let (format, file_bytes) = (reader.format(), path.metadata()?.len());
        Ok(Self { decoder: Box::new(reader.into_decoder()?), format, file_bytes })
    }

    pub fn size(&self) -> (u32, u32) {
        self.decoder.dimensions()
    }

    /// Occupancies row by row, from the image's bottom row.
    pub fn into_cells(self, shading: &Shading) -> Result<Vec<i8>, MapFileProblem> {
        self.check_length()?;
        let (width, colour, total) = (self.size().0, self.decoder.color_type(), self.decoder.total_bytes());
        let mut bytes =
            bytemuck::try_zeroed_vec::<u8>(total as usize).map_err(|()| MapFileProblem::Memory(total))?;
        self.decoder.read_image_boxed(&mut bytes)?;

        if colour.bytes_per_pixel() == 2 * colour.channel_count() {
            shrink(&mut bytes, |sample| (u16::from_ne_bytes(sample) >> 8) as u8);
        }
        let table: [u8; 256] = std::array::from_fn(|grey| shading.occupancy(grey as u8) as u8);
        let opaque = |grey: u8| table[usize::from(grey)];
        let cell = |grey, alpha| {
            if alpha < u8::MAX && shading.uses_alpha() { OccupancyGrid::UNKNOWN as u8 } else { opaque(grey) }
        };
        match colour.channel_count() {
            1 => bytes.iter_mut().for_each(|grey| *grey = opaque(*grey)),
            2 => shrink(&mut bytes, |[grey, alpha]| cell(grey, alpha)),
            3 => shrink(&mut bytes, |[r, g, b]| opaque(luma(r, g, b))),
            _ => shrink(&mut bytes, |[r, g, b, alpha]| cell(luma(r, g, b), alpha)),
        }

        let mut rows = bytes.chunks_exact_mut(width as usize);
        while let (Some(top), Some(bottom)) = (rows.next(), rows.next_back()) {
            top.swap_with_slice(bottom);
        }
        Ok(bytemuck::cast_vec(bytes))
    }

    /// Refuses a header that claims more than the file could hold, before memory is set aside for it.
    fn check_length(&self) -> Result<(), MapFileProblem> {
        let (width, height) = self.size();
        let bits = u64::from(width) * u64::from(height);
        // A pixel takes at least a bit, and deflate packs at most 1032 to 1.
        let packing = if self.format == Some(ImageFormat::Pnm) { 1 } else { 1032 };
        if bits / 8 / packing > self.file_bytes {
            return Err(MapFileProblem::CutShort { bytes: self.file_bytes, width, height });
        }
        Ok(())
    }
}

/// Replaces each `N` bytes with one, in place.
fn shrink<const N: usize>(bytes: &mut Vec<u8>, merge: impl Fn([u8; N]) -> u8) {
    let count = bytes.len() / N;
    for index in 0..count {
        bytes[index] = merge(bytes.as_chunks().0[index]);
    }
    bytes.truncate(count);
    bytes.shrink_to_fit();
}

/// The Rec. 601 grey of a colour.
fn luma(red: u8, green: u8, blue: u8) -> u8 {
    ((299 * u32::from(red) + 587 * u32::from(green) + 114 * u32::from(blue) + 500) / 1000) as u8
}
