//! A reference, and what following it can come to.

use super::identifiers::Located;
use crate::base::Span;
use crate::base::finding::Finding;
use crate::formats::document::Node;
use crate::formats::json_schema::syntax::address::decoded;
use crate::formats::json_schema::syntax::keyword::{Draft, Keyword};

pub(super) struct Reference<'a> {
    pub(super) file: usize,
    pub(super) draft: Draft,
    pub(super) keyword: Keyword,
    /// The object that has the `$ref`.
    pub(super) holder: &'a Node,
    pub(super) text: &'a str,
    pub(super) span: Span,
}

impl<'a> Reference<'a> {
    pub(super) fn address(&self) -> &'a str {
        self.text.split_once('#').map_or(self.text, |(address, _)| address)
    }

    pub(super) fn fragment(&self) -> &'a str {
        self.text.split_once('#').map_or("", |(_, fragment)| fragment)
    }

    pub(super) fn has_pointer(&self) -> bool {
        decoded(self.fragment()).starts_with('/')
    }

    pub(super) fn has_anchor(&self) -> bool {
        !self.fragment().is_empty() && !self.has_pointer()
    }
}

pub(super) struct Resolution<'a> {
    /// `None` for a metaschema, which is not loaded.
    pub(super) target: Option<Located<'a>>,
    pub(super) oddity: Option<Oddity>,
}

/// Where the registry does not follow a reference as its author meant it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Oddity {
    NotUri,
    PlusSign,
    /// A pointer that only works from the nested `$id` around it.
    FromNestedId,
    DefsForDefinitions,
    /// It leads into its own file by an address under which the registry does not know that file.
    OwnFile {
        can_download: bool,
    },
    UnknownAnchor,
    RecursiveMetaschema,
    RemoteMetaschema,
}

pub(super) enum Unresolved {
    /// What is wrong with the reference, and the way out.
    Reference { problem: &'static str, help: String },
    /// The file that it names is broken.
    File(Box<Finding>),
}
