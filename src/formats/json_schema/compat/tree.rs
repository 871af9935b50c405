//! The registry's typed nodes. Each is a view of one subschema that sees only some of its keywords.

use std::sync::Arc;

use super::load_order::LoadOrder;
use crate::base::Side;
use crate::formats::json_schema::model::graph::{Graph, Id, SubschemaRef};
use crate::formats::json_schema::syntax::keyword::{Keyword, Keywords, Type};

pub(crate) struct Tree {
    pub(super) graph: Arc<Graph>,
    pub(super) nodes: Vec<Node>,
    /// The outermost node of each subschema.
    pub(super) tops: Vec<usize>,
    order: LoadOrder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// Never `Integer`, which is a flag on a number.
    Typed(Type),
    Enum,
    Const,
    Not,
    Conditional,
    Ref,
    Combined(Criterion),
    Empty,
    True,
    False,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Criterion {
    All,
    Any,
    One,
}

#[derive(Clone)]
pub(super) struct Node {
    pub(super) kind: Kind,
    pub(super) sub: Id,
    pub(super) keywords: Keywords,
    pub(super) integer: bool,
    pub(super) members: Vec<usize>,
    /// The subschema whose annotations and extras it carries.
    pub(super) outermost_of: Option<Id>,
}

impl Kind {
    /// The kind of node that a keyword other than `type` belongs to.
    pub(super) fn of(keyword: Keyword) -> Option<Self> {
        Some(match keyword {
            Keyword::Enum => Self::Enum,
            Keyword::Const => Self::Const,
            Keyword::Not => Self::Not,
            Keyword::If | Keyword::Then | Keyword::Else => Self::Conditional,
            Keyword::Ref | Keyword::DynamicRef => Self::Ref,
            Keyword::AllOf => Self::Combined(Criterion::All),
            Keyword::AnyOf => Self::Combined(Criterion::Any),
            Keyword::OneOf => Self::Combined(Criterion::One),
            other => Self::Typed(other.group()?),
        })
    }

    pub(super) fn is_like(self, other: Self) -> bool {
        self == other || matches!((self, other), (Self::Combined(_), Self::Combined(_)))
    }
}

impl Criterion {
    pub(super) fn keyword(self) -> Keyword {
        match self {
            Self::All => Keyword::AllOf,
            Self::Any => Keyword::AnyOf,
            Self::One => Keyword::OneOf,
        }
    }
}

impl Node {
    pub(super) fn new(kind: Kind, sub: Id, keywords: impl IntoIterator<Item = Keyword>) -> Self {
        let keywords = Keywords::of(keywords);
        Self { kind, sub, keywords, integer: false, members: Vec::new(), outermost_of: None }
    }

    /// The node that one name under `type` gives.
    pub(super) fn typed(name: Type, sub: Id) -> Self {
        Self { integer: name == Type::Integer, ..Self::new(Kind::Typed(name.group()), sub, [Keyword::Type]) }
    }

    /// An allOf that nobody wrote: the loaders make one of a schema's several parts.
    pub(super) fn is_implicit(&self) -> bool {
        let is_written = self.keywords.has(Keyword::AllOf) || self.keywords.has(Keyword::DynamicRef);
        self.kind == Kind::Combined(Criterion::All) && !is_written
    }
}

impl Tree {
    /// With no nodes yet.
    pub(super) fn new(graph: Arc<Graph>, order: LoadOrder) -> Self {
        let count = graph.subschemas.len();
        Self { graph, nodes: Vec::with_capacity(count), tops: vec![0; count], order }
    }

    pub(super) fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// No part gives an empty node, one part is the node, and several give an allOf.
    pub(super) fn outermost(&mut self, sub: SubschemaRef<'_>, mut parts: Vec<Node>) -> Node {
        let node = match (sub.truth, parts.len()) {
            (Some(truth), _) => Node::new(if truth { Kind::True } else { Kind::False }, sub.id, []),
            (None, ..2) => parts.pop().unwrap_or_else(|| Node::new(Kind::Empty, sub.id, [])),
            (None, _) => {
                let members = parts.into_iter().map(|part| self.add(part)).collect();
                Node { members, ..Node::new(Kind::Combined(Criterion::All), sub.id, []) }
            }
        };
        Node { outermost_of: Some(sub.id), ..node }
    }
}

/// A node as one comparison meets it.
#[derive(Clone, Copy)]
pub(super) struct NodeRef<'a> {
    pub(super) tree: &'a Tree,
    pub(super) side: Side,
    pub(super) index: usize,
    /// The registry holds several copies of a node that is referred to, and tells them apart in a recursion.
    /// Classic: the target that this node was loaded under. Modern: the reference that leads straight to it.
    copy: Option<Id>,
}

