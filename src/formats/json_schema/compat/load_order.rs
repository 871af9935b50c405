//! The order in which the registry follows references: depth first, each target once.

use std::ops::Range;

use foldhash::HashMap;

use crate::base::finding::Finding;
use crate::base::{SchemaPath, limits};
use crate::formats::json_schema::model::graph::{Graph, Id, SubschemaRef};
use crate::rules;

#[derive(Default)]
pub(super) struct LoadOrder {
    /// For each target: its number, up to that of the first target loaded after it is done.
    spans: HashMap<Id, Range<usize>>,
}

impl LoadOrder {
    /// The error is a chain of references that exceeds the limit.
    pub(super) fn of(graph: &Graph) -> Result<Self, Box<Finding>> {
        let mut order = Self::default();
        for top in graph.subs().filter(|sub| sub.parent().is_none()) {
            if !order.spans.contains_key(&top.id) {
                order.walk(top, 0, 0)?;
            }
        }
        Ok(order)
    }

    /// Whether `target` is still being loaded while `current` is.
    pub(super) fn is_loading(&self, target: Id, current: Id) -> bool {
        let spans = self.spans.get(&target).zip(self.spans.get(&current));
        spans.is_some_and(|(outer, inner)| outer.contains(&inner.start))
    }

    fn walk(&mut self, sub: SubschemaRef<'_>, depth: usize, references: usize) -> Result<(), Box<Finding>> {
        for entry in &sub.entries {
            entry
                .children()
                .try_for_each(|child| self.walk(sub.graph.sub(child), depth + 1, references))?;
            let Some(target) = entry.followed_target().filter(|target| !self.spans.contains_key(target)) else {
                continue;
            };
            if references >= limits::REFERENCE_DEPTH || depth >= limits::COMPARISON_DEPTH {
                let message = format!(
                    "references lead deeper than the limit of {} references or {} levels",
                    limits::REFERENCE_DEPTH,
                    limits::COMPARISON_DEPTH
                );
                let finding = Finding::new(rules::schema::LIMIT_EXCEEDED, SchemaPath::default(), message)
                    .at(sub.at(entry.value_span), "the limit is exceeded here")
                    .help("shorten the chain of references");
                return Err(Box::new(finding));
            }
            let start = self.spans.len();
            self.spans.insert(target, start..start);
            self.walk(sub.graph.sub(target), depth + 1, references + 1)?;
            self.spans.insert(target, start..self.spans.len());
        }
        Ok(())
    }
}
