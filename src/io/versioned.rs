//! YAML files that state the version of their format.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::error::Problem;
use super::text::explain;

/// Read first, so that another version's keys are not reported as mistakes.
#[derive(Deserialize)]
#[serde(expecting = "keys with values, `version` among them")]
struct Header {
    version: Option<u32>,
}

/// The contents of `text`, if it is of the `newest` version or an earlier one. Each version only adds keys.
pub(crate) fn parse<T: DeserializeOwned>(text: &str, newest: u32) -> Result<T, Problem> {
    match serde_yaml::from_str::<Header>(text).map_err(|error| explain(text, error))?.version {
        Some(found) if (1..=newest).contains(&found) => Ok(serde_yaml::from_str(text)?),
        Some(found) => {
            Err(format!("the file is of version {found}, but this Clearway reads up to version {newest}")
                .into())
        }
        None => Err(format!("the file must have the line `version: {newest}`").into()),
    }
}
