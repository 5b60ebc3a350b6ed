//! A route along roads, in steps that a person can read.

use std::fmt;

use serde::{Serialize, Serializer};

use super::operation::ScheduledOperation;

/// One road, and what to do at its end. Shown, it reads "follow road 17 for 120 m, turn left at junction 3".
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    /// The road's id.
    pub road: u32,
    /// Its name, if it has one.
    pub road_name: Option<String>,
    /// Metres along the path. The first and last step include the way onto and off the road.
    pub length: f64,
    /// What follows.
    pub then: Direction,
    /// The id of the junction at which that happens, if it is at one.
    pub junction: Option<u32>,
    /// The name of that junction, or of the place arrived at, if it has one.
    pub junction_name: Option<String>,
    /// What the route graph asks for on the way, in order.
    pub operations: Vec<ScheduledOperation>,
}

/// The end of a path's stretch along one edge of the road network.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Milestone {
    /// Metres from the start.
    pub distance: f64,
    /// The edge's id.
    pub edge: u32,
    /// The id of the node that the path passes here, unless that only shapes a road.
    pub node: Option<u32>,
}

/// What to do at the end of a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Direction {
    /// Go straight on.
    #[default]
    Straight,
    /// Turn left.
    Left,
    /// Turn right.
    Right,
    /// Turn round.
    Back,
    /// Stop: this is the goal.
    Arrive,
}

impl Direction {
    pub(crate) fn of_turn(radians: f64) -> Self {
        match radians.to_degrees() {
            -30.0..=30.0 => Self::Straight,
            30.0..=150.0 => Self::Left,
            -150.0..=-30.0 => Self::Right,
            _ => Self::Back,
        }
    }
}

impl Serialize for Step {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { road, road_name, length, then, junction, junction_name, operations } = self;
        let fields = serde_json::json!({
            "text": self.to_string(), "road": road, "road_name": road_name, "length": length,
            "then": then.to_string(), "junction": junction, "junction_name": junction_name,
            "operations": operations,
        });
        fields.serialize(serializer)
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let road = self.road_name.clone().unwrap_or_else(|| format!("road {}", self.road));
        let then = match self.then {
            Direction::Straight => "go straight on",
            Direction::Left => "turn left",
            Direction::Right => "turn right",
            Direction::Back => "turn back",
            Direction::Arrive => "arrive",
        };
        write!(f, "follow {road} for {:.*} m, {then}", usize::from(self.length < 10.0), self.length)?;
        match (&self.junction_name, self.junction) {
            (Some(name), _) => write!(f, " at {name}"),
            (None, Some(id)) => write!(f, " at junction {id}"),
            (None, None) => Ok(()),
        }?;
        self.operations
            .iter()
            .try_for_each(|due| write!(f, "; {} at {:.1} m", due.operation.kind, due.distance))
    }
}
