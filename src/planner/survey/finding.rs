//! What a survey reports.

use serde::Serialize;

use crate::geometry::Point;
use crate::model::Failure;
use crate::route::roads::Place;

/// Something to look at before the robot arrives.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// What sort of thing.
    pub kind: Kind,
    /// Where.
    #[serde(flatten)]
    pub at: Point,
    /// The place that it is about, if it is about one.
    pub place: Option<String>,
    /// The kind of what is in the way, if anything is.
    pub blocked_by: Option<&'static str>,
    /// Of a gap, in metres.
    pub width: Option<f64>,
    /// All that in words.
    pub message: String,
}

/// The sorts of finding, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// A mask or closure lies wholly off the map.
    OffMap,
    /// The robot does not fit at a place.
    CannotStand,
    /// It cannot get to a place.
    CannotReach,
    /// It cannot get away from one.
    CannotLeave,
    /// It can get into some one-way lanes, and not out again.
    OneWayTrap,
    /// A few stray cells narrow or shut a way.
    Speck,
    /// Unknown cells do.
    Unknown,
    /// A door is too narrow.
    DoorTooTight,
    /// Floor cannot be reached.
    CutOff,
    /// A door has little to spare.
    DoorNearlyTooTight,
}

impl Finding {
    pub(super) fn new(kind: Kind, at: Point, message: String) -> Self {
        Self { kind, at, place: None, blocked_by: None, width: None, message }
    }

    pub(super) fn of_place(kind: Kind, place: &Place, what: String, failure: &Failure) -> Self {
        let blockage = failure.blockage();
        Self {
            place: Some(place.name.clone()),
            blocked_by: blockage.as_ref().map(|it| it.by.kind()),
            width: blockage.as_ref().and_then(|it| Some(it.pinch?.width)),
            ..Self::new(kind, blockage.map_or(place.pose.position, |it| it.at), format!("{what}: {failure}"))
        }
    }
}
