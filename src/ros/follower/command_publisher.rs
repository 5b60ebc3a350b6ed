//! `cmd_vel`, in either of its types.

use std::time::Duration;

use r2r::geometry_msgs::msg::{Twist, TwistStamped};
use r2r::std_msgs::msg::Header;
use r2r::{Clock, Publisher, QosProfile};

use crate::control::Command;
use crate::io::NodeSettings;
use crate::ros::common::convert::frame_name;

/// How long DDS is given to deliver the last stop before the process ends.
const DELIVERY: Duration = Duration::from_millis(200);

enum Topic {
    Plain(Publisher<Twist>),
    Stamped { publisher: Publisher<TwistStamped>, frame: String },
}

/// Stops the robot when it is dropped, by a panic too.
pub struct CommandPublisher {
    topic: Topic,
    /// The time of the last command, unless that was to stand still.
    moving_at: Option<Duration>,
}

impl CommandPublisher {
    pub fn new(node: &mut r2r::Node, settings: &NodeSettings) -> r2r::Result<Self> {
        let qos = QosProfile::default().keep_last(1);
        let topic = if settings.follow.stamped {
            let frame = frame_name(&settings.node.base_frame).into();
            Topic::Stamped { publisher: node.create_publisher("cmd_vel", qos)?, frame }
        } else {
            Topic::Plain(node.create_publisher("cmd_vel", qos)?)
        };
        Ok(Self { topic, moving_at: None })
    }

    pub fn publish(&mut self, command: Command, now: Duration) -> r2r::Result<()> {
        self.moving_at = (command != Command::STOP).then_some(now);
        let velocity = command.velocity();
        let mut twist = Twist::default();
        (twist.linear.x, twist.angular.z) = (velocity.linear, velocity.angular);
        match &self.topic {
            Topic::Plain(publisher) => publisher.publish(&twist),
            Topic::Stamped { publisher, frame } => {
                let header = Header { stamp: Clock::to_builtin_time(&now), frame_id: frame.clone() };
                publisher.publish(&TwistStamped { header, twist })
            }
        }
    }
}

impl Drop for CommandPublisher {
    fn drop(&mut self) {
        if self.moving_at.is_some_and(|now| self.publish(Command::STOP, now).is_ok()) {
            std::thread::sleep(DELIVERY);
        }
    }
}
