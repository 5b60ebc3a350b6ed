//! Why there is no plan, in words a person can act on.

use std::fmt;

use serde::Serialize;

use super::blockage::{Blockage, Blocker, Cause};
use crate::geometry::Point;

/// The outcome of a request, as every output names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// There is a plan.
    Ok,
    /// The start is not on the map.
    StartOutsideMap,
    /// The goal or a via point is not on the map.
    GoalOutsideMap,
    /// The robot stands too near an obstacle, with no way out.
    StartOccupied,
    /// The robot does not fit at the goal or a via point.
    GoalOccupied,
    /// No safe way was found.
    NoPath,
    /// The time limit passed.
    Timeout,
    /// The caller gave up.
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

/// What gives a place its direction of travel.
#[derive(Clone, Debug, PartialEq)]
pub enum OneWayRule {
    /// The edge of the route graph with this id.
    Lane(u32),
    /// The zone with this name.
    Zone(String),
}

impl fmt::Display for OneWayRule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Lane(edge) => write!(f, "one-way edge {edge}"),
            Self::Zone(name) => write!(f, "the zone {name:?}"),
        }
    }
}

/// Why a request gave no plan. Distances are in metres.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// An end is not on the map.
    #[error("{end} {at} is outside the map")]
    OutsideMap {
        /// Which end.
        end: End,
        /// Where.
        at: Point,
    },
    /// An end has NaN or an infinity in it.
    #[error("{end} has a coordinate or heading that is not a finite number")]
    NotFinite {
        /// Which end.
        end: End,
    },
    /// The start has too little clearance, and no way out.
    #[error(
        "the start {at} has {clearance:.3} m of room and needs {needed:.3} m{}, and no way out within \
         {reach} m (start.escape_distance) avoids getting closer{cause}",
        cause.because()
    )]
    StartOccupied {
        /// Where.
        at: Point,
        /// Its clearance, in metres.
        clearance: f64,
        /// The metres that the robot needs.
        needed: f64,
        /// The longest way out allowed, in metres.
        reach: f64,
        /// What is in the way.
        cause: Cause,
    },
    /// The goal or a via point has too little clearance, and cannot be moved.
    #[error(
        "{end} {at} has {clearance:.3} m of room and needs {needed:.3} m{}, and {}{cause}",
        cause.because(),
        no_room(*tolerance, *has_room_beyond_wall)
    )]
    GoalOccupied {
        /// Which end.
        end: End,
        /// Where.
        at: Point,
        /// Its clearance, in metres.
        clearance: f64,
        /// The metres that the robot needs.
        needed: f64,
        /// How many metres it might have moved.
        tolerance: f64,
        /// Whether a point within those has room, but is across an obstacle.
        has_room_beyond_wall: bool,
        /// What is in the way.
        cause: Cause,
    },
    /// The robot does not fit on a dock's straight, or at its entry.
    #[error(
        "the approach of {dock:?} has {clearance:.3} m of room at {at} and needs {needed:.3} m{}{}",
        cause.because_unless(&Blocker::Wall),
        if *is_entry { "; robot.safety_margin applies where it begins" } else { "" }
    )]
    ApproachOccupied {
        /// The place's name.
        dock: String,
        /// Where.
        at: Point,
        /// Its clearance, in metres.
        clearance: f64,
        /// The metres that the robot needs.
        needed: f64,
        /// Whether that is where the straight begins.
        is_entry: bool,
        /// What is in the way.
        cause: Cause,
    },
    /// A dock is entered backwards, which this robot cannot do.
    #[error(
        "{dock:?} is entered backwards, which needs robot.allow_reverse, and a footprint or a turning radius"
    )]
    CannotBackIn {
        /// The place's name.
        dock: String,
    },
    /// Every way is too narrow. This is proved, where [`CannotManoeuvre`](Self::CannotManoeuvre) is not.
    #[error(
        "{end} {at} cannot be reached: {}{cause}",
        cause.0.as_ref().map_or_else(|| format!("no way is {width:.3} m wide"), |it| it.cutting_off(*width))
    )]
    NoPath {
        /// Which end.
        end: End,
        /// Where.
        at: Point,
        /// The width that the robot needs, in metres.
        width: f64,
        /// A point of the floor that the robot is on, and one of the floor that it cannot get to.
        between: [Point; 2],
        /// What is in the way.
        cause: Cause,
    },
    /// Every way breaks a one-way rule.
    #[error("no way keeps to the one-way rules: the shortest runs against {rule} at {at}")]
    WrongWay {
        /// Where.
        at: Point,
        /// Which.
        rule: OneWayRule,
    },
    /// The lanes of a user's network do not lead there.
    #[error(
        "the lanes of the route graph offer no route from {from} to {to}{}{cause}",
        cause.because_unless(&Blocker::Lane)
    )]
    NoLaneRoute {
        /// Where the leg begins.
        from: Point,
        /// Where it ends.
        to: Point,
        /// What is in the way.
        cause: Cause,
    },
    /// The robot cannot keep to the lanes of a user's network.
    #[error("near {at} the robot would have to stray over {limit} m from its lane (roadmap.lane_distance)")]
    OffLane {
        /// Where.
        at: Point,
        /// The limit.
        limit: f64,
    },
    /// One leg of a tour has no plan.
    #[error("on the way to stop {number}{}: {cause}", name.as_ref().map(|name| format!(", {name:?}")).unwrap_or_default())]
    OnTour {
        /// Which stop, from 1.
        number: usize,
        /// Its name, if it has one.
        name: Option<String>,
        /// Why.
        cause: Box<Self>,
    },
    /// The certifier refused the path, which comes too near an obstacle.
    #[error(
        "the path near {at} could not be certified: it has {clearance:.3} m of room and needs {needed:.3} m"
    )]
    Uncertified {
        /// Where.
        at: Point,
        /// Its clearance, in metres.
        clearance: f64,
        /// The metres that the robot needs.
        needed: f64,
    },
    /// The certifier refused the path, which bends too tightly.
    #[error("the bend at {at} is tighter than the {needed} m of robot.min_turning_radius")]
    TooSharp {
        /// Where.
        at: Point,
        /// The metres that the robot needs.
        needed: f64,
    },
    /// A way is wide enough, but the finest search for a manoeuvre along any has been exhausted.
    #[error(
        "on the way to {end}, the robot has no room to manoeuvre near {at}{}: the way is wide enough, but the \
         finest search, in steps down to {step:.3} m, was exhausted{}{cause}",
        cause.because_unless(&Blocker::Wall),
        if *radius > 0.0 { format!("; robot.min_turning_radius is {radius} m") } else { String::new() }
    )]
    CannotManoeuvre {
        /// Which end.
        end: End,
        /// Where.
        at: Point,
        /// The shortest move that was tried, in metres.
        step: f64,
        /// The robot's turning radius, in metres.
        radius: f64,
        /// What is in the way.
        cause: Cause,
    },
    /// The path is too long for its spacing.
    #[error("the path would need over {limit} waypoints; raise path.spacing")]
    TooManyWaypoints {
        /// The limit.
        limit: usize,
    },
    /// A route finder that leaves the grid has given up, though the grid has a way.
    #[error("this search.algorithm gave up on the way to {to}, which is very tight; jps searches it in full")]
    NotFound {
        /// The end of the leg.
        to: Point,
    },
    /// The search would need too much memory.
    #[error("the search outgrew its limit of {limit} nodes; search.algorithm jps needs fewest")]
    SearchTooLarge {
        /// The limit.
        limit: usize,
    },
    /// The only other way is a detour that takes longer than a wait is likely to.
    #[error("waiting for someone at {at} to move on, since the detour takes {extra:.0} s longer")]
    Waiting {
        /// Where they stand.
        at: Point,
        /// In seconds.
        extra: f64,
    },
    /// The robot has had plans, and has got nowhere.
    #[error("the robot has only stood or gone to and fro near {at} for {limit} s (replan.progress_timeout)")]
    NoProgress {
        /// Where it is.
        at: Point,
        /// The limit.
        limit: f64,
    },
    /// The time limit passed.
    #[error("no plan was found within {limit} s (search.time_limit)")]
    Timeout {
        /// The limit.
        limit: f64,
    },
    /// The request's [`Cancel`](crate::Cancel) was set.
    #[error("the request was cancelled")]
    Cancelled,
    /// The map may be half changed after a panic.
    #[error("the planner has a bug, and could not prepare the map: {cause}")]
    Unprepared {
        /// What the panic said.
        cause: String,
    },
}

