//! What the parameters of Nav2's servers say about the robot, as Clearway's parameters.

use std::path::Path;

use serde::Deserialize;

use super::parameters::Parameters;
use super::steering::Steering;
use crate::config::{Config, Table, Value};
use crate::io::text;

/// Each of Clearway's parameters with its value, or with why that cannot be found.
pub type Derived = Vec<(&'static str, Result<Value, String>)>;

const DWB: &str = "DWBLocalPlanner";
const RPP: &str = "RegulatedPurePursuitController";
const OWN_CONTROLLER: &str = "clearway::Controller";
/// The stock planners' default goal tolerances. All of them cross unknown space by default.
const TOLERANCES: [(&str, f64); 5] = [
    ("NavfnPlanner", 0.5),
    ("SmacPlanner2D", 0.125),
    ("SmacPlannerHybrid", 0.25),
    ("SmacPlannerLattice", 0.25),
    ("ThetaStarPlanner", 0.0),
];
/// The parameter that each controller measures a speed limit against, under its newer name first.
const TOP_SPEEDS: [(&str, &[&str]); 5] = [
    (DWB, &["max_speed_xy"]),
    (RPP, &["max_linear_vel", "desired_linear_vel"]),
    ("MPPIController", &["vx_max"]),
    ("GracefulController", &["v_linear_max"]),
    (OWN_CONTROLLER, &["robot.max_speed"]),
];
/// A controller drives below its limit, and the progress checker measures a straight line, not the way driven.
const PROGRESS_FACTOR: f64 = 2.0;
/// Nav2's defaults, in metres and seconds. Smac's default lattice is that of a car.
const LATTICE_RADIUS: f64 = 0.5;
const HYBRID_RADIUS: f64 = 0.4;
const MPPI_RADIUS: f64 = 0.2;
const SCALING_DISTANCE: f64 = 0.6;
const PROGRESS_DISTANCE: f64 = 0.5;
const PROGRESS_TIME: f64 = 10.0;
/// The largest lattice file that is read.
const MAX_MEGABYTES: u64 = 100;

/// The names in a stock planner's section that [`of_planner`] reads.
pub(super) const STOCK_NAMES: [&str; 6] = [
    "allow_unknown",
    "tolerance",
    "minimum_turning_radius",
    "motion_model_for_search",
    "lattice_filepath",
    "allow_reverse_expansion",
];

/// Smac Hybrid and Smac Lattice have these, and no other stock planner has. They show whose section it was.
const KINEMATIC_NAMES: [&str; 9] = [
    "angle_quantization_bins",
    "analytic_expansion_ratio",
    "analytic_expansion_max_length",
    "reverse_penalty",
    "change_penalty",
    "non_straight_penalty",
    "retrospective_penalty",
    "lookup_table_size",
    "cache_obstacle_heuristic",
];
/// Of the two, only Smac Lattice has these.
const LATTICE_NAMES: [&str; 2] = ["rotation_penalty", "allow_reverse_expansion"];

/// The name of the planner that the stock trees ask for, or else of the first.
pub fn main_planner(server: &Parameters) -> &str {
    let names = || server.names("planner_plugins", "");
    names().find(|&name| name == "GridBased").or(names().next()).unwrap_or("GridBased")
}

/// From the section of the planner called `name`, which is a stock planner's or once was.
pub fn of_planner(server: &Parameters, name: &str) -> Derived {
    let key = |key: &str| format!("{name}.{key}");
    let plugin = server.get(&key("plugin")).unwrap_or("NavfnPlanner");
    let has = |name: &str| server.get(&key(name)).is_some();
    let tolerance = TOLERANCES.iter().find(|(class, _)| plugin.ends_with(class)).map(|stock| stock.1);
    let mut derived = Derived::new();
    if tolerance.is_some() || has("allow_unknown") {
        derived.push(("map.allow_unknown", server.flag(&key("allow_unknown"), true).map(Value::Bool)));
    }
    if tolerance.is_some() || has("tolerance") {
        derived.push(("goal.tolerance", server.number(&key("tolerance"), tolerance).map(Value::Number)));
    }
    // Sections get copied from one planner to another, so a stock plugin's name or Smac 2D's own outranks the hints.
    let is_known = has("plugin") && tolerance.is_some() || has("cost_travel_multiplier");
    let hints_at = |names: &[&str]| !is_known && names.iter().any(|name| has(name));
    if plugin.ends_with("SmacPlannerLattice") || has("lattice_filepath") || hints_at(&LATTICE_NAMES) {
        let radius = server
            .get(&key("lattice_filepath"))
            .filter(|file| !file.is_empty())
            .map_or(Ok(LATTICE_RADIUS), lattice_radius);
        derived.push(("robot.min_turning_radius", radius.map(Value::Number)));
        derived.push((
            "robot.allow_reverse",
            server.flag(&key("allow_reverse_expansion"), false).map(Value::Bool),
        ));
    } else if plugin.ends_with("SmacPlannerHybrid")
        || has("minimum_turning_radius")
        || has("motion_model_for_search")
        || hints_at(&KINEMATIC_NAMES)
    {
        let may_reverse = server.get(&key("motion_model_for_search")) == Some("REEDS_SHEPP");
        let radius = server.number(&key("minimum_turning_radius"), Some(HYBRID_RADIUS));
        derived.push(("robot.min_turning_radius", radius.map(Value::Number)));
        derived.push(("robot.allow_reverse", Ok(Value::Bool(may_reverse))));
    }
    derived
}

/// The turning radius in a Smac lattice file; 0 for a robot that turns on the spot.
fn lattice_radius(file: &str) -> Result<f64, String> {
    #[derive(Deserialize)]
    struct Lattice {
        lattice_metadata: Metadata,
    }
    #[derive(Deserialize)]
    struct Metadata {
        motion_model: String,
        turning_radius: f64,
    }
    let unread =
        |why: &dyn std::error::Error| format!("the turning radius cannot be read from {file}: {why}");
    let json = text::read(Path::new(file), MAX_MEGABYTES).map_err(|why| unread(&why))?;
    let Lattice { lattice_metadata: lattice } = serde_json::from_str(&json).map_err(|why| unread(&why))?;
    Ok(if lattice.motion_model == "ackermann" { lattice.turning_radius } else { 0.0 })
}

/// One of controller_server's plugins.
struct Controller<'a> {
    /// Its parameters begin with this.
    name: String,
    plugin: &'a str,
}

