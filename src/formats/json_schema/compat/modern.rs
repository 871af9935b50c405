//! The loader for 2019-09 and 2020-12: one piece for each keyword, folded from left to right.

use super::quirks;
use super::tree::{Criterion, Kind, Node, Tree};
use crate::base::Profile;
use crate::base::finding::Finding;
use crate::formats::json_schema::model::graph::{Entry, Graph, Operand, SubschemaRef};
use crate::formats::json_schema::syntax::keyword::{Keyword, Keywords};
use crate::rules::json as rules;

/// Loaded after all other keywords, in this order.
const LATE: [Keyword; 4] =
    [Keyword::Properties, Keyword::PatternProperties, Keyword::UnevaluatedItems, Keyword::UnevaluatedProperties];

/// Kept among a node's extras, where any unknown key overwrites them.
const EXTRAS: [Keyword; 4] =
    [Keyword::UnevaluatedItems, Keyword::UnevaluatedProperties, Keyword::MinContains, Keyword::MaxContains];

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Waiting,
    Open,
    Done,
}

struct Loader<'a> {
    tree: &'a mut Tree,
    profile: Profile,
    progress: Vec<Progress>,
    refusals: Vec<Finding>,
}

/// Gives the reasons why the registry will not load it.
pub(super) fn fold(graph: &Graph, profile: Profile, tree: &mut Tree) -> Vec<Finding> {
    let progress = vec![Progress::Waiting; graph.subschemas.len()];
    let mut loader = Loader { tree, profile, progress, refusals: Vec::new() };
    for sub in graph.subs() {
        loader.load(sub);
    }
    loader.refusals
}

/// The pieces folded so far. Once they are an implicit allOf, nothing merges into a type list any more.
#[derive(Default)]
struct Folded {
    parts: Vec<Node>,
    implicit: bool,
}

