//! Named polygons that are shut, costly, slow or one-way, for good or for a while.

use std::ops::RangeInclusive;
use std::time::{Duration, SystemTime};

use crate::geometry::{Point, polygon};
use crate::model::is_name;

const MAX_CLOSURES: usize = 1000;
const VERTICES: RangeInclusive<usize> = 3..=256;
const MAX_COORDINATE: f64 = 1e8;
const COSTS: RangeInclusive<f64> = 1.0..=99.0;
const SPEEDS: RangeInclusive<f64> = 0.001..=50.0;
/// From 1970 to the end of 9999, the last year that RFC 3339 can write.
const LAST_EXPIRY: Duration = Duration::from_secs(253_402_300_799);

/// An area with a rule. One with no cost, speed limit or direction is shut.
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize, serde::Serialize)]
pub struct Closure {
    /// What people call it.
    pub name: String,
    /// Its corners in the map frame, in order either way round.
    pub polygon: Vec<Point>,
    /// From 1 to 99, as in a keep-out mask.
    pub cost: Option<f64>,
    /// In m/s, while any of the robot is in it.
    pub speed_limit: Option<f64>,
    /// In radians. No path in it travels against this heading; one may cross it.
    pub direction: Option<f64>,
    /// When it ends by itself, by the wall clock.
    pub expires: Option<SystemTime>,
}

/// Why a closure was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum ClosureError {
    #[error("a closure's name must be 1 to 100 characters on one line")]
    Name,
    #[error("closure {name:?} has {found} vertices, but must have 3 to {}", VERTICES.end())]
    Vertices { name: String, found: usize },
    #[error(
        "closure {name:?} has the vertex [{x:?}, {y:?}], which must be within {MAX_COORDINATE:e} m of zero"
    )]
    Coordinate { name: String, x: f64, y: f64 },
    #[error("closure {name:?} has edges that cross; list its vertices in order around the outline")]
    Crossed { name: String },
    #[error("closure {name:?} has cost {cost:?}, which must be from 1 to 99; give none to shut the area")]
    Cost { name: String, cost: f64 },
    #[error("closure {name:?} has speed_limit {speed:?}, which must be from 0.001 to 50 m/s")]
    Speed { name: String, speed: f64 },
    #[error("closure {name:?} has a direction that is not a finite number")]
    Direction { name: String },
    #[error("closure {name:?} must expire between the years 1970 and 9999")]
    Expiry { name: String },
    #[error("there can be at most {MAX_CLOSURES} closures")]
    TooMany,
}

impl Closure {
    /// Whether no path may enter it.
    pub fn is_shut(&self) -> bool {
        self.cost.or(self.speed_limit).or(self.direction).is_none()
    }

    fn validate(&self) -> Result<(), ClosureError> {
        let name = self.name.clone();
        let in_range = |point: &Point| point.x.abs() <= MAX_COORDINATE && point.y.abs() <= MAX_COORDINATE;
        let writable = |time: SystemTime| {
            time.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|since| since <= LAST_EXPIRY)
        };
        if !is_name(&name) {
            Err(ClosureError::Name)
        } else if !VERTICES.contains(&self.polygon.len()) {
            Err(ClosureError::Vertices { name, found: self.polygon.len() })
        } else if let Some(point) = self.polygon.iter().find(|point| !in_range(point)) {
            Err(ClosureError::Coordinate { name, x: point.x, y: point.y })
        } else if polygon::crosses_itself(&self.polygon) {
            // A rectangle's corners in the wrong order make a bow tie, which would leave half of it open.
            Err(ClosureError::Crossed { name })
        } else if let Some(cost) = self.cost.filter(|cost| !COSTS.contains(cost)) {
            Err(ClosureError::Cost { name, cost })
        } else if let Some(speed) = self.speed_limit.filter(|speed| !SPEEDS.contains(speed)) {
            Err(ClosureError::Speed { name, speed })
        } else if !self.direction.is_none_or(f64::is_finite) {
            Err(ClosureError::Direction { name })
        } else if !self.expires.is_none_or(writable) {
            Err(ClosureError::Expiry { name })
        } else {
            Ok(())
        }
    }
}

/// Valid closures with distinct names, in the order they were added.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Closures(Vec<Closure>);

impl Closures {
    /// Adds `closure`, or replaces the one with its name. On error nothing changes.
    pub fn add(&mut self, closure: Closure) -> Result<(), ClosureError> {
        closure.validate()?;
        match self.position(&closure.name) {
            Some(index) => self.0[index] = closure,
            None if self.0.len() < MAX_CLOSURES => self.0.push(closure),
            None => return Err(ClosureError::TooMany),
        }
        Ok(())
    }

    /// Takes out the closure called `name`, if there is one.
    pub fn remove(&mut self, name: &str) -> Option<Closure> {
        self.position(name).map(|index| self.0.remove(index))
    }

    /// Every closure.
    pub fn list(&self) -> &[Closure] {
        &self.0
    }

    /// Takes out the closures that have expired by `now`.
    pub fn drop_expired(&mut self, now: SystemTime) -> Vec<Closure> {
        self.0.extract_if(.., |closure| closure.expires.is_some_and(|end| end <= now)).collect()
    }

    /// When the next closure expires.
    pub fn next_expiry(&self) -> Option<SystemTime> {
        self.0.iter().filter_map(|closure| closure.expires).min()
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|closure| closure.name == name)
    }
}
