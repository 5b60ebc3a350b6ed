//! Tours and fleet orders on the command line.

use serde_json::{Value, json};

use super::{Desk, TRIP, gap, positions};

const PLACES: &str = "version: 1\nplaces: [{name: a, x: 2, y: 2}, {name: b, x: 10, y: 11}, {name: c, x: 27, y: 10, yaw: 90deg}]";

fn list<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().unwrap()
}

#[test]
fn an_order_keeps_within_the_plans_limits_and_takes_little_longer() {
    let (desk, trip) = (Desk::new(), format!("{TRIP},450deg"));
    let plan = desk.run(&format!("{trip} --format json")).json();
    let order = desk.run(&format!("{trip} --format vda5050 --order-id o7 --serial-number s1")).json();
    assert_eq!([&order["version"], &order["orderId"], &order["serialNumber"]], ["2.1.0", "o7", "s1"]);
    let [nodes, edges] = ["nodes", "edges"].map(|key| list(&order, key));
    assert!(
        (nodes[edges.len()]["nodePosition"]["theta"].as_f64().unwrap() - 90_f64.to_radians()).abs() < 1e-9
    );

    let (waypoints, mut time) = (positions(&plan["waypoints"]), 0.0);
    let stops = positions(&nodes.iter().map(|node| node["nodePosition"].clone()).collect());
    let indices = Vec::from_iter(
        stops.iter().map(|&stop| waypoints.iter().position(|&at| gap(at, stop) < 1e-9).unwrap()),
    );
    for (index, edge) in edges.iter().enumerate() {
        assert_eq!([&nodes[index]["sequenceId"], &edge["sequenceId"]], [2 * index, 2 * index + 1]);
        assert_eq!(
            [&edge["startNodeId"], &edge["endNodeId"]],
            [index, index + 1].map(|node| &nodes[node]["nodeId"])
        );
        let (along, speed) = (
            &list(&plan, "waypoints")[indices[index]..=indices[index + 1]],
            edge["maxSpeed"].as_f64().unwrap(),
        );
        assert!(along.iter().all(|at| speed <= at["speed_limit"].as_f64().unwrap() + 1e-9));
        time += edge["length"].as_f64().unwrap() / speed;
    }
    assert!(time < 1.3 * plan["duration"].as_f64().unwrap());
}

#[test]
fn version_3_says_the_same_in_its_own_words() {
    let order =
        |version| Desk::new().run(&format!("{TRIP},0 --format vda5050 --vda-version {version}")).json();
    let (old, new) = (order("2.1.0"), order("3.0.0"));
    assert_eq!(new["version"], "3.0.0");
    for (old, new) in list(&old, "edges").iter().zip(list(&new, "edges")) {
        assert_eq!(
            [&old["maxSpeed"], &old["trajectory"], &Value::Null],
            [&new["maximumSpeed"], &new["trajectory"], &new["startNodeId"]]
        );
    }
    let radius = &old["nodes"][0]["nodePosition"]["allowedDeviationXY"];
    assert_eq!(
        new["nodes"][0]["nodePosition"]["allowedDeviationXY"],
        json!({ "a": radius, "b": radius, "theta": 0.0 })
    );
}

#[test]
fn an_order_on_a_graph_has_its_ids_and_its_operations() {
    let node = |id: u32, x: f64| json!({ "geometry": { "type": "Point", "coordinates": [x, 2.0] }, "properties": { "id": id } });
    let edge =
        |properties: Value| json!({ "geometry": { "type": "MultiLineString" }, "properties": properties });
    let door =
        json!({ "door": { "type": "open_door", "trigger": "ON_ENTER", "metadata": { "door_id": 54 } } });
    let features = [
        node(1, 1.5),
        node(2, 3.0),
        node(3, 4.5),
        edge(json!({ "id": 12, "startid": 1, "endid": 2 })),
        edge(
            json!({ "id": 23, "startid": 2, "endid": 3, "cost": 7, "overridable": false, "operations": door }),
        ),
        json!({ "geometry": { "type": "Polygon" }, "properties": {} }),
    ];
    let desk = Desk::new().with("graph.geojson", &json!({ "features": features }).to_string());
    assert_eq!(desk.run("roadmap warehouse.yaml --graph graph.geojson --output copy.geojson").code, 0);
    let copy = String::from_utf8(desk.read("copy.geojson")).unwrap();
    assert!(copy.contains(r#""speed_limit":100.0"#) && copy.contains(r#""cost":7.0,"overridable":false"#));

    for file in ["graph", "copy"] {
        let run = desk.run(&format!(
            "plan warehouse.yaml --graph {file}.geojson --start 1.5,2 --goal 4.5,2 --format vda5050"
        ));
        assert!(run.errors.contains("areas are skipped"), "the copy keeps the area too");
        let order = run.json();
        let nodes = list(&order, "nodes");
        assert_eq!(
            [&nodes[0]["nodeId"], &nodes[1]["nodeId"], &nodes[nodes.len() - 1]["nodeId"]],
            ["1", "2", "3"]
        );
        assert_eq!([&order["edges"][0]["edgeId"], &order["edges"][1]["edgeId"]], ["12", "23"]);
        assert_eq!(nodes[1]["actions"][0]["actionType"], "open_door");
        assert_eq!(nodes[1]["actions"][0]["actionParameters"], json!([{ "key": "door_id", "value": 54 }]));
    }
}

#[test]
fn a_tour_visits_its_stops_as_typed_or_in_the_quickest_order() {
    let desk = Desk::new().with("places.yaml", PLACES);
    let run = |words: &str| desk.run(&format!("plan warehouse.yaml --places places.yaml --start a {words}"));
    let names = |words: &str| {
        Value::from_iter(
            list(&run(&format!("{words} --format json")).json(), "stops")
                .iter()
                .map(|stop| stop["name"].clone()),
        )
    };
    assert_eq!(names("--stop c --stop b"), json!(["c", "b"]));
    assert_eq!(names("--stop c --stop b --quickest-order"), json!(["b", "c"]));
    assert_eq!(names("--stop c --via b --goal a"), json!(["c", "a"]));
    assert!(run("--stop c --stop b").out.contains("Stop 2: b, after"));
    assert!(run("--stop c --via b").errors.contains("needs a --stop or a --goal after it"));

    let order = run("--stop c --stop b --format vda5050").json();
    let stop = list(&order, "nodes").iter().find(|node| node["nodeId"] == "c").unwrap();
    assert_eq!(stop["nodePosition"]["theta"], 90_f64.to_radians());
}
