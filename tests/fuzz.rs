//! Every parser of our own, on mutations of a good file: it may refuse them, but never panics or hangs.
//!
//! `CLEARWAY_MUTATIONS=1000000` runs more.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use clearway::config::Algorithm;
use clearway::io::{ClosureFile, GraphFile, Scenario};
use clearway::map::{Closure, Closures, Frame, OccupancyGrid};
use clearway::roads::Places;
use clearway::{Config, Footprint, Planner, Point, Pose, Recording, Request};
use fastrand::Rng;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;

const MAP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/maps/warehouse.yaml");
const AWKWARD: &str = "-1 0 -0 1e308 -1e308 1e-320 .nan .inf NaN 4294967296 18446744073709551616 99999999 true null ~ \
    [] {} [[ ]] , ; : \" ' # &a *a !!x - \\ \u{feff} é 倉 \0 \r \n \t ** /";

fn mutated(rng: &mut Rng, good: &str) -> Vec<u8> {
    let (words, mut bytes): (Vec<_>, _) = (AWKWARD.split(' ').collect(), good.as_bytes().to_vec());
    for _ in 0..rng.u8(1..4) {
        let at = rng.usize(..=bytes.len());
        let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._".contains(byte);
        let word = at - bytes[..at].iter().rev().take_while(is_in_word).count()
            ..at + bytes[at..].iter().take_while(is_in_word).count();
        let span = at..(at + rng.usize(..40)).min(bytes.len());
        let (range, new) = match rng.u8(..8) {
            0 => (span, Vec::new()),
            1 => (at..at, bytes[span].repeat(rng.usize(1..20))),
            2 => (at..at, vec![rng.u8(..)]),
            3 => (at..bytes.len(), Vec::new()),
            _ => (word, words[rng.usize(..words.len())].into()),
        };
        bytes.splice(range, new);
    }
    bytes
}

fn mutations() -> u64 {
    std::env::var("CLEARWAY_MUTATIONS").map_or(3000, |count| count.parse().unwrap())
}

/// `accepts` must take the good file, and both take and refuse some of its mutations.
fn fuzz(good: &str, cost: u64, accepts: impl Fn(&Path) -> bool) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.pgm"), "P2 2 1 255 0 254\n").unwrap();
    let (file, count) = (folder.path().join("input"), mutations() / cost);
    let attempt = |bytes: &[u8]| {
        std::fs::write(&file, bytes).unwrap();
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| accepts(&file)));
        outcome.unwrap_or_else(|_| panic!("panicked on {:?}", String::from_utf8_lossy(bytes)))
    };
    assert!(attempt(good.as_bytes()));
    let taken = (0..count).filter(|&seed| attempt(&mutated(&mut Rng::with_seed(seed), good))).count() as u64;
    assert!(0 < taken && taken < count, "{taken} of {count}");
}

fn hall(config: Config) -> Option<Planner> {
    let frame = Frame::new(60, 40, 0.1, Point::default(), 0.0).unwrap();
    Planner::new(OccupancyGrid::new(frame, vec![0; 2400]).unwrap().into(), config).ok()
}

fn cross(planner: &mut Planner) {
    drop(planner.plan(&Request::new(Pose::at(1.0, 1.0), Pose::at(5.0, 3.0))));
}

#[test]
fn map_descriptions() {
    let good = "image: a.pgm\nmode: scale\nresolution: 0.05\norigin: [-1.5, 2, 0.3]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.2\n";
    fuzz(good, 1, |file| OccupancyGrid::load(file).is_ok());
}

#[test]
fn moving_ai_maps_and_scenarios() {
    fuzz("type octile\nheight 2\nwidth 3\nmap\n.@.\nT..\n", 1, |file| {
        OccupancyGrid::load_moving_ai(file).is_ok()
    });
    let frame = Frame::new(3, 2, 1.0, Point::default(), 0.0).unwrap();
    fuzz("version 1\n0\ta.map\t3\t2\t0\t0\t2\t1\t2.41\n", 1, |file| Scenario::load_all(file, &frame).is_ok());
}

