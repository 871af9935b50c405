//! What the registry objects to, and its code for each objection.

use crate::base::Both;
use crate::formats::protobuf::model::{FieldId, MessageId, Site};
use crate::rules::protobuf::Code;

/// One objection of the registry's.
#[derive(Clone, Debug)]
pub(crate) struct Rejection {
    pub(crate) conflict: Conflict,
    /// Where a witness for it would lie.
    pub(crate) site: Option<Site>,
    /// The main file's field that leads to the imported type in which it lies.
    pub(super) via: Option<Both<FieldId>>,
    pub(super) codes: Vec<Code>,
}

impl Rejection {
    pub(super) fn new(conflict: Conflict, code: Code, site: Option<Site>, via: Option<Both<FieldId>>) -> Self {
        let mut codes = vec![code];
        // An objection inside an imported type also counts against the field that leads to it.
        if via.is_some() {
            codes.push(Code::FieldNamedTypeChanged);
        }
        Self { conflict, site, via, codes }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Conflict {
    Package,
    MessageMissing {
        writer: MessageId,
        reader_parent: Option<MessageId>,
    },
    /// A message has another name or parent; `fields` is the first use of it.
    MessageRenamed {
        messages: Both<MessageId>,
        fields: Both<FieldId>,
    },
    /// Another kind of type, or another class of scalar.
    Type(Both<FieldId>),
    NamedType(Both<FieldId>),
    Label(Both<FieldId>),
    RequiredOnlyInReader {
        reader: FieldId,
        writer: MessageId,
    },
    RequiredOnlyInWriter {
        writer: FieldId,
        reader: MessageId,
    },
    RequiredRenumbered(Both<FieldId>),
    /// `reader` is the reader's message, and `oneof` the index of its oneof.
    OneofMemberMissing {
        writer: FieldId,
        reader: MessageId,
        oneof: usize,
    },
    /// Members of one of the reader's oneofs that are plain fields of the writer's, and one that is in a oneof already.
    MovedIntoOneof {
        moved: Vec<Both<FieldId>>,
        beside: Option<Both<FieldId>>,
    },
}
