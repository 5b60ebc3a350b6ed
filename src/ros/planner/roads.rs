//! The road network and the places, as RViz draws them.

use std::collections::HashSet;

use r2r::geometry_msgs::msg::Vector3;
use r2r::std_msgs::msg::ColorRGBA;
use r2r::visualization_msgs::msg::{Marker, MarkerArray};

use super::markers::{TEXT_HEIGHT, blank, label, raised, replacing_all};
use crate::geometry::{Planar, Point, Vector};
use crate::io::RoadFiles;
use crate::planner::Planner;
use crate::route::roads::{NodeKind, Places, Rejection, RoadNetwork};

const ROAD: ColorRGBA = ColorRGBA { r: 0.15, g: 0.39, b: 0.92, a: 1.0 };
const ONE_WAY: ColorRGBA = ColorRGBA { r: 0.09, g: 0.64, b: 0.29, a: 1.0 };
const RED: ColorRGBA = ColorRGBA { r: 0.88, g: 0.11, b: 0.28, a: 1.0 };
const LINE_WIDTH: f64 = 0.04;
const DOT_SIZE: f64 = 0.2;
const BARB_LENGTH: f64 = 0.25;
const BARB_ANGLE: f64 = 0.5;

/// What there is to show. The network is empty unless plans use it.
#[derive(Clone, Default, PartialEq)]
pub struct RoadView {
    pub network: RoadNetwork,
    pub rejections: Vec<Rejection>,
    pub places: Places,
    /// What the log should say.
    pub notes: Vec<String>,
}

impl RoadView {
    pub fn new(planner: &mut Planner, files: &RoadFiles) -> Self {
        let is_used = planner.config().uses_roads();
        Self {
            network: if is_used { planner.prepare_roads().network().clone() } else { RoadNetwork::default() },
            rejections: if is_used { planner.prepare_roads().rejections().to_vec() } else { Vec::new() },
            places: planner.places().clone(),
            notes: planner.notes_on(files),
        }
    }

    pub fn message(&self, frame: &str) -> MarkerArray {
        let Self { network, rejections, places, .. } = self;
        let ways: HashSet<_> = network.edges.iter().map(|edge| (edge.from, edge.to)).collect();
        let (both, one_way): (Vec<_>, Vec<_>) =
            network.lines().partition(|(edge, _)| ways.contains(&(edge.to, edge.from)));
        let left_out = rejections.iter().filter_map(Rejection::line);
        let junctions: Vec<_> = network.nodes.iter().filter(|node| node.kind == NodeKind::Junction).collect();
        let shapes = [
            lines("roads", ROAD, both.iter().filter(|(edge, _)| edge.from < edge.to).map(|line| line.1)),
            lines("one_way", ONE_WAY, one_way.iter().flat_map(|line| with_arrow(line.1))),
            lines("left_out", RED, left_out),
            dots("junctions", ROAD, junctions.iter().map(|node| node.position)),
            dots("places", RED, places.list().iter().map(|place| place.pose.position)),
        ];

        let road_names = network.middles().into_iter().map(|(road, (edge, [from, to]))| {
            let name = edge.name.as_ref().map(|name| format!(":{name}")).unwrap_or_default();
            Marker { color: ROAD, ..label("road_names", from.lerp(to, 0.5), 0.0, format!("{road}{name}")) }
        });
        let junction_names = junctions.iter().map(|node| {
            label(
                "junction_names",
                node.position,
                TEXT_HEIGHT,
                node.name.clone().unwrap_or(node.id.to_string()),
            )
        });
        let place_names = places
            .list()
            .iter()
            .map(|place| label("place_names", place.pose.position, TEXT_HEIGHT, place.name.clone()));
        // RViz reports a list with no points as an error.
        let shapes = shapes.into_iter().filter(|shape| !shape.points.is_empty());
        replacing_all(frame, shapes.chain(road_names).chain(junction_names).chain(place_names))
    }
}

fn lines(namespace: &str, color: ColorRGBA, lines: impl Iterator<Item = [Point; 2]>) -> Marker {
    let (scale, points) = (Vector3 { x: LINE_WIDTH, y: 0.0, z: 0.0 }, lines.flatten().map(raised).collect());
    Marker { scale, points, color, ..blank(namespace, Marker::LINE_LIST as i32, Point::default()) }
}

fn dots(namespace: &str, color: ColorRGBA, points: impl Iterator<Item = Point>) -> Marker {
    let (scale, points) = (Vector3 { x: DOT_SIZE, y: DOT_SIZE, z: DOT_SIZE }, points.map(raised).collect());
    Marker { scale, points, color, ..blank(namespace, Marker::SPHERE_LIST as i32, Point::default()) }
}

/// The line, and two barbs at its middle.
fn with_arrow([from, to]: [Point; 2]) -> [[Point; 2]; 3] {
    let (tip, back) = (from.lerp(to, 0.5), (from - to).heading());
    let barb = |angle: f64| [tip, tip + Vector::from_heading(angle) * BARB_LENGTH];
    [[from, to], barb(back - BARB_ANGLE), barb(back + BARB_ANGLE)]
}
