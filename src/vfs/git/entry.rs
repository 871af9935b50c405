//! What git says stands at a path, and how its listings spell that.

use crate::base::RelPath;

pub(crate) type ObjectId = Box<str>;

/// Where a file's bytes are.
#[derive(Clone, Debug)]
pub(crate) enum Origin {
    Disk,
    Blob(ObjectId),
    /// A blob that the work tree is known to hold too, which is quicker to read.
    CheckedOut(ObjectId),
    InSubmodule {
        submodule: RelPath,
        id: ObjectId,
    },
}

#[derive(Clone, Debug)]
pub(crate) enum Entry {
    Absent,
    File(Origin),
    Symlink(Origin),
    /// With no commit, it is at the one that is checked out.
    Submodule(Option<ObjectId>),
}

/// What stands at a path, where that may differ from what it is compared with.
pub(crate) type Change = (RelPath, Entry);

/// One side of a record in a listing. An id of zeros stands for what is on disk.
#[derive(Clone, Copy)]
pub(super) struct Object<'a> {
    pub(super) mode: &'a str,
    pub(super) id: &'a str,
}

/// A record of `git diff --raw`.
pub(super) struct Difference<'a> {
    pub(super) path: &'a str,
    pub(super) old: Object<'a>,
    pub(super) new: Object<'a>,
    pub(super) status: &'a str,
}

impl Origin {
    pub(crate) fn id(&self) -> Option<&str> {
        match self {
            Self::Disk => None,
            Self::Blob(id) | Self::CheckedOut(id) | Self::InSubmodule { id, .. } => Some(id),
        }
    }
}

impl Object<'_> {
    pub(super) fn entry(self, origin_of: impl FnOnce(ObjectId) -> Origin) -> Entry {
        let id = self.id.bytes().any(|digit| digit != b'0').then(|| ObjectId::from(self.id));
        match self.mode {
            "000000" => Entry::Absent,
            "160000" => Entry::Submodule(id),
            "120000" => Entry::Symlink(id.map_or(Origin::Disk, origin_of)),
            _ => Entry::File(id.map_or(Origin::Disk, origin_of)),
        }
    }
}

impl<'a> Difference<'a> {
    /// `details` are `:oldmode newmode oldid newid status`.
    pub(super) fn parse(details: &'a str, path: &'a str) -> Option<Self> {
        let mut fields = details.trim_start().strip_prefix(':')?.split(' ');
        let [old_mode, new_mode, old_id, new_id, status] = std::array::from_fn(|_| fields.next());
        let (old, new) = (Object { mode: old_mode?, id: old_id? }, Object { mode: new_mode?, id: new_id? });
        Some(Self { path, old, new, status: status? })
    }

    pub(super) fn all(listing: &'a str) -> Vec<Self> {
        let fields: Vec<&str> = listing.split_terminator('\0').collect();
        fields
            .as_chunks::<2>()
            .0
            .iter()
            .filter_map(|[details, path]| Self::parse(details, path))
            .collect()
    }
}