/// Each controller, or the one behind its rotation shim.
fn controllers(server: &Parameters) -> Result<Vec<Controller<'_>>, String> {
    let controller = |name: &str| {
        let plugin = server.get(&format!("{name}.plugin")).unwrap_or(DWB);
        let primary = format!("{name}.primary_controller");
        Ok(match server.get(&format!("{primary}.plugin")) {
            _ if !plugin.ends_with("RotationShimController") => Controller { name: name.into(), plugin },
            Some(plugin) => Controller { name: primary, plugin },
            // Before Lyrical, it shares the shim's parameters.
            None => Controller { name: name.into(), plugin: server.text(&primary)? },
        })
    };
    server.names("controller_plugins", "FollowPath").map(controller).collect()
}

/// Whether all of controller_server's controllers are Clearway's.
pub(super) fn has_own_controller(server: &Parameters) -> bool {
    controllers(server).is_ok_and(|all| !all.is_empty() && all.iter().all(|it| it.plugin == OWN_CONTROLLER))
}

/// How each of controller_server's controllers that is Clearway's takes the robot to steer.
pub fn own_steering(server: &Parameters) -> Vec<Steering> {
    let own = controllers(server).into_iter().flatten().filter(|it| it.plugin == OWN_CONTROLLER);
    own.map(|it| steering(server, it.name)).collect()
}

/// A bad value counts as unset here, since the `controller` refuses it itself.
fn steering(server: &Parameters, controller: String) -> Steering {
    let left_over = match ackermann_radius(server, &controller) {
        Some(Ok(Value::Number(radius))) => radius,
        _ => 0.0,
    };
    let turning_radius = server.number(&format!("{controller}.robot.min_turning_radius"), Some(left_over));
    let may_reverse = server.flag(&format!("{controller}.robot.allow_reverse"), false) == Ok(true);
    Steering { controller, turning_radius: turning_radius.unwrap_or(left_over), may_reverse }
}

/// From the parameters of controller_server.
pub fn of_controllers(server: &Parameters) -> Derived {
    let all = controllers(server);
    let find = |find: fn(&Parameters, &[Controller]) -> Result<f64, String>| {
        all.as_ref().map_err(String::clone).and_then(|all| find(server, all)).map(Value::Number)
    };
    let mut derived =
        vec![("nav2.controller_max_speed", find(top_speed)), ("nav2.least_speed_limit", find(least_limit))];
    if all.as_ref().is_ok_and(|all| !all.is_empty() && all.iter().all(|it| it.plugin.ends_with(RPP))) {
        derived.push(("nav2.approach_scaling_distance", find(scaling_distance)));
    }
    for Controller { name, plugin } in all.iter().flatten() {
        derived.extend(ackermann_radius(server, name).map(|radius| ("robot.min_turning_radius", radius)));
        if *plugin == OWN_CONTROLLER {
            derived.extend(own_limits(server, name));
        }
    }
    // A controller refuses a plan that backs up unless it may, so here its default counts too.
    let may_reverse = own_steering(server).iter().map(|it| it.may_reverse).reduce(|a, b| a && b);
    derived.retain(|&(name, _)| name != "robot.allow_reverse");
    derived.extend(may_reverse.map(|may| ("robot.allow_reverse", Ok(Value::Bool(may)))));
    derived
}

