//! Writes a file whole or not at all, so that a full disk or a kill leaves the earlier one as it was.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Component, Path, PathBuf, Prefix};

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
    /// The file to replace, unless the path is written to directly.
    target: Option<PathBuf>,
    /// The new file's name until then, where the system cannot do without one.
    temporary: Option<TempPath>,
}

impl AtomicFile {
    /// Begins a file that will replace `path`.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let target = replaceable(path);
        let opened = match &target {
            Some(target) => beside(target),
            // Only on Unix can a stream end in a file, whose earlier output has to stay.
            None => File::options().write(true).append(cfg!(unix)).open(path).map(|f| (f, None)),
        };
        let (file, temporary) = opened.map_err(|cause| cannot_write(path, cause))?;
        Ok(Self {
            path: path.into(),
            writer: BufWriter::with_capacity(1 << 16, file),
            target,
            temporary,
        })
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
        if let Some(target) = self.target.take() {
            // Without this a crash could leave the new name on data that never reached the disk.
            sync(self.writer.get_ref())?;
            match self.temporary.take() {
                Some(temporary) => rename(temporary, &target)?,
                None => put_in_place(self.writer.get_ref(), &target)?,
            }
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
        if is_stream(&path) {
            return None;
        }
        match fs::read_link(&path) {
            Ok(next) => path = path.parent()?.join(next),
            Err(_) => return fs::metadata(&path).map_or(true, |m| m.is_file()).then_some(path),
        }
    }
    None
}

/// Whether `path` names a stream, which its metadata would not show.
fn is_stream(path: &Path) -> bool {
    if cfg!(unix) {
        // These are already open, and may end in an ordinary file.
        return path.starts_with("/dev/fd") || path.starts_with("/proc");
    }
    // Windows makes `NUL` into `\\.\NUL`. A drive can be spelled so too, as `\\.\C:`.
    let Ok(path) = std::path::absolute(path) else { return false };
    let Some(Component::Prefix(prefix)) = path.components().next() else { return false };
    matches!(prefix.kind(), Prefix::DeviceNS(name) if !name.as_encoded_bytes().ends_with(b":"))
}

/// A new file in the folder of `target`, with the permissions that `target` has or would get.
fn beside(target: &Path) -> io::Result<(File, Option<TempPath>)> {
    // A rename would replace even a read-only file, so ask as an ordinary write would.
    let permissions = match OpenOptions::new().write(true).open(target) {
        Ok(earlier) => Some(earlier.metadata()?.permissions()),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
        Err(cause) => return Err(cause),
    };
    let (file, name) = match unnamed::create(folder_of(target)) {
        Ok(file) => (file, None),
        Err(_) => name_beside(target, |name| File::create_new(name))
            .map(|(file, name)| (file, Some(name)))?,
    };
    if let Some(permissions) = permissions {
        // Some file systems have no permissions to set, which is no reason to lose the file.
        let _ = file.set_permissions(permissions);
    }
    Ok((file, name))
}

/// Gives a file that has no name the name `target`.
fn put_in_place(file: &File, target: &Path) -> io::Result<()> {
    match unnamed::link(file, target) {
        // A link cannot replace a file, so a temporary name is needed for an instant.
        Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {
            rename(name_beside(target, |name| unnamed::link(file, name))?.1, target)
        }
        linked => linked,
    }
}

fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        // That also asks macOS to empty the drive's cache, which a network share refuses.
        #[cfg(target_os = "macos")]
        Err(_) => Ok(rustix::fs::fsync(file)?),
        synced => synced,
    }
}

/// Unlike `TempPath::persist`, this takes a long path on Windows, and a target that is being read.
fn rename(mut temporary: TempPath, target: &Path) -> io::Result<()> {
    fs::rename(&temporary, target)?;
    temporary.disable_cleanup(true);
    Ok(())
}

/// Calls `make` on a free name in the folder of `target`.
fn name_beside<T>(
    target: &Path,
    make: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<(T, TempPath)> {
    let made =
        tempfile::Builder::new().prefix(".mercer-").suffix(".tmp").make_in(folder_of(target), make);
    Ok(made?.into_parts())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Files that have no name until they are whole, so that a kill leaves nothing behind.
#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::{File, Path, fs, io};

    /// Fails on a file system that has no such files, and where `/proc` is not there to name one.
    pub(super) fn create(folder: &Path) -> io::Result<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666))?);
        fs::metadata(handle(&file)).map(|_| file)
    }

    pub(super) fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, handle(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn handle(file: &File) -> String {
        format!("/proc/self/fd/{}", file.as_raw_fd())
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::{File, Path, io};

    pub(super) fn create(_: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(super) fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_null_device_is_written_to_and_not_replaced() {
        let null = Path::new(if cfg!(windows) { "NUL" } else { "/dev/null" });
        assert_eq!(replaceable(null), None);
        write_atomically(null, |file| file.write_all(b"lost")).unwrap();
    }

    #[test]
    fn a_path_may_be_longer_than_the_260_characters_of_windows() {
        let top = tempfile::tempdir().unwrap();
        let folder = (0..3).fold(top.path().to_owned(), |path, _| path.join("long".repeat(25)));
        fs::create_dir_all(&folder).unwrap();
        for text in ["first", "second"] {
            write_atomically(folder.join("m"), |file| file.write_all(text.as_bytes())).unwrap();
            assert_eq!(fs::read_to_string(folder.join("m")).unwrap(), text);
        }
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    fn a_file_that_is_being_written_has_no_name_to_leave_behind() {
        let folder = tempfile::tempdir().unwrap();
        let (path, files) = (folder.path().join("m"), || fs::read_dir(&folder).unwrap().count());
        // Some file systems cannot do without a name.
        let temporaries = usize::from(unnamed::create(folder.path()).is_err());
        for (earlier, text) in ["first", "second"].into_iter().enumerate() {
            let mut file = AtomicFile::create(&path).unwrap();
            file.write_all(text.as_bytes()).and_then(|()| file.flush()).unwrap();
            assert_eq!(files(), earlier + temporaries);
            file.commit().unwrap();
            assert_eq!((files(), fs::read_to_string(&path).unwrap()), (1, text.into()));
        }
    }
}
