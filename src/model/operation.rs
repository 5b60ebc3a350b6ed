//! What a route graph asks of the robot at a node or an edge, such as to open a door.

use serde::Serialize;
use serde_json::{Map, Value};

/// One of Nav2's route operations. Clearway carries it to its outputs, and does not perform it.
#[derive(Clone, Debug, PartialEq, Serialize, serde::Deserialize)]
pub struct Operation {
    /// Its key in the graph file.
    pub name: String,
    /// What is to be done, such as `open_door`.
    #[serde(rename = "type")]
    pub kind: String,
    /// When.
    pub trigger: Trigger,
    /// Whatever else the file says of it.
    pub metadata: Map<String, Value>,
}

/// When an operation is due.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, strum::EnumString, serde::Deserialize,
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", ascii_case_insensitive)]
pub enum Trigger {
    /// At its node.
    Node,
    /// Where the path joins its edge.
    OnEnter,
    /// Where the path leaves its edge.
    OnExit,
}

/// An operation at its place on a path.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ScheduledOperation {
    /// Metres from the start.
    pub distance: f64,
    /// What is due there.
    #[serde(flatten)]
    pub operation: Operation,
}
