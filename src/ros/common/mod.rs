//! What both nodes use.

pub mod arguments;
mod call_size;
pub mod clock;
pub mod convert;
pub mod footprint_memory;
pub mod footprints;
pub mod home;
pub mod log;
pub mod parameter_events;
pub mod parameters;
pub mod planned_robot;
pub mod range_sensors;
pub mod scan_buffer;
pub mod subscriptions;
pub mod tf;
