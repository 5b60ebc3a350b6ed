//! Work that waits for the engine.

use std::collections::VecDeque;

use tokio::time::Instant;

use super::engine::{Job, Step};
use super::order::{Moment, Order, Refusal};
use super::patches::{Patch, Patches};
use super::questions::Inquiry;
use crate::map::OccupancyGrid;
use crate::model::Request;

/// With this many orders waiting, questions are refused; with this many other jobs, service calls and scans.
const CAPACITY: usize = 256;

enum Task {
    Plan(Box<Order>),
    Other(Job),
}

impl Task {
    fn is_question(&self) -> bool {
        match self {
            Self::Plan(order) => order.is_question(),
            Self::Other(job) => matches!(job, Job::Reach(Step::Ask(_))),
        }
    }
}

/// Tasks in order of arrival, so that a plan sees every change that came before it, and a stream
/// of maps cannot starve it.
#[derive(Default)]
pub struct Queue {
    tasks: VecDeque<Task>,
    /// Orders that have failed once, and wait for their second try.
    held: Vec<Order>,
}

/// What to do next.
pub enum Next {
    Run(Job),
    Refuse(Box<Order>, Refusal),
}

impl Queue {
    pub fn is_full(&self) -> bool {
        self.tasks.len() - self.orders().count() >= CAPACITY
    }

    pub fn is_full_of_orders(&self) -> bool {
        self.orders().count() + self.held.len() >= CAPACITY
    }

    fn orders(&self) -> impl Iterator<Item = &Order> {
        self.tasks.iter().filter_map(|task| if let Task::Plan(order) = task { Some(&**order) } else { None })
    }

    /// A job that makes a waiting one needless takes its place, so that no stream can pile up.
    pub fn push(&mut self, job: Job) {
        if let Some(older) = self.jobs().find(|older| supersedes(&job, older)) {
            *older = job;
        } else if !(self.is_full() && matches!(job, Job::Observe { .. })) {
            self.tasks.push_back(Task::Other(job));
        }
    }

    pub fn push_map(&mut self, grid: OccupancyGrid) {
        self.push(Job::SetMap(grid));
        self.tasks.retain(|task| !matches!(task, Task::Other(Job::Patch(_))));
    }

    pub fn push_patch(&mut self, patch: &Patch) {
        let waiting =
            self.jobs().find_map(|job| if let Job::Patch(patches) = job { Some(patches) } else { None });
        if let Some(patches) = waiting {
            patches.add(patch);
        } else {
            let mut patches = Patches::default();
            patches.add(patch);
            self.push(Job::Patch(patches));
        }
    }

    fn jobs(&mut self) -> impl Iterator<Item = &mut Job> {
        self.tasks.iter_mut().filter_map(|task| if let Task::Other(job) = task { Some(job) } else { None })
    }

    pub fn drop_cancelled(&mut self) {
        self.held.retain(|order| !order.cancel.is_cancelled());
        self.tasks.retain(|task| !matches!(task, Task::Plan(order) if order.cancel.is_cancelled()));
    }

    pub fn push_order(&mut self, order: Order) {
        self.drop_cancelled();
        self.tasks.push_back(Task::Plan(Box::new(order)));
    }

    /// Gives an order whose answer a change has overtaken the next turn.
    pub fn retry(&mut self, order: Order) {
        self.tasks.push_front(Task::Plan(Box::new(order)));
    }

    pub fn hold(&mut self, order: Order) {
        self.held.push(order);
    }

    /// Lines up each held order once the map is newer than it, or at its deadline.
    pub fn release_held(&mut self, is_map_newer: impl Fn(Moment) -> bool) {
        let is_due = |order: &mut Order| {
            let due = order.second_try.take_if(|at| is_map_newer(at.asked) || at.deadline <= Instant::now());
            due.is_some()
        };
        self.tasks.extend(self.held.extract_if(.., is_due).map(|order| Task::Plan(Box::new(order))));
    }

    /// Takes the first task that need not wait. An order waits until `resolve` gives its request,
    /// or until its deadline. A question also waits until the node `can_answer` one.
    pub fn pop(
        &mut self,
        resolve: impl Fn(&Order) -> Result<Request, Refusal>,
        can_answer: bool,
    ) -> Option<Next> {
        self.drop_cancelled();
        for index in 0..self.tasks.len() {
            if !can_answer && self.tasks[index].is_question() {
                continue;
            }
            match self.tasks.remove(index)? {
                Task::Other(job) => return Some(Next::Run(job)),
                Task::Plan(order) => match resolve(&order) {
                    Ok(request) if !order.is_question() => {
                        return Some(Next::Run(Step::Pursue(request).into()));
                    }
                    Ok(request) => return Some(Next::Run(Step::Ask(Inquiry::Plan(order, request)).into())),
                    Err(refusal) if order.deadline <= Instant::now() => {
                        return Some(Next::Refuse(order, refusal));
                    }
                    Err(_) => self.tasks.insert(index, Task::Plan(order)),
                },
            }
        }
        None
    }

    /// When the first waiting order gives up.
    pub fn deadline(&self, can_answer: bool) -> Option<Instant> {
        let in_turn = self.orders().filter(|order| can_answer || !order.is_question());
        let second_tries = self.held.iter().filter_map(|order| Some(order.second_try?.deadline));
        in_turn.map(|order| order.deadline).chain(second_tries).min()
    }
}

fn supersedes(newer: &Job, older: &Job) -> bool {
    match (newer, older) {
        (Job::SetMap(_), Job::SetMap(_) | Job::Patch(_))
        | (Job::SetFootprint(_), Job::SetFootprint(_))
        | (Job::ReadClosures, Job::ReadClosures) => true,
        (Job::Reach(newer), Job::Reach(older)) => matches!(
            (newer, older),
            (Step::Replan, Step::Replan)
                | (Step::Review, Step::Review)
                | (Step::Heartbeat, Step::Heartbeat)
                | (Step::Ask(Inquiry::Roads), Step::Ask(Inquiry::Roads))
        ),
        (Job::SetMask(newer), Job::SetMask(older)) => newer.filter() == older.filter(),
        (Job::Observe { sensor: newer, .. }, Job::Observe { sensor: older, .. }) => newer == older,
        _ => false,
    }
}
