//! All that `clearway::Planner` decides. Any thread may call it, also while another plans.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::body::Body;
use super::filters::FilterInfo;
use super::legs::Legs;
use super::parameters::Parameters;
use super::planner_host::{Edit, PlannerHost, PlannerOutput, Ready};
use super::settings::{Note, Role, Tiers};
use super::stack;
use super::threads::{POLLING, Threads};
use crate::certify::Plan;
use crate::map::OccupancyGrid;
use crate::model::{Failure, Path, Pose, Request};
use crate::runtime::{
    Answer, Change, ForeignLimit, Host, Mask, MaskKind, Nav2Action, PendingRequest, PlanError, Purpose,
    QueryPlanner, Workspace,
};

const TOP_SPEED: &str = "nav2.controller_max_speed";
/// A request that starts within this many metres of the robot is for the path that it will drive.
const AT_THE_ROBOT: f64 = 0.5;

/// A costmap as it is when a plan is asked for.
pub struct GlobalCostmap {
    /// From [`occupancy`](super::costmap::occupancy).
    pub grid: OccupancyGrid,
    /// With its padding.
    pub body: Body,
    /// Its filters that are enabled.
    pub filters: Vec<MaskKind>,
}

/// The planner behind `nav2_core::GlobalPlanner`.
pub struct PlannerPlugin {
    state: Mutex<State>,
    /// Held for the whole of a plan.
    queries: Mutex<(QueryPlanner, Workspace)>,
    threads: Threads,
}

struct State {
    host: PlannerHost,
    tiers: Tiers,
    legs: Legs,
    /// Whether the route that is being asked for starts at the robot.
    purpose: Purpose,
    /// It waits for the first leg of the next route, so that all the legs of one see the same.
    costmap: Option<OccupancyGrid>,
    filters: [Filter; 2],
    /// Until then a request waits for controller_server, which may say that the robot is a car.
    awaits_controller: Option<Instant>,
    /// Why the controller's top speed is unknown, until the log has said so.
    top_speed_fault: Option<String>,
}

struct Filter {
    /// The mask that turns it off.
    off: Mask,
    newest: Option<Mask>,
    is_enabled: bool,
}

impl PlannerPlugin {
    /// The planner called `name` among the parameters of its `server`. If it `is_in_nav2`, a controller is expected.
    pub fn new(
        server: &Parameters,
        name: &str,
        is_in_nav2: bool,
        output: impl Fn(PlannerOutput) + Send + 'static,
    ) -> Result<Self, String> {
        let (mut tiers, notes) = Tiers::read(server, name, Role::Planner);
        notes.into_iter().map(PlannerOutput::Note).for_each(&output);
        for (parameter, value) in stack::of_planner(server, name) {
            if !tiers.given.contains_key(parameter) {
                tiers
                    .left_over
                    .insert(parameter, value.map_err(|why| format!("{why}; or set {name}.{parameter}"))?);
            }
        }
        let patience = Duration::from_secs_f64(tiers.settings()?.node.wait);
        let state = State {
            host: PlannerHost::new(Box::new(output)),
            tiers: Tiers::default(),
            legs: Legs::default(),
            purpose: Purpose::SteadyQuery,
            costmap: None,
            filters: [Mask::Keepout(None), Mask::Speed(None)].map(|off| Filter {
                off,
                newest: None,
                is_enabled: false,
            }),
            awaits_controller: is_in_nav2.then(|| Instant::now() + patience),
            top_speed_fault: Some("controller_server has not answered".into()),
        };
        let plugin = Self { state: state.into(), queries: Mutex::default(), threads: Threads::new()? };
        plugin.with(|state| state.configure(tiers))?;
        Ok(plugin)
    }

    /// Sets all of `changes`, or none.
    pub fn set_parameters(&self, changes: &Parameters) -> Result<(), String> {
        self.with(|state| {
            state.configure(state.tiers.with(changes, Role::Planner)?)?;
            if changes.flag("snapshots.save_now", false)? {
                state.host.save_snapshot();
            }
            Ok(())
        })
    }

    /// Takes the top speed and the turning radius from the parameters of controller_server.
    pub fn on_controller(&self, server: &Parameters) -> Result<(), String> {
        self.with(|state| state.take_controller(server))
    }

