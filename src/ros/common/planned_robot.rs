//! The robot that plans are made for, which the planner tells the follower on a latched topic.

use r2r::rcl_interfaces::msg::{Parameter, ParameterEvent};

use super::parameters::{from_message, get};
use crate::config::{Config, RobotConfig};
use crate::io::NodeSettings;

/// Under the planner's name.
pub const TOPIC: &str = "robot";
/// The parameters that decide where a plan may lead.
const NAMES: [&str; 3] = ["robot.radius", "robot.footprint", "robot.min_turning_radius"];

pub fn parameters(settings: &NodeSettings) -> Vec<Parameter> {
    NAMES.map(|name| Parameter { name: name.into(), value: get(name, settings) }).into()
}

/// `None` unless `message` has a valid value for each parameter.
pub fn read(message: &ParameterEvent) -> Option<RobotConfig> {
    let mut config = Config::default();
    for name in NAMES {
        let parameter = message.new_parameters.iter().find(|parameter| parameter.name == name)?;
        config.set(name, &from_message(&parameter.value)?).ok()?;
    }
    Some(config.robot)
}
