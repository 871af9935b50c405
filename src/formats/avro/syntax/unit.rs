//! What one file declares, where it can declare several types: IDL, a protocol, or a schema that IDL imports.

use crate::base::{Source, Span};
use crate::formats::avro::model::name;
use crate::formats::document::json::{self, Dialect};
use crate::formats::document::{Node, SyntaxError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    /// `.avsc`
    Schema,
    /// `.avpr`
    Protocol,
    /// `.avdl`
    Idl,
}

/// A protocol's messages are left out, since they are no event's schema.
#[derive(Default)]
pub(crate) struct Unit {
    pub(crate) items: Vec<Item>,
    pub(crate) imports: Vec<Import>,
    /// The type in IDL's `schema` declaration.
    pub(crate) schema: Option<Item>,
    /// What stands for the file as a whole: the protocol's name or the first word.
    pub(crate) heading: Span,
    pub(crate) refusals: Vec<(Span, CompilerRefusal)>,
    /// Where there is one, the other fields hold what came before it.
    pub(crate) error: Option<SyntaxError>,
}

#[derive(Clone)]
pub(crate) struct Item {
    pub(crate) node: Node,
    /// The namespace around it.
    pub(crate) namespace: Box<str>,
}

pub(crate) struct Import {
    pub(crate) syntax: Syntax,
    pub(crate) path: Box<str>,
    pub(crate) span: Span,
}

/// IDL whose meaning is clear, but which Avro's own compiler does not take.
#[derive(Clone, Debug)]
pub(crate) enum CompilerRefusal {
    AnnotatedReference { type_name: Box<str> },
    ReservedAnnotation { key: Box<str> },
    ImpossibleDecimal,
    OptionalCollection,
}

impl Syntax {
    /// Only the extension tells: any other file holds a schema as JSON.
    pub(crate) fn of(source: &Source) -> Self {
        if source.path.has_extension("avdl") {
            Self::Idl
        } else if source.path.has_extension("avpr") {
            Self::Protocol
        } else {
            Self::Schema
        }
    }
}

impl Unit {
    pub(super) fn of_schema(text: &str) -> Self {
        match json::parse(text, Dialect::Avro) {
            Ok(node) => Self { items: vec![Item { node, namespace: "".into() }], ..Self::default() },
            Err(error) => Self::broken(error),
        }
    }

    pub(super) fn of_protocol(text: &str) -> Self {
        let root = match json::parse(text, Dialect::Avro) {
            Ok(root) => root,
            Err(error) => return Self::broken(error),
        };
        let malformed = |span, message: &str| Self::broken(SyntaxError::Malformed { span, message: message.into() });
        let Some((protocol, heading)) = root.get("protocol").and_then(|node| Some((node.as_str()?, node.span))) else {
            return malformed(Span::at(root.span.start()), "expected an Avro protocol, which has a `protocol` name");
        };
        let types = match root.get("types") {
            None => &[],
            Some(types) => match types.as_array() {
                Some(types) => types,
                None => return malformed(types.span, "the `types` of a protocol must be an array"),
            },
        };
        let full_name = name::qualify(protocol, root.get("namespace").and_then(Node::as_str).unwrap_or_default());
        let item = |node: &Node| Item { node: node.clone(), namespace: name::namespace(&full_name).into() };
        Self { items: types.iter().map(item).collect(), heading, ..Self::default() }
    }

    fn broken(error: SyntaxError) -> Self {
        Self { error: Some(error), ..Self::default() }
    }
}
