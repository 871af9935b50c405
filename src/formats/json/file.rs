//! One parsed file, in JSON or YAML.

use std::sync::Arc;

use crate::formats::document::json::{self, Dialect};
use crate::formats::document::{Node, SyntaxError, yaml};
use crate::text::Source;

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
    if is_yaml(source) { yaml::parse(&source.text) } else { json::parse(&source.text, Dialect::JsonSchema) }
}

/// By its extension; a file that is not called `.json` is also YAML if a line starts with a schema's key.
pub(super) fn is_yaml(source: &Source) -> bool {
    let Source { path, text, .. } = source;
    let starts_with_key = |line: &str| ["$schema:", "type:", "properties:"].iter().any(|key| line.starts_with(key));
    path.has_extension("yaml")
        || path.has_extension("yml")
        || !path.has_extension("json") && !text.trim_start().starts_with('{') && text.lines().any(starts_with_key)
}
