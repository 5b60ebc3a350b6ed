//! Reading and writing users' text files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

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

/// Writes a file so that a crash or power cut leaves either the old one or the new one, whole.
pub(crate) fn write(path: &Path, text: &str) -> io::Result<()> {
    // A link to the file stays a link.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    if let Ok(old) = path.metadata() {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    File::open(folder)?.sync_all()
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
