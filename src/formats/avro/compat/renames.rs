//! Which fields only one of two records has, and which of those look like one field under two names.

use foldhash::HashMap;

use crate::base::nearest;
use crate::formats::avro::Versions;
use crate::formats::avro::model::resolution;
use crate::formats::avro::model::{Field, Kind, Primitive, Schema, Slot};

#[derive(Default)]
pub(crate) struct Unmatched {
    /// The reader's fields that the writer lacks.
    pub(crate) unwritten: Vec<usize>,
    /// The writer's fields that the reader lacks, but for those in `renamed`.
    pub(crate) unread: Vec<usize>,
    /// For an unwritten field, the writer's field that it seems to be.
    pub(crate) renamed: HashMap<usize, usize>,
}

impl Unmatched {
    pub(crate) fn between(pair: Versions<'_>, reader: Slot, writer: Slot) -> Self {
        let mut found = Self::default();
        let (ours, Kind::Record(theirs)) = (pair.reader[reader].fields(), &pair.writer[writer].kind) else {
            return found;
        };
        let mut taken = vec![false; theirs.fields.len()];
        // Where each unwritten field would stand in the writer: as far past the last matched field.
        let (mut expected, mut next) = (Vec::new(), 0);
        for (position, field) in ours.iter().enumerate() {
            match resolution::matches(field, theirs)
                .inspect(|&source| taken[source] = true)
                .last()
            {
                Some(source) => next = source,
                None => {
                    found.unwritten.push(position);
                    expected.push(next);
                }
            }
            next += 1;
        }
        let lone = (taken.iter().filter(|taken| !**taken).count() == 1 && expected.len() == 1)
            .then(|| taken.iter().position(|taken| !taken))
            .flatten();
        for (&position, in_place) in found.unwritten.iter().zip(expected) {
            let field = &ours[position];
            let alike = |&old: &usize| nearest(&field.name.text, [&*theirs.fields[old].name.text]).is_some();
            let old = Some(in_place)
                .filter(|&old| taken.get(old) == Some(&false))
                .or(lone.filter(alike));
            if let Some(old) = old.filter(|&old| same_values(pair, field, &theirs.fields[old])) {
                taken[old] = true;
                found.renamed.insert(position, old);
            }
        }
        found.unread = (0..taken.len()).filter(|&position| !taken[position]).collect();
        found
    }
}

/// Whether both fields have the same type, null aside.
fn same_values(pair: Versions<'_>, ours: &Field, theirs: &Field) -> bool {
    let described = |schema: &Schema, slot: Slot| match schema[slot].branches() {
        &[null, other] | &[other, null] if schema[null].is(Primitive::Null) => schema.describe(other),
        _ => schema.describe(slot),
    };
    described(pair.reader, ours.slot) == described(pair.writer, theirs.slot)
}
