//! The thread that owns the planner.
//!
//! It does one job at a time and reports in order. So a plan made before a change is always
//! published before that change is accepted, never after.

use std::sync::Arc;
use std::thread;
use std::time::Instant;

use tokio::sync::mpsc;

use super::order::{Answer, Order, Refusal};
use super::parameters::{Assignments, Change, Verdict};
use crate::config::Value;
use crate::map::{GridError, OccupancyGrid};
use crate::{Config, Plan, Planner, Request};

pub enum Job {
    SetMap(OccupancyGrid),
    Configure(Change),
    Plan(Box<Order>, Request),
}

pub enum Report {
    MapSet(Result<Arc<OccupancyGrid>, GridError>),
    Configured {
        change: Change,
        verdicts: Vec<Verdict>,
        config: Box<Config>,
        grid: Option<Arc<OccupancyGrid>>,
    },
    Planned(Box<Order>, Answer),
}

/// The end of a job.
pub struct Done {
    pub report: Report,
    /// The job made the robot's plan unsafe.
    pub spoils_plan: bool,
}

/// What the worker owns.
pub struct Engine {
    config: Config,
    /// `None` until the first map.
    planner: Option<Planner>,
}

impl Engine {
    /// Loads and prepares `map.file`, if there is one.
    pub fn new(config: Config) -> Result<Self, String> {
        let planner = (!config.map.file.is_empty()).then(|| load(&config)).transpose()?;
        Ok(Self { config, planner })
    }

    pub fn grid(&self) -> Option<Arc<OccupancyGrid>> {
        self.planner.as_ref().map(|planner| planner.grid().clone())
    }

    fn run(&mut self, job: Job) -> Report {
        match job {
            Job::SetMap(grid) => Report::MapSet(self.set_map(grid)),
            Job::Configure(change) => {
                let verdicts = change.batches().iter().map(|batch| self.configure(batch)).collect();
                Report::Configured {
                    change,
                    verdicts,
                    config: Box::new(self.config.clone()),
                    grid: self.grid(),
                }
            }
            Job::Plan(order, request) => {
                let answer = self.plan(&request, order.tolerance);
                Report::Planned(order, answer)
            }
        }
    }

    fn set_map(&mut self, grid: OccupancyGrid) -> Result<Arc<OccupancyGrid>, GridError> {
        if let Some(current) = self.grid().filter(|current| **current == grid) {
            return Ok(current);
        }
        let planner = Planner::new(Arc::new(grid), self.config.clone())?;
        Ok(self.planner.insert(planner).grid().clone())
    }

    /// Applies all of `assignments`, or none.
    fn configure(&mut self, assignments: &Assignments) -> Verdict {
        let config = assignments.applied_to(&self.config)?;
        if config.map.file != self.config.map.file {
            self.planner = Some(load(&config)?);
        } else if let Some(planner) = &mut self.planner {
            planner.set_config(config.clone()).map_err(|error| error.to_string())?;
        }
        self.config = config;
        Ok(())
    }

    fn plan(&mut self, request: &Request, tolerance: Option<f64>) -> Answer {
        let Some(planner) = &mut self.planner else { return Refusal::NoMap.into() };
        // Set for every plan, so that one request's tolerance never outlives it.
        let mut config = self.config.clone();
        let tolerance = Value::Number(tolerance.unwrap_or(config.goal.tolerance));
        let set = config.set("goal.tolerance", &tolerance).map_err(|error| error.to_string());
        if let Err(why) = set.and_then(|()| planner.set_config(config).map_err(|error| error.to_string())) {
            return Refusal::BadTolerance(why).into();
        }
        let began = Instant::now();
        let outcome = planner.plan(request).map_err(Refusal::from);
        Answer { outcome, planning_time: began.elapsed() }
    }

    fn spoils(&mut self, plan: &Plan) -> bool {
        self.planner.as_mut().is_some_and(|planner| !planner.still_safe(plan))
    }
}

fn load(config: &Config) -> Result<Planner, String> {
    let file = &config.map.file;
    let grid = OccupancyGrid::load(file.as_ref()).map_err(|error| error.to_string())?;
    Planner::new(Arc::new(grid), config.clone()).map_err(|error| format!("{file}: {error}"))
}

/// The node's end of the worker.
pub struct Worker {
    jobs: mpsc::UnboundedSender<(Job, Option<Arc<Plan>>)>,
    results: mpsc::UnboundedReceiver<Done>,
    idle: bool,
}

impl Worker {
    pub fn spawn(mut engine: Engine) -> Self {
        let (jobs, mut inbox) = mpsc::unbounded_channel::<(Job, Option<Arc<Plan>>)>();
        let (outbox, results) = mpsc::unbounded_channel();
        thread::spawn(move || {
            while let Some((job, latched)) = inbox.blocking_recv() {
                let is_change = !matches!(job, Job::Plan(..));
                let report = engine.run(job);
                let spoils_plan = is_change && latched.is_some_and(|plan| engine.spoils(&plan));
                drop(outbox.send(Done { report, spoils_plan }));
            }
        });
        Self { jobs, results, idle: true }
    }

    pub fn is_idle(&self) -> bool {
        self.idle
    }

    /// If `job` is a change, the robot's plan `latched` is checked against it.
    pub fn start(&mut self, job: Job, latched: Option<Arc<Plan>>) {
        self.idle = false;
        // If the thread has died, `done` says so.
        drop(self.jobs.send((job, latched)));
    }

    /// `None` if the thread has died.
    pub async fn done(&mut self) -> Option<Done> {
        let done = self.results.recv().await;
        self.idle = true;
        done
    }
}
