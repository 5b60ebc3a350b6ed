//! The `clearway` command, run as a user runs it.

mod causes;
mod compare;
mod orders;
mod roads;
mod stored;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const TRIP: &str = "plan warehouse.yaml --start 2,2 --goal 27,10";

/// A folder with the bundled map in it, to run commands in.
struct Desk(TempDir);

struct Run {
    code: i32,
    out: String,
    errors: String,
}

impl Desk {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        for name in ["warehouse.yaml", "warehouse.png"] {
            fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("maps").join(name), folder.path().join(name))
                .unwrap();
        }
        Self(folder)
    }

    fn with(self, name: &str, text: &str) -> Self {
        fs::write(self.0.path().join(name), text).unwrap();
        self
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_clearway"));
        command.args(words.split_whitespace()).current_dir(&self.0);
        command
    }

    fn run(&self, words: &str) -> Run {
        let output = self.command(words).output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { code: output.status.code().unwrap(), out, errors }
    }
}

impl Run {
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{}{}", self.out, self.errors))
    }

    fn column(&self, name: &str) -> Vec<f64> {
        let mut table = csv::Reader::from_reader(self.out.as_bytes());
        let index = table.headers().unwrap().iter().position(|column| column == name).unwrap();
        table.records().map(|row| row.unwrap()[index].parse().unwrap()).collect()
    }
}

fn positions(points: &Value) -> Vec<(f64, f64)> {
    let number = |value: &Value| value.as_f64().unwrap();
    points.as_array().unwrap().iter().map(|point| (number(&point["x"]), number(&point["y"]))).collect()
}

fn gap(a: (f64, f64), b: (f64, f64)) -> f64 {
    (a.0 - b.0).hypot(a.1 - b.1)
}

#[test]
fn the_default_output_is_a_summary() {
    let run = Desk::new().run(TRIP);
    assert_eq!((run.code, run.errors.as_str()), (0, ""));
    assert!(
        run.out.contains("from every obstacle") && run.out.contains("27.000     10.000  goal"),
        "{}",
        run.out
    );
}

#[test]
fn json_has_the_fixed_fields_and_exact_ends() {
    let plan =
        Desk::new().run("plan warehouse.yaml --start 2.01,2.02 --goal 27,10,-90deg --format json").json();
    assert_eq!(plan["status"], "ok");
    for field in ["length", "duration", "min_clearance", "planning_time", "goal_offset"] {
        assert!(plan[field].is_f64(), "{field}");
    }
    let last = plan["waypoints"].as_array().unwrap().last().unwrap();
    for field in ["distance", "remaining", "time", "curvature", "clearance", "speed_limit"] {
        assert!(last[field].is_f64(), "{field}");
    }
    assert!((last["yaw"].as_f64().unwrap() + std::f64::consts::FRAC_PI_2).abs() < 1e-9);
    let path = positions(&plan["waypoints"]);
    assert_eq!((path[0], path[path.len() - 1]), ((2.01, 2.02), (27.0, 10.0)));
    assert_eq!(plan["key_points"][0]["source"], "start");
}

#[test]
fn negative_coordinates_work_as_typed() {
    let yaml =
        String::from_utf8(Desk::new().read("warehouse.yaml")).unwrap().replace("-0.5, -0.5", "-40, -20");
    let run = Desk::new()
        .with("moved.yaml", &yaml)
        .run("plan moved.yaml --start -38,-18 --via -36,-17 --goal -30,-16,-1");
    assert_eq!(run.code, 0, "{}", run.errors);
}

#[test]
fn the_path_passes_its_via_points_in_order() {
    let path = positions(
        &Desk::new().run(&format!("{TRIP} --via 19,5 --via 5,11 --format json")).json()["waypoints"],
    );
    let passes = |via| path.iter().position(|&point| gap(point, via) < 0.05).unwrap();
    assert!(passes((19.0, 5.0)) < passes((5.0, 11.0)));
}

#[test]
fn a_failed_plan_exits_1_with_its_reason() {
    let desk = Desk::new();
    let run = desk.run("plan warehouse.yaml --start 2,2 --goal 99,2 --format json --image why.png");
    assert_eq!((run.code, &run.json()["status"]), (1, &"goal_outside_map".into()));
    assert!(run.json()["message"].as_str().unwrap().contains("outside the map"));
    assert!(image::load_from_memory(&desk.read("why.png")).is_ok());
    let run = desk.run(&format!("{TRIP} --set robot.radius=0.8 --format csv"));
    assert!(run.code == 1 && run.out.is_empty() && run.errors.contains("no_path"), "{}", run.errors);
}

