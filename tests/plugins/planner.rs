//! The planner plugin, in a hall of 12 m × 6 m.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use clearway::geometry::{Planar, Vector};
use clearway::map::OccupancyGrid;
use clearway::nav2::{Body, FilterInfo, GlobalCostmap, Note, PlannerOutput, PlannerPlugin, error_codes};
use clearway::runtime::{ForeignLimit, MaskKind, Nav2Action, PlanError};
use clearway::{Failure, Path, Point, Pose, Request};

use crate::costmap::{Costmap, LETHAL, parameters};

const RPP: &str = "FollowPath.plugin=nav2::RegulatedPurePursuitController, FollowPath.desired_linear_vel=0.5
    FollowPath.approach_velocity_scaling_dist=0";

pub struct Server {
    pub plugin: PlannerPlugin,
    costmap: Costmap,
    body: Body,
    filters: Vec<MaskKind>,
    seconds: f64,
    outputs: Arc<Mutex<Vec<PlannerOutput>>>,
}

impl Server {
    pub fn try_new(settings: &str) -> Result<Self, String> {
        let outputs = Arc::<Mutex<Vec<_>>>::default();
        let sink = outputs.clone();
        let settings = parameters(&format!(
            "P.plugin=clearway::Planner, P.node.wait=0, P.search.time_limit=600, P.snapshots.keep=0, {settings}"
        ));
        let plugin =
            PlannerPlugin::new(&settings, "P", true, move |output| sink.lock().unwrap().push(output))?;
        let (costmap, body) = (Costmap::hall(12.0, 6.0), Body::Round { radius: 0.22 });
        Ok(Self { plugin, costmap, body, filters: Vec::new(), seconds: 100.0, outputs })
    }

    /// With a robot that Nav2 drives from (1, 1).
    fn driving(settings: &str, controller: &str) -> Self {
        let mut server = Self::try_new(settings).unwrap();
        server.plugin.on_controller(&parameters(controller)).unwrap();
        server.plugin.on_nav2_status(Nav2Action::NavigateToPose, true);
        server.limit_at(Some((1.0, 1.0)));
        server
    }

    pub fn ask(&self, start: Pose, goal: Pose) -> Result<Path, PlanError> {
        self.ask_for_leg(start, goal, false)
    }

    fn ask_for_leg(&self, start: Pose, goal: Pose, is_next: bool) -> Result<Path, PlanError> {
        let costmap = GlobalCostmap {
            grid: self.costmap.grid(),
            body: self.body.clone(),
            filters: self.filters.clone(),
        };
        self.plugin.on_costmap(costmap).unwrap();
        self.plugin.plan(Request::new(start, goal), is_next, || false)
    }

    pub fn go(&self, x: f64, y: f64) -> Result<Path, PlanError> {
        self.ask(Pose::at(1.0, 1.0).facing(0.0), Pose::at(x, y).facing(0.0))
    }

    /// Leg by leg, as planner_server asks.
    fn through(&self, goals: &[(f64, f64)]) -> Vec<Point> {
        let (mut start, mut points) = (Pose::at(1.0, 1.0).facing(0.0), Vec::new());
        for &(x, y) in goals {
            let leg =
                self.ask_for_leg(start, Pose::at(x, y).facing(0.0), !points.is_empty()).unwrap().waypoints;
            assert_eq!([leg[0].position, leg[leg.len() - 1].position], [start.position, Point::new(x, y)]);
            points.pop();
            points.extend(leg.iter().map(|at| at.position));
            start = Pose::at(x, y).facing(leg[leg.len() - 1].yaw);
        }
        points
    }

    /// The last limit that has been published, a second later.
    fn limit_at(&mut self, robot: Option<(f64, f64)>) -> Option<f64> {
        self.seconds += 1.0;
        self.plugin.tick(
            Duration::from_secs_f64(self.seconds),
            robot.map(|(x, y)| (Pose::at(x, y).facing(0.0), None)),
        );
        self.limits().pop().flatten()
    }

