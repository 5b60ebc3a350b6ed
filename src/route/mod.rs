//! Route finders, and the ends between which they search.

pub(crate) mod endpoints;
pub mod roads;
