//! Places, graph files and fleet orders on the command line.

use serde_json::{Value, json};

use super::{Desk, TRIP};

const PLACES: &str = "version: 1\nplaces:\n  - {name: 充电桩, x: 2, y: 2}\n  - {name: '=<Dock>&1', x: 27, y: 10, yaw: 90deg}\n  \
                      - {name: 7, x: 10, y: 11}\n  - {name: wall, x: 2, y: 0.3}\n";

fn edges(graph: &mut Value) -> impl Iterator<Item = &mut Value> {
    let features = graph["features"].as_array_mut().unwrap().iter_mut();
    features
        .map(|feature| &mut feature["properties"])
        .filter(|properties| properties.get("startid").is_some())
}

fn steps(plan: &Value) -> &Vec<Value> {
    plan["steps"].as_array().unwrap()
}

#[test]
fn a_name_serves_wherever_a_goal_does_and_stays_text() {
    let desk =
        Desk::new().with("places.yaml", PLACES).with("trips.csv", "Start;Goal\r\n充电桩;=<Dock>&1\r\n");
    let named = "plan warehouse.yaml --places places.yaml --start 充电桩 --goal =<Dock>&1";
    let waypoints = |words: &str| desk.run(&format!("{words} --format json")).json()["waypoints"].take();
    assert_eq!(waypoints(&format!("{named} --via 7")), waypoints(&format!("{TRIP},90deg --via 10,11")));
    assert_eq!(waypoints("plan warehouse.yaml --places places.yaml --queries trips.csv"), waypoints(named));

    let run = desk.run(&format!("{named} --set search.algorithm=roadmap --image plan.svg"));
    assert!(
        run.out.contains("   1. follow road ") && run.out.contains("m, arrive at =<Dock>&1\n"),
        "{}",
        run.out
    );
    assert_eq!(desk.run("roadmap warehouse.yaml --places places.yaml --image roads.svg").code, 0);
    for picture in ["plan.svg", "roads.svg"].map(|name| String::from_utf8(desk.read(name)).unwrap()) {
        assert!(picture.contains("充电桩</text>") && picture.contains("=&lt;Dock&gt;&amp;1</text>"));
    }

    let to = |goal| {
        desk.run(&format!("plan warehouse.yaml --places places.yaml --start 2,2 --goal {goal} --format json"))
    };
    assert_eq!(
        [to("2,0.3").json()["status"].take(), to("wall").json()["status"].take()],
        ["ok", "goal_occupied"]
    );
    assert_eq!(to("７").code, 0);
    assert!(to("Wal").errors.contains("the most similar name is \"wall\""));
}

#[test]
fn a_graph_saved_edited_and_loaded_gives_the_routes_its_edits_imply() {
    let desk = Desk::new();
    assert_eq!(desk.run("roadmap warehouse.yaml --output saved.geojson").code, 0);
    let saved: Value = serde_json::from_slice(&desk.read("saved.geojson")).unwrap();
    let plan_on = |graph: &Value, trip: &str| {
        std::fs::write(desk.0.path().join("edited.geojson"), graph.to_string()).unwrap();
        let run = desk.run(&format!("{trip} --graph edited.geojson --format json"));
        assert_eq!((run.code, run.errors.as_str()), (0, ""));
        run.json()
    };
    let plain = plan_on(&saved, TRIP);
    let inner = &steps(&plain)[1..steps(&plain).len() - 1];
    let road = &inner.iter().max_by_key(|step| step["length"].as_f64().unwrap() as u32).unwrap()["road"];
    let takes_it = |plan: &Value| steps(plan).iter().any(|step| step["road"] == *road);
    let edited = |key: &str, value: Value| {
        let mut graph = saved.clone();
        edges(&mut graph).filter(|edge| edge["road"] == *road).for_each(|edge| edge[key] = value.clone());
        plan_on(&graph, TRIP)
    };

    assert!(edited("name", json!("Hauptstraße"))["steps"].to_string().contains("follow Hauptstraße for"));
    assert!(!takes_it(&edited("metadata", json!({ "penalty": 100.0 }))));
    assert!(!takes_it(&edited("metadata", json!({ "speed_limit": 4.0 }))));
    let mut slow = saved.clone();
    edges(&mut slow).for_each(|edge| edge["metadata"]["abs_speed_limit"] = 0.25.into());
    let slow = plan_on(&slow, TRIP);
    assert!(slow["waypoints"].as_array().unwrap().iter().all(|at| at["speed_limit"].as_f64() <= Some(0.25)));

    // Deleting one direction of one edge makes the road one-way.
    let mut graph = saved.clone();
    let first = edges(&mut graph).find(|edge| edge["road"] == *road).unwrap().clone();
    let mut taken = [("startid", "endid"), ("endid", "startid")].map(|(from, to)| {
        let mut graph = saved.clone();
        let is_deleted = |edge: &Value| (&edge[from], &edge[to]) == (&first["startid"], &first["endid"]);
        graph["features"].as_array_mut().unwrap().retain(|feature| !is_deleted(&feature["properties"]));
        takes_it(&plan_on(&graph, TRIP))
    });
    taken.sort_unstable();
    assert_eq!(taken, [false, true]);
    assert!(!takes_it(&plan_on(&saved, &format!("{TRIP} --close-road {road}"))));

    let bigger = desk.run("roadmap warehouse.yaml --graph saved.geojson --set robot.radius=0.9");
    assert_eq!(bigger.code, 1);
    assert!(
        bigger.errors.contains("built for 0.32 m")
            && bigger.errors.contains("needs 1.000 m, so it is left out")
    );
}

