//! Why a file cannot be used.

use std::path::{Path, PathBuf};

/// What is wrong with a file, in words that say what to change.
pub type Problem = Box<dyn std::error::Error + Send + Sync>;

/// Why a file cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
#[non_exhaustive]
pub struct FileError {
    /// The file at fault, which may be the image that a map's YAML file names.
    pub path: PathBuf,
    /// What is wrong with it.
    pub problem: Problem,
}

/// Does `work`, and names `path` in its error.
pub fn in_file<T>(path: &Path, work: impl FnOnce() -> Result<T, Problem>) -> Result<T, FileError> {
    work().map_err(|problem| FileError { path: path.to_owned(), problem })
}
