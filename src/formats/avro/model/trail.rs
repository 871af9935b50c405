//! The way from the two roots to a pair of types, which findings, witnesses and fixes all follow.

use std::sync::Arc;

use crate::base::finding::Side;
use crate::formats::avro::Versions;
use crate::formats::avro::model::{Field, Schema, Slot};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub(crate) via: Via,
    pub(crate) reader: Slot,
    pub(crate) writer: Slot,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Via {
    Root,
    /// The field's position in each record.
    Field {
        reader: usize,
        writer: usize,
    },
    /// Into both arrays or maps.
    Element,
    /// Into a branch of the writer's union; the reader stays.
    WriterBranch(usize),
    /// Into a branch of the reader's union; the writer stays.
    ReaderBranch,
}

/// Linked, so that the many findings below one deep type share their way there.
pub(crate) struct Trail {
    pub(crate) step: Step,
    pub(crate) parent: Option<Arc<Trail>>,
}

impl Step {
    fn on(self, side: Side) -> Slot {
        if side == Side::Reader { self.reader } else { self.writer }
    }
}

impl Trail {
    pub(crate) fn root(pair: Versions<'_>) -> Arc<Self> {
        let step = Step { via: Via::Root, reader: pair.reader.root, writer: pair.writer.root };
        Arc::new(Self { step, parent: None })
    }

    pub(crate) fn then(self: &Arc<Self>, step: Step) -> Arc<Self> {
        Arc::new(Self { step, parent: Some(Arc::clone(self)) })
    }

    /// This trail and each shorter one.
    pub(crate) fn upwards(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |trail| trail.parent.as_deref())
    }

    /// The last type's name in the candidate. Paths use the candidate's names, to be the same in both directions.
    pub(crate) fn type_path(&self, pair: Versions<'_>) -> String {
        let schema = candidate(pair);
        schema.title(&schema[self.step.on(pair.candidate)]).to_owned()
    }

    /// A field of the last type, which is a record.
    pub(crate) fn field_path(&self, pair: Versions<'_>, field: &Field) -> String {
        format!("{}.{}", self.type_path(pair), field.name.text)
    }

    /// The nearest field, with `[]` for each array or map since: `Order.tags[]`. Empty at the top.
    pub(crate) fn path(&self, pair: Versions<'_>) -> String {
        let mut elements = String::new();
        for trail in self.upwards() {
            match (trail.step.via, &trail.parent) {
                (Via::Field { reader, writer }, Some(record)) => {
                    let fields = candidate(pair)[record.step.on(pair.candidate)].fields();
                    let field = &fields[if pair.candidate == Side::Reader { reader } else { writer }];
                    return record.field_path(pair, field) + &elements;
                }
                (Via::Element, _) => elements.push_str("[]"),
                _ => {}
            }
        }
        elements
    }
}

fn candidate(pair: Versions<'_>) -> &Schema {
    if pair.candidate == Side::Reader { pair.reader } else { pair.writer }
}
