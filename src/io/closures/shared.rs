//! A closures file that several processes read and change at once.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::MAX_MEGABYTES;
use super::misnamed::check_name;
use super::revise::revised;
use crate::io::error::{FileError, Problem, in_file};
use crate::io::text::{self, WriteLock};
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

    /// The same for a path that a person has typed. It is refused if its folder is missing, or if a closures
    /// file of nearly its name is there instead.
    pub fn open_named(path: PathBuf) -> Result<Self, FileError> {
        in_file(&path, || check_name(&path))?;
        Self::open(path)
    }

    /// Whether the file has yet to be read or written, because there has been none.
    pub fn is_missing(&self) -> bool {
        self.text.is_none()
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
    /// refuses. Comments stay. The inner result is that of `change`.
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
                let text = revised(self.text.as_deref().unwrap_or_default(), &closures)?;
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
