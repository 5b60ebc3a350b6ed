//! YAML files that state the version of their format.

use serde::Deserialize;
use serde::de::DeserializeOwned;

/// Why a text is not a YAML file of the expected format.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum FormatProblem {
    #[error(transparent)]
    Yaml(#[from] serde_yaml::Error),
    #[error("the file must have the line `version: {expected}`")]
    NoVersion { expected: u32 },
    #[error("the file is of version {found}, but this Clearway reads version {expected}")]
    Version { found: u32, expected: u32 },
}

/// Read first, so that another version's keys are not reported as mistakes.
#[derive(Deserialize)]
#[serde(expecting = "keys with values, `version` among them")]
struct Header {
    version: Option<u32>,
}

/// The contents of `text`, if it is of the `expected` version.
pub(crate) fn parse<T: DeserializeOwned>(text: &str, expected: u32) -> Result<T, FormatProblem> {
    match serde_yaml::from_str::<Header>(text).map_err(|error| crate::io::text::explain(text, error))?.version
    {
        Some(found) if found == expected => Ok(serde_yaml::from_str(text)?),
        Some(found) => Err(FormatProblem::Version { found, expected }),
        None => Err(FormatProblem::NoVersion { expected }),
    }
}
