//! The command line's VDA 5050 orders, driven with every freedom that the standard leaves.

use std::cell::Cell;
use std::f64::consts::{FRAC_PI_2, PI};
use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use clearway::map::OccupancyGrid;
use clearway::{Point, Pose, Request};
use serde_json::{Value, json};

use crate::bodies::{dead_end, profile, trip};
use crate::body_speed::{clutter, free_pose, mask, narrow_limit, parts, place, random_zones};
use crate::scene::{Scene, UNKNOWN, for_seeds, request};
use crate::sweep::{angle, body_clearance};
use crate::vda5050::{drive, nodes, trajectory};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// One of the bundled profiles on a map with slow zones.
struct Site<'a> {
    robot: &'a str,
    scene: Scene,
    zones: Scene,
}

fn save(scene: &Scene, folder: &Path, name: &str) {
    let frame = &scene.frame;
    let header = format!("P5 {} {} 255\n", frame.width(), frame.height());
    let pixels = scene.data.chunks(frame.width() as usize).rev().flatten().map(|&value| value as u8);
    fs::write(folder.join(format!("{name}.pgm")), Vec::from_iter(header.bytes().chain(pixels))).unwrap();
    let description = json!({
        "image": format!("{name}.pgm"), "mode": "raw", "resolution": frame.resolution(), "negate": 0,
        "origin": [frame.origin().x, frame.origin().y, frame.yaw()], "occupied_thresh": 0.65, "free_thresh": 0.196,
    });
    fs::write(folder.join(format!("{name}.yaml")), description.to_string()).unwrap();
}

impl<'a> Site<'a> {
    fn without_zones(robot: &'a str, scene: Scene) -> Self {
        Self { robot, scene, zones: Scene::hall(1.0, 1.0) }
    }

    fn export(&self, request: &Request, options: &str) -> Output {
        let folder = tempfile::tempdir().unwrap();
        save(&self.scene, folder.path(), "map");
        save(&self.zones, folder.path(), "zones");
        let [start, goal] = [request.start, request.goal].map(|Pose { position, yaw }| {
            format!("{},{}{}", position.x, position.y, yaw.map(|yaw| format!(",{yaw}")).unwrap_or_default())
        });
        let words = format!(
            "plan map.yaml --start={start} --goal={goal} --format vda5050 --set search.time_limit=600 \
             --set map.speed_mask_file=zones.yaml {options}"
        );
        Command::new(env!("CARGO_BIN_EXE_clearway"))
            .args(words.split_whitespace())
            .args(["--params", &format!("{ROOT}/config/{}.yaml", self.robot)])
            .current_dir(&folder)
            .output()
            .unwrap()
    }

    /// The order, if there is a plan, after it has been held to the promise and the speed limits.
    fn order(&self, request: &Request, options: &str) -> Option<Value> {
        let output = self.export(request, options);
        if output.status.code() == Some(1) {
            return None;
        }
        let order = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
        assert_eq!(self.first_fault(&order, request.start), None);
        let radius = profile(self.robot).robot.min_turning_radius;
        for edge in order["edges"].as_array().unwrap().iter().filter(|edge| edge.get("trajectory").is_some())
        {
            let is_drivable = |step: &[(Point, f64)]| {
                radius * angle(step[0].1, step[1].1).abs() <= 1.01 * step[0].0.distance(step[1].0)
            };
            assert!(trajectory(edge).windows(2).all(is_drivable), "{edge}");
        }
        let goal = nodes(&order).pop().unwrap();
        assert!(goal.at.distance(request.goal.position) <= 0.5);
        assert!(request.goal.yaw.is_none_or(|yaw| angle(yaw, goal.theta.unwrap()).abs() < 1e-9));
        Some(order)
    }

