//! One version of one file, read at most once however many trees hold it.

use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::git::Origin;
use crate::base::error::Error;
use crate::base::limits;
use crate::base::{RelPath, Source, Unreadable};
use crate::formats::{Format, Outline};

pub(crate) type Content = Result<Arc<Source>, Unreadable>;

pub(crate) struct File {
    pub(crate) path: RelPath,
    pub(super) origin: Origin,
    pub(super) content: OnceLock<Content>,
    /// Why git could not give the content. That ends the run only if something needs the file.
    pub(super) lack: OnceLock<Box<Error>>,
    pub(super) outlines: [OnceLock<Box<Outline>>; Format::ALL.len()],
}

impl File {
    pub(super) fn new(path: RelPath, origin: Origin) -> Arc<Self> {
        let (content, lack, outlines) = Default::default();
        Arc::new(Self { path, origin, content, lack, outlines })
    }

    /// Why git could not give the content, if that was tried.
    pub(crate) fn lack(&self) -> Option<Error> {
        self.lack.get().map(|error| (**error).clone())
    }

    /// Whether both are known to hold the same bytes without reading either.
    pub(crate) fn is_same_blob(&self, other: &Self) -> bool {
        self.origin.id().is_some() && self.origin.id() == other.origin.id()
    }
}

/// Reads the file at `on_disk`, up to the size limit, as the source `path`.
pub(crate) fn read_file(on_disk: &Path, path: &RelPath) -> io::Result<Content> {
    let file = std::fs::File::open(on_disk)?;
    let size = file.metadata()?.len();
    if size > limits::FILE_BYTES {
        return Ok(Err(Unreadable::too_large(path.clone())));
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(Source::decode(path.clone(), bytes))
}