/// Which node it is, whatever the copy.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct NodeKey {
    side: Side,
    index: usize,
}

/// Which copy of which node it is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Identity {
    node: NodeKey,
    copy: Option<Id>,
}

impl<'a> NodeRef<'a> {
    pub(super) fn root(tree: &'a Tree, side: Side) -> Self {
        Self { tree, side, index: tree.tops[0], copy: None }
    }

    pub(super) fn node(self) -> &'a Node {
        &self.tree.nodes[self.index]
    }

    pub(super) fn kind(self) -> Kind {
        self.node().kind
    }

    pub(super) fn sub(self) -> SubschemaRef<'a> {
        self.tree.graph.sub(self.node().sub)
    }

    pub(super) fn identity(self) -> Identity {
        Identity { node: self.key(), copy: self.copy }
    }

    pub(super) fn key(self) -> NodeKey {
        NodeKey { side: self.side, index: self.index }
    }

    pub(super) fn is_modern(self) -> bool {
        self.sub().draft.is_modern()
    }

    fn inner(self, index: usize) -> Self {
        Self { index, copy: if self.is_modern() { None } else { self.copy }, ..self }
    }

    /// The outermost node of a subschema that is written inside this node.
    pub(super) fn enter(self, sub: SubschemaRef<'_>) -> Self {
        self.inner(self.tree.tops[sub.id])
    }

    pub(super) fn members(self) -> impl ExactSizeIterator<Item = Self> + use<'a> {
        self.node().members.iter().map(move |&index| self.inner(index))
    }

    pub(super) fn has_one_member(self) -> bool {
        self.node().members.len() == 1
    }

    /// What a ref leads to. A metaschema is not loaded, so a ref to one has no target.
    pub(super) fn target(self) -> Option<SubschemaRef<'a>> {
        if self.kind() != Kind::Ref {
            return None;
        }
        [Keyword::Ref, Keyword::DynamicRef]
            .into_iter()
            .find_map(|keyword| self.with(keyword)?.child(keyword))
    }

    /// A ref gives way to its target, once: a target that is itself a ref stays one.
    pub(super) fn resolved(self) -> Self {
        let Some(target) = self.target() else { return self };
        let copy = if self.is_modern() { self.node().sub } else { target.id };
        Self { index: self.tree.tops[target.id], copy: Some(copy), ..self }
    }

    /// Its subschema, if this node takes `keyword` from it.
    pub(super) fn with(self, keyword: Keyword) -> Option<SubschemaRef<'a>> {
        if self.node().keywords.has(keyword) { Some(self.sub()) } else { None }
    }

    pub(super) fn child(self, keyword: Keyword) -> Option<Self> {
        Some(self.enter(self.with(keyword)?.child(keyword)?))
    }

    pub(super) fn number(self, keyword: Keyword) -> Option<f64> {
        // `contains` brings a `minContains` of 1 with it.
        let implied = if keyword == Keyword::MinContains { Some(1.0) } else { None };
        self.with(keyword)?.number(keyword).or(implied)
    }

    pub(super) fn annotated(self) -> Option<SubschemaRef<'a>> {
        self.node().outermost_of.map(|id| self.tree.graph.sub(id))
    }

    pub(super) fn admits_anything(self) -> bool {
        matches!(self.kind(), Kind::Empty | Kind::True)
    }

    pub(super) fn criterion(self) -> Option<Criterion> {
        if let Kind::Combined(criterion) = self.kind() { Some(criterion) } else { None }
    }

    /// A ref has no default, but for a classic one that is met while its own target is being loaded.
    pub(super) fn has_default(self) -> bool {
        if !self.annotated().is_some_and(|sub| sub.notes.has_default) {
            return false;
        }
        match (self.target(), self.copy) {
            (Some(target), Some(copy)) if !self.is_modern() => self.tree.order.is_loading(target.id, copy),
            _ => self.kind() != Kind::Ref,
        }
    }

    /// The keyword that makes the node what it is.
    pub(super) fn defining_keyword(self) -> Option<Keyword> {
        let written = self.sub().get().entries.iter().map(|entry| entry.keyword);
        std::iter::once(Keyword::Type)
            .chain(written)
            .find(|&keyword| self.node().keywords.has(keyword))
    }

    /// The keyword under which `part`, a member of this allOf, is written.
    pub(super) fn keyword_of_part(self, part: Self) -> Keyword {
        let holder = if self.node().is_implicit() { part } else { self };
        match holder.defining_keyword() {
            Some(keyword) if self.node().is_implicit() || keyword == Keyword::DynamicRef => keyword,
            _ => Keyword::AllOf,
        }
    }
}
