//! Replacing a file whole, one process at a time.

use std::ffi::OsString;
use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// How long a writer waits for another, which may have been suspended.
const PATIENCE: Duration = Duration::from_secs(5);
const RETRY: Duration = Duration::from_millis(1);

/// Writes a file so that a crash or power cut leaves either the old one or the new one, whole.
pub(crate) fn write(path: &Path, text: impl AsRef<[u8]>) -> io::Result<()> {
    WriteLock::acquire(path)?.write(text)
}

/// Removes what a writer left that was killed just before it renamed its draft.
pub(crate) fn remove_abandoned_draft(path: &Path) {
    if let Ok(path) = resolve(path)
        && draft_of(&path).exists()
        && let Ok(Some(lock)) = WriteLock::try_acquire(&path)
    {
        drop(fs::remove_file(draft_of(&lock.path)));
    }
}

/// The sole right to replace a file. The system takes it back from a process that dies.
pub(crate) struct WriteLock {
    path: PathBuf,
    _held: File,
}

impl WriteLock {
    pub fn acquire(path: &Path) -> io::Result<Self> {
        let (path, began) = (resolve(path)?, Instant::now());
        fs::create_dir_all(folder_of(&path))?;
        while began.elapsed() < PATIENCE {
            match Self::try_acquire(&path)? {
                Some(lock) => return Ok(lock),
                None => std::thread::sleep(RETRY),
            }
        }
        Err(io::Error::other(format!("another process has kept the file locked for {PATIENCE:?}")))
    }

    /// Locks the file itself or, while there is none, its folder. So no lock file is left lying about.
    fn try_acquire(path: &Path) -> io::Result<Option<Self>> {
        let target = || if path.exists() { path } else { folder_of(path) };
        // NFS locks only what is open for writing, which a folder or another user's file cannot be.
        let held = File::options().read(true).write(true).open(target()).or_else(|_| File::open(target()))?;
        match held.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(error)) => return Err(error),
        }
        // The last holder may have put a new file in the place of the one that was opened.
        let is_current = held.metadata()?.ino() == target().metadata()?.ino();
        Ok(is_current.then(|| Self { path: path.to_owned(), _held: held }))
    }

    pub fn write(self, text: impl AsRef<[u8]>) -> io::Result<()> {
        let text = text.as_ref();
        let (draft, folder) = (draft_of(&self.path), folder_of(&self.path));
        let permissions = self.path.metadata().ok().map(|old| old.permissions());
        drop(fs::remove_file(&draft));
        let written = write_unnamed(&draft, text, permissions.clone())
            .or_else(|_| fill(&File::create_new(&draft)?, text, permissions))
            .and_then(|()| fs::rename(&draft, &self.path));
        written.inspect_err(|_| drop(fs::remove_file(&draft)))?;
        File::open(folder)?.sync_all()
    }
}

/// Names the draft only once it is complete, so that a kill leaves nothing. NFS, for one, cannot.
#[cfg(target_os = "linux")]
fn write_unnamed(draft: &Path, text: &[u8], permissions: Option<Permissions>) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};
    use std::os::fd::AsRawFd;

    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let file = File::from(open(folder_of(draft), flags, Mode::from_raw_mode(0o666))?);
    fill(&file, text, permissions)?;
    Ok(linkat(CWD, format!("/proc/self/fd/{}", file.as_raw_fd()), CWD, draft, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
fn write_unnamed(_: &Path, _: &[u8], _: Option<Permissions>) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

fn fill(mut file: &File, text: &[u8], permissions: Option<Permissions>) -> io::Result<()> {
    permissions.map(|permissions| file.set_permissions(permissions)).transpose()?;
    file.write_all(text)?;
    file.sync_all()
}

/// A link to the file stays a link.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|_| std::path::absolute(path))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn draft_of(path: &Path) -> PathBuf {
    let parts = [".".as_ref(), path.file_name().unwrap_or_default(), ".clearway-draft".as_ref()];
    path.with_file_name(OsString::from_iter(parts))
}
