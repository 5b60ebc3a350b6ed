//! A plugin's own pool of threads. Rayon's global one would outlive the library that holds its code.

use std::num::NonZero;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// How often a caller that waits is given a turn.
pub const POLLING: Duration = Duration::from_millis(2);

pub struct Threads {
    // The pool comes first, since dropping it is what ends the threads.
    pool: ThreadPool,
    _joined: Joined,
}

struct Joined(Vec<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|thread| drop(thread.join()));
    }
}

impl Threads {
    pub fn new() -> Result<Self, String> {
        let mut joined = Joined(Vec::new());
        // At least two, so that a speed limit never waits for a plan.
        let count = thread::available_parallelism().map_or(1, NonZero::get).max(2);
        let builder = ThreadPoolBuilder::new().num_threads(count).spawn_handler(|worker| {
            joined.0.push(thread::Builder::new().name("clearway".into()).spawn(|| worker.run())?);
            Ok(())
        });
        let pool = builder.build().map_err(|why| format!("could not start a thread: {why}"))?;
        Ok(Self { pool, _joined: joined })
    }

    /// Does `work` in the pool. It must take no lock that other work holds, since either may steal the other.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    /// The same, while this thread calls `poll`.
    pub fn run_polling<T: Send>(&self, work: impl FnOnce() -> T + Send, poll: impl Fn()) -> T {
        let (sender, receiver) = mpsc::channel();
        let outcome = self.pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(work())));
            loop {
                match receiver.recv_timeout(POLLING) {
                    Err(RecvTimeoutError::Timeout) => poll(),
                    outcome => return outcome,
                }
            }
        });
        outcome.expect("the scope has passed on any panic")
    }
}
