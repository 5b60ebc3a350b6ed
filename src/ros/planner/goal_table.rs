//! The goals of one action server: their states, their results, and who is waiting for those.

use std::mem::take;
use std::sync::Arc;
use std::time::{Duration, Instant};

use r2r::action_msgs::msg::{GoalInfo, GoalStatus, GoalStatusArray};
use r2r::action_msgs::srv::CancelGoal::Response;
use r2r::unique_identifier_msgs::msg::UUID;
use r2r::{Publisher, ServiceRequest, WrappedActionTypeSupport};

use crate::model::Cancel;
use crate::ros::common::convert::since_epoch;

const UNKNOWN: i8 = GoalStatus::STATUS_UNKNOWN as i8;
const EXECUTING: i8 = GoalStatus::STATUS_EXECUTING as i8;
const CANCELING: i8 = GoalStatus::STATUS_CANCELING as i8;
const SUCCEEDED: i8 = GoalStatus::STATUS_SUCCEEDED as i8;
const CANCELED: i8 = GoalStatus::STATUS_CANCELED as i8;
const ABORTED: i8 = GoalStatus::STATUS_ABORTED as i8;

/// How long a result is kept, as in rclcpp.
const LIFETIME: Duration = Duration::from_secs(10);
/// In a flood only the newest results are kept, because every status message lists them all.
const MOST_FETCHED: usize = 16;
const MOST_UNFETCHED: usize = 1000;
/// Calls that may wait for the result of one goal.
const MOST_WAITING: usize = 100;

/// An action whose goals can be handed to another thread.
pub trait Action: WrappedActionTypeSupport<Result: Send + Sync> + 'static {}
impl<A: WrappedActionTypeSupport<Result: Send + Sync> + 'static> Action for A {}

struct Entry<A: Action> {
    info: GoalInfo,
    status: i8,
    cancel: Cancel,
    waiting: Vec<ServiceRequest<A::GetResult>>,
    end: Option<(Instant, Arc<A::Result>)>,
    is_fetched: bool,
}

/// A result, and the calls that are owed it.
pub struct Delivery<A: Action> {
    pub calls: Vec<ServiceRequest<A::GetResult>>,
    pub status: i8,
    pub result: Arc<A::Result>,
}

pub struct GoalTable<A: Action> {
    /// Those that have ended are in the order in which they did.
    entries: Vec<Entry<A>>,
    status: Publisher<GoalStatusArray>,
}

impl<A: Action> GoalTable<A> {
    pub fn new(status: Publisher<GoalStatusArray>) -> Self {
        Self { entries: Vec::new(), status }
    }

    /// Enters a goal and gives its flag, unless its id is taken.
    pub fn open(&mut self, info: GoalInfo) -> Option<Cancel> {
        let cancel = self.find(&info.goal_id).is_none().then(Cancel::default)?;
        self.entries.push(Entry {
            info,
            status: EXECUTING,
            cancel: cancel.clone(),
            waiting: Vec::new(),
            end: None,
            is_fetched: false,
        });
        Some(cancel)
    }

    /// Ends a goal, unless it has ended.
    pub fn close(&mut self, id: &UUID, has_succeeded: bool, result: A::Result) -> Option<Delivery<A>> {
        let index = self.find(id).filter(|&index| self.entries[index].end.is_none())?;
        let mut entry = self.entries.remove(index);
        let (status, result) = match entry.status {
            CANCELING => (CANCELED, Arc::default()),
            _ => (if has_succeeded { SUCCEEDED } else { ABORTED }, Arc::new(result)),
        };
        let (calls, end) = (take(&mut entry.waiting), Some((Instant::now(), result.clone())));
        self.entries.push(Entry { status, end, is_fetched: !calls.is_empty(), ..entry });
        self.announce();
        Some(Delivery { calls, status, result })
    }

    /// The answer to `call`, or `None` if it has to wait for its goal to end.
    pub fn ask(&mut self, call: ServiceRequest<A::GetResult>) -> Option<Delivery<A>> {
        let index = self.find(&A::destructure_result_request_msg(call.message.clone()));
        match index.map(|index| &mut self.entries[index]) {
            Some(Entry { status, end: Some((_, result)), is_fetched, .. }) => {
                *is_fetched = true;
                Some(Delivery { calls: vec![call], status: *status, result: result.clone() })
            }
            Some(Entry { waiting, .. }) if waiting.len() < MOST_WAITING => {
                waiting.push(call);
                None
            }
            _ => Some(Delivery { calls: vec![call], status: UNKNOWN, result: Arc::default() }),
        }
    }

    /// Cancels the goal with this id and all accepted up to this stamp. With neither, it cancels all.
    pub fn cancel(&mut self, GoalInfo { goal_id, stamp }: &GoalInfo) -> Response {
        let (has_id, until) = (goal_id.uuid.iter().any(|&byte| byte != 0), since_epoch(stamp));
        let is_meant = |info: &GoalInfo| match has_id {
            true if info.goal_id == *goal_id => true,
            _ if until.is_zero() => !has_id,
            _ => since_epoch(&info.stamp) <= until,
        };
        let mut goals_canceling = Vec::new();
        for entry in self.entries.iter_mut().filter(|entry| entry.end.is_none() && is_meant(&entry.info)) {
            entry.status = CANCELING;
            entry.cancel.cancel();
            goals_canceling.push(entry.info.clone());
        }
        let return_code = match self.find(goal_id) {
            _ if !has_id || !goals_canceling.is_empty() => Response::ERROR_NONE as i8,
            Some(_) => Response::ERROR_GOAL_TERMINATED as i8,
            None => Response::ERROR_UNKNOWN_GOAL_ID as i8,
        };
        Response { return_code, goals_canceling }
    }

    pub fn announce(&self) {
        let status = |entry: &Entry<A>| GoalStatus { goal_info: entry.info.clone(), status: entry.status };
        // It fails only once the node is gone.
        drop(
            self.status.publish(&GoalStatusArray { status_list: self.entries.iter().map(status).collect() }),
        );
    }

    /// Nothing can see what has expired without looking a goal up, so an idle server needs no timer.
    fn find(&mut self, id: &UUID) -> Option<usize> {
        self.expire();
        self.entries.iter().position(|entry| entry.info.goal_id == *id)
    }

    fn expire(&mut self) {
        let ended = || self.entries.iter().filter(|entry| entry.end.is_some());
        let mut fetched = ended().filter(|entry| entry.is_fetched).count();
        let (mut unfetched, now) = (ended().count() - fetched, Instant::now());
        self.entries.retain(|entry| {
            let Some((end, _)) = entry.end else { return true };
            let (newer, most) = if entry.is_fetched {
                (&mut fetched, MOST_FETCHED)
            } else {
                (&mut unfetched, MOST_UNFETCHED)
            };
            *newer -= 1;
            *newer < most && now - end < LIFETIME
        });
    }
}