/// A graph as Nav2's tools write one: no version, roads or widths, and an edge id that repeats.
fn nav2_graph() -> String {
    let node = |id, x| json!({ "properties": { "id": id }, "geometry": { "type": "Point", "coordinates": [x, 2.0] } });
    let edge = |from, to| json!({ "properties": { "id": 9, "startid": from, "endid": to }, "geometry": { "type": "MultiLineString" } });
    json!({ "features": [node(0, 2.0), node(1, 3.0), node(2, 4.0), edge(0, 1), edge(1, 2)] }).to_string()
}

#[test]
fn a_graph_of_nav2s_loads_and_its_direction_binds() {
    let desk = Desk::new().with("nav2.geojson", &nav2_graph());
    let plan = |ends| desk.run(&format!("plan warehouse.yaml --graph nav2.geojson {ends} --format json"));
    let along = plan("--start 2,2 --goal 4,2");
    assert_eq!(along.json()["steps"][0]["text"], "follow road 1 for 2.0 m, arrive");
    assert!(along.errors.contains("the second edge 9 is now 10"), "{}", along.errors);
    assert_eq!(plan("--start 4,2 --goal 2,2").json()["status"], "no_path");
}

#[test]
fn a_bad_places_or_graph_file_is_refused_with_the_cause() {
    let places = |from, to| ("--places", PLACES.replace(from, to));
    let graph = |from, to| ("--graph", nav2_graph().replacen(from, to, 1));
    for ((option, text), expected) in [
        (places("version: 1", "version: 3"), "of version 3"),
        (places("wall", "充电桩"), "two places are called"),
        (places("90deg", "90"), "for degrees write 90deg"),
        (places("name: wall", "name: '1,2'"), "taken for coordinates"),
        (places("x: 27", "x: '27,5'"), "has x \"27,5\""),
        (places("90deg", "90deg, approach: {length: 30}"), "a length of 0.05 to 20 m, not 30"),
        (places("yaw", "yav"), "unknown field `yav`"),
        (graph("{", "{\"format_version\":2,"), "format_version 2"),
        (graph("\"id\":1", "\"id\":0"), "two nodes have the id 0"),
        (graph("\"id\":1", "\"id\":1,\"frame\":\"odom\""), "feature 2 (id 1): frame is \"odom\""),
        (graph("\"endid\":1", "\"end\":1"), "feature 4 (id 9): endid is missing"),
        (graph("\"id\":9", "\"id\":9,\"metadata\":{\"abs_speed_limit\":0}"), "abs_speed_limit is 0"),
    ] {
        let run = Desk::new().with("file", &text).run(&format!("{TRIP} {option} file"));
        assert!(
            run.code == 2 && run.errors.starts_with("error: file: ") && run.errors.contains(expected),
            "{}",
            run.errors
        );
    }
    let desk = Desk::new().with("nav2.geojson", &nav2_graph());
    for (words, expected) in [
        ("roadmap warehouse.yaml --graph nav2.geojson --output nav2.geojson", "the graph that is being read"),
        ("roadmap warehouse.yaml --output warehouse.yaml", "is the map"),
        (&format!("{TRIP} --set roadmap.file=nav2.geojson"), "only if search.algorithm is roadmap"),
        (&format!("{TRIP} --close-road 999"), "no road 999"),
    ] {
        let run = desk.run(words);
        assert!(run.code == 2 && run.errors.contains(expected), "{}", run.errors);
    }
}

