//! The files that users bring and keep.

pub(crate) mod text;
pub(crate) mod versioned;

pub use versioned::FormatProblem;
