//! Writes a file whole or not at all, so that a full disk or a kill leaves the earlier one as it was.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::{Error, Result};

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

/// Replaces the file at `path` with what `write` writes, unless that fails.
pub fn write_atomically<T>(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> Result<T> {
    let mut file = AtomicFile::create(path)?;
    let value = write(&mut file).map_err(|cause| file.failure(cause))?;
    file.commit()?;
    Ok(value)
}

/// A file that takes the place of its path at [`AtomicFile::commit`], and is removed if dropped.
///
/// A link is followed and permissions are kept. A device or a pipe is written to directly.
#[derive(Debug)]
pub struct AtomicFile {
    path: PathBuf,
    writer: BufWriter<File>,
    /// The temporary file, and the file that it is to replace.
    rename: Option<(TempPath, PathBuf)>,
}

impl AtomicFile {
    /// Begins a file that will replace `path`.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let opened = match replaceable(path) {
            Some(target) => beside(&target).map(|(file, name)| (file, Some((name, target)))),
            None => OpenOptions::new().append(true).open(path).map(|file| (file, None)),
        };
        let (file, rename) = opened.map_err(|cause| cannot_write(path, cause))?;
        Ok(Self { path: path.into(), writer: BufWriter::with_capacity(1 << 16, file), rename })
    }

    /// The error to report when a write has failed.
    pub fn failure(&self, cause: io::Error) -> Error {
        cannot_write(&self.path, cause)
    }

    /// Puts the file in its place.
    pub fn commit(mut self) -> Result<()> {
        self.finish().map_err(|cause| self.failure(cause))
    }

    fn finish(&mut self) -> io::Result<()> {
        self.writer.flush()?;
        if let Some((temporary, target)) = self.rename.take() {
            // Without this a crash could leave the new name on data that never reached the disk.
            self.writer.get_ref().sync_all()?;
            temporary.persist(target)?;
        }
        Ok(())
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// A mercer error that was passed through a writer as an `io::Error` comes out as it went in.
fn cannot_write(path: &Path, cause: io::Error) -> Error {
    cause.downcast().unwrap_or_else(|cause| {
        let context = format!("cannot write {}", path.display());
        Error::Io { context, cause }
    })
}

/// The ordinary file, present or not, that `path` leads to.
fn replaceable(path: &Path) -> Option<PathBuf> {
    let mut path = path.to_path_buf();
    for _ in 0..MOST_LINKS {
        // These name a stream that is already open, even where it ends in an ordinary file.
        if path.starts_with("/dev/fd") || path.starts_with("/proc") {
            return None;
        }
        match fs::read_link(&path) {
            Ok(next) => path = path.parent()?.join(next),
            Err(_) => return fs::metadata(&path).map_or(true, |m| m.is_file()).then_some(path),
        }
    }
    None
}

/// A new file in the folder of `target`, with the permissions that `target` has or would get.
fn beside(target: &Path) -> io::Result<(File, TempPath)> {
    // A rename would replace even a read-only file, so ask as an ordinary write would.
    let permissions = match OpenOptions::new().write(true).open(target) {
        Ok(earlier) => Some(earlier.metadata()?.permissions()),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
        Err(cause) => return Err(cause),
    };
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty());
    let temporary = tempfile::Builder::new()
        .prefix(".mercer-")
        .suffix(".tmp")
        .make_in(folder.unwrap_or(Path::new(".")), |name| File::create_new(name))?;
    if let Some(permissions) = permissions {
        // Some file systems have no permissions to set, which is no reason to lose the file.
        let _ = temporary.as_file().set_permissions(permissions);
    }
    Ok(temporary.into_parts())
}
