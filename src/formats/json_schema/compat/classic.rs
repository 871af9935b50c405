//! The loader for drafts 4, 6 and 7: one part for each kind of keyword that a schema has.

use super::quirks;
use super::tree::{Criterion, Kind, Node, Tree};
use crate::base::Profile;
use crate::formats::json_schema::model::graph::{Graph, Operand, SubschemaRef};
use crate::formats::json_schema::syntax::keyword::{Keyword, Keywords};

/// Unknown to these drafts, yet compared if they stay behind as extras on an array node.
const EXTRAS: [Keyword; 2] = [Keyword::MinContains, Keyword::MaxContains];

pub(super) fn fold(graph: &Graph, profile: Profile, tree: &mut Tree) {
    let mut done = vec![false; graph.subschemas.len()];
    for sub in graph.subs() {
        let top = top(sub, tree, &mut done);
        if profile.has(quirks::COMPARES_EXTRAS) {
            let extras = Keywords::of(EXTRAS.into_iter().filter(|&extra| sub.has(extra)));
            tree.nodes[top].keywords = tree.nodes[top].keywords.with(extras);
        }
    }
}

fn top(sub: SubschemaRef<'_>, tree: &mut Tree, done: &mut [bool]) -> usize {
    if !std::mem::replace(&mut done[sub.id], true) {
        let parts = parts(sub, tree, done);
        let node = tree.outermost(sub, parts);
        tree.tops[sub.id] = tree.add(node);
    }
    tree.tops[sub.id]
}

fn parts(sub: SubschemaRef<'_>, tree: &mut Tree, done: &mut [bool]) -> Vec<Node> {
    let mut parts: Vec<Node> = Vec::new();
    for keyword in sub
        .entries
        .iter()
        .map(|entry| entry.keyword)
        .filter(|keyword| !EXTRAS.contains(keyword))
    {
        let Some(kind) = Kind::of(keyword) else { continue };
        match parts.iter_mut().find(|part| part.kind == kind) {
            Some(part) => part.keywords = part.keywords.with(Keywords::of([keyword])),
            None => {
                let mut members = Vec::new();
                if let Kind::Combined(_) = kind {
                    members.extend(sub.branches(keyword).map(|branch| top(branch, tree, done)));
                }
                parts.push(Node { members, ..Node::new(kind, sub.id, [keyword]) });
            }
        }
    }
    let Some(names) = sub.types() else { return parts };
    let typed = names.iter().map(|&name| {
        let node = Node::typed(name, sub.id);
        let group = parts.iter().find(|part| part.kind == node.kind).map(|part| part.keywords);
        Node { keywords: node.keywords.with(group.unwrap_or_default()), ..node }
    });
    let mut typed: Vec<Node> = typed.collect();
    parts.retain(|part| typed.iter().all(|node| node.kind != part.kind));
    if let Some(Operand::Types(_)) = sub.operand(Keyword::Type) {
        let members = typed.into_iter().map(|member| tree.add(member)).collect();
        typed = vec![Node { members, ..Node::new(Kind::Combined(Criterion::Any), sub.id, [Keyword::Type]) }];
    }
    typed.append(&mut parts);
    typed
}
