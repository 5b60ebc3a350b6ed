//! Files that the first release wrote or read open whole.

use std::path::Path;

use clearway::io::GraphFile;
use clearway::map::Closures;
use clearway::roads::Places;
use clearway::{Config, Point, Pose};

use super::Desk;

fn stored(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(name)
}

#[test]
fn closures_of_version_1_open_and_are_saved_as_they_were() {
    let closures = Closures::load(&stored("closures-1.yaml")).unwrap();
    let [shut, costly] = closures.list() else { panic!("{closures:?}") };
    assert!(shut.is_shut() && shut.expires.is_some() && shut.polygon[2] == Point::new(10.0, 6.5));
    assert_eq!((&*costly.name, costly.cost, costly.is_shut()), ("wet floor", Some(60.0), false));

    let desk = Desk::new();
    closures.save(&desk.0.path().join("again.yaml")).unwrap();
    assert_eq!(desk.read("again.yaml"), std::fs::read(stored("closures-1.yaml")).unwrap());
}

#[test]
fn places_of_version_1_open() {
    let places = Places::load(&stored("places-1.yaml")).unwrap();
    let poses = Vec::from_iter(places.list().iter().map(|place| (&*place.name, place.pose, place.approach)));
    assert_eq!(
        poses,
        [("charger", Pose::at(2.0, 2.0), None), ("Tor 3 – Süd", Pose::at(27.0, 10.0).facing(1.5), None)]
    );
}

#[test]
fn a_graph_of_version_1_opens_with_all_its_nodes_and_edges_and_serves() {
    let (file, desk) = (stored("graph-1.geojson"), Desk::new());
    let (network, text) = (
        GraphFile::load(&file, &Config::default()).unwrap().network,
        std::fs::read_to_string(&file).unwrap(),
    );
    assert_eq!(
        [network.nodes.len(), network.edges.len()],
        ["\"Point\"", "\"LineString\""].map(|kind| text.matches(kind).count())
    );
    assert!(network.nodes.iter().any(|node| node.name.as_deref() == Some("charger")));
    let run = desk
        .with("graph.geojson", &text)
        .run("plan warehouse.yaml --graph graph.geojson --start 2,2 --goal 27,10");
    assert!(run.code == 0 && run.errors.is_empty() && run.out.contains("follow road"), "{}", run.errors);
}

#[test]
fn a_snapshot_of_version_1_opens_with_its_closure_and_request() {
    let desk = Desk::new();
    std::fs::copy(stored("failure-1.snapshot"), desk.0.path().join("it.snapshot")).unwrap();
    let run = desk.run("replay it.snapshot --format json");
    assert_eq!((run.code, run.json()["blocker_name"].as_str()), (1, Some("spill")));
}
