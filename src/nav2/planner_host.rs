//! The planner plugin as a host of the runtime. Its changes are made on the spot, and its plans by their callers.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::costmap::Watchdog;
use super::settings::Note;
use super::steering::Steering;
use crate::config::Config;
use crate::io::{ClosureFile, NodeSettings, RoadFiles, SnapshotKeeper, check_masks};
use crate::map::{Closure, OccupancyGrid};
use crate::model::{Pose, Request};
use crate::planner::Planner;
use crate::runtime::{
    Answer, Applied, Change, Controller, Coordinator, Effect, Files, Host, MapUpdater, Moment,
    PendingRequest, PlanError, Query, Snapshot,
};

/// What the planner plugin has to say.
#[derive(Clone, Debug)]
pub enum PlannerOutput {
    /// For the log.
    Note(Note),
    /// For `speed_limit`, in m/s; `None` lifts the limit.
    SpeedLimit(Option<f64>),
    /// For `plan_waypoints`: the robot's whole route, or why it has none.
    Plan(Answer),
    /// For the same, when navigation is over.
    #[allow(missing_docs)]
    Ended { status: String, message: String },
}

/// What the runtime asks of its host.
#[derive(Default)]
pub struct Context {
    pub settings: NodeSettings,
    pub now: Duration,
    /// Where the robot was, and when. A static transform has no time.
    pub robot: Option<(Pose, Option<Duration>)>,
    pub has_own_controller: bool,
    /// Of each controller that is Clearway's.
    pub steering: Vec<Steering>,
    pub costmap: Watchdog,
    /// Why nothing may be planned.
    pub map_fault: Option<String>,
    pub mask_fault: Option<String>,
}

pub enum Edit {
    Config(Box<Config>),
    ReadClosures,
}

pub enum Edited {
    Config(Result<(), String>),
    ClosuresRead(Result<(), String>),
}

impl Host for Context {
    type Request = Request;
    type Edit = Edit;
    type Edited = Edited;
    type Call = ();

    fn now(&self) -> Moment {
        Moment { wall: Instant::now(), stamp: self.now }
    }

    fn config(&self) -> &Config {
        &self.settings.config
    }

    fn controller(&self) -> Controller {
        Controller { has_limits: self.has_own_controller, ..self.settings.controller() }
    }

    fn robot(&self) -> Result<Pose, PlanError> {
        let is_fresh =
            |stamp: Duration| self.now.abs_diff(stamp).as_secs_f64() <= self.settings.node.tf_max_age;
        let robot = self.robot.filter(|(_, stamp)| stamp.is_none_or(is_fresh));
        robot.map(|(pose, _)| pose).ok_or_else(|| PlanError::NoTransform("TF has lost the robot".into()))
    }

    fn resolve(&self, request: &Request) -> Result<Request, PlanError> {
        self.steering.iter().try_for_each(|it| it.check(self.config())).map_err(PlanError::BadRequest)?;
        self.costmap.check(self.now, self.settings.nav2.costmap_timeout)?;
        let fault =
            self.map_fault.clone().map(PlanError::NoMap).or(self.mask_fault.clone().map(PlanError::NoMask));
        fault.map_or_else(|| Ok(request.clone()), Err)
    }

    /// Each request brings the costmap with it.
    fn has_map_since(&self, _: Moment) -> bool {
        true
    }

    fn supersedes(_: &Edit, _: &Edit) -> bool {
        false
    }
}

#[derive(Default)]
struct PluginFiles {
    config: Config,
    closures: Option<ClosureFile>,
}

impl Files<Context> for PluginFiles {
    fn prepare(&self, grid: Arc<OccupancyGrid>) -> Result<Planner, String> {
        let roads = RoadFiles::load(&self.config).map_err(|why| why.to_string())?;
        Planner::with_files(grid, self.config.clone(), &roads, &[]).map_err(|why| why.to_string())
    }

    fn closures(&mut self) -> &[Closure] {
        self.closures.as_mut().map_or(&[], |file| {
            file.drop_expired();
            file.closures().list()
        })
    }

    fn apply(&mut self, edit: Edit, updater: &mut MapUpdater) -> Edited {
        match edit {
            Edit::Config(config) => {
                Edited::Config(self.configure(*config, updater).map_err(|why| why.to_string()))
            }
            Edit::ReadClosures => Edited::ClosuresRead(
                self.closures.as_mut().map_or(Ok(()), ClosureFile::reload).map_err(|why| why.to_string()),
            ),
        }
    }
}

impl PluginFiles {
    fn configure(
        &mut self,
        mut config: Config,
        updater: &mut MapUpdater,
    ) -> Result<(), Box<dyn std::error::Error>> {
        // This file is followed here, so the planner must not read it too.
        let named = std::mem::take(&mut config.map.closures_file);
        let is_open = self.closures.as_ref().is_some_and(|file| file.path().as_os_str() == &*named);
        if !is_open && !named.is_empty() && !std::fs::exists(&named)? {
            return Err(format!(
                "map.closures_file: there is no {named}; create it with the line `version: 1`"
            )
            .into());
        }
        let opened = (!is_open && !named.is_empty()).then(|| ClosureFile::open(named.into())).transpose()?;
        if updater.planner().is_none() {
            check_masks(&config)?;
            RoadFiles::load(&config)?;
        }
        updater.try_edit(|planner| planner.set_config(config.clone()))?;
        updater.outdate_plans();
        self.closures = self.closures.take().filter(|_| is_open).or(opened);
        self.config = config;
        Ok(())
    }
}

