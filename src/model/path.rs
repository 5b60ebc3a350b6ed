//! What a plan says, in SI units in the map frame.

use ordered_float::OrderedFloat;
use serde::{Deserialize, Serialize};

use super::blockage::Detour;
use super::step::{Milestone, Step};
use crate::geometry::{Point, wrapped};

/// The ends of a turn on the spot lie this many metres apart, so that every step has a direction.
pub(crate) const SPIN_GAP: f64 = 1e-4;

/// A path with its figures. It is only a claim until the certifier wraps it in a [`Plan`](crate::Plan).
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Path {
    /// Metres from start to goal.
    pub length: f64,
    /// Seconds to drive it from rest to rest, within every limit.
    pub duration: f64,
    /// A lower bound on the distance to any obstacle, over the whole path.
    pub min_clearance: f64,
    /// How far the start lies beside the dock's straight on which the path begins; otherwise 0.
    pub start_offset: f64,
    /// How far the goal had to move; 0 when it did not.
    pub goal_offset: f64,
    /// The farthest that a via point had to move.
    pub via_offset: f64,
    /// The `distance` at which each via point is passed.
    pub via_distances: Vec<f64>,
    /// Where a tour stops, in order, its goal included. Empty for any other path.
    pub stops: Vec<TourStop>,
    /// The length of the way out for a robot that starts too close; 0 when it does not.
    pub escape_length: f64,
    /// The robot may not back up, and cannot drive away from the goal.
    pub is_dead_end: bool,
    /// There if [`Planner::note_detour`](crate::Planner::note_detour) has found one.
    #[serde(skip)]
    pub detour: Option<Detour>,
    /// Stages whose output was refused, so that their input was used.
    pub fallbacks: Vec<Stage>,
    /// The route in steps, when it follows a road network.
    pub steps: Vec<Step>,
    /// The edges of that network that it drives.
    #[serde(skip)]
    pub milestones: Vec<Milestone>,
    /// The few points that give the path its shape.
    pub key_points: Vec<KeyPoint>,
    /// Closely spaced points from exactly the start to exactly the goal. Never empty in a plan.
    pub waypoints: Vec<Waypoint>,
}

impl Path {
    /// The index of the first waypoint that is nearest to `point`.
    pub(crate) fn nearest_waypoint(&self, point: Point) -> Option<usize> {
        (0..self.waypoints.len())
            .min_by_key(|&index| OrderedFloat(self.waypoints[index].position.distance_squared(point)))
    }

    /// What a person should know about this path beyond its figures; empty for most.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.escape_length > 0.0 {
            let length = self.escape_length;
            notes.push(format!("the start is too close to an obstacle: the first {length:.2} m lead out"));
        }
        if self.start_offset > 0.0 {
            notes.push(format!("the start moved {:.3} m, onto a dock's straight", self.start_offset));
        }
        if self.goal_offset > 0.0 {
            notes.push(format!(
                "the goal moved {:.3} m to keep its distance, or to spare a loop",
                self.goal_offset
            ));
        }
        if self.via_offset > 0.0 {
            notes.push(format!(
                "a via point{} moved {:.3} m to keep its distance, or to spare a manoeuvre",
                if self.stops.is_empty() { "" } else { " or stop" },
                self.via_offset
            ));
        }
        if self.is_dead_end {
            notes.push("the goal is a dead end: without reversing, the robot cannot leave it".into());
        }
        notes.extend(self.detour.as_ref().map(Detour::to_string));
        notes.extend(self.fallbacks.iter().map(|stage| match stage {
            Stage::Roadmap => "the road network has no route, so this one leaves its lanes".to_owned(),
            _ => format!("the {stage} stage fell back to its input"),
        }));
        notes
    }
}

/// A place at which a tour comes to rest.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TourStop {
    /// The name of the place, if it has one.
    pub name: Option<String>,
    /// The index of its waypoint.
    pub waypoint: usize,
    /// Metres from the start.
    pub distance: f64,
    /// Seconds from the start, with no time spent at the stops before.
    pub time: f64,
    /// The heading that was asked for.
    pub yaw: Option<f64>,
}

