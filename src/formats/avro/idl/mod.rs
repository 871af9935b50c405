//! Avro IDL, lowered to the JSON values of an `.avsc` whose spans point into the IDL text.

mod lexer;
mod parser;
mod types;

use std::sync::Arc;

use super::name;
use crate::base::{Source, Span};
use crate::formats::document::{Node, SyntaxError};

pub(super) struct Parsed {
    /// After an error, what came before it.
    pub(super) unit: Unit,
    pub(super) error: Option<SyntaxError>,
}

/// What one file declares. Messages are checked for syntax and dropped, since they are no event's schema.
#[derive(Default)]
pub(super) struct Unit {
    pub(super) items: Vec<Item>,
    pub(super) imports: Vec<Import>,
    /// The type after `schema`.
    pub(super) schema: Option<Item>,
    /// What stands for the file as a whole: the protocol's name or the first word.
    pub(super) heading: Span,
}

#[derive(Clone)]
pub(super) struct Item {
    pub(super) node: Node,
    /// The namespace around it.
    pub(super) namespace: Box<str>,
}

pub(super) struct Import {
    pub(super) kind: ImportKind,
    pub(super) path: Box<str>,
    pub(super) span: Span,
}

#[derive(Clone, Copy)]
pub(super) enum ImportKind {
    Idl,
    Protocol,
    Schema,
}

pub(super) fn is_idl(source: &Source) -> bool {
    source.path.has_extension("avdl")
}

/// Parsed once, since each of a file's records is loaded as a subject of its own.
pub(super) fn parsed(source: &Source) -> Arc<Parsed> {
    source.memo(|| parser::parse(&source.text))
}

impl Unit {
    /// The full name of each record, once.
    pub(super) fn records(&self) -> impl Iterator<Item = String> {
        let mut seen = foldhash::HashSet::default();
        let names = self
            .items
            .iter()
            .filter(|item| item.node.get("fields").is_some())
            .filter_map(|item| {
                let namespace = item.node.get("namespace").and_then(Node::as_str).unwrap_or(&item.namespace);
                Some(name::of_definition(item.node.get("name")?.as_str()?, namespace))
            });
        names.filter(move |name| seen.insert(name.clone()))
    }
}
