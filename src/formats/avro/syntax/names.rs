//! The names that a schema defines and those that it needs from elsewhere, seen without checking it.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::base::{Name, RelPath, Source, Span};
use crate::formats::avro::model::{Primitive, name};
use crate::formats::document::json::{self, Dialect};
use crate::formats::document::{Node, SyntaxError, Value};

/// A parsed `.avsc` file.
pub(crate) struct Document {
    pub(crate) root: Node,
    pub(crate) names: Names,
    /// The files that its `$ref`s name, by the full names of their types.
    pub(crate) files: HashMap<String, RelPath>,
}

#[derive(Default)]
pub(crate) struct Names {
    /// Each full name, with the span of its first definition.
    pub(crate) defined: HashMap<Name, Span>,
    /// The names defined outside any other named type.
    pub(crate) outermost: Vec<String>,
    /// In order of first use.
    pub(crate) needed: Vec<Need>,
}

/// A use of a name that its file does not define.
pub(crate) struct Need {
    pub(crate) full: String,
    /// The name without a namespace that will do as well, where the use has no dot.
    pub(crate) fallback: Option<String>,
    pub(crate) span: Span,
}

/// A named type where a schema mentions it.
pub(super) enum Mention<'a> {
    /// `depth` is the number of named types around it.
    Definition {
        full_name: &'a str,
        node: &'a Node,
        depth: usize,
    },
    Use {
        written: &'a str,
        namespace: &'a str,
        span: Span,
    },
}

impl Need {
    pub(crate) fn spellings(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.full.as_str()).chain(self.fallback.as_deref())
    }
}

impl Document {
    pub(crate) fn parse(source: &Source) -> Result<Arc<Self>, SyntaxError> {
        let root = json::parse(&source.text, Dialect::Avro)?;
        Ok(Arc::new(Self { names: Names::of(&root, ""), root, files: HashMap::default() }))
    }

    /// Parsed once, for files that many subjects may refer to.
    pub(crate) fn shared(source: &Source) -> Result<Arc<Self>, SyntaxError> {
        Result::clone(&source.memo(|| Self::parse(source)))
    }
}

impl Names {
    pub(crate) fn of(schema: &Node, namespace: &str) -> Self {
        let mut names = Self::default();
        for_each_mention(schema, namespace, &mut |mention| match mention {
            Mention::Definition { full_name, node, depth } => {
                if depth == 0 {
                    names.outermost.push(full_name.to_owned());
                }
                names.defined.entry(full_name.into()).or_insert(node.span);
            }
            Mention::Use { written, namespace, span } => names.note_use(written, namespace, span),
        });
        let mut seen = HashSet::default();
        names
            .needed
            .retain(|need| !names.defined.contains_key(&*need.full) && seen.insert(need.full.clone()));
        names
    }

    fn note_use(&mut self, written: &str, namespace: &str, span: Span) {
        let full = name::qualify(written, namespace);
        if !self.defined.contains_key(written) && !self.defined.contains_key(&*full) {
            let fallback = (full != written).then(|| written.to_owned());
            self.needed.push(Need { full, fallback, span });
        }
    }
}

/// Whether an object with this `type` defines a name.
pub(crate) fn defines_name(kind: &str) -> bool {
    matches!(kind, "record" | "error" | "enum" | "fixed")
}

pub(super) fn is_record(definition: &Node) -> bool {
    matches!(definition.get("type").and_then(Node::as_str), Some("record" | "error"))
}

/// The full name that the object `definition` gives itself inside the namespace `enclosing`.
pub(crate) fn full_name(definition: &Node, enclosing: &str) -> Option<String> {
    let namespace = definition.get("namespace").and_then(Node::as_str).unwrap_or(enclosing);
    Some(name::of_definition(definition.get("name")?.as_str()?, namespace))
}

/// The array under `key`, or nothing if there is no such array.
pub(super) fn list<'a>(node: &'a Node, key: &str) -> &'a [Node] {
    node.get(key).and_then(Node::as_array).unwrap_or_default()
}

/// Goes through `schema` in the order of its text. A definition counts where it ends, as it does for Avro's parser.
pub(super) fn for_each_mention(schema: &Node, namespace: &str, each: &mut dyn FnMut(Mention<'_>)) {
    visit(schema, namespace, 0, each);
}

fn visit(schema: &Node, namespace: &str, depth: usize, each: &mut dyn FnMut(Mention<'_>)) {
    let kind = match &schema.value {
        Value::Array(branches) => return branches.iter().for_each(|branch| visit(branch, namespace, depth, each)),
        Value::Object(_) => schema.get("type"),
        _ => Some(schema),
    };
    let Some((written, span)) = kind.and_then(|kind| Some((kind.as_str()?, kind.span))) else { return };
    let is_object = schema.as_object().is_some();
    if is_object && matches!(written, "array" | "map") {
        if let Some(element) = schema.get(if written == "array" { "items" } else { "values" }) {
            visit(element, namespace, depth, each);
        }
    } else if is_object && defines_name(written) {
        let Some(full_name) = full_name(schema, namespace) else { return };
        if is_record(schema) {
            for field_type in list(schema, "fields").iter().filter_map(|field| field.get("type")) {
                visit(field_type, name::namespace(&full_name), depth + 1, each);
            }
        }
        each(Mention::Definition { full_name: &full_name, node: schema, depth });
    } else if Primitive::named(written).is_none() {
        each(Mention::Use { written, namespace, span });
    }
}
