//! A server for any ROS 2 action, on its three services and two topics.
//!
//! r2r's own never forgets a goal. This one answers on the thread that spins its [`Subscriptions`], so
//! that nothing else the node does can make it late.

use std::mem::take;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use r2r::action_msgs::msg::GoalInfo;
use r2r::action_msgs::srv::CancelGoal;
use r2r::unique_identifier_msgs::msg::UUID;
use r2r::{Publisher, QosProfile, ServiceRequest};

use super::goal_table::{Action, Delivery, GoalTable};
use crate::model::Cancel;
use crate::ros::common::clock::NodeClock;
use crate::ros::common::subscriptions::{LATCHED, Subscriptions, respond};

struct Server<A: Action> {
    goals: Mutex<GoalTable<A>>,
    feedback: Mutex<Publisher<A::FeedbackMessage>>,
    unanswered: A::Result,
}

/// An accepted goal. Dropping it ends the goal, so that no client waits for ever.
pub struct GoalHandle<A: Action> {
    /// Set when the client cancels.
    pub cancel: Cancel,
    id: UUID,
    server: Arc<Server<A>>,
}

/// What the node makes of an action's goals.
pub struct Handler<A: Action, Event> {
    pub accepted: fn(A::Goal, GoalHandle<A>) -> Event,
    /// Some handle's flag has been set.
    pub cancelled: fn() -> Event,
    /// The result of a goal whose handle is dropped.
    pub unanswered: A::Result,
}

/// Serves the action `name`, accepting every goal whose id is new.
pub fn serve<A: Action, Event: Send + 'static>(
    subscriptions: &mut Subscriptions<Event>,
    name: &str,
    clock: NodeClock,
    Handler { accepted, cancelled, unanswered }: Handler<A, Event>,
) -> r2r::Result<()> {
    let part = |part| format!("{name}/_action/{part}");
    let goals = Mutex::new(GoalTable::new(subscriptions.node.create_publisher(&part("status"), LATCHED)?));
    let feedback = Mutex::new(subscriptions.node.create_publisher(&part("feedback"), QosProfile::default())?);
    let shared = Arc::new(Server { goals, feedback, unanswered });

    let server = shared.clone();
    subscriptions.handle(&part("send_goal"), move |mut call: ServiceRequest<A::SendGoal>| {
        let (id, goal) = A::destructure_goal_request_msg(take(&mut call.message));
        let (stamp, mut goals) = (clock.stamp(), lock(&server.goals));
        let cancel = goals.open(GoalInfo { goal_id: id.clone(), stamp: stamp.clone() });
        respond(call, A::make_goal_response_msg(cancel.is_some(), stamp));
        goals.announce();
        drop(goals);
        Some(accepted(goal, GoalHandle { cancel: cancel?, id, server: server.clone() }))
    })?;

    let server = shared.clone();
    subscriptions.handle(&part("cancel_goal"), move |call: ServiceRequest<CancelGoal::Service>| {
        let mut goals = lock(&server.goals);
        let response = goals.cancel(&call.message.goal_info);
        let event = (!response.goals_canceling.is_empty()).then(cancelled);
        respond(call, response);
        goals.announce();
        event
    })?;

    subscriptions.handle(&part("get_result"), move |call: ServiceRequest<A::GetResult>| {
        let delivery = lock(&shared.goals).ask(call);
        deliver(delivery?);
        None
    })
}

impl<A: Action> GoalHandle<A> {
    pub fn feedback(&self, feedback: A::Feedback) {
        // The next feedback makes good one that is lost.
        drop(lock(&self.server.feedback).publish(&A::make_feedback_msg(self.id.clone(), feedback)));
    }

    /// Ends the goal as succeeded or aborted or, if the client has asked for that, as cancelled.
    pub fn finish(self, has_succeeded: bool, result: A::Result) {
        self.end(has_succeeded, result);
    }

    fn end(&self, has_succeeded: bool, result: A::Result) {
        let delivery = lock(&self.server.goals).close(&self.id, has_succeeded, result);
        delivery.into_iter().for_each(deliver);
    }
}

impl<A: Action> Drop for GoalHandle<A> {
    fn drop(&mut self) {
        self.end(false, self.server.unanswered.clone());
    }
}

/// Apart from the goal table's lock, since a long path takes a while to send.
fn deliver<A: Action>(Delivery { calls, status, result }: Delivery<A>) {
    for call in calls {
        respond(call, A::make_result_response_msg(status, A::Result::clone(&result)));
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
