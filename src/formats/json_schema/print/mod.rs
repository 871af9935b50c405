//! A schema as the text to register: with references, or as one document.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::base::Span;
use crate::formats::document::literal::{self, Layout};
use crate::formats::document::{Node, Value};
use crate::formats::json_schema::model::graph::{Graph, Id, Place, SubschemaRef};
use crate::formats::json_schema::syntax::file::{self, Index};
use crate::formats::json_schema::syntax::keyword::{Draft, Keyword};
use crate::formats::traits::Registrable;

const PRETTY: Layout<'static> = Layout::Indented { margin: "\n", step: "  " };
const ESCAPED_IN_FRAGMENTS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'$')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub(crate) fn registrable(graph: &Graph) -> Registrable {
    let links = graph.links.iter().filter(|link| link.from == 0);
    let references = links.map(|link| (link.name.clone(), graph.files[link.to].source.path.clone()));
    Registrable { text: main_text(graph), references: references.collect() }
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
    if graph.files.len() == 1 {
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
        None => Ok(literal::written(&document(graph), PRETTY) + "\n"),
    }
}

pub(crate) fn canonical(graph: &Graph) -> String {
    literal::normalised(&whole(graph), &|digits, _| digits.to_owned())
}

/// The main file, with what it uses of other files added to its definitions. References stay references, so the
/// registry compares the result as it does the separate files.
fn document(graph: &Graph) -> Node {
    let bucket = if graph.root().draft.is_modern() { "$defs" } else { "definitions" };
    let main = &graph.files[0].root;
    let own = ["definitions", "$defs"]
        .into_iter()
        .filter_map(|key| main.get(key)?.as_object())
        .flatten();
    let mut taken: HashSet<String> = own.map(|member| member.key.to_string()).collect();
    let (mut names, mut embedded) = (HashMap::<Id, String>::default(), Vec::new());
    let mut rewrites = Rewrites::default();
    // In the order of a walk by key, so that the names do not depend on the order in which keys were written.
    let (mut pending, mut seen) = (vec![graph.root()], HashSet::default());
    while let Some(sub) = pending.pop() {
        if !seen.insert(sub.id) {
            continue;
        }
        if sub.file != 0 {
            rewrites.foreign.insert((sub.file, sub.span));
        }
        let mut inner = Vec::new();
        for entry in &sub.get().entries {
            let keyed = entry
                .children()
                .enumerate()
                .map(|(index, id)| (entry.key(index).map(|key| key.0), index, id));
            inner.extend(
                keyed
                    .chain(entry.target().map(|id| (None, 0, id)))
                    .map(|child| (entry.keyword as u8, child)),
            );
            let Some(target) = entry.target().map(|id| graph.sub(id)) else { continue };
            let keys = if target.file != 0 {
                let name = names.entry(target.id).or_insert_with(|| {
                    let name = free_name(target, &mut taken);
                    embedded.push((name.clone(), target));
                    name
                });
                vec![bucket.to_owned(), name.clone()]
            } else if sub.file != 0 {
                keys_to(target)
            } else {
                continue;
            };
            rewrites.references.insert((sub.file, entry.value_span), fragment(&keys));
        }
        inner.sort_unstable();
        pending.extend(inner.into_iter().rev().map(|(_, (_, _, id))| graph.sub(id)));
        if sub.id == 0 {
            pending.splice(..0, graph.subs().filter(|sub| sub.file == 0 && sub.parent().is_none()));
        }
    }
    let mut root = rewrites.copy(0, main);
    let mut index = Index::default();
    let added = embedded
        .iter()
        .filter_map(|(name, sub)| Some(literal::made_member(name, rewrites.copy(sub.file, index.node_of(*sub)?))));
    if let Value::Object(members) = &mut root.value {
        let existing = main.get(bucket).and_then(Node::as_object).unwrap_or_default();
        let existing = existing
            .iter()
            .map(|member| literal::made_member(&member.key, rewrites.copy(0, &member.node)));
        members.retain(|member| &*member.key != bucket);
        members.push(literal::made_member(bucket, literal::made(Value::Object(existing.chain(added).collect()))));
    }
    root
}

