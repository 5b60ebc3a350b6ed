//! The node's log, and what it has to say in diagnostics.

use std::time::Duration;

use r2r::rcl_interfaces::msg as rcl;
use r2r::{Publisher, QosProfile};

use super::clock::NodeClock;

/// As ROS's client libraries offer `/rosout`.
const ROSOUT: QosProfile =
    QosProfile::default().keep_last(1000).transient_local().lifespan(Duration::from_secs(10));

/// Why a node could not start or go on.
pub type Fatal = Box<dyn std::error::Error>;

/// How one part of a node is doing.
#[derive(Clone)]
pub enum Health {
    Ok(String),
    Warn(String),
    Error(String),
}

/// Writes to the console and the log file, and to `/rosout`, which r2r leaves out.
#[derive(Clone)]
pub struct Log {
    name: String,
    rosout: Publisher<rcl::Log>,
}

impl Log {
    pub fn of(node: &mut r2r::Node) -> r2r::Result<Self> {
        Ok(Self { name: node.logger().to_owned(), rosout: node.create_publisher("/rosout", ROSOUT)? })
    }

    pub fn inform(&self, text: &str) {
        r2r::log_info!(&self.name, "{}", printable(text));
        self.publish(rcl::Log::INFO as u8, text);
    }

    pub fn warn(&self, text: &str) {
        r2r::log_warn!(&self.name, "{}", printable(text));
        self.publish(rcl::Log::WARN as u8, text);
    }

    fn publish(&self, level: u8, text: &str) {
        let (stamp, name) = (NodeClock::new(false).stamp(), self.name.clone());
        // It fails only once the node is gone.
        drop(self.rosout.publish(&rcl::Log {
            stamp,
            level,
            name,
            msg: printable(text),
            ..Default::default()
        }));
    }
}

/// Messages quote outside text, and r2r panics on a NUL.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
