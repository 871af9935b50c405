//! The names under which a schema's references are registered.
//!
//! The registry pools the references of all files in one table, and resolves each name against the main file's id.
//! But it resolves a `$ref` against the file that holds it. So where `common/a.json` refers to `m.json`, the main file
//! must name `common/m.json` itself, although it does not refer to it.

use foldhash::HashSet;

use crate::base::RelPath;
use crate::formats::json_schema::model::graph::Graph;
use crate::formats::json_schema::syntax::address::{is_absolute, resolved};

/// The main file's own references, then each further name that the registry needs.
pub(super) fn references(graph: &Graph) -> Vec<(String, RelPath)> {
    let path = |file: usize| graph.files[file].source.path.clone();
    let absolute_id = |file: usize| graph.files[file].id().filter(|id| is_absolute(id));
    let base = absolute_id(0).unwrap_or_default();
    let direct = graph.links.iter().filter(|link| link.from == 0);
    let mut references: Vec<_> = direct.map(|link| (link.name.clone(), path(link.to))).collect();
    let mut pooled: HashSet<(String, usize)> =
        graph.links.iter().map(|link| (resolved(base, &link.name), link.to)).collect();
    // For each file, the way to it from the main file.
    let mut ways = vec![None; graph.files.len()];
    for link in graph.links.iter().filter(|link| link.to != 0) {
        let way = resolved(ways[link.from].as_deref().unwrap_or_default(), &link.name);
        if pooled.insert((link.address.clone(), link.to)) {
            let name = if resolved(base, &way) == link.address { &way } else { &link.address };
            references.push((name.clone(), path(link.to)));
        }
        // From 2019-09 on, an anchor in a file that has an id is only found under that id.
        if let Some(id) = absolute_id(link.to)
            && link.has_anchor
            && graph.root().draft.is_modern()
            && references.iter().all(|(name, _)| name != id)
        {
            references.push((id.to_owned(), path(link.to)));
        }
        ways[link.to].get_or_insert(way);
    }
    references
}
