//! A road network as the GeoJSON that Nav2's route server reads.

mod annotations;
mod header;
mod read;
mod roads;

use serde_json::{Value, json};

#[cfg(feature = "cli")]
pub(crate) use header::MAX_MEGABYTES as MAX_GRAPH_MEGABYTES;
pub use read::GraphFile;

use crate::config::Config;
use crate::map::Frame;
use crate::model::Operation;
use crate::route::roads::RoadNetwork;
use annotations::{Annotations, Fields};
use header::{BuiltFor, FORMAT_VERSION, frame_name};

impl RoadNetwork {
    /// The text of a graph file for the map called `map`, with a line for each feature.
    pub fn to_geojson(&self, map: &str, frame: &Frame, config: &Config) -> String {
        self.annotated_geojson(None, map, frame, config)
    }

    /// The same for what is left of the network of `source`, with all in that file that Clearway does not read.
    pub fn to_geojson_from(&self, source: &GraphFile, map: &str, frame: &Frame, config: &Config) -> String {
        self.annotated_geojson(Some(&source.annotations), map, frame, config)
    }

    fn annotated_geojson(
        &self,
        source: Option<&Annotations>,
        map: &str,
        frame: &Frame,
        config: &Config,
    ) -> String {
        let none = Annotations::default();
        let kept = source.unwrap_or(&none);
        let feature = |mut properties: Value, kept: Option<&Fields>, kind: &str, coordinates: Value| {
            if let Some(fields) = properties.as_object_mut() {
                // Nav2 refuses a null, and an absent name says the same.
                fields.retain(|_, value| !value.is_null());
                kept.inspect(|kept| annotations::restore(fields, kept));
            }
            let geometry = json!({ "type": kind, "coordinates": coordinates });
            json!({ "type": "Feature", "properties": properties, "geometry": geometry }).to_string()
        };
        let nodes = self.nodes.iter().map(|node| {
            let properties =
                json!({ "id": node.id, "frame": frame_name(&config.map_frame), "kind": node.kind, "name": node.name,
"operations": operations(&node.operations) });
            feature(properties, kept.nodes.get(&node.id), "Point", json!([node.position.x, node.position.y]))
        });
        let rounded = |figure: f64| (figure * 1e3 + 1e-6).floor() / 1e3;
        let edges = self.lines().map(|(edge, ends)| {
            let speed_limit = edge.speed_limit_at(config.full_speed());
            // Nav2 sets the speed by the percentage. It is rounded up, so that the exact limit is the lesser.
            let percent = ((1e3 * speed_limit / config.full_speed()).ceil() / 10.0).min(100.0);
            // A user's limits stay as they were written. The network's are for this robot alone.
            let mut metadata = match source {
                Some(kept) if kept.has_percent_limit(edge.id) => json!({}),
                Some(_) => json!({ "speed_limit": percent }),
                None => json!({ "abs_speed_limit": rounded(speed_limit), "speed_limit": percent }),
            };
            if edge.penalty > 0.0 {
                metadata["penalty"] = edge.penalty.into();
            }
            let properties = json!({
                "id": edge.id, "startid": edge.from, "endid": edge.to, "road": edge.road, "name": edge.name,
                "length": rounded(edge.length), "least_width": rounded(edge.least_width),
                "mean_width": rounded(edge.mean_width), "metadata": metadata,
                "cost": edge.fixed_cost, "overridable": edge.fixed_cost.map(|_| false),
                "operations": operations(&edge.operations), "drawn": (!edge.is_centre_line).then_some(true),
            });
            feature(properties, kept.edges.get(&edge.id), "LineString", json!(ends.map(|end| [end.x, end.y])))
        });
        let mut header = json!({
            "type": "FeatureCollection",
            "name": map,
            // Any system in metres will do; without one, GIS programs take the coordinates for degrees.
            "crs": { "type": "name", "properties": { "name": "urn:ogc:def:crs:EPSG::3857" } },
            "format_version": FORMAT_VERSION,
            "built_for": BuiltFor::new(frame, config),
        });
        kept.file.iter().for_each(|(key, value)| header[key] = value.clone());
        let header = header
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, value)| format!("{}: {value},\n", json!(key)));
        let features: Vec<String> = nodes.chain(edges).chain(kept.areas.iter().cloned()).collect();
        format!("{{\n{}\"features\": [\n{}\n]\n}}\n", header.collect::<String>(), features.join(",\n"))
    }
}

/// By their names; `None` if there is none.
fn operations(list: &[Operation]) -> Option<Value> {
    let entry = |Operation { name, kind, trigger, metadata }: &Operation| {
        (name.clone(), json!({ "type": kind, "trigger": trigger, "metadata": metadata }))
    };
    (!list.is_empty()).then(|| list.iter().map(entry).collect())
}
