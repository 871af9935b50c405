//! The one way that files are written: whole, or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::base::error::{Error, Result};

pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    write_beside_then_rename(path, bytes).map_err(|error| {
        Error::io(format!("cannot write {}: {error}", path.display())).help("check the path and its permissions")
    })
}

fn write_beside_then_rename(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|found| !found.is_file()) {
        // A device or pipe, such as /dev/stdout, must not be replaced by a file.
        return fs::write(path, bytes);
    }
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