/// The turning radius in the section of MPPI called `name`, if its model is a car's.
pub(super) fn ackermann_radius(server: &Parameters, name: &str) -> Option<Result<Value, String>> {
    let model = server.get(&format!("{name}.motion_model"))?;
    // From Lyrical on, the model is a plugin with a section of its own.
    let section = match server.get(&format!("{name}.{model}.plugin")) {
        Some(plugin) => plugin.contains("Ackermann").then_some(model)?,
        None => model.eq_ignore_ascii_case("Ackermann").then_some("AckermannConstraints")?,
    };
    Some(server.positive(&format!("{name}.{section}.min_turning_r"), Some(MPPI_RADIUS)).map(Value::Number))
}

/// What Clearway's own controller has been told that the robot can do. A running server lists every
/// parameter, so one at its default says nothing.
fn own_limits(server: &Parameters, name: &str) -> Derived {
    let (defaults, mut derived) = (Config::default(), Derived::new());
    for parameter in Config::parameters().into_iter().map(|it| it.name).filter(|it| it.starts_with("robot."))
    {
        let mut config = defaults.clone();
        let value = server.get(&format!("{name}.{parameter}")).map(|text| Value::Text(text.into()));
        if value.is_some_and(|value| config.set(parameter, &value).is_ok()) && config != defaults {
            derived.extend(config.get(parameter).map(|value| (parameter, Ok(value))));
        }
    }
    derived
}

/// The slowest controller's, because all get the same limit and a higher one would speed it up.
fn top_speed(server: &Parameters, controllers: &[Controller]) -> Result<f64, String> {
    let speed = |Controller { name, plugin }: &Controller| {
        let known = TOP_SPEEDS.iter().find(|(class, _)| plugin.ends_with(class));
        let (_, keys) = known.ok_or_else(|| format!("the top speed of {name}, a {plugin}, is unknown"))?;
        let key = keys.iter().find(|key| server.get(&format!("{name}.{key}")).is_some());
        server.positive(&format!("{name}.{}", key.unwrap_or(&keys[keys.len() - 1])), None)
    };
    let speeds: Vec<_> = controllers.iter().map(speed).collect::<Result<_, _>>()?;
    speeds
        .into_iter()
        .reduce(f64::min)
        .ok_or_else(|| server.refusal("controller_plugins", "at least one name"))
}

fn scaling_distance(server: &Parameters, controllers: &[Controller]) -> Result<f64, String> {
    let of = |it: &Controller| {
        server.number(&format!("{}.approach_velocity_scaling_dist", it.name), Some(SCALING_DISTANCE))
    };
    controllers.iter().try_fold(f64::INFINITY, |least, it| Ok(least.min(of(it)?)))
}

/// The lowest limit at which the robot still satisfies every progress checker.
fn least_limit(server: &Parameters, controllers: &[Controller]) -> Result<f64, String> {
    let (mut needed, mut share) = (0.0_f64, 1.0_f64);
    for name in server.names("progress_checker_plugins", "progress_checker") {
        let is_stock =
            server.get(&format!("{name}.plugin")).is_none_or(|it| it.starts_with("nav2_controller"));
        let distance = server
            .number(&format!("{name}.required_movement_radius"), is_stock.then_some(PROGRESS_DISTANCE))?;
        let time =
            server.positive(&format!("{name}.movement_time_allowance"), is_stock.then_some(PROGRESS_TIME))?;
        needed = needed.max(distance / time);
    }
    // DWB scales max_vel_x by limit / max_speed_xy, so it may reach only a share of the limit.
    for Controller { name, .. } in controllers.iter().filter(|it| it.plugin.ends_with(DWB)) {
        let top = server.positive(&format!("{name}.max_speed_xy"), None)?;
        share = share.min(server.positive(&format!("{name}.max_vel_x"), Some(top))? / top);
    }
    Ok((PROGRESS_FACTOR * needed / share * 1e9).round() / 1e9)
}
