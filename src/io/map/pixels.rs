//! From an image's pixels to a grid's cells, within the one buffer that the decoder fills.

use std::fmt;
use std::path::Path;

use image::{ImageDecoder, ImageFormat, ImageReader};

use crate::io::error::Problem;

/// Deflate packs at most this many bytes into one.
const MOST_DEFLATION: u64 = 1032;

/// How far a format may have moved what was drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fidelity {
    Lossless,
    Jpeg,
}

impl Fidelity {
    /// By how much a grey may be off. For JPEG that is halfway from unknown to free.
    pub fn grey_noise(self) -> u8 {
        if self == Self::Jpeg { 24 } else { 6 }
    }

    /// How far the channels of a grey may differ.
    pub fn chroma_noise(self) -> u8 {
        if self == Self::Jpeg { 24 } else { 16 }
    }

    /// Over how many pixels an edge may be blurred: by antialiasing, or across a JPEG block.
    pub fn blur(self) -> u32 {
        if self == Self::Jpeg { 16 } else { 2 }
    }
}

fn damaged(error: image::ImageError) -> String {
    format!("the image is cut short, damaged, or not PGM, PNG, BMP, JPEG, TIFF or GIF ({error})")
}

/// An image whose header has been read.
pub(super) struct Image {
    decoder: Box<dyn ImageDecoder>,
    format: Option<ImageFormat>,
    file_bytes: u64,
}

impl Image {
    pub fn open(path: &Path) -> Result<Self, Problem> {
        let reader = ImageReader::open(path)?.with_guessed_format()?;
        let (format, file_bytes) = (reader.format(), path.metadata()?.len());
        let image = Self { decoder: Box::new(reader.into_decoder().map_err(damaged)?), format, file_bytes };
        if format == Some(ImageFormat::Jpeg) && !is_whole_jpeg(&std::fs::read(path)?) {
            return Err(image.cut_short());
        }
        Ok(image)
    }

    pub fn size(&self) -> (u32, u32) {
        self.decoder.dimensions()
    }

    pub fn fidelity(&self) -> Fidelity {
        if self.format == Some(ImageFormat::Jpeg) { Fidelity::Jpeg } else { Fidelity::Lossless }
    }

    pub fn decode(self) -> Result<Pixels, Problem> {
        self.check_length()?;
        let ((width, height), colour, total) =
            (self.size(), self.decoder.color_type(), self.decoder.total_bytes());
        let mut bytes = bytemuck::try_zeroed_vec::<u8>(total as usize)
            .map_err(|()| format!("there is not enough memory for the image's {total} bytes"))?;
        self.decoder.read_image_boxed(&mut bytes).map_err(damaged)?;
        match colour.bytes_per_pixel() / colour.channel_count() {
            2 => shrink(&mut bytes, |sample| (u16::from_ne_bytes(sample) >> 8) as u8),
            4 => shrink(&mut bytes, |sample| (f32::from_ne_bytes(sample) * 255.0).round() as u8),
            _ => {}
        }
        Ok(Pixels { bytes, channels: colour.channel_count().into(), width, height })
    }

    fn cut_short(&self) -> Problem {
        let (width, height) = self.size();
        format!("the image is cut short: {} bytes cannot hold {width} × {height} pixels", self.file_bytes)
            .into()
    }

    /// Refuses a header that claims more than the file could hold, before memory is set aside for it.
    fn check_length(&self) -> Result<(), Problem> {
        let (width, height) = self.size();
        let bits = u64::from(width) * u64::from(height);
        // A pixel takes at least a bit before it is packed. Fax coding takes a bit for a row.
        let packing = match self.format {
            Some(ImageFormat::Pnm) => 1,
            Some(ImageFormat::Tiff) => u64::from(width).max(MOST_DEFLATION),
            _ => MOST_DEFLATION,
        };
        if bits / 8 / packing > self.file_bytes {
            return Err(self.cut_short());
        }
        Ok(())
    }
}

/// Whether its last scan is followed by the end marker. The decoder would make up what is missing.
fn is_whole_jpeg(file: &[u8]) -> bool {
    const START_OF_SCAN: &[u8] = &[0xff, 0xda];
    const END_OF_IMAGE: &[u8] = &[0xff, 0xd9];
    file.windows(2).rfind(|pair| [START_OF_SCAN, END_OF_IMAGE].contains(pair)) == Some(END_OF_IMAGE)
}

