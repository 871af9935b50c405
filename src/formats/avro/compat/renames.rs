//! Which fields only one of two records has, and which of those look like one field under two names.

use foldhash::HashMap;

use super::resolution;
use crate::base::{Both, nearest};
use crate::formats::avro::model::{Field, Kind, Record, Slot, Type, Versions};

/// Where more fields than this both come and go, standing in another's place is no sign of a rename by itself.
const FEW_FIELDS: usize = 3;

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
        let mut is_taken = vec![false; writer.fields.len()];
        // Where each unwritten field would stand in the writer: as far past the last matched field.
        let mut expected_positions = Vec::new();
        let mut next = 0;
        for (position, field) in records.reader.fields().iter().enumerate() {
            let mut is_written = false;
            for source in resolution::matching_fields(field, writer) {
                (is_taken[source], is_written, next) = (true, true, source);
            }
            if !is_written {
                unmatched.unwritten.push(position);
                expected_positions.push(next);
            }
            next += 1;
        }
        unmatched.unread = (0..is_taken.len()).filter(|&position| !is_taken[position]).collect();

        let candidates = Candidates::new(writer, &unmatched);
        for (&position, expected) in unmatched.unwritten.iter().zip(expected_positions) {
            let field = &records.reader.fields()[position];
            let fits = |&source: &usize| {
                !is_taken[source] && hold_same_values(pair, Both { reader: field, writer: &writer.fields[source] })
            };
            if let Some(source) = candidates.for_field(field, expected).find(fits) {
                is_taken[source] = true;
                unmatched.renamed_from.insert(position, source);
            }
        }
        unmatched.unread.retain(|&position| !is_taken[position]);
        unmatched
    }
}

/// The writer's unread fields, as sources of a rename.
struct Candidates<'a> {
    writer: &'a Record,
    by_spelling: HashMap<String, usize>,
    /// Set if one field comes and one goes.
    only: Option<usize>,
    trusts_position: bool,
}

impl<'a> Candidates<'a> {
    fn new(writer: &'a Record, Unmatched { unwritten, unread, .. }: &Unmatched) -> Self {
        let spelled = unread.iter().map(|&source| (plain_spelling(&writer.fields[source]), source));
        Self {
            writer,
            by_spelling: if unwritten.is_empty() { HashMap::default() } else { spelled.collect() },
            only: if let ([_], &[only]) = (&unwritten[..], &unread[..]) {
                Some(only)
            } else {
                None
            },
            trusts_position: unwritten.len().min(unread.len()) <= FEW_FIELDS,
        }
    }

    /// The likeliest first. `expected` is where the field would stand in the writer.
    fn for_field(&self, field: &Field, expected: usize) -> impl Iterator<Item = usize> + use<> {
        let respelled = self.by_spelling.get(&plain_spelling(field)).copied();
        let in_place = match self.writer.fields.get(expected) {
            Some(source) if self.trusts_position || are_alike(field, source) => Some(expected),
            _ => None,
        };
        let moved = self.only.filter(|&source| are_alike(field, &self.writer.fields[source]));
        [respelled, in_place, moved].into_iter().flatten()
    }
}

/// The same for `orderId` and `order_id`.
fn plain_spelling(field: &Field) -> String {
    field.name.text.replace('_', "").to_lowercase()
}

/// Whether two fields have one doc, or names of which one could be a misspelling of the other.
fn are_alike(one: &Field, other: &Field) -> bool {
    let has_doc = one.doc.as_ref().is_some_and(|doc| !doc.trim().is_empty());
    has_doc && one.doc == other.doc || nearest(&one.name.text, [&*other.name.text]).is_some()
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
