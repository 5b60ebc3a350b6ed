//! `cmd_vel`, in either of its types.

use std::time::Duration;

use r2r::geometry_msgs::msg::{Twist, TwistStamped};
use r2r::std_msgs::msg::Header;
use r2r::{Clock, Publisher, QosProfile};

use crate::config::Config;
use crate::control::Command;
use crate::ros::convert::frame_name;

/// How long DDS is given to deliver the last stop before the process ends.
const DELIVERY: Duration = Duration::from_millis(200);

enum Topic {
    Plain(Publisher<Twist>),
    Stamped { publisher: Publisher<TwistStamped>, frame: String },
}

/// Stops the robot when it is dropped, by a panic too.
pub struct Wheels {
    topic: Topic,
    /// The last command and its time.
    last: (Command, Duration),
}

impl Wheels {
    pub fn new(node: &mut r2r::Node, config: &Config) -> r2r::Result<Self> {
        let qos = QosProfile::default().keep_last(1);
        let topic = if config.follow.stamped {
            let frame = frame_name(&config.node.base_frame).into();
            Topic::Stamped { publisher: node.create_publisher("cmd_vel", qos)?, frame }
        } else {
            Topic::Plain(node.create_publisher("cmd_vel", qos)?)
        };
        Ok(Self { topic, last: (Command::STOP, Duration::ZERO) })
    }

    pub fn are_turning(&self) -> bool {
        self.last.0 != Command::STOP
    }

    pub fn command(&mut self, command: Command, now: Duration) -> r2r::Result<()> {
        self.last = (command, now);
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

impl Drop for Wheels {
    fn drop(&mut self) {
        if self.are_turning() && self.command(Command::STOP, self.last.1).is_ok() {
            std::thread::sleep(DELIVERY);
        }
    }
}