/// A stage of the pipeline that may fall back to its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    /// A user's network offered no route, so the grid gave one, as `roadmap.allow_free_driving` permits.
    Roadmap,
    /// The route was only straightened.
    Relax,
    /// Every corner was kept.
    Compress,
    /// The corners were not rounded.
    Smooth,
}

/// A corner or an end of the compressed route.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct KeyPoint {
    /// Where it is.
    #[serde(flatten)]
    pub position: Point,
    /// Why it is there.
    pub source: Source,
    /// For a robot with a footprint or a turning radius, as at the waypoint in the same place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub yaw: Option<f64>,
    /// Likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub direction: Option<Gear>,
}

/// Which way the robot drives. Outputs give it as 1 or -1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(from = "i8", into = "i8")]
pub enum Gear {
    /// The way that it faces.
    #[default]
    Forward = 1,
    /// Backing up.
    Reverse = -1,
}

impl From<i8> for Gear {
    fn from(sign: i8) -> Self {
        if sign < 0 { Self::Reverse } else { Self::Forward }
    }
}

impl From<Gear> for i8 {
    fn from(gear: Gear) -> Self {
        gear as i8
    }
}

/// The stage or rule that kept a key point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Source {
    /// The start.
    Start,
    /// Part of the way out for a robot that starts too close.
    Escape,
    /// The search's route, kept as it was.
    Search,
    /// A corner of 30° or more, which compression never drops.
    Turn,
    /// Dropping it would have cut across a bend, or it stands for the corners of one.
    Bend,
    /// Dropping it would have moved the path by more than `path.tolerance`.
    Tolerance,
    /// Dropping it would have given up clearance.
    Clearance,
    /// Dropping it would have led through a costly zone.
    Zone,
    /// The last corner before the goal or a via point, which compression never drops.
    Approach,
    /// Where the path passes a junction of the road network, which compression never drops.
    Junction,
    /// The robot changes between forwards and backwards.
    Cusp,
    /// A via point.
    Via,
    /// A stop of a tour.
    Stop,
    /// It lines the path up with its heading at a via point or the start.
    Heading,
    /// It lines the path up with the goal's heading.
    Docking,
    /// The goal.
    Goal,
}

/// One point of the path, with the limit that holds there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Waypoint {
    /// Where it is.
    #[serde(flatten)]
    pub position: Point,
    /// The way the body faces, in radians.
    pub yaw: f64,
    /// Metres from the start.
    pub distance: f64,
    /// Metres to the goal.
    pub remaining: f64,
    /// Seconds from the start.
    pub time: f64,
    /// In 1/m; positive bends left.
    pub curvature: f64,
    /// A lower bound on the distance to any obstacle: from the centre, or from the footprint if there is one.
    pub clearance: f64,
    /// The most speed allowed here, in m/s. With the base at it, no part of the body is too fast.
    pub speed_limit: f64,
    /// How far the robot may move straight to its left and keep the promise.
    pub free_left: f64,
    /// The same to its right.
    pub free_right: f64,
    /// The robot should stop here and turn to `yaw` before it goes on.
    pub turn_in_place: bool,
    /// How it drives on from here. It stops where this changes.
    pub direction: Gear,
}

impl Waypoint {
    /// Whether the robot stands here, to turn on the spot or to change the direction that it had `before`.
    #[inline]
    pub fn is_stop_after(&self, before: &Self) -> bool {
        self.turn_in_place || self.direction != before.direction
    }

    /// The most rad/s allowed on the step to `next`, if that is a steered robot's turn on the spot.
    pub fn spin_rate(&self, next: &Self) -> Option<f64> {
        let (turn, seconds) = (wrapped(next.yaw - self.yaw).abs(), next.time - self.time);
        (next.distance - self.distance < 2.0 * SPIN_GAP && turn > 0.0 && seconds > 0.0)
            .then(|| turn / seconds)
    }
}
