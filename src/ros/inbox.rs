//! The thread that waits on DDS, and turns all that arrives into one ordered series of events.

use std::thread::{self, JoinHandle};
use std::time::Duration;

use futures::stream::{BoxStream, SelectAll};
use futures::{FutureExt, StreamExt};
use r2r::{QosProfile, ServiceRequest, WrappedServiceTypeSupport, WrappedTypesupport};
use tokio::sync::mpsc;

/// r2r's wait cannot be woken, so this is how long it takes to notice that the node is stopping.
const WAIT: Duration = Duration::from_millis(200);
/// Events that may wait here. Beyond that they wait in DDS, which keeps as many as each QoS says.
const BACKLOG: usize = 64;

/// A node whose subscriptions and services are being declared.
pub struct Inbox<Event> {
    pub node: r2r::Node,
    streams: SelectAll<BoxStream<'static, Event>>,
}

/// The events of a spinning node.
pub struct Events<Event> {
    receiver: mpsc::Receiver<Event>,
    thread: JoinHandle<r2r::Node>,
}

impl<Event: Send + 'static> Inbox<Event> {
    pub fn new(node: r2r::Node) -> Self {
        Self { node, streams: SelectAll::new() }
    }

    pub fn subscribe<Message: WrappedTypesupport + Send + 'static>(
        &mut self,
        topic: &str,
        qos: QosProfile,
        event: fn(Message) -> Event,
    ) -> r2r::Result<()> {
        self.streams.push(self.node.subscribe(topic, qos)?.map(event).boxed());
        Ok(())
    }

    pub fn serve<Service: WrappedServiceTypeSupport + 'static>(
        &mut self,
        name: &str,
        event: fn(ServiceRequest<Service>) -> Event,
    ) -> r2r::Result<()> {
        let qos = QosProfile::services_default().keep_last(100);
        self.streams.push(self.node.create_service(name, qos)?.map(event).boxed());
        Ok(())
    }

    pub fn spin(mut self) -> Events<Event> {
        let (sender, receiver) = mpsc::channel(BACKLOG);
        let thread = thread::spawn(move || {
            while !sender.is_closed() {
                self.node.spin_once(WAIT);
                // A full r2r stream drops the newest message, so they are emptied after every spin.
                while let Some(Some(event)) = self.streams.next().now_or_never() {
                    if sender.blocking_send(event).is_err() {
                        break;
                    }
                }
            }
            self.node
        });
        Events { receiver, thread }
    }
}

impl<Event> Events<Event> {
    /// `None` if the thread has died.
    pub async fn next(&mut self) -> Option<Event> {
        self.receiver.recv().await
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
