//! Reading a route graph, as Clearway, Nav2's tools, a GIS program or a text editor saved it.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::annotations::{self, Annotations};
use super::header::{BuiltFor, FORMAT_VERSION, MAX_MEGABYTES, frame_name};
use super::roads::number_roads;
use crate::config::Config;
use crate::geometry::Point;
use crate::io::error::{FileError, Problem, in_file};
use crate::io::text;
use crate::map::Frame;
use crate::model::{Operation, is_name};
use crate::route::roads::{Edge, Node, NodeKind, RoadNetwork};

/// A user's network, not yet certified.
#[derive(Clone, Debug, PartialEq)]
pub struct GraphFile {
    /// Its nodes and edges.
    pub network: RoadNetwork,
    notes: Vec<String>,
    built_for: Option<BuiltFor>,
    pub(super) annotations: Annotations,
}

#[derive(Deserialize)]
#[serde(expecting = "a GeoJSON FeatureCollection")]
struct Contents<'a> {
    format_version: Option<Value>,
    #[serde(default)]
    built_for: Value,
    #[serde(borrow)]
    features: Vec<RawFeature<'a>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a GeoJSON Feature")]
struct RawFeature<'a> {
    // Parsed, all of a large file's would take ten times its size.
    #[serde(borrow)]
    geometry: &'a RawValue,
    #[serde(borrow)]
    properties: &'a RawValue,
}

struct Feature {
    geometry: Value,
    properties: Value,
    /// Its place in the file, from 1.
    number: usize,
}

impl GraphFile {
    /// Reads the file for the frame in `config`.
    pub fn load(path: &Path, config: &Config) -> Result<Self, FileError> {
        in_file(path, || Self::parse(&text::read(path, MAX_MEGABYTES)?, config))
    }

    fn parse(text: &str, config: &Config) -> Result<Self, Problem> {
        let contents: Contents = serde_json::from_str(text)?;
        if let Some(other) =
            contents.format_version.filter(|version| number(version) != Some(FORMAT_VERSION.into()))
        {
            let found = format!("the file is of format_version {other}");
            return Err(format!("{found}, but this Clearway reads version {FORMAT_VERSION}").into());
        }
        let (mut network, mut roads, mut notes) = (RoadNetwork::default(), Vec::new(), Vec::new());
        let (mut node_ids, mut bent, mut skipped) = (HashSet::new(), Vec::new(), Vec::new());
        let mut annotations = Annotations { file: foreign_members(text), ..Annotations::default() };
        let mut of_edges = Vec::new();
        for (number, feature) in (1..).zip(contents.features) {
            let parsed = |raw: &RawValue| serde_json::from_str(raw.get());
            let feature = Feature {
                geometry: parsed(feature.geometry)?,
                properties: parsed(feature.properties)?,
                number,
            };
            match feature.geometry["type"].as_str() {
                Some("Point") => {
                    let node = feature.node(&config.map_frame)?;
                    if !node_ids.insert(node.id) {
                        return Err(format!("two nodes have the id {}", node.id).into());
                    }
                    annotations
                        .nodes
                        .extend(annotations::of_node(feature.properties).map(|it| (node.id, it)));
                    network.nodes.push(node);
                }
                Some("LineString" | "MultiLineString") => {
                    let (edge, line) = (feature.edge()?, &feature.geometry["coordinates"]);
                    bent.extend((line[2].is_array() || line[0][2].is_array()).then_some(edge.id));
                    roads.push(feature.id("road")?);
                    let metadata = feature.nested("metadata");
                    of_edges.push(annotations::of_edge(feature.properties, metadata));
                    network.edges.push(edge);
                }
                Some("Polygon" | "MultiPolygon" | "GeometryCollection") => {
                    let Feature { geometry, properties, .. } = feature;
                    let area = json!({ "type": "Feature", "properties": properties, "geometry": geometry });
                    annotations.areas.push(area.to_string());
                    skipped.push(number);
                }
                _ => return Err(feature.wrong("its type", &feature.geometry["type"], "Point or LineString")),
            }
        }
        if network.nodes.is_empty() {
            return Err("no feature is a Point, so the graph has no nodes".into());
        }
        notes.extend(bent.first().map(|first| {
            let count = bent.len();
            format!("edges run straight from node to node: the vertices between are ignored in {count}, such as edge {first}")
        }));
        notes.extend(skipped.first().map(|first| {
            format!("features that are areas are skipped: {} in all, such as feature {first}", skipped.len())
        }));
        notes.extend(renumber_twins(&mut network.edges));
        number_roads(&mut network, &roads);
        // Only now has each edge an id of its own.
        annotations
            .edges
            .extend(network.edges.iter().zip(of_edges).filter_map(|(edge, it)| Some((edge.id, it?))));
        Ok(Self { network, notes, built_for: serde_json::from_value(contents.built_for).ok(), annotations })
    }

