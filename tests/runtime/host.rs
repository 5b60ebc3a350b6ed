//! A host in a hall of 10 m × 4 m, which does all work at once and records what it would publish.

use std::sync::Arc;
use std::time::{Duration, Instant};

use clearway::map::{Closure, Frame, OccupancyGrid};
use clearway::runtime::*;
use clearway::{Cancel, Config, Planner, Point, Pose, Request};

/// The hall, with a wall across it at x = 5 that is `wall` metres long.
pub fn hall(wall: f64) -> OccupancyGrid {
    let frame = Frame::new(200, 80, 0.05, Point::default(), 0.0).unwrap();
    let is_wall = |index: i32| index % 200 == 100 && f64::from(index / 200) * 0.05 < wall;
    OccupancyGrid::new(frame, (0..200 * 80).map(|index| if is_wall(index) { 100 } else { 0 }).collect())
        .unwrap()
}

pub struct World {
    pub now: Moment,
    pub config: Config,
    pub robot: Option<Pose>,
    map_arrived: Option<Instant>,
}

impl Host for World {
    /// A goal, from where the robot is.
    type Request = Pose;
    /// The closures from now on.
    type Edit = Vec<Closure>;
    type Edited = ();
    type Call = ();

    fn now(&self) -> Moment {
        self.now
    }

    fn config(&self) -> &Config {
        &self.config
    }

    fn controller(&self) -> Controller {
        Controller {
            reaction_time: 0.3,
            max_speed: Some(1.0),
            has_limits: false,
            least_limit: 0.25,
            scaling_distance: 0.0,
        }
    }

    fn robot(&self) -> Result<Pose, PlanError> {
        self.robot.ok_or(PlanError::NoTransform("lost".into()))
    }

    fn resolve(&self, goal: &Pose) -> Result<Request, PlanError> {
        self.map_arrived.ok_or(PlanError::NoMap("no map".into()))?;
        Ok(Request::new(self.robot()?, *goal))
    }

    fn has_map_since(&self, moment: Moment) -> bool {
        self.map_arrived.is_some_and(|arrived| arrived > moment.wall)
    }

    fn supersedes(_: &Vec<Closure>, _: &Vec<Closure>) -> bool {
        false
    }
}

struct Closures(Vec<Closure>);

impl Files<World> for Closures {
    fn prepare(&self, grid: Arc<OccupancyGrid>) -> Result<Planner, String> {
        Ok(Planner::new(grid, Config::default()).unwrap())
    }

    fn closures(&mut self) -> &[Closure] {
        &self.0
    }

    fn apply(&mut self, closures: Vec<Closure>, _: &mut MapUpdater) {
        self.0 = closures;
    }
}

pub struct Node {
    pub runtime: Coordinator<World>,
    pub world: World,
    /// A few words for each plan, answer and confirmation.
    said: Vec<String>,
    pub statuses: Vec<GoalStatus>,
    pub limits: Vec<Option<f64>>,
    pub failures: Vec<std::sync::Arc<clearway::Recording>>,
    pub answers: Vec<Answer>,
    /// Arrives while the next plan is being made.
    pub meanwhile: Option<Change<World>>,
    /// While this is set, the map updater's job does not end.
    pub is_updater_stuck: bool,
    job: Option<Box<Job<World>>>,
    updater: MapUpdater,
    closures: Closures,
    queries: QueryPlanner,
    workspace: Workspace,
}

/// Closes the hall at x = 5, up to y = `top`.
pub fn closure(top: f64) -> Change<World> {
    let polygon = [(5.0, 0.0), (5.2, 0.0), (5.2, top), (5.0, top)].map(|(x, y)| Point::new(x, y)).into();
    Change::Edit(vec![Closure { name: "gate".into(), polygon, ..Closure::default() }])
}

impl Node {
    pub fn without_map() -> Self {
        let now = Moment { wall: Instant::now(), stamp: Duration::from_secs(100) };
        let robot = Some(Pose::at(1.0, 2.0).facing(0.0));
        Self {
            runtime: Coordinator::default(),
            world: World { now, config: Config::default(), robot, map_arrived: None },
            said: Vec::new(),
            statuses: Vec::new(),
            limits: Vec::new(),
            failures: Vec::new(),
            answers: Vec::new(),
            meanwhile: None,
            is_updater_stuck: false,
            job: None,
            updater: MapUpdater::default(),
            closures: Closures(Vec::new()),
            queries: QueryPlanner::default(),
            workspace: Workspace::default(),
        }
    }

