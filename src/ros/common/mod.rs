//! What both nodes use.

pub mod arguments;
pub mod clock;
pub mod convert;
pub mod footprint_memory;
pub mod footprints;
pub mod home;
pub mod log;
pub mod parameters;
pub mod scans;
pub mod sensing;
pub mod subscriptions;
pub mod tf;