    fn first_fault(&self, order: &Value, start: Pose) -> Option<String> {
        let (config, zones, mut fault) = (profile(self.robot), mask(&self.zones), None);
        let (robot, required, parts) =
            (&config.robot, crate::oracle::promised_clearance(&config), parts(&config));
        let room = |stance, limit| body_clearance(&self.scene, &config, stance, limit);
        // A way out gets no closer than it stands, to within what can be proved.
        let at_start = start.yaw.map_or(f64::INFINITY, |yaw| room((start.position, yaw), 1.0));
        let needed = if at_start < required { at_start - 3e-4 } else { required - 1e-6 };
        drive(order, start.yaw, robot.footprint.is_some(), |free| {
            let (stance, speed) = ((free.at, free.yaw), free.max_speed.unwrap_or(0.0));
            let of_interest = if speed > config.path.narrow_speed { config.path.narrow_margin } else { 0.0 };
            let least = room(stance, required + free.deviation + of_interest + 1e-3) - free.deviation;
            let mut limit = narrow_limit(least - required + robot.safety_margin, &config);
            for (index, &part) in parts.iter().enumerate() {
                // Each part is moved another way by the deviation.
                let at = place(Point::new(free.deviation, 0.0), (place(part, stance), index as f64));
                limit = limit.min(zones.limit_at(at, robot.max_speed).unwrap());
            }
            if least < needed {
                fault.get_or_insert(format!("{least} m of room at {free:?}"));
            } else if speed > limit.max(robot.min_speed) + 1e-6 {
                fault.get_or_insert(format!("the limit is {limit} m/s at {free:?}"));
            }
        });
        fault
    }
}

fn random_orders_are_safe(robot: &str) {
    let (orders, roomy_nodes, all_nodes) = (Cell::new(0), Cell::new(0), Cell::new(0));
    for_seeds(12, |rng| {
        let site = Site { robot, scene: clutter(rng), zones: random_zones(rng) };
        let [start, goal] = [0.005, 0.005].map(|spare| free_pose(&site.scene, &profile(robot), spare, rng));
        let options = ["", "--set path.comfort_margin=0", "--points even"][rng.usize(..3)];
        if let Some(order) = site.order(&Request::new(start, goal), options) {
            let nodes = nodes(&order);
            orders.set(orders.get() + 1);
            all_nodes.set(all_nodes.get() + nodes.len());
            roomy_nodes
                .set(roomy_nodes.get() + nodes.iter().filter(|node| node.deviation_xy >= 0.01).count());
        }
    });
    assert!(orders.get() >= 7, "{orders:?}");
    assert!(2 * roomy_nodes.get() > all_nodes.get(), "{roomy_nodes:?} of {all_nodes:?} allow a centimetre");
}

#[test]
fn random_orders_of_the_round_robot_are_safe() {
    random_orders_are_safe("round");
}

#[test]
fn random_orders_of_the_agv_are_safe() {
    random_orders_are_safe("agv");
}

#[test]
fn random_orders_of_the_cart_are_safe() {
    random_orders_are_safe("cart");
}

#[test]
fn a_small_turn_between_shelves_stays_small() {
    let grid = OccupancyGrid::load(format!("{ROOT}/maps/warehouse.yaml").as_ref()).unwrap();
    let site = Site::without_zones("agv", Scene { frame: *grid.frame(), data: grid.data().to_vec() });
    site.order(&trip((17.51, 5.31, 3.09), (15.57, 5.42, 1.49)), "").unwrap();
}

#[test]
fn a_long_order_is_small_and_has_the_same_ids_each_time() {
    let shelves = [[0.0, 4.0, 22.0, 5.0], [4.0, 9.0, 26.0, 10.0]];
    for robot in ["round", "agv", "cart"] {
        let site = Site::without_zones(robot, Scene::hall(26.0, 14.0).walls(&shelves));
        let request = trip((2.0, 2.0, 0.0), (24.0, 12.0, 0.0));
        let order = site.order(&request, "").unwrap();
        let edges = order["edges"].as_array().unwrap();
        assert!(edges.len() < 25 && order.to_string().len() < 30_000, "{order}");
        assert!(
            edges.iter().all(|edge| edge.get("trajectory").is_some() || edge["orientationType"] == "GLOBAL")
        );
        assert!(edges.iter().any(|edge| edge.get("corridor").is_some()) || robot == "cart");
        let again: Value = serde_json::from_slice(&site.export(&request, "").stdout).unwrap();
        assert_eq!([&again["nodes"], &again["edges"]], [&order["nodes"], &order["edges"]]);
    }
}

