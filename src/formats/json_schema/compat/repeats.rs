//! Which members of a combined node repeat each other. The registry finds out by writing them back as JSON.

use foldhash::{HashMap, HashSet};

use super::conflict::Trigger;
use super::tree::{Kind, NodeKey, NodeRef};
use super::values;
use crate::base::Side;
use crate::formats::document::literal::{digest, digest_of};
use crate::formats::json_schema::model::graph::{Entry, Id, Operand, SubschemaRef};
use crate::formats::json_schema::syntax::keyword::{Keyword, known_format};

/// The digest of a node that is written back as `{}`.
pub(super) const BLANK: u64 = 0;

#[derive(Default)]
pub(super) struct Repeats {
    digests: HashMap<NodeKey, Result<u64, Trigger>>,
    can_throw: HashMap<Side, bool>,
}

impl Repeats {
    /// Equal for nodes that would be written back alike. The error is why the registry cannot write this one.
    pub(super) fn digest(&mut self, node: NodeRef<'_>) -> Result<u64, Trigger> {
        if let Some(known) = self.digests.get(&node.key()) {
            return *known;
        }
        let sum = self.compute(node);
        self.digests.insert(node.key(), sum);
        sum
    }

    fn compute(&mut self, node: NodeRef<'_>) -> Result<u64, Trigger> {
        let (keywords, sub) = (node.node().keywords, node.sub());
        let has_sets = node
            .with(Keyword::DependentRequired)
            .and_then(SubschemaRef::name_sets)
            .is_some_and(|sets| !sets.rows().is_empty());
        if has_sets
            && node
                .with(Keyword::DependentSchemas)
                .is_some_and(|sub| sub.named(Keyword::DependentSchemas).next().is_some())
        {
            return Err(Trigger::MixedDependencies);
        }
        let mut sum = match node.kind() {
            Kind::Typed(_) if !keywords.has(Keyword::Type) => BLANK,
            Kind::Empty => BLANK,
            kind => digest((kind, node.node().integer)),
        };
        for member in node.members() {
            sum = digest((sum, self.digest(member)?));
        }
        for entry in sub
            .entries
            .iter()
            .filter(|entry| keywords.has(entry.keyword) && node.members().len() == 0)
        {
            sum = sum.wrapping_add(self.entry(node, entry)?);
        }
        let Some(annotated) = node.annotated() else { return Ok(sum) };
        if annotated.named(Keyword::Defs).any(|(_, definition)| is_recursive(definition)) {
            return Err(Trigger::RecursiveDefinitions);
        }
        for keyword in [Keyword::ConnectType, Keyword::Defs, Keyword::ReadOnly, Keyword::WriteOnly] {
            sum = sum.wrapping_add(annotated.entry(keyword).map_or(Ok(BLANK), |entry| self.entry(node, entry))?);
        }
        Ok(sum.wrapping_add(annotated.notes.digest))
    }

    /// Blank for a keyword that is not written back.
    fn entry(&mut self, node: NodeRef<'_>, entry: &Entry) -> Result<u64, Trigger> {
        use Keyword::*;
        let graph = &node.tree.graph;
        let mut children = BLANK;
        for (index, child) in entry.children().enumerate() {
            let place = entry.key(index).map_or_else(|| digest(index), |(key, _)| digest(key));
            children = children.wrapping_add(digest((place, self.digest(node.enter(graph.sub(child)))?)));
        }
        let value = match (entry.keyword, &entry.operand) {
            (AdditionalProperties | AdditionalItems, Operand::Schema(id)) if graph.sub(*id).truth == Some(true) => {
                BLANK
            }
            (Format, Operand::Text(format))
                if known_format(format).is_none_or(|format| node.sub().draft < format.since) =>
            {
                BLANK
            }
            (_, Operand::Type(_) | Operand::Types(_) | Operand::Flag(false)) => BLANK,
            (_, Operand::Flag(true)) => digest(true),
            (_, Operand::Number { digits: text, .. } | Operand::Text(text) | Operand::Reference { text, .. }) => {
                digest(text)
            }
            (_, Operand::Pattern(pattern)) => digest(pattern.text()),
            (_, Operand::Values(values)) => values.nodes.iter().fold(1, |sum, node| digest((sum, digest_of(node)))),
            (_, Operand::Names(names)) => names.names().fold(BLANK, |sum, name| digest((sum, name))),
            (_, Operand::NameSets(sets)) => {
                let pairs = sets
                    .rows()
                    .iter()
                    .flat_map(|set| set.value.names().map(|name| digest((&set.name, name))));
                pairs.fold(BLANK, u64::wrapping_add)
            }
            (_, Operand::Schema(_) | Operand::Schemas(_) | Operand::Named(_) | Operand::Patterns(_)) => children,
        };
        Ok(if value == BLANK { BLANK } else { digest((entry.keyword, value)) })
    }

    /// Whether a trial with this node's schema can throw where the two sides do not correspond.
    pub(super) fn can_throw(&mut self, node: NodeRef<'_>) -> bool {
        let is_trigger = |sub: SubschemaRef<'_>| {
            values::has_null_constant(sub)
                || sub.number(Keyword::ExclusiveMaximum).is_some()
                || sub.number(Keyword::MultipleOf).is_some_and(|factor| factor < 1.0)
                || sub.has(Keyword::ConnectType) && sub.text(Keyword::ConnectType).is_none()
        };
        *self
            .can_throw
            .entry(node.side)
            .or_insert_with(|| node.tree.graph.subs().any(is_trigger))
    }
}

fn is_recursive(definition: SubschemaRef<'_>) -> bool {
    let mut seen = HashSet::<Id>::default();
    let mut pending = vec![definition];
    while let Some(sub) = pending.pop() {
        for next in sub
            .entries
            .iter()
            .flat_map(|entry| entry.children().chain(entry.followed_target()))
        {
            if next == definition.id {
                return true;
            }
            if seen.insert(next) {
                pending.push(sub.graph.sub(next));
            }
        }
    }
    false
}
