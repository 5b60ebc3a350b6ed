//! The closures file, which the node keeps and people may write by hand.

mod misnamed;
mod revise;
mod shared;

use std::path::Path;

use chrono::{DateTime, SecondsFormat, Utc};
use serde::{Deserialize, Serialize};

pub use shared::ClosureFile;

use super::error::{FileError, Problem, in_file};
use super::{text, versioned};
use crate::geometry::{Point, wrapped};
use crate::map::{Closure, Closures};

/// Version 2 adds `speed_limit` and `direction`.
const VERSION: u32 = 2;
/// Room for the most closures, each with the most vertices at full precision.
const MAX_MEGABYTES: u64 = 20;

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    version: u32,
    closures: Option<Vec<Entry>>,
}

#[derive(PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a closure with `name` and `polygon`")]
struct Entry {
    name: String,
    polygon: Vec<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cost: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    speed_limit: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    direction: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expires: Option<String>,
}

impl Closures {
    /// Reads a closures file, expired closures included.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        in_file(path, || Self::from_yaml(&text::read(path, MAX_MEGABYTES)?))
    }

    /// Writes the file so that a crash or power cut leaves either the old one or the new one, whole.
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        in_file(path, || Ok(text::write(path, &self.to_yaml()?)?))
    }

    fn from_yaml(text: &str) -> Result<Self, Problem> {
        let mut closures = Self::default();
        for Entry { name, polygon, cost, speed_limit, direction, expires } in
            versioned::parse::<Contents>(text, VERSION)?.closures.unwrap_or_default()
        {
            if closures.list().iter().any(|closure| closure.name == name) {
                return Err(format!("two closures are called {name:?}").into());
            }
            let expires = expires.map(|found| match found.parse::<DateTime<Utc>>() {
                Ok(time) => Ok(time.into()),
                Err(_) => Err(format!("closure {name:?} expires at {found:?}; give a date, time and zone, as in 2030-01-31T18:00:00+01:00")),
            });
            let polygon = polygon.into_iter().map(|[x, y]| Point::new(x, y)).collect();
            let direction = direction.map(|found| {
                text::angle(&found, None).map_err(|problem| {
                    format!("closure {name:?} has direction {found:?}, which is {problem}")
                })
            });
            let direction = direction.transpose()?;
            closures.add(Closure {
                name,
                polygon,
                cost,
                speed_limit,
                direction,
                expires: expires.transpose()?,
            })?;
        }
        Ok(closures)
    }

    fn to_yaml(&self) -> Result<String, Problem> {
        let closures = Some(self.list().iter().map(Entry::of).collect());
        Ok(serde_yaml::to_string(&Contents { version: self.version(), closures })?)
    }

    /// Planners of an earlier release may share the file for as long as they can read all of it.
    fn version(&self) -> u32 {
        let is_new = |closure: &Closure| closure.speed_limit.or(closure.direction).is_some();
        if self.list().iter().any(is_new) { VERSION } else { 1 }
    }
}

impl Entry {
    fn of(closure: &Closure) -> Self {
        Self {
            name: closure.name.clone(),
            polygon: closure.polygon.iter().map(|point| [point.x, point.y]).collect(),
            cost: closure.cost,
            speed_limit: closure.speed_limit,
            direction: closure.direction.map(|yaw| wrapped(yaw).to_string()),
            expires: (closure.expires)
                .map(|time| DateTime::<Utc>::from(time).to_rfc3339_opts(SecondsFormat::AutoSi, true)),
        }
    }
}
