//! The thread that waits on DDS, and turns all that arrives into one ordered series of events.

use std::thread::{self, JoinHandle};
use std::time::Duration;

use futures::future::{AbortHandle, Abortable};
use futures::stream::{self, BoxStream, SelectAll};
use futures::{FutureExt, StreamExt};
use r2r::std_srvs::srv::Trigger;
use r2r::{QosProfile, ServiceRequest, WrappedServiceTypeSupport, WrappedTypesupport};
use tokio::sync::mpsc;

pub const LATCHED: QosProfile = QosProfile::default().keep_last(1).transient_local();
/// r2r's wait cannot be woken, so this is how long it takes to notice that the node is stopping.
const WAIT: Duration = Duration::from_millis(200);
/// Events that may wait here. Beyond that they wait in DDS, which keeps as many as each QoS says.
const BACKLOG: usize = 64;
/// Calls to one service that may wait in DDS. Beyond that the oldest is lost.
const CALLS: usize = 1000;

/// A node whose subscriptions and services are being declared.
pub struct Subscriptions<Event> {
    pub node: r2r::Node,
    streams: SelectAll<BoxStream<'static, Event>>,
}

/// Something for the spinning thread to do, since it alone can reach the node.
type Task<Event> = Box<dyn FnOnce(&mut Subscriptions<Event>) + Send>;

/// The events of a spinning node.
pub struct Events<Event> {
    receiver: mpsc::Receiver<Event>,
    tasks: mpsc::UnboundedSender<Task<Event>>,
    thread: JoinHandle<r2r::Node>,
}

impl<Event: Send + 'static> Subscriptions<Event> {
    pub fn new(node: r2r::Node) -> Self {
        Self { node, streams: SelectAll::new() }
    }

    pub fn subscribe<Message: WrappedTypesupport + Send + 'static>(
        &mut self,
        topic: &str,
        qos: QosProfile,
        event: impl Fn(Message) -> Event + Send + 'static,
    ) -> r2r::Result<()> {
        self.streams.push(self.node.subscribe(topic, qos)?.map(event).boxed());
        Ok(())
    }

    pub fn serve<Service: WrappedServiceTypeSupport + 'static>(
        &mut self,
        name: &str,
        event: impl Fn(ServiceRequest<Service>) -> Event + Send + 'static,
    ) -> r2r::Result<()> {
        self.handle(name, move |call| Some(event(call)))
    }

    /// Serves calls with `handler`, which runs on the spinning thread and may answer them itself.
    pub fn handle<Service: WrappedServiceTypeSupport + 'static>(
        &mut self,
        name: &str,
        handler: impl Fn(ServiceRequest<Service>) -> Option<Event> + Send + 'static,
    ) -> r2r::Result<()> {
        let calls = self.node.create_service(name, QosProfile::services_default().keep_last(CALLS))?;
        self.streams.push(calls.map(handler).flat_map(stream::iter).boxed());
        Ok(())
    }

    pub fn spin(mut self) -> Events<Event> {
        let (sender, receiver) = mpsc::channel(BACKLOG);
        let (tasks, mut to_do) = mpsc::unbounded_channel::<Task<Event>>();
        let thread = thread::spawn(move || {
            while !sender.is_closed() {
                self.node.spin_once(WAIT);
                while let Ok(task) = to_do.try_recv() {
                    task(&mut self);
                }
                // A full r2r stream drops the newest message, so they are emptied after every spin.
                while let Some(Some(event)) = self.streams.next().now_or_never() {
                    if sender.blocking_send(event).is_err() {
                        break;
                    }
                }
            }
            self.node
        });
        Events { receiver, tasks, thread }
    }
}

impl<Event: Send + 'static> Events<Event> {
    /// Subscribes until the handle is aborted. If that fails, `event` gets the error instead.
    pub fn subscribe<Message: WrappedTypesupport + Send + 'static>(
        &self,
        topic: String,
        qos: QosProfile,
        event: impl Fn(r2r::Result<Message>) -> Event + Send + 'static,
    ) -> AbortHandle {
        let (handle, registration) = AbortHandle::new_pair();
        drop(self.tasks.send(Box::new(move |subscriptions| {
            let messages = match subscriptions.node.subscribe(&topic, qos) {
                Ok(messages) => messages.map(Ok).boxed(),
                Err(error) => stream::iter([Err(error)]).boxed(),
            };
            subscriptions.streams.push(Abortable::new(messages, registration).map(event).boxed());
        })));
        handle
    }

    /// `None` if the thread has died.
    pub async fn next(&mut self) -> Option<Event> {
        self.receiver.recv().await
    }

    /// The next event of either node.
    pub async fn next_or(&mut self, other: &mut Self) -> Option<Event> {
        tokio::select! {
            event = self.next() => event,
            event = other.next() => event,
        }
    }

    /// Stops spinning, and takes the node out of the ROS graph.
    pub fn close(self) {
        drop(self.receiver);
        drop(self.thread.join());
    }
}

/// Answers a service call. It fails only if the caller has gone, and then nobody needs to know.
pub fn respond<Service: WrappedServiceTypeSupport + 'static>(
    call: ServiceRequest<Service>,
    response: Service::Response,
) {
    drop(call.respond(response));
}

/// The `success` and `message` of a service's answer.
pub fn outcome(verdict: Result<(), String>) -> (bool, String) {
    (verdict.is_ok(), verdict.err().unwrap_or_default())
}

pub fn confirm(call: ServiceRequest<Trigger::Service>, verdict: Result<(), String>) {
    let (success, message) = outcome(verdict);
    respond(call, Trigger::Response { success, message });
}