fn no_room(tolerance: f64, has_room_beyond_wall: bool) -> String {
    match tolerance {
        0.0 => "it may not be moved, being a named place or having a goal.tolerance of 0".into(),
        _ if has_room_beyond_wall => "the nearest room is beyond a wall".into(),
        _ => format!("no point within {tolerance} m (goal.tolerance) has enough"),
    }
}

impl Failure {
    /// What is in the way, and where, if anything is.
    pub fn blockage(&self) -> Option<Blockage> {
        match self {
            Self::StartOccupied { cause, .. }
            | Self::GoalOccupied { cause, .. }
            | Self::ApproachOccupied { cause, .. }
            | Self::NoPath { cause, .. }
            | Self::NoLaneRoute { cause, .. }
            | Self::CannotManoeuvre { cause, .. } => cause.0.as_deref().cloned(),
            Self::WrongWay { at, rule: OneWayRule::Zone(name) } => {
                Some(Blockage::new(Blocker::Closure(name.clone()), *at))
            }
            Self::WrongWay { at, .. } | Self::OffLane { at, .. } => Some(Blockage::new(Blocker::Lane, *at)),
            Self::Waiting { at, .. } => Some(Blockage::new(Blocker::Obstacle, *at)),
            Self::OnTour { cause, .. } => cause.blockage(),
            _ => None,
        }
    }

    /// The fixed name that outputs give this failure. A via point counts as a goal.
    pub fn status(&self) -> Status {
        match self {
            Self::OutsideMap { end: End::Start, .. } | Self::NotFinite { end: End::Start } => {
                Status::StartOutsideMap
            }
            Self::OutsideMap { .. } | Self::NotFinite { .. } => Status::GoalOutsideMap,
            Self::StartOccupied { .. } => Status::StartOccupied,
            Self::GoalOccupied { .. } | Self::ApproachOccupied { .. } => Status::GoalOccupied,
            Self::NoPath { .. }
            | Self::WrongWay { .. }
            | Self::NoLaneRoute { .. }
            | Self::OffLane { .. }
            | Self::Uncertified { .. }
            | Self::TooSharp { .. }
            | Self::CannotManoeuvre { .. }
            | Self::CannotBackIn { .. }
            | Self::Waiting { .. }
            | Self::NotFound { .. }
            | Self::NoProgress { .. }
            | Self::Unprepared { .. }
            | Self::TooManyWaypoints { .. } => Status::NoPath,
            Self::Timeout { .. } | Self::SearchTooLarge { .. } => Status::Timeout,
            Self::Cancelled => Status::Cancelled,
            Self::OnTour { cause, .. } => cause.status(),
        }
    }
}
