//! The places file.

use std::path::Path;

use serde::Deserialize;

use super::error::{FileError, in_file};
use super::text::{self, AngleProblem};
use super::versioned;
use crate::geometry::Point;
use crate::model::{Approach, Gear, Pose};
use crate::route::roads::{Place, Places};

/// Version 2 adds `approach`.
const VERSION: u32 = 2;
const MAX_MEGABYTES: u64 = 1;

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
    approach: Option<ApproachEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an approach such as {length: 1.0, direction: forwards}")]
struct ApproachEntry {
    length: String,
    direction: Option<String>,
    speed: Option<String>,
    margin: Option<String>,
}

impl Places {
    /// Reads a places file.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        in_file(path, || {
            let contents: Contents = versioned::parse(&text::read(path, MAX_MEGABYTES)?, VERSION)?;
            let places = contents.places.into_iter().flatten().map(Entry::place);
            Ok(Self::new(places.collect::<Result<_, _>>()?)?)
        })
    }
}

impl Entry {
    fn place(self) -> Result<Place, String> {
        let name = self.name.trim().to_owned();
        let not_a_number = |key, found: &str| {
            format!("place {name:?} has {key} {found:?}, which is not a finite number such as 1.5")
        };
        let read = |key, found: &str| text::number(found).ok_or_else(|| not_a_number(key, found));
        let position = Point::new(read("x", &self.x)?, read("y", &self.y)?);
        let yaw = self.yaw.map(|found| {
            text::angle(&found, None).map_err(|problem| match problem {
                AngleProblem::NotANumber => not_a_number("yaw", &found),
                AngleProblem::LikeDegrees(_) => format!(
                    "place {name:?} has yaw {found}, which is more than a full turn in radians; \
                     for degrees write {found}deg"
                ),
            })
        });
        let pose = Pose { position, yaw: yaw.transpose()? };
        let approach = self.approach.map(|ApproachEntry { length, direction, speed, margin }| {
            let gear = match direction.map(|word| word.trim().to_lowercase()).as_deref() {
                None | Some("forwards" | "forward") => Gear::Forward,
                Some("backwards" | "backward" | "reverse") => Gear::Reverse,
                Some(other) => {
                    return Err(format!(
                        "place {name:?} has direction {other:?}; write forwards or backwards"
                    ));
                }
            };
            Ok(Approach {
                length: read("length", &length)?,
                gear,
                speed: speed.map(|found| read("speed", &found)).transpose()?,
                margin: margin.map(|found| read("margin", &found)).transpose()?,
            })
        });
        Ok(Place { approach: approach.transpose()?, name, pose })
    }
}
