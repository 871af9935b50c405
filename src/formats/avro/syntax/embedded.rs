//! An Avro schema inside an AsyncAPI document, where a `$ref` can stand for any type or field.

use foldhash::HashMap;

use super::names::{Document, Names, defines_name, full_name};
use crate::base::{RelPath, Source, Span};
use crate::formats::Lookup;
use crate::formats::avro::model::name;
use crate::formats::document::{Node, SyntaxError, Value, pointer};

const DEEPEST: usize = 200;
const MOST_REFERENCES: usize = 10_000;

struct Expansion<'a> {
    source: &'a Source,
    root: &'a Node,
    lookup: &'a dyn Lookup,
    /// The full name of each named type that is written out already, by where it stands.
    defined: HashMap<Span, String>,
    files: HashMap<String, RelPath>,
    followed: usize,
}

/// The schema at `pointer`. A named type is defined at its first reference, and named at the others.
pub(crate) fn embedded(source: &Source, pointer: &str, lookup: &dyn Lookup) -> Result<Document, SyntaxError> {
    let whole = pointer::root_of(source)?;
    let missing = || malformed(Span::default(), format!("no schema at `{pointer}`"));
    let mut root = pointer::find(&whole, pointer).ok_or_else(missing)?.clone();
    let (defined, files) = Default::default();
    let mut expansion = Expansion { source, root: &whole, lookup, defined, files, followed: 0 };
    expansion.expand(&mut root, "", 0)?;
    Ok(Document { names: Names::of(&root, ""), root, files: expansion.files })
}

fn malformed(span: Span, message: String) -> SyntaxError {
    SyntaxError::Malformed { span, message }
}

impl Expansion<'_> {
    /// `depth` counts the references that lead here.
    fn expand(&mut self, node: &mut Node, namespace: &str, depth: usize) -> Result<(), SyntaxError> {
        if let Some(reference) = node.get("$ref") {
            self.followed += 1;
            if depth > DEEPEST || self.followed > MOST_REFERENCES {
                return Err(malformed(reference.span, "these references lead in a circle, or are too many".to_owned()));
            }
            *node = self.target(reference)?;
            return self.expand(node, namespace, depth + 1);
        }
        let is_named = node.get("type").and_then(Node::as_str).is_some_and(defines_name);
        let full_name = full_name(node, namespace).filter(|_| is_named);
        self.defined.extend(full_name.clone().map(|full_name| (node.span, full_name)));
        let namespace = full_name.as_deref().map_or(namespace, name::namespace);
        match &mut node.value {
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.expand(item, namespace, depth)),
            Value::Object(members) => members
                .iter_mut()
                .filter(|member| ["type", "fields", "items", "values"].contains(&&*member.key))
                .try_for_each(|member| self.expand(&mut member.node, namespace, depth)),
            _ => Ok(()),
        }
    }

    fn target(&mut self, reference: &Node) -> Result<Node, SyntaxError> {
        let (text, span) = (reference.as_str().unwrap_or_default(), reference.span);
        let named = |full_name: &str| Node { span, value: Value::String(full_name.into()) };
        let Some(pointer) = text.strip_prefix('#') else {
            let problem = "this reference leads neither into the document nor to the `.avsc` file of a named type";
            let full_name = self.type_of_file(text).ok_or_else(|| malformed(span, problem.to_owned()))?;
            return Ok(named(&full_name));
        };
        let found = pointer::find(self.root, pointer).filter(|_| pointer.starts_with('/'));
        let found = found.ok_or_else(|| malformed(span, "this reference points at nothing".to_owned()))?;
        let target = found.get("schemaFormat").and(found.get("schema")).unwrap_or(found);
        Ok(self
            .defined
            .get(&target.span)
            .map_or_else(|| target.clone(), |full_name| named(full_name)))
    }

    fn type_of_file(&mut self, address: &str) -> Option<String> {
        let from = &self.source.path;
        let path = self.lookup.pinned(from, address).or_else(|| from.folder().join(address))?;
        let document = Document::shared(&*self.lookup.read(&path)?.ok()?).ok()?;
        let full_name = full_name(&document.root, "")?;
        self.files.insert(full_name.clone(), path);
        Some(full_name)
    }
}
