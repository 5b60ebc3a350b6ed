//! Named poses, and the file that lists them.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use crate::geometry::Point;
use crate::io::text::AngleProblem;
use crate::io::{FormatProblem, text, versioned};
use crate::model::Pose;

const VERSION: u32 = 1;
const MAX_PLACES: usize = 1000;
const MAX_MEGABYTES: u64 = 1;

/// A named pose, such as a dock, a lift or a charger.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// In any script.
    pub name: String,
    /// Where the robot stands there.
    pub pose: Pose,
}

/// Places with distinct names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Places {
    list: Vec<Place>,
    by_name: HashMap<String, usize>,
}

/// What can be wrong with a list of places.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum PlacesProblem {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Format(#[from] FormatProblem),
    #[error("the name of place number {0} must be 1 to 100 characters on one line")]
    Name(usize),
    #[error("the name {0:?} would be taken for coordinates")]
    LikeCoordinates(String),
    #[error("two places are called {0:?}")]
    Duplicate(String),
    #[error("place {name:?} has {key} {found:?}, which is not a finite number such as 1.5")]
    Number { name: String, key: &'static str, found: String },
    #[error(
        "place {name:?} has yaw {found}, which is more than a full turn in radians; for degrees write {found}deg"
    )]
    Yaw { name: String, found: String },
    #[error("there can be at most {MAX_PLACES} places")]
    TooMany,
}

/// A name that no place has.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("no place is called {name:?}; {}", match nearest {
    Some(nearest) => format!("the most similar name is {nearest:?}"),
    None => "map.places_file lists none".into(),
})]
pub struct UnknownPlace {
    name: String,
    nearest: Option<String>,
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
    /// Checks the names of `places`.
    pub fn new(places: Vec<Place>) -> Result<Self, PlacesProblem> {
        if places.len() > MAX_PLACES {
            return Err(PlacesProblem::TooMany);
        }
        let mut by_name = HashMap::new();
        for (index, Place { name, .. }) in places.iter().enumerate() {
            if !text::is_name(name) {
                return Err(PlacesProblem::Name(index + 1));
            } else if Self::is_like_coordinates(name) {
                return Err(PlacesProblem::LikeCoordinates(name.clone()));
            } else if by_name.insert(normal(name), index).is_some() {
                return Err(PlacesProblem::Duplicate(name.clone()));
            }
        }
        Ok(Self { list: places, by_name })
    }

    /// Reads a places file.
    pub fn load(path: &Path) -> Result<Self, PlacesProblem> {
        let text = text::read(path, MAX_MEGABYTES)?;
        let entries = versioned::parse::<Contents>(&text, VERSION)?.places.unwrap_or_default();
        Self::new(entries.into_iter().map(Entry::place).collect::<Result<_, _>>()?)
    }

    /// Whether `text` begins with a number and a comma, as `X,Y` does and no name may.
    pub fn is_like_coordinates(text: &str) -> bool {
        text.split_once(',').is_some_and(|(first, _)| first.trim().replace('−', "-").parse::<f64>().is_ok())
    }

    /// The place with this name, however its accents and spaces are encoded.
    pub fn get(&self, name: &str) -> Option<&Place> {
        self.by_name.get(&normal(name)).map(|&index| &self.list[index])
    }

    /// The same, with a hint when there is none.
    pub fn named(&self, name: &str) -> Result<&Place, UnknownPlace> {
        self.get(name).ok_or_else(|| {
            let name: String = name.chars().take(101).collect();
            let unlikeness =
                |place: &&Place| strsim::osa_distance(&place.name.to_lowercase(), &name.to_lowercase());
            UnknownPlace {
                nearest: self.list.iter().min_by_key(unlikeness).map(|place| place.name.clone()),
                name,
            }
        })
    }

    /// The first place that stands on `point`.
    pub fn at(&self, point: Point) -> Option<&Place> {
        self.list.iter().find(|place| place.pose.position.distance(point) < 1e-6)
    }

    /// Every place, in the file's order.
    pub fn list(&self) -> &[Place] {
        &self.list
    }
}

fn normal(name: &str) -> String {
    name.trim().nfkc().collect()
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
