//! A schema as the text to register: with references, or as one document.

mod bundle;
mod references;

use self::bundle::bundle;
use super::model::graph::{Graph, SubschemaRef};
use super::syntax::file;
use super::syntax::keyword::{Draft, Keyword};
use crate::formats::document::Node;
use crate::formats::document::literal::{self, Layout};
use crate::formats::traits::Registrable;

const PRETTY: Layout<'static> = Layout::Indented { margin: "\n", step: "  " };

pub(crate) fn registrable(graph: &Graph) -> Registrable {
    if graph.member.is_some() {
        return Registrable { text: bundled_text(graph), references: Vec::new() };
    }
    Registrable { text: main_text(graph), references: references::references(graph) }
}

fn bundled_text(graph: &Graph) -> String {
    literal::written(&bundle(graph), PRETTY) + "\n"
}

/// Whether the schema is one whole file.
fn stands_alone(graph: &Graph) -> bool {
    graph.files.len() == 1 && graph.member.is_none()
}

fn main_text(graph: &Graph) -> String {
    let file = &graph.files[0];
    if file::is_yaml(&file.source) {
        literal::written(&file.root, PRETTY) + "\n"
    } else {
        file.source.text.clone()
    }
}

pub(crate) fn inlined(graph: &Graph) -> Result<String, String> {
    if stands_alone(graph) {
        return Ok(main_text(graph));
    }
    let draft = graph.root().draft;
    let changes_meaning = |sub: &SubschemaRef<'_>| {
        sub.entries.iter().any(|entry| match entry.keyword {
            Keyword::ExclusiveMinimum | Keyword::ExclusiveMaximum => (sub.draft == Draft::V4) != (draft == Draft::V4),
            keyword => sub.draft != draft && keyword.is_read_in(sub.draft) && !keyword.is_read_in(draft),
        })
    };
    match graph.subs().find(changes_meaning) {
        Some(sub) => Err(format!(
            "`{}` uses keywords of another draft, which would change their meaning in one document",
            sub.file().source.path.file_name()
        )),
        None => Ok(bundled_text(graph)),
    }
}

pub(crate) fn canonical(graph: &Graph) -> String {
    if stands_alone(graph) {
        normalised(&graph.files[0].root)
    } else {
        normalised(&bundle(graph))
    }
}

/// The whole, and then each file by itself: to the registry, a definition that moves to another file is a change.
pub(crate) fn version_key(graph: &Graph) -> String {
    // A member is registered as one text.
    if graph.files.len() == 1 || graph.member.is_some() {
        return canonical(graph);
    }
    let mut texts: Vec<String> = graph.files.iter().map(|file| normalised(&file.root)).collect();
    texts[1..].sort();
    texts.push(canonical(graph));
    texts.join("\n")
}

fn normalised(root: &Node) -> String {
    literal::normalised(root, &|digits, _| digits.to_owned())
}
