//! Whether `clearway::Controller` steers the robot as the planner plans for it.

use crate::config::Config;

/// What one controller takes the robot to be able to do. It cannot see the planner's section.
#[derive(Clone, Debug)]
pub struct Steering {
    pub(super) controller: String,
    pub(super) turning_radius: f64,
    pub(super) may_reverse: bool,
}

impl Steering {
    /// Refuses a `planner` whose plans this controller would drive wrongly, or not at all.
    pub fn check(&self, planner: &Config) -> Result<(), String> {
        let (name, radius) = (&self.controller, planner.robot.min_turning_radius);
        if radius > 0.0 && self.turning_radius == 0.0 {
            return Err(format!(
                "the planner has a turning radius of {radius} m, but the controller would turn the robot on the \
                 spot. For a car, set {name}.robot.min_turning_radius, and {name}.robot.allow_reverse if it may \
                 back up; otherwise set the planner's robot.min_turning_radius to 0"
            ));
        }
        if planner.may_reverse() && !self.may_reverse {
            return Err(format!(
                "the planner may back up, but the controller may not. Set {name}.robot.allow_reverse, or take \
                 robot.allow_reverse from the planner"
            ));
        }
        Ok(())
    }
}
