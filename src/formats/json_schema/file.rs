//! One parsed file, in JSON or YAML.

use std::sync::Arc;

use foldhash::HashMap;

use crate::base::Source;
use crate::formats::document::json::{self, Dialect};
use crate::formats::document::{Node, SyntaxError, Value, yaml};

pub(super) struct File {
    pub(super) source: Arc<Source>,
    pub(super) root: Arc<Node>,
}

impl File {
    pub(super) fn parse(source: &Arc<Source>) -> Result<Self, SyntaxError> {
        Ok(Self { source: Arc::clone(source), root: Arc::new(parse(source)?) })
    }

    /// Parses a referenced file once, however many subjects share it.
    pub(super) fn shared(source: &Arc<Source>) -> Result<Self, SyntaxError> {
        struct Parsed(Result<Arc<Node>, SyntaxError>);
        let root = source.memo(|| Parsed(parse(source).map(Arc::new))).0.clone()?;
        Ok(Self { source: Arc::clone(source), root })
    }

    /// The root's `$id`, or draft 4's `id`, without an empty fragment.
    pub(super) fn id(&self) -> Option<&str> {
        let id = self.root.get("$id").or_else(|| self.root.get("id"))?.as_str()?;
        Some(id.trim_end_matches('#')).filter(|id| !id.is_empty())
    }
}

pub(super) fn parse(source: &Source) -> Result<Node, SyntaxError> {
    if is_yaml(source) {
        yaml::parse(&source.text)
    } else {
        json::parse(&source.text, Dialect::JsonSchema)
    }
}

/// By its extension; a file that is not called `.json` is also YAML if a line starts with a schema's key.
pub(super) fn is_yaml(source: &Source) -> bool {
    let Source { path, text, .. } = source;
    let starts_with_key = |line: &str| ["$schema:", "type:", "properties:"].iter().any(|key| line.starts_with(key));
    path.has_extension("yaml")
        || path.has_extension("yml")
        || !path.has_extension("json") && !text.trim_start().starts_with('{') && text.lines().any(starts_with_key)
}

/// Looks keys up in documents, quickly even in objects with very many.
#[derive(Default)]
pub(super) struct Index<'a> {
    large_objects: HashMap<*const Node, HashMap<&'a str, &'a Node>>,
}

impl<'a> Index<'a> {
    /// The member or item that one token of a JSON pointer names.
    pub(super) fn inside(&mut self, node: &'a Node, key: &str) -> Option<&'a Node> {
        const FEW: usize = 32;
        match &node.value {
            Value::Array(items) => items.get(key.parse::<usize>().ok()?),
            Value::Object(members) if members.len() > FEW => {
                let index = || members.iter().map(|member| (&*member.key, &member.node)).collect();
                self.large_objects.entry(node).or_insert_with(index).get(key).copied()
            }
            _ => node.get(key),
        }
    }
}
