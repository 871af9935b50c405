use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A byte of a name that is not UTF-8 is spelled as this private-use character plus the byte.
const RAW_BYTES: u32 = 0xEF00;

/// A normalised, `/`-separated path below the root of a run. The root itself is the empty path.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RelPath(Arc<str>);

impl RelPath {
    /// `path` must be normalised already, as git prints paths; use [`Self::join`] for text from a user.
    pub(crate) fn new(path: &str) -> Self {
        Self(path.into())
    }

    /// Text for names that need not be UTF-8, from which [`Self::on_disk`] gets their bytes back.
    pub(crate) fn spell(names: Vec<u8>) -> String {
        String::from_utf8(names).unwrap_or_else(|error| {
            let mut text = String::new();
            for chunk in error.as_bytes().utf8_chunks() {
                text.push_str(chunk.valid());
                text.extend(
                    chunk
                        .invalid()
                        .iter()
                        .filter_map(|&byte| char::from_u32(RAW_BYTES + u32::from(byte))),
                );
            }
            text
        })
    }

    pub(crate) fn on_disk(&self, root: &Path) -> PathBuf {
        let mut path = PathBuf::with_capacity(root.as_os_str().len() + 1 + self.0.len());
        path.push(root);
        if cfg!(unix) && self.0.is_ascii() && !self.is_root() {
            path.push(self.as_str());
        } else {
            path.extend(self.parts().map(name_on_disk));
        }
        path
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn parts(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.split('/').filter(|part| !part.is_empty())
    }

    pub(crate) fn file_name(&self) -> &str {
        split_at_last(&self.0, b'/').map_or(&self.0, |(_, name)| name)
    }

    /// The file name up to its first dot: `order` for `order.v2.schema.json`.
    pub(crate) fn file_prefix(&self) -> &str {
        let name = self.file_name();
        &name[..name.bytes().position(|byte| byte == b'.').unwrap_or(name.len())]
    }

    pub(crate) fn extension(&self) -> Option<&str> {
        split_at_last(self.file_name(), b'.').map(|(_, extension)| extension)
    }

    /// Whether the extension is `extension` in any letter case.
    pub(crate) fn has_extension(&self, extension: &str) -> bool {
        self.extension().is_some_and(|written| written.eq_ignore_ascii_case(extension))
    }

    pub(crate) fn folder(&self) -> Self {
        Self::new(split_at_last(&self.0, b'/').map_or("", |(folder, _)| folder))
    }

    /// The folders above this path, nearest first, ending with the root.
    pub(crate) fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), |path| (!path.is_root()).then(|| path.folder())).skip(1)
    }

    /// [`Self::ancestors`] as text, which takes no memory.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &str> {
        self.0.rmatch_indices('/').map(|(end, _)| &self.0[..end]).chain([""])
    }

    /// Follows `relative` from this folder. `None` if it climbs out of the root.
    pub(crate) fn join(&self, relative: &str) -> Option<Self> {
        let mut parts: Vec<&str> = self.parts().collect();
        for part in relative.split('/') {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop()?),
                _ => parts.push(part),
            }
        }
        Some(Self::new(&parts.join("/")))
    }

    /// The rest of this path, if it is `folder` or lies below it.
    pub(crate) fn below(&self, folder: &Self) -> Option<&str> {
        let rest = self.0.strip_prefix(folder.as_str())?;
        if folder.is_root() || rest.is_empty() {
            Some(rest)
        } else {
            rest.strip_prefix('/')
        }
    }

    /// How to write this path from inside `folder`.
    pub(crate) fn seen_from(&self, folder: &Self) -> String {
        let shared = self.shared_parts(folder);
        let parts: Vec<&str> = folder
            .parts()
            .skip(shared)
            .map(|_| "..")
            .chain(self.parts().skip(shared))
            .collect();
        if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
    }

    /// Folders to climb, then to descend, from this file to `other`. The smaller pair is the nearer file.
    pub(crate) fn distance_to(&self, other: &Self) -> (usize, usize) {
        let (from, to) = (self.folder(), other.folder());
        let shared = from.shared_parts(&to);
        (from.parts().count() - shared, to.parts().count() - shared)
    }

    fn shared_parts(&self, other: &Self) -> usize {
        self.parts()
            .zip(other.parts())
            .take_while(|(left, right)| left == right)
            .count()
    }
}

/// Every path of a repository is asked several times, and on texts this short `rsplit_once` is far slower.
fn split_at_last(text: &str, separator: u8) -> Option<(&str, &str)> {
    let at = text.bytes().rposition(|byte| byte == separator)?;
    Some((&text[..at], &text[at + 1..]))
}

#[cfg(unix)]
fn name_on_disk(name: &str) -> std::ffi::OsString {
    let mut bytes = Vec::with_capacity(name.len());
    for character in name.chars() {
        match u32::from(character).checked_sub(RAW_BYTES).map(u8::try_from) {
            Some(Ok(byte)) if !byte.is_ascii() => bytes.push(byte),
            _ => bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    std::os::unix::ffi::OsStringExt::from_vec(bytes)
}

#[cfg(not(unix))]
fn name_on_disk(name: &str) -> &str {
    name
}

impl fmt::Display for RelPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}
