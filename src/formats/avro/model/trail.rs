//! The way from the two roots to a pair of types, which findings, witnesses and fixes all follow.

use std::sync::{Arc, OnceLock};

use super::schema::Versions;
use super::types::{Field, Slot, Type};
use crate::base::{Both, PathStep, SchemaPath};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub(crate) via: Via,
    pub(crate) slots: Both<Slot>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Via {
    Root,
    /// The field's position in each record.
    Field(Both<usize>),
    /// Into both arrays or maps.
    Element,
    /// Into a branch of the writer's union; the reader stays.
    WriterBranch(usize),
    /// Into a branch of the reader's union; the writer stays.
    ReaderBranch,
}

/// Linked, so that the many findings below one deep type share their way there.
pub(crate) struct Trail {
    pub(crate) via: Via,
    pub(crate) slots: Both<Slot>,
    pub(crate) parent: Option<Arc<Trail>>,
    path: OnceLock<SchemaPath>,
}

impl Step {
    pub(crate) fn element(types: Both<&Type>) -> Option<Self> {
        let slots = Both { reader: types.reader.element()?, writer: types.writer.element()? };
        Some(Self { via: Via::Element, slots })
    }

    pub(crate) fn field(records: Both<&Type>, positions: Both<usize>) -> Self {
        let slots = records.zip(positions).map(|(record, position)| record.fields()[position].slot);
        Self { via: Via::Field(positions), slots }
    }

    pub(crate) fn writer_branch(pair: Versions<'_>, from: Both<Slot>, position: usize) -> Self {
        let writer = pair.writer[from.writer].branches()[position];
        Self { via: Via::WriterBranch(position), slots: Both { writer, ..from } }
    }

    pub(crate) fn reader_branch(pair: Versions<'_>, from: Both<Slot>, position: usize) -> Self {
        let reader = pair.reader[from.reader].branches()[position];
        Self { via: Via::ReaderBranch, slots: Both { reader, ..from } }
    }
}

impl Trail {
    pub(crate) fn start(slots: Both<Slot>) -> Arc<Self> {
        Arc::new(Self { via: Via::Root, slots, parent: None, path: OnceLock::new() })
    }

    pub(crate) fn then(self: &Arc<Self>, Step { via, slots }: Step) -> Arc<Self> {
        Arc::new(Self { via, slots, parent: Some(Arc::clone(self)), path: OnceLock::new() })
    }

    /// Each step from the last to the first, with the types that it starts from.
    pub(crate) fn steps_back(&self) -> impl Iterator<Item = (Via, Both<Slot>)> {
        let trails = std::iter::successors(Some(self), |trail| trail.parent.as_deref());
        trails.filter_map(|trail| Some((trail.via, trail.parent.as_ref()?.slots)))
    }

    /// The nearest field, with `[]` for each array or map since: `Order.tags[]`. Empty at the top.
    /// Paths use the candidate's names, so that one edit has one path in both directions.
    pub(crate) fn path(&self, pair: Versions<'_>) -> &SchemaPath {
        self.path.get_or_init(|| match (self.via, &self.parent) {
            (Via::Field(positions), Some(record)) => {
                let fields = pair.types(record.slots).side(pair.candidate).fields();
                record.field_path(pair, &fields[positions.side(pair.candidate)])
            }
            (Via::Element, Some(collection)) => collection.path(pair).then(PathStep::Items),
            (_, Some(union)) => union.path(pair).clone(),
            (_, None) => SchemaPath::default(),
        })
    }

    /// The path of the last type, by its name if it has one.
    pub(crate) fn type_path(&self, pair: Versions<'_>) -> SchemaPath {
        let last = pair.types(self.slots).side(pair.candidate);
        if last.named.is_none() {
            return self.path(pair).clone();
        }
        pair.schemas().side(pair.candidate).type_path(self.path(pair), last)
    }

    /// A field of the last type, which is a record.
    pub(crate) fn field_path(&self, pair: Versions<'_>, field: &Field) -> SchemaPath {
        self.type_path(pair).field(field.name.text.clone())
    }

    /// The same place by the writer's names, as it is found in a message.
    pub(crate) fn path_in_message(&self, pair: Versions<'_>) -> SchemaPath {
        let mut steps = Vec::new();
        for (via, from) in self.steps_back() {
            match via {
                Via::Field(positions) => {
                    let field = &pair.writer[from.writer].fields()[positions.writer];
                    steps.push(PathStep::Field(field.name.text.clone()));
                }
                Via::Element => steps.push(PathStep::Items),
                _ => {}
            }
        }
        steps.into_iter().rev().collect()
    }
}
