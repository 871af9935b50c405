//! The one way that files are written: whole or not at all, through links, and with their owner and permissions.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::base::error::{Error, Result};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_from(path, &mut &*bytes)
}

/// For content that need not fit in memory.
pub(crate) fn replace_from(path: &Path, content: &mut dyn Read) -> Result<()> {
    write(path, content).map_err(|error| cannot_write(path, &error))
}

/// Fails where [`replace`] is sure to, so that a command can stop before it has written anything.
pub(crate) fn require_writable(path: &Path) -> Result<()> {
    try_destination(path).map_err(|error| cannot_write(path, &error))
}

pub(crate) fn is_stream(path: &Path) -> bool {
    matches!(destination(path), Ok(Destination::Stream))
}

/// Waits until no other run is changing `path`, and keeps them waiting until the result is dropped.
/// Some network file systems have no locks; there it returns `None` at once.
pub(crate) fn wait_for_turn(path: &Path) -> Option<File> {
    let Ok(Destination::File(target)) = destination(path) else { return None };
    // The file itself is about to be replaced, so a lock on it would be lost.
    let lock = open_lock(folder_of(&target)).ok()?;
    lock.lock().ok()?;
    Some(lock)
}

#[cfg(unix)]
fn open_lock(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// A folder cannot be locked here, so a file in the temporary folder stands for it.
#[cfg(not(unix))]
fn open_lock(folder: &Path) -> io::Result<File> {
    let name = super::digest(&[&folder.canonicalize()?.to_string_lossy()]);
    File::create(std::env::temp_dir().join(format!("schemaward-{name}.lock")))
}

enum Destination {
    /// The end of any links. It need not exist.
    File(PathBuf),
    /// A device, a pipe or an open descriptor such as `/dev/stdout`, which must not be replaced by a file.
    Stream,
}

fn destination(path: &Path) -> io::Result<Destination> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        if path.starts_with("/dev/fd") || path.starts_with("/proc") {
            return Ok(Destination::Stream);
        }
        match fs::symlink_metadata(&path) {
            Ok(entry) if entry.is_symlink() => path = folder_of(&path).join(fs::read_link(&path)?),
            Ok(entry) if entry.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Ok(entry) if !entry.is_file() => return Ok(Destination::Stream),
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => return Ok(Destination::File(path)),
        }
    }
    Err(io::Error::other("its links form a loop"))
}

fn write(path: &Path, content: &mut dyn Read) -> io::Result<()> {
    let Destination::File(target) = destination(path)? else {
        return io::copy(content, &mut File::options().append(true).open(path)?).map(drop);
    };
    let folder = folder_of(&target);
    fs::create_dir_all(folder)?;
    let mut file = temporary_file_in(folder)?;
    io::copy(content, &mut file)?;
    match fs::metadata(&target) {
        Ok(existing) => {
            copy_owner(&existing, file.as_file());
            file.as_file().set_permissions(existing.permissions())?;
        }
        Err(_) => give_to_folder_owner(folder, file.as_file()),
    }
    file.as_file().sync_all()?;
    file.persist(&target).map(drop).map_err(|failure| failure.error)
}

fn try_destination(path: &Path) -> io::Result<()> {
    if let Destination::File(target) = destination(path)? {
        let nearest = folder_of(&target).ancestors().find(|folder| folder.is_dir());
        temporary_file_in(nearest.unwrap_or(Path::new(".")))?;
    }
    Ok(())
}

/// It has the permissions of any new file, and an extension that no other run takes for a schema's.
fn temporary_file_in(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    tempfile::Builder::new()
        .suffix(".tmp")
        .make_in(folder, |path| File::create_new(path))
}

/// Only root can give a file away. Anyone else keeps at least the group, if they belong to it.
#[cfg(unix)]
fn copy_owner(from: &Metadata, to: &File) {
    use std::os::unix::fs::{MetadataExt, fchown};
    if fchown(to, Some(from.uid()), Some(from.gid())).is_err() {
        let _ = fchown(to, None, Some(from.gid()));
    }
}

/// Root in a container must not leave files in a user's checkout that the user cannot change.
#[cfg(unix)]
fn give_to_folder_owner(folder: &Path, file: &File) {
    use std::os::unix::fs::MetadataExt;
    if let (Ok(created), Ok(folder)) = (file.metadata(), fs::metadata(folder))
        && created.uid() == 0
    {
        copy_owner(&folder, file);
    }
}

#[cfg(not(unix))]
fn copy_owner(_: &Metadata, _: &File) {}

#[cfg(not(unix))]
fn give_to_folder_owner(_: &Path, _: &File) {}

fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::io(format!("cannot write {}: {error}", path.display())).help("check the path and its permissions")
}
