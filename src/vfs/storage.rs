//! Where the bytes of a run's files come from.

use std::cell::RefCell;
use std::io::Read;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use super::file::{Content, File, read_file};
use super::git::{Git, Origin};
use crate::base::error::{Error, Result};
use crate::base::{RelPath, Root, Source, Unreadable, limits};
use crate::formats::{Format, Outline};

pub(crate) struct Storage {
    pub(crate) root: Root,
    pub(crate) git: Option<Git>,
    unlisted: Mutex<HashMap<RelPath, Option<Arc<File>>>>,
    /// The first thing that the run needed and could not have.
    failure: OnceLock<Error>,
    lacks_files: AtomicBool,
}

impl Storage {
    pub(crate) fn new(root: Root, git: Option<Git>) -> Arc<Self> {
        Arc::new(Self {
            root,
            git,
            unlisted: Mutex::default(),
            failure: OnceLock::new(),
            lacks_files: AtomicBool::new(false),
        })
    }

    /// The content of a file that the result depends on. If the clone lacks it, [`Self::require_contents`] fails.
    pub(crate) fn read<'a>(&self, file: &'a File) -> &'a Content {
        let content = self.peek(file);
        if let Some(lack) = file.lack() {
            self.fail(lack);
        }
        content
    }

    /// The content of a file that may be of no concern, so that a sparse clone need not have it.
    pub(crate) fn peek<'a>(&self, file: &'a File) -> &'a Content {
        file.content.get_or_init(|| {
            if let Origin::Disk | Origin::CheckedOut(_) = file.origin {
                match read_file(&self.root.on_disk(&file.path), &file.path) {
                    Ok(content) => return content,
                    Err(error) if matches!(file.origin, Origin::Disk) => {
                        let reason = format!("the file cannot be read: {error}");
                        return Err(Unreadable::new(file.path.clone(), reason, "check its permissions"));
                    }
                    Err(_) => {}
                }
            }
            let bytes = self.blobs(&[file]).pop();
            decoded(file, bytes.unwrap_or_else(|| Err(Error::io(format!("git did not give {}", file.path)))))
        })
    }

    /// Shows `look` the text of a plain UTF-8 file on disk without keeping it. `None` for any other file.
    pub(super) fn skim<T>(&self, file: &File, look: impl FnOnce(&str) -> T) -> Option<T> {
        thread_local!(static BYTES: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });
        if file.content.get().is_some() || !matches!(file.origin, Origin::Disk | Origin::CheckedOut(_)) {
            return None;
        }
        BYTES.with_borrow_mut(|bytes| {
            bytes.clear();
            let on_disk = std::fs::File::open(self.root.on_disk(&file.path)).ok()?;
            let length = on_disk.take(limits::FILE_BYTES).read_to_end(bytes).ok()?;
            let text = encoding_rs::UTF_8.decode_without_bom_handling_and_without_replacement(bytes)?;
            ((length as u64) < limits::FILE_BYTES).then(|| look(&text))
        })
    }

    /// Where a symbolic link points.
    pub(super) fn link_target<'a>(&self, link: &'a File) -> Option<&'a str> {
        let on_disk = match link.origin {
            Origin::Disk | Origin::CheckedOut(_) if link.content.get().is_none() => {
                self.root.on_disk(&link.path).read_link().ok()
            }
            _ => None,
        };
        if let Some(target) = on_disk {
            let text = target.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            link.content.get_or_init(|| Ok(Source::new(link.path.clone(), text)));
        }
        // Where links are not supported, git checks out a file that holds the target, as the blob does.
        self.peek(link).as_ref().ok().map(|source| source.text.as_str())
    }

    pub(crate) fn outline<'a>(&self, file: &'a File, format: Format) -> &'a Outline {
        file.outlines[format as usize].get_or_init(|| match self.peek(file) {
            Ok(source) => Box::new(format.outline(source)),
            Err(unreadable) => Box::new(format.outline(&unreadable.at.source)),
        })
    }

    /// Reads the blobs among `files` in one go, which is much quicker than one by one.
    pub(crate) fn prefetch<'a>(&self, files: impl IntoIterator<Item = &'a Arc<File>>) {
        let is_unread_blob = |file: &&File| matches!(file.origin, Origin::Blob(_)) && file.content.get().is_none();
        let files: Vec<&File> = files.into_iter().map(|file| &**file).filter(is_unread_blob).collect();
        // All are read before any is stored: a thread that is storing one of them waits for git.
        for (file, bytes) in files.iter().zip(self.blobs(&files)) {
            file.content.get_or_init(|| decoded(file, bytes));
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
        let mut known = self.unlisted.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(path.clone()).or_insert_with(open).clone()
    }

    /// Fails if anything that was needed could not be read, as no result can be trusted then.
    pub(crate) fn require_contents(&self) -> Result<()> {
        match self.failure.get() {
            Some(failure) => Err(failure.clone()),
            None => Ok(()),
        }
    }

    /// Whether git could not give some file, needed or not.
    pub(crate) fn lacks_files(&self) -> bool {
        self.lacks_files.load(Ordering::Relaxed)
    }

    pub(super) fn fail(&self, error: Error) {
        self.failure.get_or_init(|| error);
    }

    fn blobs(&self, files: &[&File]) -> Vec<Result<Vec<u8>>> {
        let wanted: Vec<_> = files.iter().map(|file| (&file.path, &file.origin)).collect();
        let blobs = match &self.git {
            Some(git) if !wanted.is_empty() => git.read_blobs(&wanted),
            _ => Vec::new(),
        };
        self.lacks_files.fetch_or(blobs.iter().any(Result::is_err), Ordering::Relaxed);
        blobs
    }
}

fn decoded(file: &File, bytes: Result<Vec<u8>>) -> Content {
    match bytes {
        Ok(bytes) => Source::decode(file.path.clone(), bytes),
        Err(error) => {
            let reason = error.message.clone();
            file.lack.get_or_init(|| Box::new(error));
            Err(Unreadable::new(file.path.clone(), reason, "fetch the file's contents"))
        }
    }
}