    pub fn new() -> Self {
        let mut node = Self::without_map();
        node.change(Change::Map(hall(0.0)));
        node
    }

    pub fn status(&self) -> &GoalStatus {
        self.statuses.last().unwrap()
    }

    pub fn request(&self, x: f64, purpose: Purpose, cancel: Cancel) -> PendingRequest<World> {
        PendingRequest::new(Pose::at(x, 2.0), purpose, cancel, self.world.now.wall + Duration::from_secs(2))
    }

    pub fn go(&mut self, x: f64) -> Vec<String> {
        self.runtime.on_goal(Ok(self.request(x, Purpose::Goal, Cancel::default())), 1, &self.world);
        self.settle()
    }

    pub fn ask(&mut self, x: f64, purpose: Purpose) -> Vec<String> {
        self.runtime.on_query(self.request(x, purpose, Cancel::default()), None, &self.world);
        self.settle()
    }

    pub fn change(&mut self, change: Change<World>) -> Vec<String> {
        self.runtime.on_change(change);
        self.settle()
    }

    pub fn move_to(&mut self, x: f64) -> Vec<String> {
        self.world.robot = Some(Pose::at(x, 2.0).facing(0.0));
        self.wait(0.1)
    }

    /// Lets time pass, and fires the tracking timer once.
    pub fn wait(&mut self, seconds: f64) -> Vec<String> {
        self.world.now.wall += Duration::from_secs_f64(seconds);
        self.world.now.stamp += Duration::from_secs_f64(seconds);
        if self.runtime.is_monitoring() {
            self.runtime.monitor_robot(&self.world);
        }
        self.settle()
    }

    /// Does all that there is to do, and gives what was said meanwhile.
    pub fn settle(&mut self) -> Vec<String> {
        self.runtime.watch_clock(&self.world);
        loop {
            if let Some(job) = self.job.take_if(|_| !self.is_updater_stuck) {
                self.runtime.on_job_done(self.updater.run(*job, &mut self.closures), &self.world);
            }
            let mut is_idle = true;
            for _ in 0..2 {
                for effect in self.runtime.take_effects() {
                    is_idle = false;
                    self.carry_out(effect);
                }
                self.runtime.dispatch(&self.world);
            }
            if is_idle {
                return std::mem::take(&mut self.said);
            }
        }
    }

    fn carry_out(&mut self, effect: Effect<World>) {
        let status =
            |answer: &Answer| answer.outcome.as_ref().map_or_else(PlanError::status, |_| "ok".into());
        if matches!(effect, Effect::RunMissionStep(_) | Effect::RunQuery(..)) {
            self.meanwhile.take().into_iter().for_each(|change| self.runtime.on_change(change));
        }
        match effect {
            Effect::PublishPlan { answer, .. } => {
                self.said.push(format!("plan {}", status(&answer)));
                self.answers.push(answer);
            }
            Effect::Answer(_, answer) => {
                self.said.push(format!("answer {}", status(&answer)));
                self.answers.push(answer);
            }
            Effect::ClearPlan { status, .. } => self.said.push(format!("plan {status}")),
            Effect::PublishStatus(status) => self.statuses.push(status),
            Effect::LimitSpeed(limit) => self.limits.push(limit),
            Effect::KeepFailure(recording) => self.failures.push(recording),
            Effect::AnswerCall(()) => self.said.push("released".into()),
            Effect::Applied(Applied::Edit(())) => self.said.push("confirmed".into()),
            Effect::Applied(Applied::Map(Ok(_))) => self.world.map_arrived = Some(self.world.now.wall),
            Effect::Applied(_) | Effect::Warn(_) | Effect::ClosuresChanged(_) | Effect::ClockRewound(_) => {}
            Effect::RunJob(job) => assert!(self.job.replace(job).is_none()),
            Effect::RunMissionStep(step) => self.runtime.on_mission_step_done(step.run(&mut self.workspace)),
            Effect::RunQuery(Query::Roads, _) => self.runtime.on_query_done(None),
            Effect::RunQuery(Query::Plan(pending, request), snapshot) => {
                let draft = self.queries.plan(*pending, &request, *snapshot, &mut self.workspace);
                self.runtime.on_query_done(Some(draft));
            }
        }
    }

    /// How far north the newest plan goes.
    pub fn highest_y(&self) -> f64 {
        let plan = self.answers.last().unwrap().outcome.as_ref().unwrap();
        plan.waypoints.iter().map(|at| at.position.y).fold(0.0, f64::max)
    }
}
