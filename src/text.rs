//! Reading and writing users' text files.

mod write;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub(crate) use write::{WriteLock, remove_abandoned_draft, write};

/// The text of a file of at most `megabytes`: UTF-8, or what its byte-order mark says.
pub(crate) fn read(path: &Path, megabytes: u64) -> io::Result<String> {
    let (file, limit) = (File::open(path)?, megabytes * 1_000_000);
    let mut bytes = Vec::new();
    // A pipe has no length to check beforehand.
    if file.metadata()?.len() > limit || file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::other(format!("the file is over the limit of {megabytes} MB")));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// A finite number, with the minus sign of a keyboard or of a word processor.
pub(crate) fn number(text: &str) -> Option<f64> {
    text.trim().replace('−', "-").parse().ok().filter(|number: &f64| number.is_finite())
}

/// Radians, from a number or from degrees as in `90deg`.
pub(crate) fn angle(text: &str) -> Option<f64> {
    let degrees = text.trim().strip_suffix("deg").or(text.trim().strip_suffix('°'));
    degrees.map_or_else(|| number(text), |degrees| number(degrees).map(f64::to_radians))
}

/// Whether `name` is fit to show: 1 to 100 characters on one line.
pub(crate) fn is_name(name: &str) -> bool {
    (1..=100).contains(&name.chars().count()) && !name.contains(char::is_control)
}
