//! map_server's YAML file: where the image lies in the world, and what its greys mean.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde_yaml::Value as Yaml;

use super::pixels::{Fidelity, Pixels};
use crate::config::Value;
use crate::geometry::Point;
use crate::io::error::Problem;
use crate::io::text;
use crate::map::OccupancyGrid;

const MAX_MEGABYTES: u64 = 1;
/// Map savers write this grey for unknown, often beside a threshold that would read it back as free.
const SAVED_UNKNOWN: u8 = 205;
/// A lighter grey is unknown that has drifted if it has this share of the pixels near that grey.
const DRIFTED_SHARE: f64 = 0.05;

pub(super) struct Description {
    pub image: PathBuf,
    pub resolution: f64,
    pub origin: Point,
    pub yaw: f64,
    pub shading: Shading,
}

/// How a pixel becomes an occupancy.
pub(super) struct Shading {
    mode: Mode,
    negate: bool,
    free: f64,
    occupied: f64,
    /// The greys that stand for unknown space in this image.
    unexplored: RangeInclusive<u8>,
}

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(ascii_case_insensitive)]
enum Mode {
    Trinary,
    Scale,
    Raw,
}

impl Description {
    pub fn read(path: &Path) -> Result<Self, Problem> {
        if image::ImageFormat::from_path(path).is_ok() {
            return Err("this is an image; give the map's YAML file, which names it".into());
        }
        let text = text::read(path, MAX_MEGABYTES)?;
        let yaml: Yaml = serde_yaml::from_str(&text).map_err(|error| text::explain(&text, error))?;
        let image =
            field(&yaml, "image", "a file name", |name| name.as_str().filter(|name| !name.is_empty()))?;
        let resolution = field(&yaml, "resolution", "a number", number)?;
        let [x, y, yaw] = field(&yaml, "origin", "three numbers, [x, y, yaw]", |list| {
            list.as_sequence()?.iter().map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
        })?;
        let image = path.parent().unwrap_or(path).join(image);
        Ok(Self { image, resolution, origin: Point::new(x, y), yaw, shading: Shading::read(&yaml)? })
    }
}

impl Shading {
    fn read(yaml: &Yaml) -> Result<Self, Problem> {
        let mode = match yaml.get("mode") {
            Some(_) => {
                field(yaml, "mode", "trinary, scale or raw", |mode| mode.as_str()?.trim().parse().ok())?
            }
            None => Mode::Trinary,
        };
        let threshold = |key| {
            field(yaml, key, "a number from 0 to 1", |value| {
                number(value).filter(|share| mode == Mode::Raw || (0.0..=1.0).contains(share))
            })
        };
        let (free, occupied) = (threshold("free_thresh")?, threshold("occupied_thresh")?);
        if mode != Mode::Raw && free > occupied {
            return Err(format!("free_thresh ({free}) is above occupied_thresh ({occupied})").into());
        }
        Ok(Self {
            mode,
            negate: field(yaml, "negate", "0, 1, true or false", flag)?,
            free,
            occupied,
            unexplored: SAVED_UNKNOWN..=SAVED_UNKNOWN,
        })
    }

    /// Allows for a colour profile or compression having moved the grey of unknown space.
    ///
    /// A probabilistic map has a few lighter greys in its free space, and those stay free.
    pub fn allow_for_drift(&mut self, pixels: &Pixels, fidelity: Fidelity) {
        let (darkest, lightest) =
            (SAVED_UNKNOWN - fidelity.grey_noise(), SAVED_UNKNOWN + fidelity.grey_noise());
        let histogram = pixels.histogram();
        let count = |grey: u8| f64::from(histogram[usize::from(grey)]);
        let least = DRIFTED_SHARE * (darkest..=lightest).map(count).sum::<f64>();
        let has_drifted_to = |&grey: &u8| fidelity == Fidelity::Jpeg || count(grey) > least;
        self.unexplored = darkest..=(SAVED_UNKNOWN..=lightest).rfind(has_drifted_to).unwrap_or(SAVED_UNKNOWN);
    }

    pub fn is_unexplored(&self, grey: u8) -> bool {
        self.unexplored.contains(&grey)
    }

    /// The occupancy of a pixel.
    pub fn cell(&self, grey: u8, alpha: u8) -> i8 {
        let share = f64::from(if self.negate { grey } else { 255 - grey }) / 255.0;
        match self.mode {
            Mode::Raw if grey <= 100 => grey as i8,
            Mode::Raw => OccupancyGrid::UNKNOWN,
            _ if alpha < u8::MAX => OccupancyGrid::UNKNOWN,
            Mode::Trinary if grey == SAVED_UNKNOWN && !self.negate => OccupancyGrid::UNKNOWN,
            _ if share >= self.occupied => OccupancyGrid::OCCUPIED,
            Mode::Trinary if self.is_unexplored(grey) && !self.negate => OccupancyGrid::UNKNOWN,
            _ if share <= self.free => OccupancyGrid::FREE,
            Mode::Trinary => OccupancyGrid::UNKNOWN,
            Mode::Scale => (100.0 * (share - self.free) / (self.occupied - self.free)).round() as i8,
        }
    }

    pub fn is_trinary(&self) -> bool {
        self.mode == Mode::Trinary
    }

    pub fn is_raw(&self) -> bool {
        self.mode == Mode::Raw
    }

    /// What marks a zone in a mask.
    pub fn paint(&self) -> &'static str {
        match (self.mode, self.negate) {
            (Mode::Raw, _) => "a grey from 1 to 100",
            (Mode::Trinary, false) => "opaque black (greys need mode: scale)",
            (Mode::Trinary, true) => "opaque white (greys need mode: scale)",
            (Mode::Scale, false) => "opaque black, or a dark grey",
            (Mode::Scale, true) => "opaque white, or a light grey",
        }
    }
}

fn field<'a, T>(
    yaml: &'a Yaml,
    key: &'static str,
    allowed: &'static str,
    read: impl Fn(&'a Yaml) -> Option<T>,
) -> Result<T, Problem> {
    let value = yaml.get(key).ok_or_else(|| format!("{key} is missing; it must be {allowed}"))?;
    read(value).ok_or_else(|| {
        let found = serde_yaml::to_string(value).unwrap_or_default().trim().replace('\n', " ");
        format!("{key} must be {allowed}, not {found}").into()
    })
}

/// map_server takes a number in quotes too.
fn number(value: &Yaml) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}

fn flag(value: &Yaml) -> Option<bool> {
    let whole = number(value).filter(|number| number.fract() == 0.0);
    value
        .as_bool()
        .or(whole.map(|number| number != 0.0))
        .or_else(|| Value::Text(value.as_str()?.into()).as_bool())
}