    /// What a person should know about using the file on a map of this `frame`.
    pub fn notes(&self, frame: &Frame, config: &Config) -> Vec<String> {
        let now = BuiltFor::new(frame, config).to_string();
        let other = self.built_for.filter(|built_for| built_for.to_string() != now);
        let other =
            other.map(|built_for| format!("the graph was built for {built_for}, and is used for {now}"));
        other.into_iter().chain(self.notes.clone()).collect()
    }
}

/// The members of the FeatureCollection in `text` that are not Clearway's.
fn foreign_members(text: &str) -> annotations::Fields {
    let members: BTreeMap<String, &RawValue> = serde_json::from_str(text).unwrap_or_default();
    let foreign = members.into_iter().filter(|(key, _)| annotations::is_foreign_member(key));
    foreign.filter_map(|(key, raw)| Some((key, serde_json::from_str(raw.get()).ok()?))).collect()
}

/// Nav2 lets edges share an id, and one of its own graphs does.
fn renumber_twins(edges: &mut [Edge]) -> Option<String> {
    let (taken, mut seen): (HashSet<u32>, _) = (edges.iter().map(|edge| edge.id).collect(), HashSet::new());
    let mut unused =
        (taken.iter().min().copied().unwrap_or(0)..=u32::MAX).chain(0..).filter(|id| !taken.contains(id));
    let twins = edges.iter_mut().filter(|edge| !seen.insert(edge.id));
    let changes: Vec<_> =
        twins.zip(&mut unused).map(|(edge, id)| (std::mem::replace(&mut edge.id, id), id)).collect();
    let (count, (old, new)) = (changes.len(), changes.first()?);
    Some(format!(
        "edges that repeat an id get a new one: {count} in all, and the second edge {old} is now {new}"
    ))
}

impl Feature {
    fn node(&self, map_frame: &str) -> Result<Node, Problem> {
        let (coordinates, frame) = (&self.geometry["coordinates"], &self.properties["frame"]);
        let (Some(x), Some(y)) = (number(&coordinates[0]), number(&coordinates[1])) else {
            return Err(self.wrong("coordinates", coordinates, "[x, y]"));
        };
        if frame.as_str().is_some_and(|frame| !["", frame_name(map_frame)].contains(&frame_name(frame))) {
            return Err(self.wrong("frame", frame, &format!("{map_frame:?} (node.map_frame)")));
        }
        let kind = if self.properties["kind"] == "place" { NodeKind::Place } else { NodeKind::End };
        let (name, operations) = (self.name()?, self.operations()?);
        Ok(Node { id: self.required_id("id")?, position: Point::new(x, y), kind, name, operations })
    }

    fn edge(&self) -> Result<Edge, Problem> {
        let limit = |key| self.figures(key, |limit| limit > 0.0, "above 0; delete the edge to close it");
        let shares = limit("speed_limit")?.into_iter().map(|percent| percent / 100.0);
        let penalties = self.figures("penalty", |metres| (0.0..1e9).contains(&metres), "from 0 to 1e9")?;
        Ok(Edge {
            id: self.required_id("id")?,
            from: self.required_id("startid")?,
            to: self.required_id("endid")?,
            name: self.name()?,
            speed_limit: limit("abs_speed_limit")?.into_iter().fold(f64::INFINITY, f64::min),
            speed_share: shares.reduce(f64::min),
            penalty: penalties.into_iter().fold(0.0, f64::max),
            is_centre_line: !is_absent(&self.properties["mean_width"])
                && is_absent(&self.properties["drawn"]),
            fixed_cost: self.fixed_cost()?,
            operations: self.operations()?,
            ..Edge::default()
        })
    }

