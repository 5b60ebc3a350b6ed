//! Every parameter of the core, once: its default, unit, range and meaning.

mod parameter;

use parameter::choice;
pub use parameter::{ConfigError, Parameter, Table, Value};
pub(crate) use parameter::{Setting, parameters};

use std::f64::consts::TAU;

use crate::geometry::{Planar, Point, Vector, polygon};
use crate::model::{Dock, Footprint};

/// Each route finder: its name in `search.algorithm`, its file and type in `route`, and its [`Preparation`].
macro_rules! route_finders {
    ($declare:ident) => {
        $declare! {
            /// Bit-parallel jump point search.
            Jps = "jps" => jps::Jps [Grid],
            /// A* with the octile heuristic.
            AStar = "astar" => astar::AStar [Grid],
            /// Dijkstra's algorithm.
            Dijkstra = "dijkstra" => dijkstra::Dijkstra [Grid],
            /// D* Lite, which repairs its last search after a change.
            DStarLite = "dstar_lite" => dstar_lite::DStarLite [Grid],
            /// Along a road network, with the first and last metres on the grid.
            Roadmap = "roadmap" => along_roads::AlongRoads [RoadNetwork],
            /// Hybrid A* over the whole way, in fine steps.
            Hybrid = "hybrid" => hybrid::Hybrid [MotionModel],
            /// The shortest path of a disc, by tangents and arcs.
            Visibility = "visibility" => visibility::Visibility [Grid],
            /// A probabilistic roadmap.
            Prm = "prm" => prm::Prm [Grid],
            /// RRT from both ends.
            Rrt = "rrt" => rrt::Rrt [Grid],
            /// Informed RRT*.
            RrtStar = "rrt_star" => rrt_star::RrtStar [Grid],
            /// RRT* over poses and speeds, with time as the cost.
            KinodynamicRrtStar = "kinodynamic_rrt_star" => kinodynamic::Kinodynamic [MotionModel],
        }
    };
}

pub(crate) use route_finders;

/// What a route finder needs prepared.
#[derive(Clone, Copy, PartialEq)]
enum Preparation {
    /// The distance field, the mask and the components, which every plan needs.
    Grid,
    /// A road network too.
    RoadNetwork,
    /// A motion model and poses at the ends, even for a round robot.
    MotionModel,
}

