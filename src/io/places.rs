//! The places file.

use std::io;
use std::path::Path;

use serde::Deserialize;

use super::text::{self, AngleProblem};
use super::versioned::{self, FormatProblem};
use crate::geometry::Point;
use crate::model::Pose;
use crate::route::roads::{Place, Places, PlacesError};

const VERSION: u32 = 1;
const MAX_MEGABYTES: u64 = 1;

/// What can be wrong with a places file.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum PlacesProblem {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Format(#[from] FormatProblem),
    #[error(transparent)]
    Places(#[from] PlacesError),
    #[error("place {name:?} has {key} {found:?}, which is not a finite number such as 1.5")]
    Number { name: String, key: &'static str, found: String },
    #[error(
        "place {name:?} has yaw {found}, which is more than a full turn in radians; for degrees write {found}deg"
    )]
    Yaw { name: String, found: String },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    #[serde(rename = "version")]
    _version: u32,
    places: Option<Vec<Entry>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a place with `name`, `x` and `y`")]
struct Entry {
    name: String,
    x: String,
    y: String,
    yaw: Option<String>,
}

impl Places {
    /// Reads a places file.
    pub fn load(path: &Path) -> Result<Self, PlacesProblem> {
        let text = text::read(path, MAX_MEGABYTES)?;
        let entries = versioned::parse::<Contents>(&text, VERSION)?.places.unwrap_or_default();
        Ok(Self::new(entries.into_iter().map(Entry::place).collect::<Result<_, _>>()?)?)
    }
}

impl Entry {
    fn place(self) -> Result<Place, PlacesProblem> {
        let name = self.name.trim().to_owned();
        let not_a_number =
            |key, found: &str| PlacesProblem::Number { name: name.clone(), key, found: found.into() };
        let read = |key, found: &str| text::number(found).ok_or_else(|| not_a_number(key, found));
        let position = Point::new(read("x", &self.x)?, read("y", &self.y)?);
        let yaw = self.yaw.map(|found| {
            text::angle(&found, None).map_err(|problem| match problem {
                AngleProblem::NotANumber => not_a_number("yaw", &found),
                AngleProblem::LikeDegrees(_) => PlacesProblem::Yaw { name: name.clone(), found },
            })
        });
        let pose = Pose { position, yaw: yaw.transpose()? };
        Ok(Place { name, pose })
    }
}