#[test]
fn parameter_files() {
    let good = "/**/clearway:\n  ros__parameters:\n    robot: {radius: 0.2, max_speed: 1}\n    search.algorithm: astar\n    path:\n      spacing: 5e-2\n";
    fuzz(good, 1, |file| Config::default().apply_file(file, "/clearway").is_ok());
}

#[test]
fn footprints() {
    fuzz("[[0.6, 0.4], [-0.6, 0.4], [0, 0.1], [-0.6, -0.4], [0.6, -0.4]]", 3, |file| {
        let mut config = Config::default();
        config.robot.footprint =
            std::fs::read_to_string(file).ok().and_then(|text| text.parse::<Footprint>().ok());
        config.robot.footprint.is_some() && hall(config).map(|mut planner| cross(&mut planner)).is_some()
    });
}

#[test]
fn closures() {
    let good = "version: 1\nclosures:\n  - name: spill\n    polygon: [[2, 0], [3, 0], [3, 2.5]]\n    cost: 50\n    expires: 2999-01-01T00:00:00Z\n";
    fuzz(good, 3, |file| {
        let (Ok(closures), Some(mut planner)) = (Closures::load(file), hall(Config::default())) else {
            return false;
        };
        planner.set_closures(closures.list());
        cross(&mut planner);
        true
    });
}

#[test]
fn closures_that_the_node_rewrites() {
    let good = "# Hall B\nversion: 2 # new\nclosures:\n  # Ask first\n  - name: 'pit #2' # deep\n    polygon:\n      - [2, 0]\n      - [3, 0]\n      - [3, 1]\n  - {name: \"ramp\", polygon: [[0, 0], [1, 0], [1, 1]], direction: 180deg}\n";
    fuzz(good, 3, |path| {
        let Ok(mut file) = ClosureFile::open(path.into()) else { return false };
        let polygon = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0)].map(|(x, y)| Point::new(x, y)).into();
        file.amend(|all| all.add(Closure { name: "ramp".into(), polygon, ..Closure::default() }))
            .unwrap()
            .unwrap();
        assert_eq!(&Closures::load(path).unwrap(), file.closures());
        true
    });
}

/// Plans along the roads of a hall, once `edit` has had its way with them.
fn cross_by_road(edit: impl FnOnce(&mut Planner)) {
    let mut config = Config::default();
    config.search.algorithm = Algorithm::Roadmap;
    let mut planner = hall(config).unwrap();
    edit(&mut planner);
    cross(&mut planner);
}

#[test]
fn places() {
    let good =
        "version: 1\nplaces:\n  - {name: dock, x: 1.5, y: 2, yaw: 90deg}\n  - {name: lift, x: 4, y: 1}\n";
    fuzz(good, 3, |file| {
        Places::load(file).map(|places| cross_by_road(|planner| planner.set_places(places))).is_ok()
    });
}

#[test]
fn graphs() {
    let node = |id, x, y| {
        format!(
            r#"{{"properties": {{"id": {id}}}, "geometry": {{"type": "Point", "coordinates": [{x}, {y}]}}}}"#
        )
    };
    let edge = |id, from, to| {
        let properties = format!(
            r#""id": {id}, "startid": {from}, "endid": {to}, "metadata": {{"abs_speed_limit": 0.5, "penalty": 2}}"#
        );
        format!(r#"{{"properties": {{{properties}}}, "geometry": {{"type": "LineString"}}}}"#)
    };
    let features = [node(1, 1, 1), node(2, 5, 1), node(3, 5, 3), edge(4, 1, 2), edge(5, 2, 3)].join(", ");
    fuzz(&format!(r#"{{"type": "FeatureCollection", "features": [{features}]}}"#), 2, |file| {
        let graph = GraphFile::load(file, &Config::default());
        graph.map(|graph| cross_by_road(|planner| planner.set_road_network(Some(graph.network)))).is_ok()
    });
}

#[test]
fn query_tables() {
    // Off the map, so that the time goes to reading.
    fuzz("sx,sy,gx,gy,gyaw\n-2,2,27,10,\n-3.5,2,4,1e1,0.5\n", 60, |file| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_clearway"));
        let status = command
            .args(["plan", MAP, "--queries"])
            .arg(file)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status();
        let code = status.unwrap().code().filter(|code| (0..=2).contains(code));
        code.expect("an ordinary exit") < 2
    });
}

