//! Telling a closures file that is yet to be made from one whose name is misspelt.

use std::path::{Path, PathBuf};

use crate::io::error::Problem;
use crate::map::Closures;

/// Names that differ by up to this many letters are taken for one another.
const SLIP: usize = 2;

/// Refuses a `path` with no file at it, if that is plainly a mistake.
pub fn check_name(path: &Path) -> Result<(), Problem> {
    if std::fs::exists(path)? {
        return Ok(());
    }
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    let cause = if !folder.is_dir() {
        format!("nor a folder {}", folder.display())
    } else if let Some(meant) = namesake(&path, folder) {
        format!("but {} holds closures", meant.display())
    } else {
        return Ok(());
    };
    Err(format!(
        "there is no such file, {cause}; correct the name, or create the file with the line `version: 1`"
    )
    .into())
}

/// A closures file in `folder` whose name is nearly that of `path`.
fn namesake(path: &Path, folder: &Path) -> Option<PathBuf> {
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_like = |other: &Path| is_slip(&stem(path), &stem(other)) || path.file_stem() == other.file_name();
    let mut siblings = folder.read_dir().ok()?.flatten().map(|entry| entry.path());
    siblings.find(|other| is_like(other) && other.is_file() && Closures::load(other).is_ok())
}

/// A fleet's `robot1` and `robot2` are no slip.
fn is_slip(a: &str, b: &str) -> bool {
    let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    let is_numbered = |name: &str| letters(name) != name;
    let is_series = a != b && is_numbered(a) && is_numbered(b) && letters(a) == letters(b);
    !is_series && strsim::osa_distance(a, b) <= SLIP
}
