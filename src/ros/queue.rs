//! Work that waits for the worker.

use std::collections::VecDeque;

use tokio::time::Instant;

use super::order::{Order, Refusal};
use super::parameters::Change;
use super::worker::Job;
use crate::Request;
use crate::map::OccupancyGrid;

/// With more tasks than this waiting, service calls for plans are refused.
const CAPACITY: usize = 256;

enum Task {
    Plan(Order),
    Other(Job),
}

/// Tasks in order of arrival, so that a plan sees every change that came before it, and a stream
/// of maps cannot starve it.
#[derive(Default)]
pub struct Queue(VecDeque<Task>);

/// What to do next.
pub enum Next {
    Run(Job),
    Refuse(Order, Refusal),
}

impl Queue {
    pub fn is_full(&self) -> bool {
        self.0.len() >= CAPACITY
    }

    /// A map that is still waiting gives its place to the new one.
    pub fn push_map(&mut self, grid: OccupancyGrid) {
        let task = Task::Other(Job::SetMap(grid));
        match self.0.iter_mut().find(|task| matches!(task, Task::Other(Job::SetMap(_)))) {
            Some(older) => *older = task,
            None => self.0.push_back(task),
        }
    }

    pub fn push_change(&mut self, change: Change) {
        self.0.push_back(Task::Other(Job::Configure(change)));
    }

    pub fn push_order(&mut self, order: Order) {
        self.0.retain(|task| !matches!(task, Task::Plan(older) if older.cancel.is_cancelled()));
        self.0.push_back(Task::Plan(order));
    }

    /// Takes the first task that need not wait. An order waits until `resolve` gives its request,
    /// or until its deadline.
    pub fn pop(&mut self, resolve: impl Fn(&Order) -> Result<Request, Refusal>) -> Option<Next> {
        for index in 0..self.0.len() {
            match self.0.remove(index)? {
                Task::Other(job) => return Some(Next::Run(job)),
                Task::Plan(order) => match resolve(&order) {
                    Ok(request) => return Some(Next::Run(Job::Plan(Box::new(order), request))),
                    Err(refusal) if order.deadline <= Instant::now() => {
                        return Some(Next::Refuse(order, refusal));
                    }
                    Err(_) => self.0.insert(index, Task::Plan(order)),
                },
            }
        }
        None
    }

    /// When the first waiting order gives up.
    pub fn deadline(&self) -> Option<Instant> {
        let deadline = |task: &Task| if let Task::Plan(order) = task { Some(order.deadline) } else { None };
        self.0.iter().filter_map(deadline).min()
    }
}
