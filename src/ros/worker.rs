//! A thread that does one job at a time, and reports in order.

use std::thread;

use tokio::sync::mpsc;
use tokio::time::{Duration, Instant};

/// The node's end of the thread.
pub struct Worker<Job, Done> {
    jobs: mpsc::UnboundedSender<Job>,
    results: mpsc::UnboundedReceiver<Done>,
    busy_since: Option<Instant>,
}

impl<Job: Send + 'static, Done: Send + 'static> Worker<Job, Done> {
    pub fn spawn(mut work: impl FnMut(Job) -> Done + Send + 'static) -> Self {
        let (jobs, mut inbox) = mpsc::unbounded_channel();
        let (outbox, results) = mpsc::unbounded_channel();
        thread::spawn(move || {
            while let Some(job) = inbox.blocking_recv() {
                drop(outbox.send(work(job)));
            }
        });
        Self { jobs, results, busy_since: None }
    }

    pub fn is_idle(&self) -> bool {
        self.busy_since.is_none()
    }

    /// How long the job in hand has taken so far.
    pub fn busy_for(&self) -> Duration {
        self.busy_since.map(|since| since.elapsed()).unwrap_or_default()
    }

    pub fn start(&mut self, job: Job) {
        self.busy_since = Some(Instant::now());
        // If the thread has died, `done` says so.
        drop(self.jobs.send(job));
    }

    /// `None` if the thread has died.
    pub async fn done(&mut self) -> Option<Done> {
        let done = self.results.recv().await;
        self.busy_since = None;
        done
    }
}