/// Changes one value somewhere within `value`.
fn spoil(value: &mut ciborium::Value, rng: &mut Rng) {
    use ciborium::Value::{Array, Map, Null};
    let numbers = [0.0, -1.0, 0.5, 1e-300, 1e9, 1e300, f64::NAN, f64::INFINITY];
    match value {
        Array(items) if !items.is_empty() && rng.u8(..8) > 0 => spoil(rng.choice(items).unwrap(), rng),
        Map(fields) if !fields.is_empty() => spoil(&mut rng.choice(fields).unwrap().1, rng),
        Array(items) => items.truncate(rng.usize(..=items.len())),
        _ if value.is_float() => *value = rng.choice(numbers).unwrap().into(),
        _ if value.is_integer() => {
            *value = rng.choice([0, 1, -1, 7, 100_000, i64::from(i32::MAX)]).unwrap().into()
        }
        _ => *value = rng.choice([Null, true.into(), "".into(), 3.into(), vec![7_u8; 9].into()]).unwrap(),
    }
}

/// A checksum stops any change to the bytes, so this changes what they hold.
#[test]
fn snapshots() {
    let (file, heading) = (tempfile::NamedTempFile::new().unwrap(), b"clearway snapshot 1\n");
    let good = [Algorithm::Jps, Algorithm::Roadmap].map(|algorithm| {
        let (mut config, trip) = (Config::default(), Request::new(Pose::at(1.0, 1.0), Pose::at(5.0, 1.0)));
        config.search.algorithm = algorithm;
        let (mut planner, polygon) =
            (hall(config).unwrap(), vec![Point::new(2.0, 0.0), Point::new(3.0, 0.0), Point::new(3.0, 2.5)]);
        planner.set_closures(&[Closure { name: "spill".into(), polygon, ..Closure::default() }]);
        planner.set_keepout(Some(planner.grid().clone()));
        let previous = planner.plan(&trip).unwrap();
        planner
            .recording(
                |it| it.replan(&Request::new(Pose::at(1.0, 3.0), trip.goal), &previous),
                |it| Some(it.as_ref()),
            )
            .1
            .unwrap()
            .save(file.path())
            .unwrap();
        let bytes = std::fs::read(&file).unwrap();
        ciborium::from_reader::<ciborium::Value, _>(GzDecoder::new(&bytes[heading.len()..])).unwrap()
    });
    let is_taken = |&seed: &u64| {
        let (rng, mut packed) =
            (&mut Rng::with_seed(seed), GzEncoder::new(heading.to_vec(), Compression::fast()));
        let (mut contents, mut bytes) = (rng.choice(&good).unwrap().clone(), Vec::new());
        (0..rng.u8(1..3)).for_each(|_| spoil(&mut contents, rng));
        ciborium::into_writer(&contents, &mut bytes).unwrap();
        packed.write_all(&bytes).unwrap();
        std::fs::write(&file, packed.finish().unwrap()).unwrap();
        let replay = || {
            Recording::load(file.path())
                .is_ok_and(|it| it.planner().map(|mut planner| it.replay(&mut planner)).is_ok())
        };
        std::panic::catch_unwind(replay).unwrap_or_else(|_| panic!("panicked for seed {seed}"))
    };
    let (count, taken) = (mutations() / 3, (0..mutations() / 3).filter(is_taken).count() as u64);
    assert!(0 < taken && taken < count, "{taken} of {count}");
}