#[test]
fn a_body_backs_out_of_a_dead_end_facing_in() {
    for robot in ["agv", "cart"] {
        let request = trip((7.5, 3.0, 0.0), (1.8, 1.5, -FRAC_PI_2));
        let order = Site::without_zones(robot, dead_end()).order(&request, "").unwrap();
        let edge =
            order["edges"].as_array().unwrap().iter().find(|edge| edge.get("trajectory").is_some()).unwrap();
        assert!(edge["orientationType"] == "TANGENTIAL" && edge["orientation"] == PI, "{edge}");
        assert!(edge["maxSpeed"].as_f64().unwrap() <= profile(robot).robot.max_reverse_speed);
    }
}

#[test]
fn a_way_out_gets_no_closer_and_allows_no_deviation() {
    for (robot, x) in [("round", 7.79), ("agv", 7.3), ("cart", 6.85)] {
        let site = Site::without_zones(robot, Scene::hall(8.0, 6.0));
        let order = site.order(&trip((x, 3.0, 0.2), (2.0, 3.0, PI)), "").unwrap();
        assert_eq!(nodes(&order)[0].deviation_xy, 0.0);
    }
}

#[test]
fn unknown_cells_under_the_start_are_free_for_the_order_too() {
    let (hall, request) = (Scene::hall(8.0, 6.0), trip((2.0, 3.0, 0.0), (6.0, 4.0, 0.0)));
    let orders = [hall.clone().rect(UNKNOWN, [1.4, 2.6, 2.6, 3.4]), hall].map(|scene| {
        let output = Site::without_zones("agv", scene).export(&request, "--order-id same");
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["nodes"].take()
    });
    assert_eq!(orders[0], orders[1]);
}

#[test]
fn a_turn_on_the_spot_has_the_rate_that_its_corners_allow() {
    let hall = Scene::hall(6.0, 6.0);
    let site = Site { robot: "agv", zones: hall.clone().paint(90, |_, _| true), scene: hall };
    let order = site.order(&trip((3.0, 3.0, 0.0), (3.0, 3.0, 3.0)), "").unwrap();
    let edges = order["edges"].as_array().unwrap();
    let corner_speed = |edge: &Value| edge["maxRotationSpeed"].as_f64().unwrap() * 0.6_f64.hypot(0.4);
    assert!(edges.len() >= 4 && edges.iter().all(|edge| (0.11..0.1201).contains(&corner_speed(edge))));
}

#[test]
fn an_order_needs_the_start_yaw_only_where_the_body_cannot_turn_round() {
    let site = Site::without_zones("agv", dead_end());
    site.order(&request((2.0, 3.0), (7.5, 3.0)), "").unwrap();
    let refusal = site.export(&request((7.5, 3.0), (2.0, 3.0)), "");
    assert!(refusal.stdout.is_empty() && refusal.status.code() == Some(1));
    assert!(String::from_utf8(refusal.stderr).unwrap().contains("needs the start's yaw"));
}

#[test]
fn the_interpreter_finds_each_way_to_swing_into_a_wall() {
    let site = Site::without_zones("agv", dead_end());
    let request = trip((6.5, 3.0, 0.0), (7.5, 3.0, 0.0));
    let curved = site.order(&request, "").unwrap();
    for (field, value) in
        [("/edges/0/trajectory/controlPoints/1/y", json!(3.1)), ("/edges/0/orientation", json!(PI))]
    {
        let mut order = curved.clone();
        *order.pointer_mut(field).unwrap() = value;
        assert!(site.first_fault(&order, request.start).is_some(), "{field}");
    }
    let mut order = curved;
    order["edges"][0]["corridor"] = json!({ "leftWidth": 0.02, "rightWidth": 0.02 });
    assert!(site.first_fault(&order, request.start).is_some());

    let order = site.order(&request, "--points even").unwrap();
    for (field, value) in [
        ("/edges/3/orientation", json!(PI)),
        ("/edges/3/orientation", Value::Null),
        ("/edges/3/maxSpeed", json!(1.2)),
        ("/nodes/3/nodePosition/y", json!(3.03)),
        ("/nodes/3/nodePosition/theta", Value::Null),
        ("/nodes/3/nodePosition/allowedDeviationXY", json!(0.11)),
        ("/nodes/3/nodePosition/allowedDeviationTheta", json!(0.3)),
    ] {
        let mut order = order.clone();
        *order.pointer_mut(field).unwrap() = value;
        assert!(site.first_fault(&order, request.start).is_some(), "{field}");
    }
}