    /// Takes in the costmap for the next plan.
    pub fn on_costmap(&self, GlobalCostmap { grid, body, filters }: GlobalCostmap) -> Result<(), String> {
        self.with(|state| {
            let mut tiers = state.tiers.clone();
            tiers.decided.extend(body.settings());
            state.costmap = Some(grid);
            for index in 0..state.filters.len() {
                let is_enabled = filters.contains(&MaskKind::from(&state.filters[index].off));
                if std::mem::replace(&mut state.filters[index].is_enabled, is_enabled) != is_enabled {
                    state.apply_filter(index);
                }
            }
            state.configure(tiers)
        })
    }

    /// Takes note that the costmap has just been updated.
    pub fn on_costmap_update(&self, now: Duration) {
        lock(&self.state).host.context.costmap.hear(now);
    }

    /// Takes in the mask of the filter of this `kind`.
    pub fn on_mask(&self, kind: MaskKind, info: FilterInfo, grid: OccupancyGrid) -> Result<(), String> {
        info.check(kind)?;
        self.with(|state| {
            let index = usize::from(kind == MaskKind::Speed);
            state.filters[index].newest = Some(info.mask(grid));
            state.apply_filter(index);
        });
        Ok(())
    }

    /// Takes note of whether one of Nav2's actions has an open goal.
    pub fn on_nav2_status(&self, action: Nav2Action, is_active: bool) {
        self.with(|State { host, legs, .. }| {
            let was_navigating = host.runtime.is_monitoring();
            host.runtime.on_nav2_status(action, is_active, &host.context);
            if was_navigating && !host.runtime.is_monitoring() {
                legs.end();
            }
        });
    }

    /// Takes note of another writer's speed limit.
    pub fn on_speed_limit(&self, limit: ForeignLimit) {
        self.with(|State { host, .. }| host.runtime.on_foreign_limit(limit, &host.context));
    }

    /// Call this ten times a second, and before each plan, with the `robot`'s newest pose and its stamp.
    pub fn tick(&self, now: Duration, robot: Option<(Pose, Option<Duration>)>) {
        self.with(|State { host, .. }| {
            (host.context.now, host.context.robot) = (now, robot);
            if !host.context.settings.config.map.closures_file.is_empty() {
                host.runtime.on_change(Change::Edit(Edit::ReadClosures));
            }
            if host.runtime.is_monitoring() {
                host.runtime.monitor_robot(&host.context);
            }
        });
    }

    /// Leaves no limit of its own in force.
    pub fn stop(&self) {
        self.with(|State { host, .. }| host.runtime.stop(&host.context));
    }

    /// The path for `request`. If that `is_next_leg` of a route, it continues the last answer without a kink.
    /// `is_cancelled` is polled on this thread.
    pub fn plan(
        &self,
        request: Request,
        is_next_leg: bool,
        is_cancelled: impl Fn() -> bool,
    ) -> Result<Path, PlanError> {
        let (queries, workspace) = &mut *lock(&self.queries);
        let cancel = request.cancel.clone();
        let poll = || {
            if is_cancelled() {
                cancel.cancel();
            }
        };
        poll();
        while !cancel.is_cancelled()
            && lock(&self.state).awaits_controller.is_some_and(|end| Instant::now() < end)
        {
            std::thread::sleep(POLLING);
            poll();
        }
        let mut before = None;
        let (mut ready, mut answer) = self.advance(|state| before = state.ask(request, is_next_leg));
        while answer.is_none() && (ready.is_some() || !cancel.is_cancelled()) {
            (ready, answer) = match ready {
                Some((pending, request, snapshot)) => {
                    let draft = self
                        .threads
                        .run_polling(|| queries.plan(*pending, &request, *snapshot, workspace), poll);
                    self.advance(|state| state.host.runtime.on_query_done(Some(draft)))
                }
                None => {
                    std::thread::sleep(POLLING);
                    poll();
                    self.advance(|_| {})
                }
            };
        }
        let route = answer.ok_or(Failure::Cancelled)?.outcome?;
        lock(&self.state).finish(&route);
        Ok(last_leg(&route, before.as_deref()))
    }

    /// Does `event` and all that follows from it.
    fn with<T: Send>(&self, event: impl FnOnce(&mut State) -> T + Send) -> T {
        let state = &mut *lock(&self.state);
        self.threads.run(|| {
            let outcome = event(state);
            state.host.settle();
            outcome
        })
    }

