//! A value inside a JSON or YAML file, by its JSON pointer.

use std::sync::Arc;

use super::json::{self, Dialect};
use super::{Node, SyntaxError, Value, yaml};
use crate::base::Source;

/// The whole file, parsed once however many pointers lead into it.
pub(crate) fn root_of(source: &Source) -> Result<Arc<Node>, SyntaxError> {
    struct Parsed(Result<Arc<Node>, SyntaxError>);
    source.memo(|| Parsed(parse(source).map(Arc::new))).0.clone()
}

pub(crate) fn parse(source: &Source) -> Result<Node, SyntaxError> {
    if has_yaml_name(source) || !source.text.trim_start().starts_with(['{', '[']) {
        yaml::parse(&source.text)
    } else {
        json::parse(&source.text, Dialect::JsonSchema)
    }
}

pub(crate) fn has_yaml_name(source: &Source) -> bool {
    source.path.has_extension("yaml") || source.path.has_extension("yml")
}

pub(crate) fn find<'a>(root: &'a Node, pointer: &str) -> Option<&'a Node> {
    pointer.split('/').skip(1).try_fold(root, |node, token| match &node.value {
        Value::Array(items) => items.get(token.parse::<usize>().ok()?),
        _ => node.get(&key_of(token)),
    })
}

/// The key or index that one token of a pointer names.
pub(crate) fn key_of(token: &str) -> String {
    token.replace("~1", "/").replace("~0", "~")
}

/// The pointer to `key` in the value at `pointer`.
pub(crate) fn child(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}
