//! The picture of a road network, with the numbers by which its roads and junctions go.

use std::collections::HashSet;

use kurbo::{Circle, Line, Point, Rect, Vec2};

use super::legend::{self, Symbol};
use super::page::{self, LEFT, RIGHT, TOP};
use super::scene::{Anchor, Font, Pen, Scene, polyline};
use super::style::{self, GOAL, INK, LABEL, WHITE};
use super::view::View;
use super::{backdrop, marks, zones};
use crate::planner::Planner;
use crate::route::roads::{NodeKind, Rejection, RoadNetwork};

const ROAD: Pen = Pen::new([37, 99, 235], 1.8);
const ONE_WAY: Pen = Pen::new([22, 163, 74], 1.8);
const LEFT_OUT: Pen = Pen::new(GOAL, 1.8).dashed(4.0);
const ROAD_LABEL: Font = Font { size: 9.0, colour: ROAD.colour };
const JUNCTION_LABEL: Font = Font { size: 9.0, colour: INK };

/// The network in one line.
pub fn summary(network: &RoadNetwork) -> String {
    let count = |kind| network.nodes.iter().filter(|node| node.kind == kind).count();
    let roads: HashSet<u32> = network.edges.iter().map(|edge| edge.road).collect();
    let [junctions, ends, places] = [NodeKind::Junction, NodeKind::End, NodeKind::Place].map(count);
    let (roads, nodes, edges) = (roads.len(), network.nodes.len(), network.edges.len());
    format!(
        "roads: {roads}, junctions: {junctions}, ends: {ends}, places: {places}, nodes: {nodes}, edges: {edges}"
    )
}

pub fn draw_network(planner: &mut Planner) -> Scene {
    let roads = planner.prepare_roads();
    let (network, rejections) = (roads.network().clone(), roads.rejections().to_vec());
    let mut scene = page::titled(summary(&network));
    let view = View::new(planner.grid(), &[], (LEFT, TOP).into(), RIGHT - LEFT);
    backdrop::draw(&mut scene, &view, planner, true);

    let mut key = vec![(Symbol::Line(ROAD), "road".into()), (Symbol::KeyPoint, "junction".into())];
    let has_one_way = draw_roads(&mut scene, &view, &network);
    key.extend(has_one_way.then(|| (Symbol::Line(ONE_WAY), "one-way".into())));
    scene.layer("left-out");
    for [from, to] in rejections.iter().filter_map(Rejection::line) {
        scene.stroke(Line::new(view.to_scene(from), view.to_scene(to)), LEFT_OUT);
    }
    key.extend((!rejections.is_empty()).then(|| (Symbol::Line(LEFT_OUT), "left out".into())));
    key.push((Symbol::Area(style::OBSTACLE), "obstacle".into()));
    key.push((
        Symbol::Area(style::INFLATION),
        format!("within {} m", planner.config().inflation_radius() as f32),
    ));
    key.extend(zones::key(planner));
    draw_names(&mut scene, &view, &network, planner);

    let bottom = legend::draw(&mut scene, &view, view.panel.y1 + page::X_AXIS, &key);
    page::ending_at(bottom, scene)
}

/// Draws the edges and junctions, and says whether any edge is one-way.
fn draw_roads(scene: &mut Scene, view: &View, network: &RoadNetwork) -> bool {
    let (ways, mut has_one_way): (HashSet<_>, _) =
        (network.edges.iter().map(|edge| (edge.from, edge.to)).collect(), false);
    scene.layer("roads");
    for (edge, ends) in network.lines() {
        let [from, to] = ends.map(|end| view.to_scene(end));
        if !ways.contains(&(edge.to, edge.from)) {
            let (middle, along) = (from.midpoint(to), Vec2::from_angle((to - from).angle()) * 5.0);
            let barbs = [
                middle - along + along.turn_90() * 0.8,
                middle + along,
                middle - along - along.turn_90() * 0.8,
            ];
            scene.stroke(Line::new(from, to), ONE_WAY);
            scene.fill(polyline(barbs), ONE_WAY.colour);
            has_one_way = true;
        } else if edge.from < edge.to {
            scene.stroke(Line::new(from, to), ROAD);
        }
    }
    let junctions = network.nodes.iter().filter(|node| node.kind == NodeKind::Junction);
    junctions.for_each(|node| marks::key_point(scene, view.to_scene(node.position)));
    has_one_way
}

/// Places first, then roads, then junctions. What would overlap is left off.
fn draw_names(scene: &mut Scene, view: &View, network: &RoadNetwork, planner: &Planner) {
    let mut labels: Vec<(String, Point, Font)> = Vec::new();
    scene.layer("places");
    for place in planner.places().list() {
        let at = view.to_scene(place.pose.position);
        scene.fill(Circle::new(at, 4.5), GOAL);
        labels.push((place.name.clone(), at - (0.0, 15.0), LABEL));
    }
    labels.extend(network.middles().into_iter().map(|(road, (edge, [from, to]))| {
        let name = edge.name.as_ref().map(|name| format!(" {name}")).unwrap_or_default();
        // Off the middle, where a one-way edge has its arrow.
        (format!("{road}{name}"), view.to_scene(from.lerp(to, 0.35)), ROAD_LABEL)
    }));
    labels.extend(network.nodes.iter().filter(|node| node.kind == NodeKind::Junction).map(|node| {
        let name = node.name.clone().unwrap_or_else(|| node.id.to_string());
        (name, view.to_scene(node.position) - (0.0, 10.0), JUNCTION_LABEL)
    }));

    scene.layer("names");
    let mut taken: Vec<Rect> = Vec::new();
    for (words, at, font) in labels.into_iter().filter(|label| view.panel.contains(label.1)) {
        let tag = Rect::from_center_size(at, (font.width(&words) + 4.0, font.size + 2.0));
        if !taken.iter().any(|other| other.overlaps(tag)) {
            scene.fill(tag.to_rounded_rect(2.0), WHITE);
            scene.text(words, at, Anchor::Middle, font);
            taken.push(tag);
        }
    }
}
