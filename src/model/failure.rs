//! Why there is no plan, in words a person can act on.

use std::fmt;

use serde::Serialize;

use crate::geometry::Point;

/// The outcome of a request, as every output names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs)]
pub enum Status {
    Ok,
    StartOutsideMap,
    GoalOutsideMap,
    StartOccupied,
    GoalOccupied,
    NoPath,
    Timeout,
    Cancelled,
}

/// One of the points that a request names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// Where the robot stands.
    Start,
    /// The via point at this index.
    Via(usize),
    /// Where it should arrive.
    Goal,
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Start => write!(f, "the start"),
            Self::Via(index) => write!(f, "via point {}", index + 1),
            Self::Goal => write!(f, "the goal"),
        }
    }
}

/// Why a request gave no plan. Distances are in metres.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Failure {
    #[error("{end} {at} is outside the map")]
    OutsideMap { end: End, at: Point },
    #[error("{end} has a coordinate or heading that is not a finite number")]
    NotFinite { end: End },
    #[error(
        "the start {at} has {room:.3} m of room and needs {needed:.3} m, and no way out within \
         {reach} m (start.escape_distance) avoids getting closer to an obstacle"
    )]
    StartOccupied { at: Point, room: f64, needed: f64, reach: f64 },
    #[error(
        "{end} {at} has {room:.3} m of room and needs {needed:.3} m, and no point within \
         {tolerance} m (goal.tolerance; 0 for a named place) has enough"
    )]
    GoalOccupied { end: End, at: Point, room: f64, needed: f64, tolerance: f64 },
    #[error("{end} {at} is in or too near unknown space; set map.allow_unknown to true to plan there")]
    InUnknown { end: End, at: Point },
    #[error("{end} {at} is in or too near a keep-out zone or a closure")]
    InZone { end: End, at: Point },
    #[error(
        "no way to {end} {at} is wide enough: the robot needs {width:.3} m \
         (its width, and robot.safety_margin on each side)"
    )]
    NoPath { end: End, at: Point, width: f64 },
    #[error(
        "the only way to {end} {at} leads through unknown space; set map.allow_unknown to true to use it"
    )]
    OnlyThroughUnknown { end: End, at: Point },
    #[error(
        "the roads offer no route that fits, and the way on the grid runs against one-way edge {edge} at {at}"
    )]
    WrongWay { at: Point, edge: u32 },
    #[error("the path near {at} could not be certified: it has {room:.3} m of room and needs {needed:.3} m")]
    Uncertified { at: Point, room: f64, needed: f64 },
    #[error("the bend at {at} is tighter than the {needed} m of robot.min_turning_radius")]
    TooSharp { at: Point, needed: f64 },
    #[error("on the way to {end}, the robot has no room to manoeuvre near {at}{}", limits(*radius, *can_reverse))]
    NoRoomToSteer { end: End, at: Point, radius: f64, can_reverse: bool },
    #[error("the path would need over {limit} waypoints; raise path.spacing")]
    TooManyWaypoints { limit: usize },
    #[error("the search outgrew its limit of {limit} nodes; search.algorithm jps needs fewest")]
    SearchTooLarge { limit: usize },
    #[error("no plan was found within {limit} s (search.time_limit)")]
    Timeout { limit: f64 },
    #[error("the request was cancelled")]
    Cancelled,
    #[error("the planner has a bug, and could not prepare the map: {cause}")]
    Unprepared { cause: String },
}

fn limits(radius: f64, can_reverse: bool) -> String {
    let turning = (radius > 0.0).then(|| format!("; robot.min_turning_radius is {radius} m"));
    turning.unwrap_or_default() + if can_reverse { "" } else { "; robot.allow_reverse would let it back up" }
}

impl Failure {
    /// The fixed name that outputs give this failure. A via point counts as a goal.
    pub fn status(&self) -> Status {
        match self {
            Self::OutsideMap { end: End::Start, .. } | Self::NotFinite { end: End::Start } => {
                Status::StartOutsideMap
            }
            Self::OutsideMap { .. } | Self::NotFinite { .. } => Status::GoalOutsideMap,
            Self::StartOccupied { .. } | Self::InUnknown { end: End::Start, .. } => Status::StartOccupied,
            Self::GoalOccupied { .. } | Self::InUnknown { .. } | Self::InZone { .. } => Status::GoalOccupied,
            Self::NoPath { .. }
            | Self::OnlyThroughUnknown { .. }
            | Self::WrongWay { .. }
            | Self::Uncertified { .. }
            | Self::TooSharp { .. }
            | Self::NoRoomToSteer { .. }
            | Self::Unprepared { .. }
            | Self::TooManyWaypoints { .. } => Status::NoPath,
            Self::Timeout { .. } | Self::SearchTooLarge { .. } => Status::Timeout,
            Self::Cancelled => Status::Cancelled,
        }
    }
}
