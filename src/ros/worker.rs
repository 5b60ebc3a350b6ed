//! The thread that owns the planner.
//!
//! It does one job at a time and reports in order. So a plan made before a change is always
//! published before that change is accepted, never after.

use std::thread;

use tokio::sync::mpsc;

use super::engine::{Consequence, Engine, Job, Report, Situation};

/// The node's end of the worker.
pub struct Worker {
    jobs: mpsc::UnboundedSender<(Job, Situation)>,
    results: mpsc::UnboundedReceiver<(Report, Consequence)>,
    idle: bool,
}

impl Worker {
    pub fn spawn(mut engine: Engine) -> Self {
        let (jobs, mut inbox) = mpsc::unbounded_channel();
        let (outbox, results) = mpsc::unbounded_channel();
        thread::spawn(move || {
            while let Some((job, situation)) = inbox.blocking_recv() {
                drop(outbox.send(engine.work(job, &situation)));
            }
        });
        Self { jobs, results, idle: true }
    }

    pub fn is_idle(&self) -> bool {
        self.idle
    }

    pub fn start(&mut self, job: Job, situation: Situation) {
        self.idle = false;
        // If the thread has died, `done` says so.
        drop(self.jobs.send((job, situation)));
    }

    /// `None` if the thread has died.
    pub async fn done(&mut self) -> Option<(Report, Consequence)> {
        let done = self.results.recv().await;
        self.idle = true;
        done
    }
}