/// Places are a file's number and a span in it.
#[derive(Default)]
struct Rewrites {
    references: HashMap<(usize, Span), String>,
    /// Schemas from other files. They lose their ids, which would redirect references, and their definitions.
    foreign: HashSet<(usize, Span)>,
}

impl Rewrites {
    fn copy(&self, file: usize, node: &Node) -> Node {
        const DROPPED: [&str; 5] = ["$schema", "$id", "id", "definitions", "$defs"];
        literal::made(match &node.value {
            Value::String(text) => {
                Value::String(self.references.get(&(file, node.span)).map_or(&**text, String::as_str).into())
            }
            Value::Array(items) => Value::Array(items.iter().map(|item| self.copy(file, item)).collect()),
            Value::Object(members) => {
                let foreign = self.foreign.contains(&(file, node.span));
                let kept = members.iter().filter(|member| !(foreign && DROPPED.contains(&&*member.key)));
                let mut copies: Vec<_> = kept
                    .map(|member| literal::made_member(&member.key, self.copy(file, &member.node)))
                    .collect();
                // Definitions hide `unevaluated…` from the modern loader, and so does the comment that replaces them.
                let hides = |key| members.iter().any(|member| &*member.key == key);
                let hidden = members
                    .iter()
                    .any(|member| member.key.starts_with("unevaluated") || &*member.key == "contains");
                if foreign && hidden && (hides("definitions") || hides("$defs")) && !hides("$comment") {
                    copies.push(literal::made_member("$comment", literal::made_text("definitions moved to the root")));
                }
                Value::Object(copies)
            }
            other => other.clone(),
        })
    }
}

fn free_name(target: SubschemaRef<'_>, taken: &mut HashSet<String>) -> String {
    let mut name = target.name();
    if taken.contains(&name) {
        name = format!("{name}-{}", taken.len());
    }
    while !taken.insert(name.clone()) {
        name.push('_');
    }
    name
}

fn fragment(keys: &[String]) -> String {
    let token = |key: &String| {
        utf8_percent_encode(&key.replace('~', "~0").replace('/', "~1"), ESCAPED_IN_FRAGMENTS).to_string()
    };
    std::iter::once("#".to_owned())
        .chain(keys.iter().map(token))
        .collect::<Vec<_>>()
        .join("/")
}

impl<'a> Index<'a> {
    fn node_of(&mut self, sub: SubschemaRef<'a>) -> Option<&'a Node> {
        keys_to(sub)
            .iter()
            .try_fold(&*sub.file().root, |node, key| self.inside(node, key))
    }
}

/// The keys and indexes that lead from its file's root to `sub`.
fn keys_to(sub: SubschemaRef<'_>) -> Vec<String> {
    let Some((parent, entry, index)) = sub.parent() else {
        return if let Place::Top(keys) = &sub.place { keys.clone() } else { Vec::new() };
    };
    let mut keys = keys_to(parent);
    keys.push(entry.keyword.spelling(parent.draft).to_owned());
    keys.extend(entry.key(index).map(|(key, _)| key.to_owned()));
    keys.extend((!parent.list(entry.keyword).is_empty()).then(|| index.to_string()));
    keys
}

/// The value that `sub` was read from.
pub(crate) fn node_of(sub: SubschemaRef<'_>) -> Option<&Node> {
    Index::default().node_of(sub)
}

/// The main file with everything that it refers to, for comparing texts.
pub(crate) fn whole(graph: &Graph) -> Cow<'_, Node> {
    match &graph.files[..] {
        [only] => Cow::Borrowed(&only.root),
        _ => Cow::Owned(document(graph)),
    }
}
