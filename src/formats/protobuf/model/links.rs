//! What the type names of one file mean. Schemas that reach the file through the same imports share this.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::base::{RelPath, Span};
use crate::formats::protobuf::syntax::{File, Form};

#[derive(Default)]
pub(crate) struct Links {
    /// No other links have it.
    pub(crate) id: u64,
    /// The files that define the types.
    pub(crate) files: Vec<FileKey>,
    /// For each type name. A unit here is a position in `files`, since each schema numbers its units in its own way.
    /// Only a map's value, or a type from an import that was not found, has no target.
    pub(crate) targets: Vec<Option<Target>>,
    /// The type names that nothing defines, apart from the values of maps, which the registry does not resolve.
    pub(crate) unknown: Vec<usize>,
    /// The first use of a group as another field's type.
    pub(crate) group_as_type: Option<Span>,
    pub(super) extend_blocks: Vec<usize>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct FileKey {
    pub(crate) path: RelPath,
    /// A file of the tree may have the path of a built-in.
    pub(crate) is_builtin: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Message(MessageId),
    Enum(EnumId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MessageId {
    pub(crate) unit: usize,
    pub(crate) index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct EnumId {
    pub(crate) unit: usize,
    pub(crate) index: usize,
}

impl Links {
    /// Without any names yet.
    pub(crate) fn new(file: &File) -> Self {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        let is_extend_block = |&index: &usize| matches!(file.messages[index].form, Form::Extend(_));
        let extend_blocks = (0..file.messages.len()).filter(is_extend_block).collect();
        Self { id: LAST_ID.fetch_add(1, Ordering::Relaxed) + 1, extend_blocks, ..Self::default() }
    }
}

impl Target {
    pub(crate) fn unit(self) -> usize {
        match self {
            Self::Message(id) => id.unit,
            Self::Enum(id) => id.unit,
        }
    }

    pub(crate) fn in_unit(self, unit: usize) -> Self {
        match self {
            Self::Message(id) => Self::Message(MessageId { unit, ..id }),
            Self::Enum(id) => Self::Enum(EnumId { unit, ..id }),
        }
    }
}
