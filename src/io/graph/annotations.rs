//! What a graph file holds beyond what Clearway reads, and its own speed limits. It goes back into a file that is written from it.

use std::collections::HashMap;

use serde_json::{Map, Value};

/// The keys that are written afresh from the network, or whose meaning is written under another.
const OF_FILE: [&str; 4] = ["type", "format_version", "built_for", "features"];
const OF_NODE: [&str; 4] = ["id", "frame", "kind", "name"];
const OF_EDGE: [&str; 9] =
    ["id", "startid", "endid", "road", "name", "length", "least_width", "mean_width", "drawn"];
const PENALTY: &str = "penalty";

pub type Fields = Map<String, Value>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    /// The members of the FeatureCollection.
    pub file: Fields,
    /// Properties, by id.
    pub nodes: HashMap<u32, Fields>,
    pub edges: HashMap<u32, Fields>,
    /// The features that are areas, as JSON text.
    pub areas: Vec<String>,
}

impl Annotations {
    /// Whether the user gave this edge a `speed_limit`.
    pub fn has_percent_limit(&self, edge: u32) -> bool {
        self.edges.get(&edge).is_some_and(|fields| {
            let in_metadata = fields.get("metadata").and_then(|metadata| metadata.get("speed_limit"));
            fields.get("speed_limit").or(in_metadata).is_some()
        })
    }
}

pub fn is_foreign_member(key: &str) -> bool {
    !OF_FILE.contains(&key)
}

pub fn of_node(properties: Value) -> Option<Fields> {
    without(properties, &OF_NODE)
}

/// `metadata` is the one among `properties`, as an object.
pub fn of_edge(properties: Value, metadata: Value) -> Option<Fields> {
    let mut rest = without(properties, &[&OF_EDGE[..], &[PENALTY, "metadata"]].concat()).unwrap_or_default();
    rest.extend(without(metadata, &[PENALTY]).map(|metadata| ("metadata".into(), metadata.into())));
    (!rest.is_empty()).then_some(rest)
}

/// The fields of `object` but `keys` and nulls, if any are left.
fn without(object: Value, keys: &[&str]) -> Option<Fields> {
    let Value::Object(mut fields) = object else { return None };
    fields.retain(|key, value| !value.is_null() && !keys.contains(&&**key));
    (!fields.is_empty()).then_some(fields)
}

/// Adds to `written` whatever of `kept` it lacks, at any depth.
pub fn restore(written: &mut Fields, kept: &Fields) {
    for (key, kept) in kept {
        if let (Value::Object(written), Value::Object(kept)) =
            (written.entry(key).or_insert(kept.clone()), kept)
        {
            restore(written, kept);
        }
    }
}
