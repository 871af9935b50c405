//! Which members of a combined node repeat each other. The registry finds out by writing them back as JSON.

use foldhash::{HashMap, HashSet};

use super::breach::Trigger;
use super::scalars;
use super::tree::{Kind, NodeRef};
use crate::formats::document::literal::{digest, digest_of};
use crate::formats::json_schema::model::graph::{Entry, Id, Operand, SubschemaRef};
use crate::formats::json_schema::syntax::keyword::{Keyword, known_format};

/// The print of a node that is written back as `{}`.
pub(super) const BLANK: u64 = 0;

#[derive(Default)]
pub(super) struct Repeats {
    prints: HashMap<(bool, usize), Result<u64, Trigger>>,
    can_throw: [Option<bool>; 2],
}

impl Repeats {
    /// Equal for nodes that would be written back alike. The error is why the registry cannot write this one.
    pub(super) fn print(&mut self, at: NodeRef<'_>) -> Result<u64, Trigger> {
        if let Some(known) = self.prints.get(&at.key()) {
            return *known;
        }
        let print = self.compute(at);
        self.prints.insert(at.key(), print);
        print
    }

    fn compute(&mut self, at: NodeRef<'_>) -> Result<u64, Trigger> {
        let (node, sub) = (at.node(), at.sub());
        let has_sets = at
            .with(Keyword::DependentRequired)
            .and_then(SubschemaRef::name_sets)
            .is_some_and(|sets| !sets.rows().is_empty());
        if has_sets
            && at
                .with(Keyword::DependentSchemas)
                .is_some_and(|sub| sub.named(Keyword::DependentSchemas).next().is_some())
        {
            return Err(Trigger::MixedDependencies);
        }
        let mut print = match node.kind {
            Kind::Typed(_) if !node.keywords.has(Keyword::Type) => BLANK,
            Kind::Empty => BLANK,
            kind => digest((kind, node.integer)),
        };
        for member in at.members() {
            print = digest((print, self.print(member)?));
        }
        for entry in sub
            .entries
            .iter()
            .filter(|entry| node.keywords.has(entry.keyword) && node.members.is_empty())
        {
            print = print.wrapping_add(self.entry(at, entry)?);
        }
        let Some(annotated) = at.annotated() else { return Ok(print) };
        if annotated.named(Keyword::Defs).any(|(_, definition)| is_recursive(definition)) {
            return Err(Trigger::RecursiveDefinitions);
        }
        for keyword in [Keyword::ConnectType, Keyword::Defs, Keyword::ReadOnly, Keyword::WriteOnly] {
            print = print.wrapping_add(annotated.entry(keyword).map_or(Ok(BLANK), |entry| self.entry(at, entry))?);
        }
        Ok(print.wrapping_add(annotated.notes.digest))
    }

    /// Blank for a keyword that is not written back.
    fn entry(&mut self, at: NodeRef<'_>, entry: &Entry) -> Result<u64, Trigger> {
        use Keyword::*;
        let graph = &at.schema.graph;
        let mut children = BLANK;
        for (index, child) in entry.children().enumerate() {
            let place = entry.key(index).map_or_else(|| digest(index), |(key, _)| digest(key));
            children = children.wrapping_add(digest((place, self.print(at.enter(graph.sub(child)))?)));
        }
        let value = match (entry.keyword, &entry.operand) {
            (AdditionalProperties | AdditionalItems, Operand::Schema(id)) if graph.sub(*id).truth == Some(true) => {
                BLANK
            }
            (Format, Operand::Text(format)) if known_format(format).is_none_or(|(since, _)| at.sub().draft < since) => {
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
    pub(super) fn can_throw(&mut self, at: NodeRef<'_>) -> bool {
        let is_trigger = |sub: SubschemaRef<'_>| {
            scalars::has_null_constant(sub)
                || sub.number(Keyword::ExclusiveMaximum).is_some()
                || sub.number(Keyword::MultipleOf).is_some_and(|factor| factor < 1.0)
                || sub.has(Keyword::ConnectType) && sub.text(Keyword::ConnectType).is_none()
        };
        *self.can_throw[usize::from(at.key().0)].get_or_insert_with(|| at.schema.graph.subs().any(is_trigger))
    }
}

fn is_recursive(definition: SubschemaRef<'_>) -> bool {
    let mut seen = HashSet::<Id>::default();
    let mut pending = vec![definition];
    while let Some(sub) = pending.pop() {
        for next in sub.entries.iter().flat_map(|entry| entry.children().chain(entry.target())) {
            if next == definition.id {
                return true;
            }
            pending.extend(seen.insert(next).then(|| sub.graph.sub(next)));
        }
    }
    false
}
