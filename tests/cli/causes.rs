//! Causes in the output, `check`, `replay`, and pictures of a part of the map.

use serde_json::json;

use super::{Desk, TRIP};

const PLACES: &str = r#"version: 1
places:
  - {name: charger, x: 2, y: 2}
  - {name: "=SUM(1,2)", x: 27, y: 10}
  - {name: wall, x: 12, y: 0.1}
"#;
/// Right across the warehouse.
const SPILL: &str =
    "version: 1\nclosures:\n  - {name: spill, polygon: [[20, -1], [20.5, -1], [20.5, 30], [20, 30]]}\n";

#[test]
fn json_and_the_picture_give_the_cause_and_its_place() {
    let desk = Desk::new().with("spill.yaml", SPILL);
    let shut =
        desk.run(&format!("{TRIP} --set map.closures_file=spill.yaml --format json --image shut.svg")).json();
    assert_eq!(
        [&shut["blocked_by"], &shut["blocker_name"], &shut["pinch"]],
        [&json!("closure"), &json!("spill"), &json!(null)]
    );
    assert!((shut["blocked_at"]["x"].as_f64().unwrap() - 20.25).abs() < 0.5, "{shut}");
    let picture = String::from_utf8(desk.read("shut.svg")).unwrap();
    assert!(picture.contains(r#"id="reachable""#) && picture.contains(r#">the closure "spill"<"#));
}

#[test]
fn a_batch_names_its_places() {
    let desk = Desk::new().with("places.yaml", PLACES).with("trips.csv", "start,goal\ncharger,wall\n");
    let run = desk.run("plan warehouse.yaml --places places.yaml --queries trips.csv --format text");
    assert!(run.out.starts_with(r#"Query 1, "charger" to "wall": No plan"#), "{}", run.out);
}

#[test]
fn the_quickest_order_numbers_a_bad_stop_as_it_was_typed() {
    let desk = Desk::new().with("places.yaml", PLACES);
    let run = desk.run("plan warehouse.yaml --places places.yaml --start 2,2 --stop wall --stop 27,10 --stop 3,2 --quickest-order");
    assert!(run.out.contains("on the way to stop 1"), "{}", run.out);
}

#[test]
fn a_check_gives_the_same_in_each_format_and_names_stay_text() {
    let desk = Desk::new().with("places.yaml", PLACES);
    let [text, json, table] = ["text", "json", "csv"]
        .map(|format| desk.run(&format!("check warehouse.yaml --places places.yaml --format {format}")));
    assert_eq!([text.code, json.code, table.code], [1; 3]);
    assert!(
        text.out.starts_with("2 of 6 trips have a plan") && text.out.contains("cannot_stand: "),
        "{}",
        text.out
    );
    let (report, plan) = (json.json(), desk.run(&format!("{TRIP} --format json")).json());
    assert_eq!(
        [&report["findings"][0]["place"], &report["trips"][0][1]["length"]],
        [&json!("wall"), &plan["length"]]
    );
    let rows =
        Vec::from_iter(csv::Reader::from_reader(table.out.as_bytes()).into_records().map(Result::unwrap));
    assert_eq!(rows.len(), report["findings"].as_array().unwrap().len() + 6);
    assert!(
        rows.iter().any(|row| &row[6] == "'=SUM(1,2)")
            && rows.iter().flatten().all(|cell| !cell.starts_with('='))
    );
    assert_eq!(desk.run("check warehouse.yaml --places places.yaml --html places.yaml").code, 2);
}

#[test]
fn a_snapshot_replays_without_its_files_and_takes_a_cure() {
    let desk = Desk::new().with("spill.yaml", SPILL);
    let original = desk.run(&format!("{TRIP} --set map.closures_file=spill.yaml --snapshot it.snapshot"));
    ["spill.yaml", "warehouse.png"]
        .iter()
        .for_each(|file| std::fs::remove_file(desk.0.path().join(file)).unwrap());
    let again = desk.run("replay it.snapshot");
    assert!(
        again.code == 1 && again.out == original.out && again.errors.contains("bit for bit"),
        "{}",
        again.errors
    );
    let cured =
        desk.run("replay it.snapshot --without-closure spill --set robot.radius=0.3 --image cured.png");
    assert!(
        cured.code == 0 && cured.errors.contains("differs") && !desk.read("cured.png").is_empty(),
        "{}",
        cured.errors
    );
    for (words, cause) in
        [("it.snapshot --without-closure spil", "it has [\"spill\"]"), ("warehouse.yaml", "no snapshot")]
    {
        let refusal = desk.run(&format!("replay {words}"));
        assert!(refusal.code == 2 && refusal.errors.contains(cause), "{}", refusal.errors);
    }
}

#[test]
fn a_picture_zooms_to_a_place_or_a_window() {
    let desk = Desk::new().with("places.yaml", PLACES);
    let labels = |option: &str| {
        let run = desk.run(&format!("{TRIP} --places places.yaml --layers path --image part.svg {option}"));
        assert_eq!(run.code, 0, "{}", run.errors);
        let picture = String::from_utf8(desk.read("part.svg")).unwrap();
        ["start: charger", "goal: =SUM"].map(|label| picture.contains(label))
    };
    assert_eq!(
        ["", "--zoom charger", "--window 30,12,24,8"].map(labels),
        [[true, true], [true, false], [false, true]]
    );
    assert_eq!(desk.run(&format!("{TRIP} --image part.svg --window 1,1,1,2")).code, 2);
}

#[test]
fn a_mask_or_closure_that_misses_the_map_is_reported() {
    let closures = "version: 1\nclosures:\n  - {name: pixels, polygon: [[400, 300], [500, 300], [500, 400]]}\n  \
                    - {name: all round, cost: 1, polygon: [[-99, -99], [999, -99], [-99, 999]]}";
    let mask = "{image: far.pgm, resolution: 1, origin: [500, 500, 0], negate: 0, occupied_thresh: 0.65, \
                free_thresh: 0.25}";
    let desk = Desk::new().with("px.yaml", closures).with("far.yaml", mask).with("far.pgm", "P2 1 1 255 0\n");
    for (setting, words) in [
        ("map.closures_file=px.yaml", "closure \"pixels\" at (400"),
        ("map.keepout_file=far.yaml", "the keep-out mask at (500"),
        ("map.speed_mask_file=far.yaml", "the speed mask at (500"),
    ] {
        let report = desk.run(&format!("check warehouse.yaml --set {setting}")).out;
        assert!(
            report.contains(&format!("off_map: {words}")) && !report.contains("all round\" at"),
            "{report}"
        );
        assert!(desk.run(&format!("{TRIP} --set {setting}")).errors.contains(words), "{setting}");
    }
}

#[test]
fn a_door_just_as_wide_as_the_robot_needs_is_not_said_to_be_both_too_tight_and_enough() {
    let body = "robot.footprint=[[0.6,0.4],[-0.6,0.4],[-0.6,-0.4],[0.6,-0.4]]";
    let report = Desk::new().run(&format!("check warehouse.yaml --set {body}")).out;
    assert!(report.contains("is 1.00 m wide, and the robot needs just over 1.00 m"), "{report}");
}