    fn limits(&self) -> Vec<Option<f64>> {
        let outputs = self.outputs.lock().unwrap();
        outputs
            .iter()
            .filter_map(|it| if let PlannerOutput::SpeedLimit(limit) = it { Some(*limit) } else { None })
            .collect()
    }

    fn route(&self) -> Path {
        let plan = |it: &PlannerOutput| {
            if let PlannerOutput::Plan(it) = it { it.outcome.clone().ok() } else { None }
        };
        Path::clone(&self.outputs.lock().unwrap().iter().rev().find_map(plan).unwrap())
    }

    pub fn warnings(&self) -> String {
        let warning = |it: &PlannerOutput| {
            if let PlannerOutput::Note(Note::Warn(text)) = it { Some(format!("{text}\n")) } else { None }
        };
        self.outputs.lock().unwrap().iter().filter_map(warning).collect()
    }

    fn give_mask(&self, kind: MaskKind, value: i8, area: [f64; 4]) {
        let drawn = Costmap::hall(12.0, 6.0).rect(value as u8, area);
        let grid =
            OccupancyGrid::new(drawn.frame, drawn.costs.iter().map(|&value| value as i8).collect()).unwrap();
        let info = FilterInfo { filter_type: u8::from(kind == MaskKind::Speed), base: 0.0, multiplier: 1.0 };
        self.plugin.on_mask(kind, info, grid).unwrap();
    }
}

fn highest(path: &Path) -> f64 {
    path.waypoints.iter().map(|at| at.position.y).fold(0.0, f64::max)
}

#[test]
fn it_follows_the_costmaps_cells_and_body() {
    let mut server = Server::driving("", RPP);
    server.costmap = server.costmap.rect(LETHAL, [6.0, 0.0, 6.1, 0.6]).rect(LETHAL, [6.0, 1.4, 6.1, 4.0]);
    assert!(highest(&server.go(11.0, 1.0).unwrap()) < 1.1);
    server.body = Body::Round { radius: 0.4 };
    assert!(highest(&server.go(11.0, 1.0).unwrap()) > 4.5);
    server.body = Body::Polygon("[[0.5, 0.2], [-0.5, 0.2], [-0.5, -0.2], [0.5, -0.2]]".parse().unwrap());
    assert!(highest(&server.go(11.0, 1.0).unwrap()) < 1.1);
}

#[test]
fn failures_have_nav2s_codes_and_their_true_causes() {
    let mut server = Server::driving("P.tolerance=0", RPP);
    server.costmap = server.costmap.rect(255, [6.0, 0.0, 7.0, 6.0]).rect(LETHAL, [3.0, 3.0, 4.0, 4.0]);
    for (goal, code, cause) in [
        ((20.0, 1.0), 204, "outside"),
        ((3.5, 3.5), 206, "goal_occupied"),
        ((11.0, 1.0), 208, "allow_unknown"),
    ] {
        let error = server.go(goal.0, goal.1).unwrap_err();
        assert!(
            error_codes::code(&error) == code && error_codes::describe(&error).contains(cause),
            "{error}"
        );
    }
    server.plugin.set_parameters(&parameters("map.allow_unknown=true")).unwrap();
    assert!(server.go(11.0, 1.0).is_ok());
    let cancelled = server.plugin.plan(Request::new(Pose::at(1.0, 1.0), Pose::at(2.0, 1.0)), false, || true);
    assert_eq!(cancelled, Err(Failure::Cancelled.into()));
    assert!(server.go(11.0, 1.0).is_ok());
}

#[test]
fn a_dead_costmap_is_not_planned_on() {
    for (period, lasts) in [(1, 5), (4, 12)] {
        let mut server = Server::driving("", RPP);
        [101 - period, 101]
            .into_iter()
            .for_each(|now| server.plugin.on_costmap_update(Duration::from_secs(now)));
        for _ in 0..lasts {
            server.limit_at(Some((1.0, 1.0)));
            assert!(server.go(11.0, 1.0).is_ok());
        }
        server.limit_at(Some((1.0, 1.0)));
        assert_eq!(error_codes::code(&server.go(11.0, 1.0).unwrap_err()), 207);
        server.plugin.on_costmap_update(Duration::from_secs_f64(server.seconds));
        assert!(server.go(11.0, 1.0).is_ok());
    }
}

