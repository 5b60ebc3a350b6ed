//! Work that waits for the map updater.

use std::collections::VecDeque;
use std::time::Instant;

use super::answer::PlanError;
use super::host::Host;
use super::job::{Barrier, Change, MaskKind, Task};
use super::patches::{Patch, Patches};
use super::query::{PendingRequest, Purpose, Query};

/// With this many requests waiting, queries are refused; with this many other tasks, service calls and scans.
const CAPACITY: usize = 256;

enum Entry<H: Host> {
    Request(Box<PendingRequest<H>>),
    Task(Task<H>),
}

impl<H: Host> Entry<H> {
    fn is_query(&self) -> bool {
        match self {
            Self::Request(pending) => pending.purpose != Purpose::Goal,
            Self::Task(task) => matches!(task, Task::Barrier(Barrier::Query(_))),
        }
    }
}

/// Entries in order of arrival, so that a plan sees every change that came before it, and a stream
/// of maps cannot starve it.
pub struct Queue<H: Host> {
    entries: VecDeque<Entry<H>>,
    /// Requests that have failed once, and wait for their second try.
    pub held: Vec<PendingRequest<H>>,
}

/// What to do next.
pub enum Next<H: Host> {
    Run(Task<H>),
    Fail(Box<PendingRequest<H>>, PlanError),
}

impl<H: Host> Queue<H> {
    pub fn new() -> Self {
        Self { entries: VecDeque::new(), held: Vec::new() }
    }

    pub fn is_full(&self) -> bool {
        self.entries.len() - self.requests().count() >= CAPACITY
    }

    pub fn is_full_of_requests(&self) -> bool {
        self.requests().count() + self.held.len() >= CAPACITY
    }

    fn requests(&self) -> impl Iterator<Item = &PendingRequest<H>> {
        self.entries
            .iter()
            .filter_map(|entry| if let Entry::Request(it) = entry { Some(&**it) } else { None })
    }

    fn tasks(&mut self) -> impl Iterator<Item = &mut Task<H>> {
        self.entries.iter_mut().filter_map(|entry| if let Entry::Task(it) = entry { Some(it) } else { None })
    }

    /// A task that makes a waiting one needless takes its place, so that no stream can pile up.
    pub fn push(&mut self, task: Task<H>) {
        let is_map = matches!(task, Task::Apply(Change::Map(_)));
        if let Some(older) = self.tasks().find(|older| supersedes(&task, older)) {
            *older = task;
        } else if !(self.is_full() && matches!(task, Task::Apply(Change::Sweep(_)))) {
            self.entries.push_back(Entry::Task(task));
        }
        if is_map {
            self.entries.retain(|entry| !matches!(entry, Entry::Task(Task::Patch(_))));
        }
    }

    pub fn push_patch(&mut self, patch: &Patch) {
        let waiting = self.tasks().find_map(|task| if let Task::Patch(it) = task { Some(it) } else { None });
        if let Some(patches) = waiting {
            patches.add(patch);
        } else {
            let mut patches = Patches::default();
            patches.add(patch);
            self.push(Task::Patch(patches));
        }
    }

    pub fn drop_cancelled(&mut self) {
        self.held.retain(|pending| !pending.cancel.is_cancelled());
        self.entries.retain(|entry| !matches!(entry, Entry::Request(it) if it.cancel.is_cancelled()));
    }

    pub fn push_request(&mut self, pending: PendingRequest<H>) {
        self.drop_cancelled();
        self.entries.push_back(Entry::Request(Box::new(pending)));
    }

    /// Gives a request whose answer a change has overtaken the next turn.
    pub fn retry(&mut self, pending: PendingRequest<H>) {
        self.entries.push_front(Entry::Request(Box::new(pending)));
    }

    /// Lines up each held request once the map is newer than it, or at its deadline.
    pub fn release_held(&mut self, host: &H) {
        let is_due = |pending: &mut PendingRequest<H>| {
            let second_try = &mut pending.second_try;
            second_try.take_if(|it| host.has_map_since(it.asked) || it.deadline <= host.now().wall).is_some()
        };
        self.entries.extend(self.held.extract_if(.., is_due).map(Box::new).map(Entry::Request));
    }

    /// Takes the first entry that need not wait. A request waits until the host can resolve it, or until its
    /// deadline. A query also waits until the host `can_answer` one.
    pub fn pop(&mut self, host: &H, can_answer: bool) -> Option<Next<H>> {
        self.drop_cancelled();
        for index in 0..self.entries.len() {
            if !can_answer && self.entries[index].is_query() {
                continue;
            }
            let pending = match self.entries.remove(index)? {
                Entry::Task(task) => return Some(Next::Run(task)),
                Entry::Request(pending) => pending,
            };
            match host.resolve(&pending.request) {
                Ok(mut request) => {
                    request.cancel = pending.cancel.clone();
                    return Some(Next::Run(Task::Barrier(match pending.purpose {
                        Purpose::Goal => Barrier::StartMission(request),
                        _ => Barrier::Query(Query::Plan(pending, request)),
                    })));
                }
                Err(error) if pending.deadline <= host.now().wall => return Some(Next::Fail(pending, error)),
                Err(_) => self.entries.insert(index, Entry::Request(pending)),
            }
        }
        None
    }

    /// When the first waiting request gives up.
    pub fn deadline(&self, can_answer: bool) -> Option<Instant> {
        let in_turn = self.requests().filter(|pending| can_answer || pending.purpose == Purpose::Goal);
        let second_tries = self.held.iter().filter_map(|pending| Some(pending.second_try?.deadline));
        in_turn.map(|pending| pending.deadline).chain(second_tries).min()
    }
}

fn supersedes<H: Host>(newer: &Task<H>, older: &Task<H>) -> bool {
    match (newer, older) {
        (Task::Apply(Change::Map(_)), Task::Patch(_)) => true,
        (Task::Apply(newer), Task::Apply(older)) => match (newer, older) {
            (Change::Map(_), Change::Map(_)) => true,
            (Change::Mask(newer), Change::Mask(older)) => MaskKind::from(newer) == MaskKind::from(older),
            (Change::Sweep(newer), Change::Sweep(older)) => newer.sensor == older.sensor,
            (Change::Edit(newer), Change::Edit(older)) => H::supersedes(newer, older),
            _ => false,
        },
        (Task::Barrier(newer), Task::Barrier(older)) => matches!(
            (newer, older),
            (Barrier::Replan, Barrier::Replan)
                | (Barrier::MissionStep, Barrier::MissionStep)
                | (Barrier::Heartbeat, Barrier::Heartbeat)
                | (Barrier::Query(Query::Roads), Barrier::Query(Query::Roads))
        ),
        _ => false,
    }
}
