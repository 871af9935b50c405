//! Which fields only one of two records has, and which of those look like one field under two names.

use foldhash::HashMap;

use super::resolution;
use crate::base::{Both, nearest};
use crate::formats::avro::model::{Field, Kind, Slot, Type, Versions};

/// Numbers are positions among a record's fields.
#[derive(Default)]
pub(crate) struct Unmatched {
    /// The reader's fields that the writer lacks.
    pub(crate) unwritten: Vec<usize>,
    /// The writer's fields that the reader lacks, except those in `renamed_from`.
    pub(crate) unread: Vec<usize>,
    /// For an unwritten field, the writer's field that it seems to be.
    pub(crate) renamed_from: HashMap<usize, usize>,
}

impl Unmatched {
    pub(crate) fn between(pair: Versions<'_>, slots: Both<Slot>) -> Self {
        let mut unmatched = Self::default();
        let records = pair.types(slots);
        let Kind::Record(writer) = &records.writer.kind else { return unmatched };
        let mut is_read = vec![false; writer.fields.len()];
        // Where each unwritten field would stand in the writer: as far past the last matched field.
        let mut expected_positions = Vec::new();
        let mut next = 0;
        for (position, field) in records.reader.fields().iter().enumerate() {
            let mut is_written = false;
            for source in resolution::matching_fields(field, writer) {
                (is_read[source], is_written, next) = (true, true, source);
            }
            if !is_written {
                unmatched.unwritten.push(position);
                expected_positions.push(next);
            }
            next += 1;
        }
        unmatched.unread = (0..is_read.len()).filter(|&position| !is_read[position]).collect();

        for (&position, expected) in unmatched.unwritten.iter().zip(expected_positions) {
            let field = &records.reader.fields()[position];
            let source = match (&unmatched.unwritten[..], &unmatched.unread[..]) {
                _ if is_read.get(expected) == Some(&false) => expected,
                (&[_], &[only]) if nearest(&field.name.text, [&*writer.fields[only].name.text]).is_some() => only,
                _ => continue,
            };
            if hold_same_values(pair, Both { reader: field, writer: &writer.fields[source] }) {
                is_read[source] = true;
                unmatched.renamed_from.insert(position, source);
            }
        }
        unmatched.unread.retain(|&position| !is_read[position]);
        unmatched
    }
}

/// Whether the reader's record has fields, and the writer's has none of them.
pub(crate) fn shares_no_field(records: Both<&Type>) -> bool {
    let Kind::Record(writer) = &records.writer.kind else { return false };
    let fields = records.reader.fields();
    !fields.is_empty()
        && fields
            .iter()
            .all(|field| resolution::matching_fields(field, writer).next().is_none())
}

/// Whether both fields have the same type, null aside.
fn hold_same_values(pair: Versions<'_>, fields: Both<&Field>) -> bool {
    pair.schemas()
        .zip(fields)
        .agree(|(schema, field)| schema.describe(schema.without_null(field.slot)))
}
