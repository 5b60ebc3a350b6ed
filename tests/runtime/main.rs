//! The runtime, driven with no ROS, no thread and no real clock.

mod goals;
mod governor;
mod host;
mod queries;
mod supervisor;