impl Loader<'_> {
    fn load(&mut self, sub: SubschemaRef<'_>) {
        if self.progress[sub.id] == Progress::Done {
            return;
        }
        self.progress[sub.id] = Progress::Open;
        let mut folded = Folded::default();
        for entry in in_loading_order(sub) {
            if entry.keyword != Keyword::Defs {
                entry.children().for_each(|child| self.load(sub.graph.sub(child)));
            }
            self.add_piece(sub, entry, &mut folded);
        }
        let mut node = self.tree.outermost(sub, folded.parts);
        if sub.notes.has_unknown_key || sub.named(Keyword::Defs).next().is_some() {
            node.keywords = node.keywords.without(Keywords::of(EXTRAS));
        }
        self.progress[sub.id] = Progress::Done;
        self.tree.tops[sub.id] = self.tree.add(node);
    }

    fn add_piece(&mut self, sub: SubschemaRef<'_>, entry: &Entry, folded: &mut Folded) {
        use Keyword::*;
        let keyword = entry.keyword;
        let piece = match (keyword, &entry.operand) {
            (Format, _) | (ReadOnly | WriteOnly, Operand::Flag(true)) => {
                folded.implicit = true;
                return;
            }
            (Then | Else | MinContains | MaxContains, _) => return,
            (Properties | PatternProperties, _) if entry.children().next().is_none() => return,
            (_, Operand::Type(name)) => Node::typed(*name, sub.id),
            (_, Operand::Types(names)) => {
                let members = names.iter().map(|&name| self.tree.add(Node::typed(name, sub.id))).collect();
                Node { members, ..Node::new(Kind::Combined(Criterion::Any), sub.id, [Type]) }
            }
            (DynamicRef, Operand::Reference { target, .. }) if self.profile.has(quirks::EXPANDS_DYNAMIC_REFS) => {
                self.expansion(sub, sub.graph.sub(*target))
            }
            _ => {
                let Some(kind) = Kind::of(keyword) else { return };
                let companions: &[Keyword] = match keyword {
                    If => &[Then, Else],
                    Contains if sub.has(MaxContains) => &[MinContains, MaxContains],
                    Contains => &[MinContains],
                    _ => &[],
                };
                let members = if keyword.group().is_none() { self.members(sub, keyword) } else { Vec::new() };
                let mut keywords = Keywords::of(companions.iter().copied().chain([keyword]));
                if !self.profile.has(quirks::COMPARES_EXTRAS) {
                    keywords = keywords.without(Keywords::of(EXTRAS));
                }
                Node { members, keywords, ..Node::new(kind, sub.id, []) }
            }
        };
        self.merge(folded, piece);
    }

    /// A branch that is an implicit allOf is replaced by its members, under anyOf and oneOf too.
    fn members(&self, sub: SubschemaRef<'_>, keyword: Keyword) -> Vec<usize> {
        let flattened = sub.list(keyword).iter().flat_map(|&branch| {
            let top = &self.tree.tops[branch];
            let node = &self.tree.nodes[*top];
            if node.is_implicit() { &node.members[..] } else { std::slice::from_ref(top) }
        });
        flattened.copied().collect()
    }

    /// A `$dynamicRef` is expanded in place, so a recursive one never ends. That one is compared like a `$ref`.
    fn expansion(&mut self, sub: SubschemaRef<'_>, target: SubschemaRef<'_>) -> Node {
        if self.progress[target.id] == Progress::Open {
            let message = "the registry cannot load a recursive `$dynamicRef`";
            let refusal = Finding::new(rules::INVALID_KEYWORD, sub.path(), message)
                .at(sub.keyword_at(Keyword::DynamicRef), "leads back to a schema that holds it")
                .help(format!("use `$ref` for recursion; {}", quirks::WITHOUT_A_REGISTRY));
            self.refusals.push(refusal);
            return Node::new(Kind::Ref, sub.id, [Keyword::DynamicRef]);
        }
        self.load(target);
        let members = vec![self.tree.add(Node::new(Kind::Empty, sub.id, [])), self.tree.tops[target.id]];
        Node { members, ..Node::new(Kind::Combined(Criterion::All), sub.id, [Keyword::DynamicRef]) }
    }

    fn merge(&mut self, folded: &mut Folded, mut piece: Node) {
        if let Some(part) = folded.parts.iter_mut().find(|part| merges(part, &piece)) {
            return absorb(part, &piece);
        }
        if let [only] = &mut folded.parts[..]
            && !folded.implicit
        {
            if self.merge_into_type_list(only, &piece) {
                return;
            }
            if self.merge_into_type_list(&piece, only) {
                return std::mem::swap(only, &mut piece);
            }
        }
        folded.parts.push(piece);
    }

    fn merge_into_type_list(&mut self, list: &Node, piece: &Node) -> bool {
        if !list.keywords.has(Keyword::Type) {
            return false;
        }
        let Some(&member) = list.members.iter().find(|&&member| merges(&self.tree.nodes[member], piece)) else {
            return false;
        };
        absorb(&mut self.tree.nodes[member], piece);
        true
    }
}

fn merges(node: &Node, piece: &Node) -> bool {
    node.kind == piece.kind && node.sub == piece.sub && matches!(node.kind, Kind::Typed(_))
}

fn absorb(node: &mut Node, piece: &Node) {
    node.keywords = node.keywords.with(piece.keywords);
    node.integer |= piece.integer;
}

/// The main file's keys come out of a Java hash map; those of other files stay in document order.
fn in_loading_order(sub: SubschemaRef<'_>) -> Vec<&Entry> {
    let buckets = std::iter::successors(Some(16_usize), |buckets| buckets.checked_mul(2))
        .find(|buckets| sub.notes.keys <= buckets / 4 * 3)
        .unwrap_or(usize::MAX);
    let mut entries: Vec<&Entry> = sub.get().entries.iter().collect();
    entries.sort_by_key(|entry| {
        let late = LATE.iter().position(|&late| late == entry.keyword);
        (late, if sub.file == 0 { java_hash(entry.keyword.name()) % buckets } else { 0 })
    });
    entries
}

fn java_hash(key: &str) -> usize {
    let hash = key
        .bytes()
        .fold(0_u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
    (hash ^ hash >> 16) as usize
}