macro_rules! search_algorithm {
    ($($(#[$doc:meta])* $variant:ident = $word:literal => $file:ident::$finder:ident [$needs:ident],)*) => {
        choice! {
            /// How a route is found.
            Algorithm { $($(#[$doc])* $variant = $word,)* }
        }

        impl std::fmt::Display for Algorithm {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad(match self { $(Self::$variant => $word,)* })
            }
        }

        impl Algorithm {
            /// Every route finder.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            fn preparation(self) -> Preparation {
                match self { $(Self::$variant => Preparation::$needs,)* }
            }
        }
    };
}
route_finders!(search_algorithm);

/// Each local planner: its name in `follow.algorithm`, and its file and type in `control`.
macro_rules! local_planners {
    ($declare:ident) => {
        $declare! {
            /// A timed elastic band.
            Teb = "teb" => teb::Teb,
            /// The Dynamic Window Approach.
            Dwa = "dwa" => dwa::Dwa,
            /// The Vector Field Histogram.
            Vfh = "vfh" => vfh::Vfh,
            /// An artificial potential field.
            PotentialField = "potential_field" => potential_field::PotentialField,
        }
    };
}
pub(crate) use local_planners;

macro_rules! follow_algorithm {
    ($($(#[$doc:meta])* $variant:ident = $word:literal => $file:ident::$planner:ident,)*) => {
        choice! {
            /// How the follower steers along a plan.
            FollowAlgorithm { $($(#[$doc])* $variant = $word,)* }
        }
    };
}
local_planners!(follow_algorithm);

choice! {
    /// The side of a passage that paths keep to.
    KeepSide {
        /// Neither: they take the shortest comfortable line.
        None = "none",
        /// The right.
        Right = "right",
        /// The left.
        Left = "left",
    }
}

impl KeepSide {
    /// 1 if oncoming traffic goes by on the robot's left, as it does by default, and otherwise −1.
    pub(crate) fn oncoming(self) -> f64 {
        if self == Self::Left { -1.0 } else { 1.0 }
    }
}

parameters! {
    /// A value for every parameter of the core. A host extends it with a [`Table`] of its own.
    struct Config where {
        /// The name of the map's frame, in which a route graph must be. The host sets it.
        map_frame: String = "map".into();
        /// Whether the map is a Nav2 costmap, whose values under 99 are its inflation and its layers' costs.
        is_costmap: bool = false;
        /// The top speed of another's controller that drives the robot, in m/s.
        controller_speed: Option<f64> = None;
    }
    /// The robot's size and what it can do.
    robot: RobotConfig {
        /// Radius of a circle about the base frame that covers the body.
        radius: f64 = 0.22, "m", 0.0..=10.0;
        /// The body's corners about the base frame, as `[[x, y], …]` in metres. It replaces the radius.
        footprint: Option<Footprint> = None;
        /// Room kept beyond the radius or the footprint, for localisation error.
        safety_margin: f64 = 0.1, "m", 0.0..=10.0;
        /// The speed limit on a roomy straight.
        max_speed: f64 = 1.5, "m/s", 0.01..=50.0;
        /// No speed limit is lower than this, for the body's fastest part.
        min_speed: f64 = 0.05, "m/s", 0.001..=50.0;
        /// Acceleration. It limits the follower's commands, and counts towards a plan's `time` and `duration`.
        max_accel: f64 = 0.5, "m/s²", 0.01..=50.0;
        /// Braking. Limits fall early enough for it, and the safety filter relies on it, so the loaded robot must achieve it.
        max_decel: f64 = 0.5, "m/s²", 0.01..=50.0;
        /// Sideways acceleration allowed in a bend.
        max_lateral_accel: f64 = 0.5, "m/s²", 0.01..=50.0;
        /// How fast the robot may turn.
        max_yaw_rate: f64 = 1.0, "rad/s", 0.01..=50.0;
        /// How quickly the follower may change the turning rate.
        max_yaw_accel: f64 = 2.5, "rad/s²", 0.01..=100.0;
        /// Above 0 the robot cannot turn on the spot, and no bend is tighter than this.
        min_turning_radius: f64 = 0.0, "m", 0.0..=50.0;
        /// Whether a robot with a footprint or a turning radius may back up where room is short.
        allow_reverse: bool = false;
        /// The speed limit when backing up.
        max_reverse_speed: f64 = 0.3, "m/s", 0.001..=50.0;
    }
    /// Where the map comes from and how it is read.
    map: MapConfig {
        /// A map_server YAML file. When set, the node loads it and publishes `map`.
        file: String = String::new();
        /// Whether paths may cross unknown cells.
        allow_unknown: bool = false;
        /// The least occupancy that is an obstacle. Use 100 for a costmap that is already inflated.
        occupied_threshold: i64 = 65, "%", 1.0..=100.0;
        /// A keep-out mask, as a map_server YAML file.
        keepout_file: String = String::new();
        /// A speed mask, as a map_server YAML file.
        speed_mask_file: String = String::new();
        /// A cell of `map.speed_mask_file` limits speed to this plus the multiplier times its value.
        speed_mask_base: f64 = 100.0, "", -1000.0..=1000.0;
        /// What each unit of a cell's value adds to `map.speed_mask_base`.
        speed_mask_multiplier: f64 = -1.0, "", -1000.0..=1000.0;
        /// Whether that limit is a percentage of `robot.max_speed`. Otherwise it is in m/s.
        speed_mask_percent: bool = true;
        /// A YAML file of named closures. Unset, the node keeps its own under `ROS_HOME`.
        closures_file: String = String::new();
        /// A YAML file of named places, which serve wherever a goal does.
        places_file: String = String::new();
    }
    /// The search for a route.
    search: SearchConfig {
        /// How the grid is searched.
        algorithm: Algorithm = Algorithm::Jps;
        /// Above 1, the search is quicker and its route up to this many times longer. For jps and astar.
        heuristic_weight: f64 = 1.0, "", 1.0..=10.0;
        /// What a metre at the bare radius costs over one with comfort; higher prefers wider ways.
        narrow_cost: f64 = 2.0, "m", 0.0..=100.0;
        /// What a metre costs extra in a zone of value 100; a value of 50 costs half that.
        zone_cost: f64 = 5.0, "m", 0.0..=100.0;
        /// What a metre backwards costs over one forwards.
        reverse_cost: f64 = 1.0, "m", 0.0..=100.0;
        /// What each change between forwards and backwards costs.
        direction_change_cost: f64 = 2.0, "m", 0.0..=100.0;
        /// Fixes the draws of the route finders that sample, so that every run gives the same plan.
        seed: i64 = 1, "", 0.0..=1e9;
        /// The draws with which rrt_star and kinodynamic_rrt_star improve on their first path.
        iterations: i64 = 1000, "", 0.0..=1e6;
        /// A request, or one update of a goal with all its plans, ends with `timeout` after this long.
        time_limit: f64 = 5.0, "s", 0.000001..=600.0;
    }
    /// A start that is too near an obstacle.
    start: StartConfig {
        /// The longest way out that a robot standing too close may be given.
        escape_distance: f64 = 2.0, "m", 0.0..=10.0;
    }
    /// Arrival.
    goal: GoalConfig {
        /// How far a goal in or too near an obstacle may be moved.
        tolerance: f64 = 0.5, "m", 0.0..=10.0;
        /// The speed limit on the final approach.
        approach_speed: f64 = 0.2, "m/s", 0.001..=50.0;
        /// The length of the final approach.
        approach_distance: f64 = 0.3, "m", 0.0..=100.0;
        /// The length of the straight along the goal's heading, where it takes little extra.
        docking_distance: f64 = 1.0, "m", 0.0..=10.0;
        /// A robot that stops within this distance of the goal has arrived.
        arrival_distance: f64 = 0.25, "m", 0.02..=10.0;
        /// It must also be within this angle of the goal's heading, if there is one.
        arrival_angle: f64 = 0.25, "rad", 0.04..=3.2;
    }
    /// Obstacles from laser scans.
    scan: ScanConfig {
        /// Nearer readings are ignored, as parts of the robot.
        min_range: f64 = 0.0, "m", 0.0..=10.0;
        /// Nothing is marked or cleared beyond this range.
        max_range: f64 = 6.0, "m", 0.1..=100.0;
        /// A lower hit is the floor, as a tilted lidar sees it.
        min_height: f64 = 0.05, "m", 0.01..=10.0;
        /// A higher hit is overhead, and no obstacle.
        max_height: f64 = 2.0, "m", 0.1..=100.0;
        /// For a lidar that reports no echo as NaN, 0 or more than `range_max`. Otherwise such a beam has seen nothing.
        dropout_is_free: bool = false;
        /// The least distance within which a hit is a mapped wall, so that noise does not narrow every door. `robot.safety_margin` and the range widen it.
        wall_tolerance: f64 = 0.03, "m", 0.0..=0.5;
        /// An obstacle not seen for this long is forgotten, unless it shuts a way to the active goal.
        lifetime: f64 = 10.0, "s", 0.1..=86400.0;
    }
    /// Keeping a goal's plan up to date.
    replan: ReplanConfig {
        /// A robot farther than this from its path gets a new one.
        max_deviation: f64 = 0.5, "m", 0.05..=100.0;
        /// A safe route is given up only for one that is this much, and 2%, cheaper.
        min_gain: f64 = 1.0, "m", 0.0..=1000.0;
        /// How often a changed map is searched for a better route. An unsafe path is replaced at once.
        period: f64 = 1.0, "s", 0.05..=3600.0;
        /// How long a goal waits for a way to open before it fails.
        patience: f64 = 30.0, "s", 0.0..=86400.0;
        /// A goal fails when the robot has had a plan for this long, and has only stood or gone to and fro.
        progress_timeout: f64 = 45.0, "s", 1.0..=86400.0;
    }
    /// The follower.
    follow: FollowConfig {
        /// The local planner.
        algorithm: FollowAlgorithm = FollowAlgorithm::Teb;
        /// The time from sensing until a command acts. The follower brakes this much earlier.
        reaction_time: f64 = 0.2, "s", 0.0..=2.0;
        /// The room between the body and any scanned obstacle that the follower must be able to stop with.
        stop_margin: f64 = 0.03, "m", 0.0..=1.0;
        /// Whether the base guards its own rear, so that it may back up where no lidar sees.
        rear_guarded: bool = false;
        /// How near the end of a plan the follower stops.
        goal_distance: f64 = 0.02, "m", 0.005..=1.0;
        /// How near the goal's heading it stops.
        goal_angle: f64 = 0.03, "rad", 0.005..=3.2;
        /// After this long without progress, beyond a half turn, it asks for a new plan, and later fails.
        patience: f64 = 4.0, "s", 0.1..=3600.0;
        /// How often the follower sends `cmd_vel`.
        rate: f64 = 20.0, "Hz", 5.0..=200.0;
        /// The follower stops while a scan, the odometry or the robot's transform is older than this.
        input_timeout: f64 = 0.5, "s", 0.01..=60.0;
        /// It stops when the planner has been silent for this long.
        planner_timeout: f64 = 1.0, "s", 0.3..=60.0;
    }
    /// The road network.
    roadmap: RoadmapConfig {
        /// A GeoJSON route graph to plan on. Unset, the network is extracted from the map.
        file: String = String::new();
        /// How far a path may be from its lane in that graph.
        lane_distance: f64 = 1.0, "m", 0.2..=10.0;
        /// Whether a plan may leave that graph where its lanes offer no route.
        allow_free_driving: bool = false;
        /// What a metre costs extra on a road just as wide as the robot needs; half that at twice the width.
        narrow_cost: f64 = 0.5, "m", 0.0..=100.0;
        /// How much of each end of a route on an extracted network is planned on the grid instead.
        local_distance: f64 = 5.0, "m", 0.0..=1000.0;
        /// On an extracted network, a bend gives up comfort to keep this radius, and so its speed.
        bend_radius: f64 = 1.8, "m", 0.1..=50.0;
        /// The share of its room beyond radius plus margin that such a bend still keeps.
        bend_comfort: f64 = 0.4, "", 0.0..=1.0;
    }
    /// The shape of the published path.
    path: PathConfig {
        /// The most distance between waypoints.
        spacing: f64 = 0.05, "m", 0.005..=10.0;
        /// Room kept beyond radius plus margin wherever there is space. At 0 the path is shortest.
        comfort_margin: f64 = 0.5, "m", 0.0..=10.0;
        /// The side to keep to wherever two robots have room. Oncoming traffic is passed on it too.
        keep_side: KeepSide = KeepSide::None;
        /// How far compression may move the path.
        tolerance: f64 = 0.3, "m", 0.0..=10.0;
        /// Whether corners are rounded. If not, the robot stops and turns at each.
        smooth: bool = true;
        /// The speed limit where there is no room beyond radius plus margin.
        narrow_speed: f64 = 0.4, "m/s", 0.001..=50.0;
        /// The room beyond radius plus margin at which a passage no longer slows the robot.
        narrow_margin: f64 = 0.3, "m", 0.0..=1.0;
        /// The most free width that a waypoint reports to either side.
        max_free_width: f64 = 1.5, "m", 0.0..=10.0;
    }
}

impl RobotConfig {
    /// The radius of the circle about the base that covers the body.
    pub fn outer_radius(&self) -> f64 {
        self.footprint.as_ref().map_or(self.radius, Footprint::outer_radius)
    }

    /// Whether the body of `other` lies within this one.
    pub(crate) fn covers(&self, other: &Self) -> bool {
        /// In metres: the spacing at which outlines are compared, and how far rounding may part them.
        const SPACING: f64 = 0.05;
        const ROUNDING: f64 = 0.002;
        other.outline(SPACING).into_iter().all(|point| self.distance_to(point) <= ROUNDING)
    }

    /// The body and any turning radius, in words.
    pub(crate) fn describe(&self) -> String {
        let body = match &self.footprint {
            Some(footprint) => format!("the footprint {footprint}"),
            None => format!("a radius of {} m", self.radius),
        };
        match self.min_turning_radius {
            0.0 => body,
            radius => format!("{body} with a turning radius of {radius} m"),
        }
    }

    /// Metres from the body to `point`, which is in the base frame; negative inside the body.
    pub(crate) fn distance_to(&self, point: Point) -> f64 {
        match &self.footprint {
            Some(footprint) => footprint.distance_to(point),
            None => point.coords.norm() - self.radius,
        }
    }

    /// Points round the body, at most `spacing` metres apart.
    pub(crate) fn outline(&self, spacing: f64) -> Vec<Point> {
        let shares = |length: f64| {
            let parts = (length / spacing).ceil().max(1.0);
            (0..parts as u32).map(move |part| f64::from(part) / parts)
        };
        match &self.footprint {
            Some(footprint) => polygon::edges(footprint.corners())
                .flat_map(|edge| shares(edge.step().norm()).map(move |share| edge.at(share)))
                .collect(),
            None => shares(TAU * self.radius)
                .map(|share| Point::ORIGIN + Vector::from_heading(TAU * share) * self.radius)
                .collect(),
        }
    }
}

impl Config {
    /// What a limit of 100% means, in m/s.
    pub fn full_speed(&self) -> f64 {
        self.controller_speed.unwrap_or(self.robot.max_speed)
    }

    /// Whether the robot ever backs up.
    pub fn may_reverse(&self) -> bool {
        self.robot.allow_reverse && self.heading_matters()
    }

    /// The least `clearance` of any path, in metres: from a round robot's centre, or from a footprint.
    pub fn required_clearance(&self) -> f64 {
        self.robot.safety_margin + if self.robot.footprint.is_some() { 0.0 } else { self.robot.radius }
    }

    /// The same on the straight of `dock`.
    pub(crate) fn required_clearance_at(&self, dock: &Dock) -> f64 {
        let spared = dock.approach.margin.map_or(0.0, |margin| self.robot.safety_margin - margin);
        self.required_clearance() - spared.max(0.0)
    }

    /// By how many metres obstacles are inflated: half the width of the narrowest gap that the robot passes.
    pub fn inflation_radius(&self) -> f64 {
        self.required_clearance() + self.robot.footprint.as_ref().map_or(0.0, Footprint::inner_radius)
    }

    /// Whether the robot is safe only in the poses that were planned. Only such a robot backs up.
    pub fn heading_matters(&self) -> bool {
        self.robot.footprint.is_some() || self.robot.min_turning_radius > 0.0
    }

    /// Whether plans are made with the heading-aware search.
    pub fn is_steered(&self) -> bool {
        self.heading_matters() || self.search.algorithm.preparation() == Preparation::MotionModel
    }

    /// Whether plans follow a road network.
    pub fn uses_roads(&self) -> bool {
        self.search.algorithm.preparation() == Preparation::RoadNetwork
    }

    /// The most metres between waypoints.
    pub(crate) fn spacing(&self) -> f64 {
        /// Headings change evenly between waypoints, so a steered robot needs them this close.
        const STEERED: f64 = 0.1;
        if self.is_steered() { self.path.spacing.min(STEERED) } else { self.path.spacing }
    }

    /// Sets one parameter, or changes nothing. Text such as `"0.3"` is read as the parameter's type.
    pub fn set(&mut self, name: &str, value: &Value) -> Result<(), ConfigError> {
        Table::set(self, name, value)
    }

    /// Checks every range, and the rules that join parameters. Call it after a batch of changes.
    pub fn validate(&self) -> Result<(), ConfigError> {
        self.check_ranges()?;
        let RobotConfig { min_speed, max_speed, .. } = self.robot;
        if min_speed > max_speed {
            return Err(ConfigError::Conflict(format!(
                "robot.min_speed ({min_speed} m/s) is above robot.max_speed ({max_speed} m/s)"
            )));
        }
        if !self.roadmap.file.is_empty() && !self.uses_roads() {
            return Err(ConfigError::Conflict(
                "roadmap.file is set, but plans keep to it only if search.algorithm is roadmap".into(),
            ));
        }
        Ok(())
    }
}
