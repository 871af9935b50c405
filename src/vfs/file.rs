//! One version of one file, read at most once however many trees hold it.

use std::io::{self, Read};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use crate::base::limits;
use crate::base::{RelPath, Root, Source, Unreadable};
use crate::formats::{Format, Outline};
use crate::vfs::git::{Git, ObjectId};

pub(crate) type Content = Result<Arc<Source>, Unreadable>;

/// Where the bytes of a run's files come from.
pub(crate) struct Storage {
    pub(crate) root: Root,
    pub(crate) git: Option<Git>,
    unlisted: Mutex<HashMap<RelPath, Option<Arc<File>>>>,
}

pub(crate) enum Origin {
    Disk,
    Blob(ObjectId),
    /// A blob that the work tree also holds, which is quicker to read, unless the checkout is sparse.
    CheckedOut(ObjectId),
}

pub(crate) struct File {
    pub(crate) path: RelPath,
    origin: Origin,
    content: OnceLock<Content>,
    outlines: [OnceLock<Box<Outline>>; Format::ALL.len()],
    pub(super) has_escapes: OnceLock<bool>,
}

impl File {
    pub(crate) fn new(path: RelPath, origin: Origin) -> Arc<Self> {
        let (content, outlines, has_escapes) = Default::default();
        Arc::new(Self { path, origin, content, outlines, has_escapes })
    }
}

impl Storage {
    pub(crate) fn new(root: Root, git: Option<Git>) -> Arc<Self> {
        Arc::new(Self { root, git, unlisted: Mutex::default() })
    }

    pub(crate) fn read<'a>(&self, file: &'a File) -> &'a Content {
        file.content.get_or_init(|| match &file.origin {
            Origin::Disk => self
                .read_disk(&file.path)
                .unwrap_or_else(|error| Err(unreadable(&file.path, &error))),
            Origin::Blob(id) => self.read_blob(&file.path, id),
            Origin::CheckedOut(id) => self.read_disk(&file.path).unwrap_or_else(|_| self.read_blob(&file.path, id)),
        })
    }

    pub(crate) fn outline<'a>(&self, file: &'a File, format: Format) -> &'a Outline {
        file.outlines[format as usize].get_or_init(|| {
            Box::new(
                self.read(file)
                    .as_ref()
                    .map(|source| format.outline(source))
                    .unwrap_or_default(),
            )
        })
    }

    /// Reads the blobs among `files` in one go, which is much quicker than one by one.
    pub(crate) fn prefetch<'a>(&self, files: impl IntoIterator<Item = &'a Arc<File>>) {
        let unread = files.into_iter().filter(|file| file.content.get().is_none());
        let (files, wanted): (Vec<_>, Vec<_>) = unread
            .filter_map(|file| {
                if let Origin::Blob(id) = &file.origin {
                    Some((file, (&file.path, id)))
                } else {
                    None
                }
            })
            .unzip();
        let mut blobs = Vec::with_capacity(files.len());
        if let Some(git) = &self.git {
            git.read_blobs(&wanted, |bytes| blobs.push(bytes));
        }
        // Only now, with git free again: a thread that is reading one of these files waits for it.
        for (file, bytes) in files.into_iter().zip(blobs) {
            file.content.get_or_init(|| Source::decode(file.path.clone(), bytes));
        }
    }

    /// A file on disk that no tree lists, if it really lies below one of `bounds`, links followed.
    pub(crate) fn unlisted(&self, path: &RelPath, bounds: &[RelPath]) -> Option<Arc<File>> {
        let within = |path: &RelPath| bounds.iter().any(|bound| path.below(bound).is_some());
        if !within(path) {
            return None;
        }
        let open = || {
            let real = self.root.on_disk(path).canonicalize().ok().filter(|real| real.is_file())?;
            within(&self.root.inside(&real)?).then(|| File::new(path.clone(), Origin::Disk))
        };
        self.unlisted
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(path.clone())
            .or_insert_with(open)
            .clone()
    }

    fn read_disk(&self, path: &RelPath) -> io::Result<Content> {
        read_file(&self.root.on_disk(path), path)
    }

    fn read_blob(&self, path: &RelPath, id: &ObjectId) -> Content {
        let mut blob = None;
        if let Some(git) = &self.git {
            git.read_blobs(&[(path, id)], |bytes| blob = Some(bytes));
        }
        Source::decode(path.clone(), blob.ok_or_else(|| unreadable(path, &io::ErrorKind::NotFound.into()))?)
    }
}

/// Reads the file at `on_disk`, up to the size limit, as the source `path`.
pub(crate) fn read_file(on_disk: &std::path::Path, path: &RelPath) -> io::Result<Content> {
    let file = std::fs::File::open(on_disk)?;
    let size = file.metadata()?.len();
    if size > limits::FILE_BYTES {
        return Ok(Err(Unreadable::too_large(path.clone())));
    }
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(Source::decode(path.clone(), bytes))
}

fn unreadable(path: &RelPath, error: &io::Error) -> Unreadable {
    Unreadable::new(path.clone(), format!("the file cannot be read: {error}"), "check its name and permissions")
}