#[test]
fn bad_input_exits_2_and_names_the_cause() {
    let desk = Desk::new()
        .with("bad.csv", "sx,sy,gx,gy\n2,2,3,3\n2,2,x,3")
        .with("robot.yaml", "clearway: {ros__parameters: {}}");
    let map_image = desk.read("warehouse.png");
    for (words, expected) in [
        ("plan gone.yaml --start 2,2 --goal 3,3".into(), "gone.yaml"),
        ("plan warehouse.png --start 2,2 --goal 3,3".into(), "give the map's YAML"),
        ("plan warehouse.yaml --start 2,2 --goal nan,3".into(), "--goal"),
        ("plan warehouse.yaml --start 2,2".into(), "--goal"),
        ("plan warehouse.yaml --queries bad.csv".into(), "bad.csv: line 3: gx"),
        (format!("{TRIP} --set robot.raduis=1"), "the nearest is robot.radius"),
        (format!("{TRIP} --set robot.min_speed=2"), "robot.max_speed"),
        (TRIP.replace("--goal ", "--goal 3,3,90 --via "), "for degrees write 90deg"),
        (format!("{TRIP} --set map.keepout_file=gone.yaml"), "gone.yaml"),
        (format!("{TRIP} --set map.speed_mask_file=gone.yaml"), "gone.yaml"),
        (format!("{TRIP} --set map.closures_file=gone.yaml"), "gone.yaml"),
        (format!("{TRIP} --image plan.jpg"), ".png or .svg"),
        (format!("{TRIP} --image gone/plan.svg"), "gone/plan.svg"),
        (format!("{TRIP} --image plan.svg --zoom 1e17,0"), "within 1e9 m"),
        (format!("{TRIP} --params robot.yaml --snapshot robot.yaml"), "is the parameter file"),
        (format!("{TRIP} --image ./warehouse.png"), "the map's own image"),
    ] {
        let run = desk.run(&words);
        assert!(
            run.code == 2 && run.out.is_empty() && run.errors.contains(expected),
            "{words}: {}",
            run.errors
        );
    }
    assert_eq!(desk.read("warehouse.png"), map_image);
}

#[test]
fn the_node_picks_the_robot_and_set_wins() {
    let fleet = "/small/clearway: {ros__parameters: {robot.radius: 0.2}}\n\
                 /wide/clearway: {ros__parameters: {robot.radius: 0.8}}";
    let desk = Desk::new().with("fleet.yaml", fleet);
    let run = |options| desk.run(&format!("{TRIP} --params fleet.yaml {options}"));
    assert_eq!(run("--node /small/clearway").code, 0);
    assert_eq!(run("--node /wide/clearway").code, 1);
    assert_eq!(run("--node /wide/clearway --set robot.radius=0.3").code, 0);
    assert!(run("").errors.contains("/small/clearway, /wide/clearway; --node"));
}