    /// As in Nav2, `cost` counts only where it may not be overridden.
    fn fixed_cost(&self) -> Result<Option<f64>, Problem> {
        let (overridable, cost) = (&self.properties["overridable"], &self.properties["cost"]);
        // GIS formats without booleans save 0 and 1.
        match overridable.to_string().trim_matches('"').to_lowercase().as_str() {
            "null" | "" | "true" | "1" => Ok(None),
            "false" | "0" => {
                (number(cost).filter(|&cost| cost > 0.0 && cost <= 1e9).map(Some)).ok_or_else(|| {
                    self.wrong("cost", cost, "above 0 and at most 1e9, since overridable is false")
                })
            }
            _ => Err(self.wrong("overridable", overridable, "true or false")),
        }
    }

    fn operations(&self) -> Result<Vec<Operation>, Problem> {
        let read = |name: String, fields: &Value| {
            let kind = fields["type"].as_str().filter(|kind| is_name(kind));
            let trigger = fields["trigger"].as_str().and_then(|trigger| trigger.parse().ok());
            let (Some(kind), Some(trigger)) = (kind, trigger) else {
                return Err(self.wrong(
                    "an operation",
                    fields,
                    "a type, and a trigger of NODE, ON_ENTER or ON_EXIT",
                ));
            };
            let metadata = fields["metadata"].as_object().cloned().unwrap_or_default();
            Ok(Operation { name, kind: kind.into(), trigger, metadata })
        };
        match self.nested("operations") {
            Value::Object(named) => named.into_iter().map(|(name, fields)| read(name, &fields)).collect(),
            Value::Array(listed) => {
                listed.iter().enumerate().map(|(index, fields)| read(index.to_string(), fields)).collect()
            }
            other if is_absent(&other) => Ok(Vec::new()),
            other => Err(self.wrong("operations", &other, "an object")),
        }
    }

    /// Some GIS programs save a nested object as its text.
    fn nested(&self, key: &str) -> Value {
        let value = &self.properties[key];
        value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| value.clone())
    }

    /// The values of `key` in `metadata`, where Nav2 has it, and beside that, where a GIS column lands.
    fn values(&self, key: &str) -> Result<Vec<Value>, Problem> {
        let metadata = self.nested("metadata");
        if !(metadata.is_object() || is_absent(&metadata)) {
            return Err(self.wrong("metadata", &metadata, "an object"));
        }
        Ok([&self.properties[key], &metadata[key]]
            .into_iter()
            .filter(|value| !is_absent(value))
            .cloned()
            .collect())
    }

    fn figures(
        &self,
        key: &'static str,
        is_valid: fn(f64) -> bool,
        valid: &str,
    ) -> Result<Vec<f64>, Problem> {
        let read = |value: &Value| {
            let figure = number(value).filter(|&figure| is_valid(figure));
            figure.ok_or_else(|| self.wrong(key, value, &format!("a number {valid}")))
        };
        self.values(key)?.iter().map(read).collect()
    }

    fn name(&self) -> Result<Option<String>, Problem> {
        let read = |value: &Value| {
            let name = value
                .as_str()
                .map(|name| name.trim().to_owned())
                .or(value.as_number().map(ToString::to_string));
            name.filter(|name| is_name(name))
                .ok_or_else(|| self.wrong("name", value, "1 to 100 characters on one line"))
        };
        self.values("name")?.first().map(read).transpose()
    }

    fn id(&self, key: &'static str) -> Result<Option<u32>, Problem> {
        (!is_absent(&self.properties[key])).then(|| self.required_id(key)).transpose()
    }

    fn required_id(&self, key: &'static str) -> Result<u32, Problem> {
        let whole = number(&self.properties[key]).filter(|&id| f64::from(id as u32) == id);
        whole
            .map(|id| id as u32)
            .ok_or_else(|| self.wrong(key, &self.properties[key], "a whole number from 0"))
    }

    fn wrong(&self, key: &'static str, found: &Value, expected: &str) -> Problem {
        let id = number(&self.properties["id"]).map(|id| format!(" (id {id})")).unwrap_or_default();
        let found: String =
            if found.is_null() { "missing".into() } else { found.to_string().chars().take(60).collect() };
        format!("feature {}{id}: {key} is {found}, but must be {expected}", self.number).into()
    }
}

/// A GIS program fills the columns that a feature lacks with nulls or empty text.
fn is_absent(value: &Value) -> bool {
    value.is_null() || value == ""
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| text::number(value.as_str()?))
}