#[test]
fn a_graph_for_a_frame_with_a_leading_slash_is_read_back() {
    let (desk, frame) = (Desk::new(), "--set node.map_frame=/map");
    assert_eq!(desk.run(&format!("roadmap warehouse.yaml -o roads.geojson {frame}")).code, 0);
    let run = desk.run(&format!("{TRIP} --graph roads.geojson {frame}"));
    assert_eq!(run.code, 0, "{}", run.errors);
}

const ANNOTATED: &str = r#"{"type": "FeatureCollection", "name": "hall B", "surveyed \"by\"": "Ann", "features": [
    {"geometry": {"type": "Point", "coordinates": [2, 2]}, "properties": {"id": 1, "metadata": {"class": "dock"}}},
    {"geometry": {"type": "Point", "coordinates": [12, 2]}, "properties": {"id": 2, "note": null}},
    {"geometry": {"type": "LineString", "coordinates": [[2, 2], [12, 2]]}, "properties": {"id": 3, "startid": 1,
     "endid": 2, "cost": 4, "floor": "tiles", "metadata": {"speed_limit": 50, "class": {"of": "aisle"}}}},
    {"geometry": {"type": "LineString", "coordinates": [[12, 2], [2, 2]]},
     "properties": {"id": 3, "startid": 2, "endid": 1, "metadata": "{\"class\": \"back\"}"}},
    {"geometry": {"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [1, 1]]]}, "properties": {"zone": "wet"}}]}"#;

#[test]
fn a_certified_graph_keeps_what_clearway_does_not_read() {
    let desk = Desk::new().with("own.geojson", ANNOTATED);
    let graph = desk.run("roadmap warehouse.yaml --graph own.geojson").json();
    assert_eq!([&graph["name"], &graph["surveyed \"by\""]], ["hall B", "Ann"]);
    let [dock, end, there, back, area] = [0, 1, 2, 3, 4].map(|index| &graph["features"][index]["properties"]);
    assert_eq!(
        [&dock["metadata"]["class"], &back["metadata"]["class"], &area["zone"]],
        ["dock", "back", "wet"]
    );
    assert_eq!([&there["cost"], &there["floor"]], [&json!(4), &json!("tiles")]);
    assert_eq!(there["metadata"], json!({ "speed_limit": 50, "class": { "of": "aisle" } }));
    assert!(end.get("note").is_none());
}

#[test]
fn a_replay_takes_the_graph_and_the_speed_mask_from_its_snapshot() {
    let mask = "{image: slow.pgm, mode: raw, resolution: 40, origin: [-1, -1, 0], negate: 0, \
                occupied_thresh: 1, free_thresh: 0}";
    let desk = Desk::new()
        .with("own.geojson", ANNOTATED)
        .with("slow.yaml", mask)
        .with("slow.pgm", "P2 1 1 255 20\n");
    let trip =
        "plan warehouse.yaml --start 2,2 --goal 12,2 --graph own.geojson --set map.speed_mask_file=slow.yaml";
    assert_eq!(desk.run(&format!("{trip} --snapshot it.snapshot")).code, 0);
    ["own.geojson", "slow.pgm"]
        .iter()
        .for_each(|file| std::fs::remove_file(desk.0.path().join(file)).unwrap());
    for (setting, limit) in
        [("robot.max_speed=1", 0.5), ("robot.max_speed=2", 1.0), ("map.speed_mask_base=40", 0.3)]
    {
        let run = desk.run(&format!("replay it.snapshot --set {setting} --format csv"));
        assert_eq!(run.code, 0, "{}", run.errors);
        let limits = run.column("speed_limit");
        assert!((limits[limits.len() / 2] - limit).abs() < 1e-9, "{setting}: {limits:?}");
    }
}
