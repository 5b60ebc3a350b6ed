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

/// `error`, with the likely cause if `yaml` holds a character that YAML forbids and an editor does not show.
pub(crate) fn explain(yaml: &str, error: serde_yaml::Error) -> serde_yaml::Error {
    let cause = |line: &str| {
        let code = line.split_once('#').map_or(line, |(code, _)| code);
        let is_tabbed = code.trim_start_matches(' ').starts_with('\t') && !code.trim().is_empty();
        (is_tabbed.then_some("is indented with a tab; use spaces"))
            .or(code.contains('\u{a0}').then_some("has a no-break space; type a plain one"))
            .or(code.starts_with("```").then_some("is a Markdown fence; remove it"))
    };
    match yaml.lines().zip(1..).find_map(|(line, number)| Some((number, cause(line)?))) {
        Some((number, cause)) => serde::de::Error::custom(format!("{error} (line {number} {cause})")),
        None => error,
    }
}

/// A finite number, with the minus sign of a keyboard or of a word processor.
pub(crate) fn number(text: &str) -> Option<f64> {
    text.trim().replace('−', "-").parse().ok().filter(|number: &f64| number.is_finite())
}

/// A finite number, and the letters of any unit after it.
fn with_unit(text: &str) -> Option<(f64, &str)> {
    let digits = text.trim_end().trim_end_matches(|c: char| c.is_alphabetic() || c == '°');
    Some((number(digits)?, text[digits.len()..].trim_end()))
}

/// How many of the angular `unit` make a radian.
pub(crate) fn per_radian(unit: &str) -> Option<f64> {
    match unit.to_lowercase().as_str() {
        "rad" | "rads" | "radian" | "radians" => Some(1.0),
        "deg" | "degs" | "degree" | "degrees" | "°" | "º" => Some(1f64.to_degrees()),
        _ => None,
    }
}

/// Why a text is not a heading.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum AngleProblem {
    #[error("not a finite number")]
    NotANumber,
    #[error("more than a full turn in radians; for degrees write {0}deg")]
    LikeDegrees(f64),
}

/// Radians, from a number with a unit as in `90deg`, or else in the unit with this many to a radian.
///
/// Where neither states one, it is radians, and more than a full turn is taken for a mistake.
pub(crate) fn angle(text: &str, stated: Option<f64>) -> Result<f64, AngleProblem> {
    const FULL_TURN: f64 = 6.3;
    let (number, unit) = with_unit(text).ok_or(AngleProblem::NotANumber)?;
    match (unit, stated) {
        ("", None) if number.abs() > FULL_TURN => Err(AngleProblem::LikeDegrees(number)),
        ("", _) => Ok(number * stated.unwrap_or(1.0).recip()),
        _ => per_radian(unit).map(|count| number * count.recip()).ok_or(AngleProblem::NotANumber),
    }
}