    /// The same, and takes what there then is for the request in hand.
    fn advance(&self, event: impl FnOnce(&mut State) + Send) -> (Option<Ready>, Option<Answer>) {
        self.with(|state| {
            event(state);
            state.host.settle();
            (state.host.ready.take(), state.host.answer.take())
        })
    }
}

impl State {
    fn configure(&mut self, tiers: Tiers) -> Result<(), String> {
        let mut settings = tiers.settings()?;
        settings.plan_on_costmap();
        self.host.configure(settings)?;
        self.tiers = tiers;
        Ok(())
    }

    fn take_controller(&mut self, server: &Parameters) -> Result<(), String> {
        let mut tiers = self.tiers.clone();
        tiers.suggested.clear();
        tiers.decided.remove(TOP_SPEED);
        for (name, value) in stack::of_controllers(server) {
            match (name, value) {
                (TOP_SPEED, Ok(speed)) => {
                    self.awaits_controller = None;
                    tiers.decided.insert(name, speed);
                }
                (TOP_SPEED, Err(why)) => {
                    self.top_speed_fault.iter_mut().for_each(|fault| fault.clone_from(&why))
                }
                (_, value) => tiers.suggested.extend(value.map(|value| (name, value))),
            }
        }
        self.host.context.has_own_controller = stack::has_own_controller(server);
        self.host.context.steering = stack::own_steering(server);
        if (&tiers.suggested, tiers.decided.get(TOP_SPEED))
            != (&self.tiers.suggested, self.tiers.decided.get(TOP_SPEED))
        {
            let taken = tiers.decided.get_key_value(TOP_SPEED).into_iter().chain(&tiers.suggested);
            let taken: Vec<_> = taken.map(|(name, value)| format!("{name} {value}")).collect();
            self.configure(tiers)?;
            self.host.log(Note::Inform(format!("from controller_server: {}", taken.join(", "))));
        }
        Ok(())
    }

    fn apply_filter(&mut self, index: usize) {
        let Filter { off, newest, is_enabled } = &self.filters[index];
        if let Some(mask) = newest {
            self.host.runtime.on_change(Change::Mask(if *is_enabled { mask } else { off }.clone()));
        }
        let missing = self.filters.iter().find(|filter| filter.is_enabled && filter.newest.is_none());
        self.host.context.mask_fault = missing.map(|filter| {
            format!(
                "the mask of the costmap's {} filter has not arrived; start its servers, or disable it",
                MaskKind::from(&filter.off)
            )
        });
    }

    /// Lines `request` up, and gives the route that it continues.
    fn ask(&mut self, request: Request, is_next_leg: bool) -> Option<Arc<Plan>> {
        let (leg, host) = (self.legs.begin(&request, is_next_leg), &mut self.host);
        let before = leg.before.clone();
        if before.is_none() {
            self.costmap.take().into_iter().for_each(|grid| host.runtime.on_change(Change::Map(grid)));
            host.settle();
            let is_robots = host
                .context
                .robot()
                .is_ok_and(|at| at.position.distance(request.start.position) < AT_THE_ROBOT);
            self.purpose = if is_robots { Purpose::ControllerPath } else { Purpose::SteadyQuery };
        }
        let deadline = Instant::now() + Duration::from_secs_f64(host.context.settings.node.wait);
        let pending = PendingRequest::new(request.clone(), self.purpose, request.cancel.clone(), deadline);
        (host.ready, host.answer) = (None, None);
        host.runtime.on_query(pending.for_leg(leg), None, &host.context);
        before
    }

    fn finish(&mut self, route: &Arc<Plan>) {
        self.legs.finish(route.clone());
        let needs_limits =
            self.purpose == Purpose::ControllerPath && self.host.context.controller().max_speed.is_none();
        if let Some(why) = self.top_speed_fault.take_if(|_| needs_limits) {
            self.host.log(Note::Warn(format!(
                "no speed limit is published until the controller's top speed is known: {why}; set {TOP_SPEED}"
            )));
        }
    }
}

/// What `route` adds to the one `before` it.
fn last_leg(route: &Plan, before: Option<&Plan>) -> Path {
    let mut leg = Path::clone(route);
    leg.waypoints.drain(..before.map_or(0, |before| before.waypoints.len() - 1));
    leg
}

/// A panic leaves the planner to be prepared afresh, and the rest is whole after each step.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
