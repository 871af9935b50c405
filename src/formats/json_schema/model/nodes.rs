//! The way back from a subschema to the JSON that it was read from.

use super::graph::{Graph, Position, SubschemaRef};
use crate::formats::document::Node;
use crate::formats::json_schema::syntax::file::Index;

impl Graph {
    pub(crate) fn title(&self) -> Option<String> {
        self.root().node()?.get("title")?.as_str().map(str::to_owned)
    }
}

impl<'a> SubschemaRef<'a> {
    pub(crate) fn node(self) -> Option<&'a Node> {
        self.node_in(&mut Index::default())
    }

    /// Like [`Self::node`], for a caller that asks for many.
    pub(crate) fn node_in(self, index: &mut Index<'a>) -> Option<&'a Node> {
        self.keys()
            .iter()
            .try_fold(&*self.file().root, |node, key| index.inside(node, key))
    }

    /// The keys and indexes that lead to it from its file's root.
    pub(crate) fn keys(self) -> Vec<String> {
        let Some((parent, entry, index)) = self.parent() else {
            return if let Position::Top(keys) = &self.position { keys.clone() } else { Vec::new() };
        };
        let mut keys = parent.keys();
        keys.push(parent.spelling(entry.keyword).to_owned());
        if let Some((key, _)) = entry.key(index) {
            keys.push(key.to_owned());
        } else if !parent.list(entry.keyword).is_empty() {
            keys.push(index.to_string());
        }
        keys
    }
}
