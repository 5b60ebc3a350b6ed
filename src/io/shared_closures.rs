//! A closures file that several processes read and change at once.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::closures::MAX_MEGABYTES;
use super::error::{FileError, Problem, in_file};
use super::text::{self, WriteLock};
use crate::map::Closures;

/// The closures in force, and the file that they follow. While the file is missing they stay as they are.
#[derive(Debug)]
pub struct ClosureFile {
    path: PathBuf,
    closures: Closures,
    /// As last understood, so that an unchanged file is not parsed again.
    text: Option<String>,
}

impl ClosureFile {
    /// Reads the file, which need not exist yet.
    pub fn open(path: PathBuf) -> Result<Self, FileError> {
        let mut file = Self { path, closures: Closures::default(), text: None };
        file.reload()?;
        Ok(file)
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The closures in force.
    pub fn closures(&self) -> &Closures {
        &self.closures
    }

    /// Drops the closures whose time is over.
    pub fn drop_expired(&mut self) {
        self.closures.drop_expired(SystemTime::now());
    }

    /// Takes up what others have written. On error the closures in force stay.
    pub fn reload(&mut self) -> Result<(), FileError> {
        text::remove_abandoned_draft(&self.path);
        in_file(&self.path.clone(), || self.read())
    }

    /// Lets `change` edit the newest closures while no other process can, and saves them unless it
    /// refuses. The inner result is that of `change`.
    pub fn amend<E>(
        &mut self,
        change: impl FnOnce(&mut Closures) -> Result<(), E>,
    ) -> Result<Result<(), E>, FileError> {
        in_file(&self.path.clone(), || {
            let lock = WriteLock::acquire(&self.path)?;
            self.read()?;
            let mut closures = self.closures.clone();
            let verdict = change(&mut closures);
            if verdict.is_ok() {
                let text = closures.to_yaml()?;
                lock.write(&text)?;
                (self.closures, self.text) = (closures, Some(text));
            }
            Ok(verdict)
        })
    }

    fn read(&mut self) -> Result<(), Problem> {
        match text::read(&self.path, MAX_MEGABYTES) {
            Ok(text) if self.text.as_ref() == Some(&text) => {}
            Ok(text) => (self.closures, self.text) = (Closures::from_yaml(&text)?, Some(text)),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(error.into()),
        }
        self.drop_expired();
        Ok(())
    }
}
