//! What the [`Coordinator`](super::Coordinator) wants its host to do.

use super::answer::Answer;
use super::clock::Rewind;
use super::goal_status::GoalStatus;
use super::host::Host;
use super::job::{Applied, Job};
use super::query::Query;
use super::replanning::MissionStep;
use super::snapshot::Snapshot;

/// Effects must be carried out in order: a plan is withdrawn before the change that spoilt it is confirmed.
#[allow(missing_docs)]
pub enum Effect<H: Host> {
    /// Give the robot a plan, or the empty path and the reason. A path for Nav2's controller has no goal.
    PublishPlan { goal_id: Option<u64>, answer: Answer },
    /// Give it the empty path with nothing wrong.
    ClearPlan { goal_id: Option<u64>, status: String, message: String },
    /// While the goal is active, this is the follower's heartbeat.
    PublishStatus(GoalStatus),
    /// In m/s; `None` lifts the limit.
    LimitSpeed(Option<f64>),
    /// Log this as a warning.
    Warn(String),
    /// Keep this for a replay.
    KeepFailure(std::sync::Arc<crate::planner::Recording>),
    /// Answer a query.
    Answer(H::Request, Answer),
    /// Answer a call that has waited.
    AnswerCall(H::Call),
    /// Take note of what came of a change.
    Applied(Applied<H>),
    /// The closures in force have changed to these.
    ClosuresChanged(Vec<crate::map::Closure>),
    /// Forget what was stamped before this jump.
    ClockRewound(Rewind),
    /// Have a [`MapUpdater`](super::MapUpdater) do this, and then call `on_job_done`.
    RunJob(Box<Job<H>>),
    /// Run this, and then call `on_mission_step_done`.
    RunMissionStep(Box<MissionStep>),
    /// Answer this on the snapshot, and then call `on_query_done`.
    RunQuery(Query<H>, Box<Snapshot>),
}
