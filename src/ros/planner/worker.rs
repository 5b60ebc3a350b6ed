//! A thread that does one job at a time, and reports in order.

use std::thread;

use tokio::sync::mpsc;

/// The node's end of the thread.
pub struct Worker<Job, Done> {
    jobs: mpsc::UnboundedSender<Job>,
    /// It closes if the thread dies.
    pub results: mpsc::UnboundedReceiver<Done>,
}

impl<Job: Send + 'static, Done: Send + 'static> Worker<Job, Done> {
    pub fn spawn(mut work: impl FnMut(Job) -> Done + Send + 'static) -> Self {
        let (jobs, mut waiting) = mpsc::unbounded_channel();
        let (done, results) = mpsc::unbounded_channel();
        thread::spawn(move || {
            while let Some(job) = waiting.blocking_recv() {
                drop(done.send(work(job)));
            }
        });
        Self { jobs, results }
    }

    pub fn start(&self, job: Job) {
        drop(self.jobs.send(job));
    }
}