/// A decoded image with a byte for each channel, from its top row.
pub(super) struct Pixels {
    bytes: Vec<u8>,
    channels: usize,
    width: u32,
    height: u32,
}

impl Pixels {
    fn at(&self, column: u32, row: u32) -> Rgba {
        let index = row as usize * self.width as usize + column as usize;
        Rgba::of(&self.bytes[index * self.channels..][..self.channels])
    }

    /// Each pixel after its column and row.
    pub fn all(&self) -> impl Iterator<Item = (u32, u32, Rgba)> {
        (0..self.height)
            .flat_map(move |row| (0..self.width).map(move |column| (column, row, self.at(column, row))))
    }

    /// The pixels within `reach` columns and rows of one.
    pub fn around(&self, column: u32, row: u32, reach: u32) -> impl Iterator<Item = Rgba> {
        let span = move |middle: u32, size: u32| middle.saturating_sub(reach)..size.min(middle + reach + 1);
        span(row, self.height).flat_map(move |y| span(column, self.width).map(move |x| self.at(x, y)))
    }

    /// How many pixels have each grey, in an even sample of a large image.
    pub fn histogram(&self) -> [u32; 256] {
        const SAMPLE: usize = 1 << 20;
        let (pixels, mut counts) = (self.bytes.chunks_exact(self.channels), [0; 256]);
        // Odd, so as not to fall in step with a width that is a power of two.
        let stride = (pixels.len() / SAMPLE) | 1;
        pixels.step_by(stride).for_each(|pixel| counts[usize::from(Rgba::of(pixel).luma())] += 1);
        counts
    }

    pub fn corners(&self) -> impl Iterator<Item = Rgba> {
        [0, self.height - 1]
            .into_iter()
            .flat_map(|row| [0, self.width - 1].map(|column| self.at(column, row)))
    }

    /// Occupancies row by row, from the image's bottom row. `occupancy` gives that of a grey and an alpha.
    pub fn into_cells(self, occupancy: impl Fn(u8, u8) -> u8) -> Vec<i8> {
        let Self { mut bytes, channels, width, .. } = self;
        let table = |alpha| -> [u8; 256] { std::array::from_fn(|grey| occupancy(grey as u8, alpha)) };
        let (opaque, translucent) = (table(u8::MAX), table(0));
        let cell = |pixel: Rgba| {
            (if pixel.alpha == u8::MAX { &opaque } else { &translucent })[usize::from(pixel.luma())]
        };
        match channels {
            1 => bytes.iter_mut().for_each(|grey| *grey = opaque[usize::from(*grey)]),
            2 => shrink::<2>(&mut bytes, |pixel| cell(Rgba::of(&pixel))),
            3 => shrink::<3>(&mut bytes, |pixel| cell(Rgba::of(&pixel))),
            _ => shrink::<4>(&mut bytes, |pixel| cell(Rgba::of(&pixel))),
        }

        let mut rows = bytes.chunks_exact_mut(width as usize);
        while let (Some(top), Some(bottom)) = (rows.next(), rows.next_back()) {
            top.swap_with_slice(bottom);
        }
        bytemuck::cast_vec(bytes)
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

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Rgba {
    rgb: [u8; 3],
    pub alpha: u8,
}

impl Rgba {
    /// From grey or three colours, and then perhaps alpha.
    #[inline]
    fn of(channels: &[u8]) -> Self {
        let rgb = channels.first_chunk().copied().unwrap_or([channels[0]; 3]);
        Self {
            rgb,
            alpha: if channels.len().is_multiple_of(2) { channels[channels.len() - 1] } else { u8::MAX },
        }
    }

    /// The Rec. 601 grey.
    #[inline]
    pub fn luma(self) -> u8 {
        let [red, green, blue] = self.rgb.map(u32::from);
        ((299 * red + 587 * green + 114 * blue + 500) / 1000) as u8
    }

    /// How far it is from any grey.
    pub fn chroma(self) -> u8 {
        let [red, green, blue] = self.rgb;
        red.max(green).max(blue) - red.min(green).min(blue)
    }
}

impl fmt::Display for Rgba {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [red, green, blue] = self.rgb;
        write!(f, "#{red:02x}{green:02x}{blue:02x} (RGB {red}, {green}, {blue}")?;
        if self.alpha < u8::MAX {
            write!(f, ", {}% opaque", u32::from(self.alpha) * 100 / 255)?;
        }
        write!(f, ")")
    }
}
