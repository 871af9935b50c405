//! One parsed file, in JSON or YAML.

use std::marker::PhantomData;
use std::sync::Arc;

use foldhash::HashMap;

use crate::base::{NameIndex, Source};
use crate::formats::document::json::{self, Dialect};
use crate::formats::document::{Node, SyntaxError, Value, yaml};

pub(crate) struct File {
    pub(crate) source: Arc<Source>,
    pub(crate) root: Arc<Node>,
}

impl File {
    pub(crate) fn parse(source: &Arc<Source>) -> Result<Self, SyntaxError> {
        Ok(Self { source: Arc::clone(source), root: Arc::new(parse(source)?) })
    }

    /// Parses a file once, however many subjects share it.
    pub(crate) fn shared(source: &Arc<Source>) -> Result<Self, SyntaxError> {
        struct Parsed(Result<Arc<Node>, SyntaxError>);
        let root = source.memo(|| Parsed(parse(source).map(Arc::new))).0.clone()?;
        Ok(Self { source: Arc::clone(source), root })
    }

    pub(crate) fn id(&self) -> Option<&str> {
        id_of(&self.root)
    }
}

/// A root's `$id`, or draft 4's `id`, without an empty fragment.
pub(crate) fn id_of(root: &Node) -> Option<&str> {
    let id = root.get("$id").or_else(|| root.get("id"))?.as_str()?.trim_end_matches('#');
    if id.is_empty() { None } else { Some(id) }
}

pub(crate) fn parse(source: &Source) -> Result<Node, SyntaxError> {
    if is_yaml(source) {
        yaml::parse(&source.text)
    } else {
        json::parse(&source.text, Dialect::JsonSchema)
    }
}

/// By its extension. A file of another name is YAML if it does not open like JSON and a line starts with a schema's key.
pub(crate) fn is_yaml(source: &Source) -> bool {
    let Source { path, text, .. } = source;
    if path.has_extension("yaml") || path.has_extension("yml") {
        return true;
    }
    if path.has_extension("json") || text.trim_start().starts_with(['{', '[', '/']) {
        return false;
    }
    text.split(['\n', '\r']).any(|line| {
        let Some((key, _)) = line.split_once(':') else { return false };
        ["$schema", "type", "properties"].contains(&key.trim_matches([' ', '"', '\'', '{']))
    })
}

/// Looks keys up in documents, quickly even in objects with very many.
#[derive(Default)]
pub(crate) struct Index<'a> {
    /// With how often each was asked.
    objects: HashMap<*const Node, (usize, NameIndex)>,
    /// The objects are known by their addresses, so they must outlive the index.
    documents: PhantomData<&'a Node>,
}

impl<'a> Index<'a> {
    /// The member or item that one token of a JSON pointer names.
    pub(crate) fn inside(&mut self, node: &'a Node, key: &str) -> Option<&'a Node> {
        match &node.value {
            Value::Array(items) => items.get(key.parse::<usize>().ok()?),
            Value::Object(members) => {
                // Each payload of a large document asks only a few times, which does not pay for an index.
                const SCANS: usize = 16;
                let (asked, index) = self.objects.entry(node).or_default();
                *asked += 1;
                if *asked <= SCANS {
                    return node.get(key);
                }
                Some(&members[index.find(members, |member| &member.key, key)?].node)
            }
            _ => None,
        }
    }
}
