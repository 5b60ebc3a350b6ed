//! Route finders.

pub mod roads;
