//! Reading the text files that users write.

use std::fs::File;
use std::io::{self, Read};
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
