//! The runtime, driven with no ROS, no thread and no real clock.

mod goals;
mod governor;
mod host;
mod plan_gate;
mod queries;
mod supervisor;