/// A request that is ready to be planned.
pub type Ready = (Box<PendingRequest<Context>>, Request, Box<Snapshot>);

/// The runtime and all that it needs.
pub struct PlannerHost {
    pub runtime: Coordinator<Context>,
    pub context: Context,
    /// For the caller whose request is in hand.
    pub ready: Option<Ready>,
    pub answer: Option<Answer>,
    updater: MapUpdater,
    files: PluginFiles,
    /// Why the newest parameters were refused.
    refusal: Option<String>,
    closure_fault: Option<String>,
    snapshots: SnapshotKeeper,
    /// What their thread has to say, since only the host's may log.
    snapshot_notes: Arc<Mutex<Vec<Note>>>,
    output: Box<dyn Fn(PlannerOutput) + Send>,
}

impl PlannerHost {
    pub fn new(output: Box<dyn Fn(PlannerOutput) + Send>) -> Self {
        let context = Context { map_fault: Some("there is no costmap yet".into()), ..Context::default() };
        let (runtime, updater, files) = Default::default();
        Self {
            runtime,
            context,
            ready: None,
            answer: None,
            updater,
            files,
            refusal: None,
            closure_fault: None,
            snapshots: SnapshotKeeper::default(),
            snapshot_notes: Arc::default(),
            output,
        }
    }

    pub fn log(&self, note: Note) {
        (self.output)(PlannerOutput::Note(note));
    }

    /// Puts `settings` in force, or changes nothing.
    pub fn configure(&mut self, settings: NodeSettings) -> Result<(), String> {
        if settings.config != self.context.settings.config {
            self.runtime.on_change(Change::Edit(Edit::Config(Box::new(settings.config.clone()))));
            self.settle();
            self.refusal.take().map_or(Ok(()), Err)?;
        }
        self.context.settings = settings;
        Ok(())
    }

    /// Does all that there is to do, apart from planning.
    pub fn settle(&mut self) {
        let notes = std::mem::take(&mut *self.snapshot_notes.lock().unwrap_or_else(PoisonError::into_inner));
        notes.into_iter().for_each(|note| self.log(note));
        loop {
            self.runtime.dispatch(&self.context);
            let effects = self.runtime.take_effects();
            if effects.is_empty() {
                return;
            }
            effects.into_iter().for_each(|effect| self.carry_out(effect));
        }
    }

    /// Saves the newest plan or failure.
    pub fn save_snapshot(&mut self) {
        let report = self.snapshot_report();
        self.snapshots.save(self.runtime.recording(), &self.context.settings.snapshots, report);
    }

    fn snapshot_report(&self) -> impl FnOnce(Result<PathBuf, String>) + use<> {
        let notes = self.snapshot_notes.clone();
        move |outcome| {
            let note = SnapshotKeeper::describe(outcome).map_or_else(Note::Warn, Note::Inform);
            notes.lock().unwrap_or_else(PoisonError::into_inner).push(note);
        }
    }

    fn carry_out(&mut self, effect: Effect<Context>) {
        match effect {
            Effect::RunJob(job) => {
                self.runtime.on_job_done(self.updater.run(*job, &mut self.files), &self.context)
            }
            Effect::RunQuery(Query::Plan(pending, request), snapshot) => {
                self.ready = Some((pending, request, snapshot))
            }
            Effect::Warn(text) => self.log(Note::Warn(text)),
            Effect::KeepFailure(recording) => {
                let report = self.snapshot_report();
                self.snapshots.keep_failure(recording, &self.context.settings.snapshots, report);
            }
            Effect::Answer(_, answer) => self.answer = Some(answer),
            Effect::LimitSpeed(limit) => (self.output)(PlannerOutput::SpeedLimit(limit)),
            Effect::PublishPlan { answer, .. } => (self.output)(PlannerOutput::Plan(answer)),
            Effect::ClearPlan { status, message, .. } => {
                (self.output)(PlannerOutput::Ended { status, message })
            }
            Effect::Applied(Applied::Map(verdict)) => {
                self.context.map_fault = verdict.err().map(|why| format!("the costmap was refused: {why}"));
            }
            Effect::Applied(Applied::Edit(Edited::Config(verdict))) => self.refusal = verdict.err(),
            Effect::Applied(Applied::Edit(Edited::ClosuresRead(verdict))) => {
                let fault = verdict.err();
                if let Some(new) = fault.as_ref().filter(|_| fault != self.closure_fault) {
                    self.log(Note::Warn(format!("keeping the last good closures: {new}")));
                }
                self.closure_fault = fault;
            }
            Effect::ClosuresChanged(closures) => {
                self.log(Note::Inform(format!("closures in force: {}", closures.len())))
            }
            // The rest is for goals of the runtime's own, and the plugin has none.
            _ => {}
        }
    }
}
