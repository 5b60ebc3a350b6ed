//! Named poses.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use crate::geometry::Point;
use crate::model::{Approach, Dock, Pose, is_name};

const MAX_PLACES: usize = 1000;

/// A named pose, such as a dock, a lift or a charger.
#[derive(Clone, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
pub struct Place {
    /// In any script.
    pub name: String,
    /// Where the robot stands there.
    pub pose: Pose,
    /// The straight by which it is entered and left. It needs a heading.
    pub approach: Option<Approach>,
}

impl Place {
    fn flaw_of_approach(&self) -> Option<String> {
        let Approach { length, speed, margin, .. } = self.approach?;
        if self.pose.yaw.is_none() {
            return Some("needs the place's yaw".into());
        }
        let figures = [
            ("length", Some(length), 0.05..=20.0, "m"),
            ("speed", speed, 0.001..=50.0, "m/s"),
            ("margin", margin, 0.0..=10.0, "m"),
        ];
        figures.into_iter().find_map(|(name, figure, range, unit)| {
            let found = figure.filter(|figure| !range.contains(figure))?;
            Some(format!("must have a {name} of {} to {} {unit}, not {found}", range.start(), range.end()))
        })
    }

    pub(crate) fn dock(&self) -> Option<Dock> {
        let Self { name, pose, approach } = self;
        Some(Dock { name: name.clone(), position: pose.position, yaw: pose.yaw?, approach: (*approach)? })
    }
}

/// Places with distinct names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Places {
    list: Vec<Place>,
    by_name: HashMap<String, usize>,
}

/// What can be wrong with a list of places.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PlacesError {
    /// The name at this place in the list, from 1, is not fit to show.
    #[error("the name of place number {0} must be 1 to 100 characters on one line")]
    Name(usize),
    /// This name begins as `X,Y` does.
    #[error("the name {0:?} would be taken for coordinates")]
    LikeCoordinates(String),
    /// This name is used twice.
    #[error("two places are called {0:?}")]
    Duplicate(String),
    /// The approach of the place with this name has this flaw.
    #[error("the approach of {0:?} {1}")]
    Approach(String, String),
    /// The list is too long.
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

impl Places {
    /// Checks the names of `places`.
    pub fn new(places: Vec<Place>) -> Result<Self, PlacesError> {
        if places.len() > MAX_PLACES {
            return Err(PlacesError::TooMany);
        }
        let mut by_name = HashMap::new();
        for (index, place @ Place { name, .. }) in places.iter().enumerate() {
            if !is_name(name) {
                return Err(PlacesError::Name(index + 1));
            } else if Self::is_like_coordinates(name) {
                return Err(PlacesError::LikeCoordinates(name.clone()));
            } else if by_name.insert(normal(name), index).is_some() {
                return Err(PlacesError::Duplicate(name.clone()));
            } else if let Some(flaw) = place.flaw_of_approach() {
                return Err(PlacesError::Approach(name.clone(), flaw));
            }
        }
        Ok(Self { list: places, by_name })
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