#[test]
fn the_keepout_mask_outranks_an_overridden_cost_until_its_filter_is_toggled() {
    let (mut server, zone) = (Server::driving("", RPP), [6.0, 0.0, 6.1, 5.0]);
    (server.costmap, server.filters) = (server.costmap.rect(20, zone), vec![MaskKind::Keepout]);
    assert!(matches!(server.go(11.0, 1.0), Err(PlanError::NoMask(_))));
    server.give_mask(MaskKind::Keepout, 100, zone);
    assert!(highest(&server.go(11.0, 1.0).unwrap()) > 5.3);
    server.filters.clear();
    assert!(highest(&server.go(11.0, 1.0).unwrap()) < 1.1);
}

#[test]
fn a_route_stays_on_its_side() {
    let mut server = Server::driving("", RPP);
    server.costmap = server.costmap.rect(LETHAL, [5.0, 2.0, 7.0, 4.0]);
    let is_above = |y: f64| highest(&server.ask(Pose::at(1.0, y), Pose::at(11.0, 3.0)).unwrap()) > 4.0;
    assert_eq!([3.3, 2.9, 2.7].map(is_above), [true; 3]);
}

#[test]
fn legs_join_without_a_kink_or_a_halt() {
    for goals in [[(4.0, 4.0), (7.0, 1.5), (10.0, 4.0)], [(9.0, 2.0), (3.0, 2.5), (10.0, 4.0)]] {
        let server = Server::driving("", RPP);
        // The second time, it knows which goals are passed through.
        for least in [0.1, 0.25] {
            let (points, route) = (server.through(&goals), server.route());
            let steps: Vec<Vector> = points.windows(2).map(|step| step[1] - step[0]).collect();
            let sharpest = steps.windows(2).map(|pair| pair[0].turn_to(pair[1]).abs()).fold(0.0, f64::max);
            assert!(sharpest < 0.35, "{goals:?}: {sharpest}");
            assert_eq!(Vec::from_iter(route.waypoints.iter().map(|at| at.position)), points);
            let between = route.waypoints.iter().filter(|at| at.distance > 0.6 && at.remaining > 1.0);
            let slowest = between.min_by(|a, b| a.speed_limit.total_cmp(&b.speed_limit)).unwrap();
            assert!(slowest.speed_limit > least, "{goals:?}: {slowest:?}");
            assert_eq!(route.waypoints.last().unwrap().yaw, 0.0);
        }
    }
}

#[test]
fn a_new_path_for_a_moving_robot_begins_along_its_heading() {
    let mut server = Server::driving("", RPP);
    server.go(11.0, 1.0).unwrap();
    assert_eq!([2.0, 2.5, 3.0].map(|x| server.limit_at(Some((x, 1.0)))), [None; 3]);
    let path = server.ask(Pose::at(3.0, 1.0).facing(0.0), Pose::at(4.0, 5.0)).unwrap();
    assert!(path.waypoints[0].yaw.abs() < 0.01 && path.waypoints[0].speed_limit > 0.5);
}

#[test]
fn a_limit_is_held_while_the_robot_is_lost_or_astray_and_lifted_at_the_end() {
    let mut server = Server::driving("", RPP);
    server.go(11.0, 1.0).unwrap();
    assert_eq!(
        [Some((3.0, 1.0)), Some((10.8, 1.0)), None, Some((10.8, 3.0))].map(|at| server.limit_at(at)),
        [None, Some(0.2), Some(0.2), Some(0.2)]
    );
    server.plugin.on_speed_limit(ForeignLimit::Percent(60.0));
    server.plugin.on_nav2_status(Nav2Action::NavigateToPose, false);
    assert_eq!(server.limit_at(None), Some(0.3));
}