#[test]
fn a_batch_prints_a_line_for_each_row() {
    let desk = Desk::new().with("trips.csv", "\u{feff}sx,sy,gx,gy\n2,2,27,10\n-9,2,3,3\n2,2,27,10\n");
    let run = desk.run("plan warehouse.yaml --queries trips.csv");
    let plans: Vec<Value> = run.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        plans.iter().map(|plan| &plan["status"]).collect::<Vec<_>>(),
        ["ok", "start_outside_map", "ok"]
    );
    assert_eq!(plans[0]["waypoints"], plans[2]["waypoints"]);
    assert_eq!((run.code, run.errors.as_str()), (1, ""));

    let mut queries = desk.run("plan warehouse.yaml --queries trips.csv --format csv").column("query");
    queries.dedup();
    assert_eq!(queries, [1.0, 3.0]);
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let desk = Desk::new().with("trips.csv", &format!("sx,sy,gx,gy\n{}", "2,2,27,10\n".repeat(50)));
    for format in ["json", "csv"] {
        let mut command = desk.command(&format!("plan warehouse.yaml --queries trips.csv --format {format}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(141), Vec::new()));
    }
}

#[test]
fn every_format_holds_the_same_points() {
    let desk = Desk::new();
    for (points, field, other) in [("key", "key_points", "waypoints"), ("even", "waypoints", "key_points")] {
        let run = |format| desk.run(&format!("{TRIP} --format {format} --points {points}"));
        let (plan, table, geo) = (run("json").json(), run("csv"), run("geojson").json());
        assert!(plan.get(other).is_none());
        let path = positions(&plan[field]);
        let rows: Vec<_> = table.column("x").into_iter().zip(table.column("y")).collect();
        assert!(rows.len() == path.len() && rows.iter().zip(&path).all(|(&a, &b)| gap(a, b) < 1e-12));
        assert_eq!(geo["features"][0]["geometry"]["coordinates"], serde_json::json!(path));
        assert_eq!(geo["features"].as_array().unwrap().len(), 1 + path.len());
    }
}

#[test]
fn driving_the_polar_table_arrives_at_the_goal() {
    for points in ["key", "even"] {
        let run = Desk::new().run(&format!(
            "plan warehouse.yaml --start 2,2,3 --goal 27,10,-3 --format polar --points {points}"
        ));
        let (mut at, mut heading) = ((2.0, 2.0), 3.0);
        for (turn, distance) in run.column("turn").into_iter().zip(run.column("distance")) {
            assert!(turn.abs() <= std::f64::consts::PI);
            heading += turn;
            at = (at.0 + distance * heading.cos(), at.1 + distance * heading.sin());
        }
        assert!(
            gap(at, (27.0, 10.0)) < 1e-9 && (heading + 3.0).cos() > 1.0 - 1e-12,
            "{at:?} facing {heading}"
        );
    }
}

#[test]
fn pictures_show_the_layers_asked_for() {
    let desk = Desk::new();
    let groups = |layers: &str| {
        desk.run(&format!("{TRIP} --image plan.svg {layers}"));
        let svg = String::from_utf8(desk.read("plan.svg")).unwrap();
        ["route", "key-points", "path", "profile"].map(|name| svg.contains(&format!("<g id=\"{name}\">")))
    };
    assert_eq!(groups(""), [false, false, true, true]);
    assert_eq!(groups("--layers route,key-points"), [true, true, false, false]);

    // Slower limits are bluer, and a long approach slows the whole path.
    let blue = |metres| {
        desk.run(&format!("{TRIP} --image plan.png --layers path --set goal.approach_distance={metres}"));
        let picture = image::load_from_memory(&desk.read("plan.png")).unwrap().into_rgb8();
        picture.pixels().filter(|pixel| pixel[2] > pixel[0].max(pixel[1]).saturating_add(40)).count()
    };
    assert!(blue(100) > blue(1) + 5000);
}

/// A mask of 10 m cells, two rows of three from the origin, given in the order of an image.
fn with_mask(desk: Desk, name: &str, mode: &str, greys: &str) -> Desk {
    let yaml = format!(
        "{{image: {name}.pgm, mode: {mode}, resolution: 10, origin: [0, 0, 0], negate: 0, \
         occupied_thresh: 1, free_thresh: 0}}"
    );
    desk.with(&format!("{name}.yaml"), &yaml).with(&format!("{name}.pgm"), &format!("P2 3 2 255 {greys}\n"))
}

#[test]
fn masks_shut_and_slow_the_way_but_their_grey_does_neither() {
    let desk = with_mask(Desk::new(), "grey", "trinary", "205 205 205 205 205 205");
    let desk = with_mask(desk, "band", "trinary", "255 0 255 255 0 255");
    let desk = with_mask(desk, "slow", "raw", "0 80 0 0 80 0");
    let plan = |options: &str| desk.run(&format!("{TRIP} --format json {options}")).json();
    assert_eq!(plan("--set map.keepout_file=grey.yaml")["waypoints"], plan("")["waypoints"]);
    assert_eq!(plan("--set map.keepout_file=band.yaml")["status"], "no_path");

    let in_metres = "--set map.speed_mask_percent=false --set map.speed_mask_base=0 \
                     --set map.speed_mask_multiplier=0.005";
    for (options, expected) in [("", 0.3), (in_metres, 0.4)] {
        let run = desk.run(&format!("{TRIP} --format csv --set map.speed_mask_file=slow.yaml {options}"));
        let rows = run.column("x").into_iter().zip(run.column("speed_limit"));
        let fastest = rows.filter(|(x, _)| (10.0..20.0).contains(x)).fold(0.0, |most, row| row.1.max(most));
        assert!((fastest - expected).abs() < 1e-9, "{fastest}");
    }
}

#[test]
fn an_orange_band_is_refused_in_either_mask() {
    let desk = with_mask(Desk::new(), "orange", "trinary", "");
    let desk = desk.with("orange.pgm", "P3 2 1 255 255 255 255 255 165 0\n");
    for parameter in ["keepout_file", "speed_mask_file"] {
        let run = desk.run(&format!("{TRIP} --set map.{parameter}=orange.yaml"));
        assert!(
            run.code == 2 && run.errors.contains("#ffa500 (RGB 255, 165, 0) at (15.00, 5.00)"),
            "{}",
            run.errors
        );
    }
}

#[test]
fn a_closure_holds_until_it_expires_and_is_drawn_with_its_name() {
    let file = |year| {
        format!(
            "version: 1\nclosures:\n- {{name: <wet> & cold, expires: {year}-01-01T00:00:00Z, \
             polygon: [[12, -1], [13, -1], [13, 20], [12, 20]]}}"
        )
    };
    let desk = Desk::new().with("past.yaml", &file(1999)).with("future.yaml", &file(2999));
    let run = desk.run(&format!("{TRIP} --set map.closures_file=past.yaml"));
    assert!(run.code == 0 && run.errors.contains("has expired"), "{}", run.errors);
    assert_eq!(desk.run(&format!("{TRIP} --set map.closures_file=future.yaml --image plan.svg")).code, 1);
    let svg = String::from_utf8(desk.read("plan.svg")).unwrap();
    assert!(svg.contains(">&lt;wet&gt; &amp; cold<") && svg.contains(">shut<"));
}

#[test]
fn bench_counts_optimal_routes() {
    let desk = Desk::new().with("a.map", "type octile\nheight 3\nwidth 3\nmap\n.@.\n...\n...\n").with(
        "a.scen",
        "version 1\n0 a.map 3 3 0 0 2 0 4\n0 a.map 3 3 0 1 1 2 1.41421\n0 a.map 3 3 0 0 0 2 1.5\n",
    );
    let run = desk.run("bench a.map a.scen --format json");
    let report = run.json();
    assert_eq!((run.code, &report["queries"], &report["optimal"]), (0, &3.into(), &2.into()));
    assert!(report["mean_time"].as_f64().unwrap() > 0.0);
}

#[test]
fn without_smoothing_the_robot_turns_on_the_spot() {
    let turns = |smooth: bool| {
        let plan = Desk::new().run(&format!("{TRIP} --format json --set path.smooth={smooth}")).json();
        plan["waypoints"].as_array().unwrap().iter().filter(|at| at["turn_in_place"] == true).count()
    };
    assert!(turns(true) == 0 && turns(false) >= 3);
}

#[test]
fn a_world_has_few_boxes_and_a_robot_of_the_size_given() {
    let run = Desk::new().run("world warehouse.yaml --start 2,2,1 --set robot.radius=0.3");
    assert_eq!(run.code, 0, "{}", run.errors);
    assert!((50..300).contains(&run.out.matches("<collision name=\"wall").count()), "{}", run.errors);
    assert!(run.out.contains("<pose>2 2 0 0 0 1</pose>") && run.out.contains("<cylinder><radius>0.3<"));
    for (options, cause) in [
        ("--start 3,5.85", "--start"),
        ("--mesh warehouse.png", ".obj"),
        ("--set robot.footprint=[[1,0],[0.2,1],[0.2,-1]]", "inside robot.footprint"),
        ("--start 2,2 --set robot.footprint=[[0.3,0.3],[-3,0],[0.3,-0.3]]", "--start"),
    ] {
        let run = Desk::new().run(&format!("world warehouse.yaml {options}"));
        assert!(run.code == 2 && run.out.is_empty() && run.errors.contains(cause), "{}", run.errors);
    }
}

#[test]
fn the_title_of_some_tracks_stays_valid_xml() {
    let tracks = r#"{"format_version": 1, "title": "<a\u0001b>", "missions": [], "unmapped": []}"#;
    let desk = Desk::new().with("tracks.json", tracks);
    assert_eq!(desk.run("tracks warehouse.yaml tracks.json --image tracks.svg").code, 0);
    assert!(String::from_utf8(desk.read("tracks.svg")).unwrap().contains(">&lt;a\u{fffd}b&gt;</text>"));
}
