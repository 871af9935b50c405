//! The names that a JSON schema defines and those that it needs from elsewhere, seen without checking it.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::base::{Source, Span};
use crate::formats::avro::model::Primitive;
use crate::formats::avro::name;
use crate::formats::document::json::{self, Dialect};
use crate::formats::document::{Node, SyntaxError, Value};

/// A parsed `.avsc` file.
pub(super) struct Document {
    pub(super) root: Node,
    pub(super) names: Names,
}

#[derive(Default)]
pub(super) struct Names {
    /// Each full name, with the span of its first definition.
    pub(super) defined: HashMap<String, Span>,
    /// The names defined outside any other named type.
    pub(super) outermost: Vec<String>,
    /// In order of first use.
    pub(super) needed: Vec<Need>,
}

/// A use of a name that its file does not define.
pub(super) struct Need {
    pub(super) full: String,
    /// The name without a namespace that will do as well, where the use has no dot.
    pub(super) fallback: Option<String>,
    pub(super) span: Span,
}

impl Need {
    pub(super) fn spellings(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.full.as_str()).chain(self.fallback.as_deref())
    }
}

impl Document {
    pub(super) fn parse(source: &Source) -> Result<Arc<Self>, SyntaxError> {
        let root = json::parse(&source.text, Dialect::Avro)?;
        Ok(Arc::new(Self { names: Names::of(&root, ""), root }))
    }

    /// For files that many subjects may refer to.
    pub(super) fn shared(source: &Source) -> Result<Arc<Self>, SyntaxError> {
        Result::clone(&source.memo(|| Self::parse(source)))
    }
}

/// Whether an object with this `type` defines a name.
pub(super) fn defines_name(kind: &str) -> bool {
    matches!(kind, "record" | "error" | "enum" | "fixed")
}

/// The full name that the object `definition` gives itself inside the namespace `enclosing`.
pub(super) fn full_name(definition: &Node, enclosing: &str) -> Option<String> {
    let namespace = definition.get("namespace").and_then(Node::as_str).unwrap_or(enclosing);
    Some(name::of_definition(definition.get("name")?.as_str()?, namespace))
}

impl Names {
    pub(super) fn of(schema: &Node, namespace: &str) -> Self {
        let mut names = Self::default();
        names.visit(schema, namespace, true);
        let mut seen = HashSet::default();
        names
            .needed
            .retain(|need| !names.defined.contains_key(&need.full) && seen.insert(need.full.clone()));
        names
    }

    fn visit(&mut self, schema: &Node, namespace: &str, outermost: bool) {
        match &schema.value {
            Value::String(used) => self.note_use(used, schema.span, namespace),
            Value::Array(branches) => branches.iter().for_each(|branch| self.visit(branch, namespace, outermost)),
            _ => {
                let Some((kind, span)) = schema.get("type").and_then(|kind| Some((kind.as_str()?, kind.span))) else {
                    return;
                };
                match kind {
                    "array" | "map" => {
                        let element = schema.get(if kind == "array" { "items" } else { "values" });
                        element
                            .into_iter()
                            .for_each(|element| self.visit(element, namespace, outermost));
                    }
                    _ if defines_name(kind) => self.visit_definition(schema, kind, namespace, outermost),
                    _ => self.note_use(kind, span, namespace),
                }
            }
        }
    }

    fn visit_definition(&mut self, definition: &Node, kind: &str, namespace: &str, outermost: bool) {
        let Some(full) = full_name(definition, namespace) else { return };
        let fields = definition
            .get("fields")
            .and_then(Node::as_array)
            .filter(|_| matches!(kind, "record" | "error"));
        for field_type in fields.into_iter().flatten().filter_map(|field| field.get("type")) {
            self.visit(field_type, name::namespace(&full), false);
        }
        if outermost {
            self.outermost.push(full.clone());
        }
        self.defined.entry(full).or_insert(definition.span);
    }

    fn note_use(&mut self, used: &str, span: Span, namespace: &str) {
        if Primitive::named(used).is_some() || self.defined.contains_key(used) {
            return;
        }
        let full = name::qualify(used, namespace);
        if !self.defined.contains_key(&full) {
            self.needed
                .push(Need { fallback: (full != used).then(|| used.to_owned()), full, span });
        }
    }
}