#[test]
fn rpp_does_not_slow_for_the_goal_twice() {
    let mut server = Server::driving("", &format!("{RPP}.6"));
    server.go(11.0, 1.0).unwrap();
    let limit = server.limit_at(Some((10.7, 1.0))).unwrap();
    assert!((limit * 0.3 / 0.6 - 0.2).abs() < 1e-6, "{limit}");
}

#[test]
fn no_limit_is_published_until_the_controllers_top_speed_is_known() {
    let mut server = Server::driving("", "FollowPath.plugin=acme::Pilot");
    server.go(11.0, 1.0).unwrap();
    server.limit_at(Some((10.8, 1.0)));
    assert!(
        server.limits().is_empty()
            && server.warnings().contains("acme::Pilot, is unknown; set nav2.controller_max_speed")
    );
    server.plugin.set_parameters(&parameters("nav2.controller_max_speed=0.5")).unwrap();
    assert_eq!(server.limit_at(Some((10.8, 1.0))), Some(0.2));
}

#[test]
fn clearways_own_controller_shares_its_robot_and_needs_no_limits() {
    let mut server =
        Server::driving("", "FollowPath.plugin=clearway::Controller, FollowPath.robot.max_speed=2.0");
    assert_eq!(server.go(11.0, 1.0).unwrap().waypoints[0].speed_limit, 2.0);
    server.limit_at(Some((10.8, 1.0)));
    assert!(server.limits().is_empty());
}

#[test]
fn a_percentage_is_of_the_controllers_top_speed() {
    let mut server = Server::driving("", RPP);
    server.filters = vec![MaskKind::Speed];
    server.give_mask(MaskKind::Speed, 50, [5.0, 0.0, 7.0, 6.0]);
    let path = server.go(11.0, 1.0).unwrap();
    assert!(
        path.waypoints
            .iter()
            .filter(|at| (5.0..7.0).contains(&at.position.x))
            .all(|at| at.speed_limit == 0.25)
    );
    assert_eq!(server.limit_at(Some((4.8, 1.0))), Some(0.25));
}

#[test]
fn a_car_is_known_by_its_controller() {
    let mppi = "FollowPath.plugin=nav2::MPPIController, FollowPath.vx_max=0.5, FollowPath.motion_model";
    for car in [
        "Ackermann, FollowPath.AckermannConstraints.min_turning_r=0.8",
        "car, FollowPath.car.plugin=mppi::AckermannMotionModel, FollowPath.car.min_turning_r=0.8",
    ] {
        let path = Server::driving("", &format!("{mppi}={car}")).go(3.0, 5.0).unwrap();
        assert!(path.waypoints.iter().all(|at| !at.turn_in_place && at.curvature.abs() < 1.26));
    }
    let path = Server::driving("", &format!("{mppi}=DiffDrive")).go(1.0, 5.0).unwrap();
    assert!(path.waypoints[0].turn_in_place);
}

#[test]
fn a_new_closure_stops_a_robot_that_is_never_given_another_path() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("closures.yaml");
    for controller in [RPP, "FollowPath.plugin=acme::Pilot"] {
        let close =
            |closures: &str| std::fs::write(&file, format!("version: 1\nclosures: [{closures}]")).unwrap();
        close("");
        let mut server = Server::driving(&format!("P.map.closures_file={}", file.display()), controller);
        server.go(11.0, 1.0).unwrap();
        server.plugin.on_nav2_status(Nav2Action::FollowPath, true);
        close("{name: spill, polygon: [[6, 0], [7, 0], [7, 2], [6, 2]]}");
        assert_eq!([2.0, 5.6].map(|x| server.limit_at(Some((x, 1.0)))), [None, Some(0.001)]);
        assert!(server.warnings().contains("\"spill\" crosses the path"));
        server.ask(Pose::at(5.6, 1.0), Pose::at(11.0, 1.0)).unwrap();
        assert_eq!(server.limit_at(Some((5.6, 1.0))), Some(0.001), "that was only a preview");
        server.plugin.on_nav2_status(Nav2Action::FollowPath, true);
        assert_ne!(server.limit_at(Some((5.6, 1.0))), Some(0.001));
    }
}
