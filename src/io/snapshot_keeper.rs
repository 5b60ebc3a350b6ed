//! The folder of a host's newest snapshots, which is written on a thread of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, TrySendError, sync_channel};
use std::thread::JoinHandle;
use std::time::SystemTime;

use chrono::{DateTime, Utc};

use super::error::{Problem, in_file};
use super::home::ros_home;
use super::node_settings::SnapshotsConfig;
use super::text;
use crate::planner::{Recording, Summary};

const EXTENSION: &str = "snapshot";
/// At most this many wait to be written.
const BACKLOG: usize = 4;

/// Is told where a snapshot went, or why it was not saved.
type Report = Box<dyn FnOnce(Result<PathBuf, String>) + Send>;

struct Job {
    recording: Arc<Recording>,
    /// The first word of its name. Each kind has the limits to itself.
    kind: &'static str,
    limits: SnapshotsConfig,
    report: Report,
}

/// Saves snapshots, and deletes the oldest beyond its limits. Dropping it waits for those in hand.
#[derive(Default)]
pub struct SnapshotKeeper {
    writer: Option<(SyncSender<Job>, JoinHandle<()>)>,
    last_failure: Option<Summary>,
}

impl SnapshotKeeper {
    /// Keeps the `recording` of a failure, unless it only repeats the last.
    pub fn keep_failure(
        &mut self,
        recording: Arc<Recording>,
        limits: &SnapshotsConfig,
        report: impl FnOnce(Result<PathBuf, String>) + Send + 'static,
    ) {
        let outcome = &recording.attempt.outcome;
        let is_repeat = self.last_failure.replace(outcome.clone()).as_ref() == Some(outcome);
        if limits.keep > 0 && !is_repeat {
            self.send(Job { recording, kind: "failure", limits: limits.clone(), report: Box::new(report) });
        }
    }

    /// Saves the `newest` recording because someone has asked for that.
    pub fn save(
        &mut self,
        newest: Option<Arc<Recording>>,
        limits: &SnapshotsConfig,
        report: impl FnOnce(Result<PathBuf, String>) + Send + 'static,
    ) {
        match newest {
            Some(recording) => {
                self.send(Job { recording, kind: "saved", limits: limits.clone(), report: Box::new(report) })
            }
            None => report(Err("nothing has been planned yet".into())),
        }
    }

    /// A report as a line for the log.
    pub fn describe(report: Result<PathBuf, String>) -> Result<String, String> {
        report
            .map(|path| format!("saved {} for `clearway replay`", path.display()))
            .map_err(|why| format!("no snapshot was saved: {why}"))
    }

    fn send(&mut self, job: Job) {
        let (jobs, _) = self.writer.get_or_insert_with(|| {
            let (sender, jobs) = sync_channel(BACKLOG);
            (sender, std::thread::spawn(move || jobs.into_iter().for_each(Job::run)))
        });
        if let Err(TrySendError::Full(job) | TrySendError::Disconnected(job)) = jobs.try_send(job) {
            (job.report)(Err("too many snapshots are waiting to be written".into()));
        }
    }
}

impl Drop for SnapshotKeeper {
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.writer.take() {
            drop(jobs);
            drop(thread.join());
        }
    }
}

impl Job {
    fn run(self) {
        let named = Some(PathBuf::from(&self.limits.folder)).filter(|_| !self.limits.folder.is_empty());
        let outcome = match named.or_else(|| Some(ros_home()?.join("clearway/snapshots"))) {
            Some(folder) => in_file(&folder, || self.write_in(&folder)).map_err(|why| why.to_string()),
            None => Err("there is no home folder; set snapshots.folder".into()),
        };
        (self.report)(outcome);
    }

    fn write_in(&self, folder: &Path) -> Result<PathBuf, Problem> {
        let (bytes, most) = (self.recording.to_bytes()?, (self.limits.max_megabytes * 1e6) as u64);
        let mut room = most
            .checked_sub(bytes.len() as u64)
            .ok_or("the snapshot is larger than snapshots.max_megabytes")?;
        fs::create_dir_all(folder)?;
        let is_own = |path: &PathBuf| {
            path.extension().is_some_and(|it| it == EXTENSION)
                && path
                    .file_name()
                    .is_some_and(|name| name.to_string_lossy().starts_with(&format!("{}-", self.kind)))
        };
        let mut older: Vec<_> =
            fs::read_dir(folder)?.flatten().map(|entry| entry.path()).filter(is_own).collect();
        older.sort();
        for (newer, path) in (1..).zip(older.iter().rev()) {
            // Another planner that shares the folder may have deleted it.
            let left = room.checked_sub(path.metadata().map_or(0, |file| file.len()));
            room = left.unwrap_or(0);
            if left.is_none() || newer >= self.limits.keep {
                drop(fs::remove_file(path));
            }
        }
        let time = DateTime::<Utc>::from(SystemTime::now())
            .to_rfc3339_opts(chrono::SecondsFormat::Micros, true)
            .replace(':', "");
        let path = folder.join(format!("{}-{time}-{}.{EXTENSION}", self.kind, self.recording.status()));
        text::write(&path, bytes)?;
        Ok(path)
    }
}
