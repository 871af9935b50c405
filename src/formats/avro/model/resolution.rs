//! Avro's plain rules for one reader type and one writer type, neither of which is a union.

use super::trail::{Step, Via};
use crate::formats::avro::Versions;
use crate::formats::avro::model::{Field, Kind, Primitive, Record, Slot, Type};

/// What keeps a reader type from reading a writer type. Numbers are positions in the lists that they name.
#[derive(Clone, Debug)]
pub(crate) enum Fault {
    Type,
    Name,
    Size,
    /// The writer's symbols that the reader lacks.
    Symbols(Vec<usize>),
    /// A reader field with no default that the writer lacks.
    Field(usize),
    /// A reader field that matches more than once, by its name and aliases.
    SeveralMatches(usize),
    /// No branch of the reader's union is for the writer's type.
    NoBranch,
    /// The writer's branches that nothing in the reader is for.
    Branches(Vec<usize>),
}

pub(crate) enum Outcome {
    Fault(Fault),
    /// The answer depends on these inner types.
    Inside(Step),
}

/// Calls `each` with every fault and every inner pair, in the reader's order.
pub(crate) fn resolve(pair: Versions<'_>, reader: Slot, writer: Slot, mut each: impl FnMut(Outcome)) {
    let (ours, theirs) = (&pair.reader[reader], &pair.writer[writer]);
    if ours.base() == theirs.base() && !names_match(ours, theirs) {
        each(Outcome::Fault(Fault::Name));
    }
    match (&ours.kind, &theirs.kind) {
        (Kind::Primitive(ours), Kind::Primitive(theirs)) if reads(*ours, *theirs) => {}
        (Kind::Array(reader), Kind::Array(writer)) | (Kind::Map(reader), Kind::Map(writer)) => {
            each(Outcome::Inside(Step { via: Via::Element, reader: *reader, writer: *writer }));
        }
        (Kind::Fixed(ours), Kind::Fixed(theirs)) => {
            if ours != theirs {
                each(Outcome::Fault(Fault::Size));
            }
        }
        (Kind::Enum(enumeration), Kind::Enum(_)) => {
            if enumeration.default.is_none()
                && let Some(missing) = missing_symbols(ours, theirs)
            {
                each(Outcome::Fault(Fault::Symbols(missing)));
            }
        }
        (Kind::Record(ours), Kind::Record(theirs)) => {
            for (position, field) in ours.fields.iter().enumerate() {
                let mut found = matches(field, theirs);
                match (found.next(), found.next()) {
                    (Some(_), Some(_)) => each(Outcome::Fault(Fault::SeveralMatches(position))),
                    (Some(source), None) => each(Outcome::Inside(Step {
                        via: Via::Field { reader: position, writer: source },
                        reader: field.slot,
                        writer: theirs.fields[source].slot,
                    })),
                    (None, _) if field.default.is_none() => each(Outcome::Fault(Fault::Field(position))),
                    (None, _) => {}
                }
            }
        }
        _ => each(Outcome::Fault(Fault::Type)),
    }
}

pub(crate) fn reads(reader: Primitive, writer: Primitive) -> bool {
    use Primitive::{Bytes, Double, Float, Int, Long, String};
    reader == writer
        || matches!(
            (writer, reader),
            (Int, Long | Float | Double) | (Long, Float | Double) | (Float, Double) | (String, Bytes) | (Bytes, String)
        )
}

/// Namespaces do not count, and of aliases only the reader's.
fn names_match(reader: &Type, writer: &Type) -> bool {
    reader.short_key() == writer.short_key() || has_alias_for(reader, writer)
}

pub(crate) fn has_alias_for(reader: &Type, writer: &Type) -> bool {
    reader.aliases().iter().any(|alias| *alias.text == *writer.key())
}

/// Whether `reader` is meant for `writer`'s values, leaving aside what is inside them.
pub(crate) fn is_counterpart(reader: &Type, writer: &Type) -> bool {
    match (&reader.kind, &writer.kind) {
        (Kind::Primitive(ours), Kind::Primitive(theirs)) => reads(*ours, *theirs),
        _ => reader.base() == writer.base() && names_match(reader, writer),
    }
}

/// The positions, in order, of the branches of the reader's union that are counterparts of the writer's type.
pub(crate) fn counterparts(pair: Versions<'_>, reader: Slot, writer: Slot) -> Vec<usize> {
    const FEW: usize = 8;
    let (Kind::Union(union), theirs) = (&pair.reader[reader].kind, &pair.writer[writer]) else { return Vec::new() };
    let mut positions: Vec<usize> = if union.branches.len() <= FEW {
        (0..union.branches.len()).collect()
    } else if let Kind::Primitive(_) = theirs.kind {
        let filed = Primitive::ALL
            .iter()
            .flat_map(|ours| union.filed_under(&pair.reader.types, ours.name()));
        filed.copied().collect()
    } else {
        union.filed_under(&pair.reader.types, theirs.short_key()).to_vec()
    };
    positions.retain(|&position| is_counterpart(&pair.reader[union.branches[position]], theirs));
    positions.sort_unstable();
    positions
}

/// The branch that a decoder takes: the same name or type if there is one, else the first counterpart.
pub(crate) fn chosen_branch(pair: Versions<'_>, reader: Slot, writer: Slot) -> Option<usize> {
    let (branches, theirs) = (pair.reader[reader].branches(), &pair.writer[writer]);
    counterparts(pair, reader, writer).into_iter().min_by_key(|&position| {
        let ours = &pair.reader[branches[position]];
        (!has_alias_for(ours, theirs), ours.key() != theirs.key())
    })
}

/// The writer's fields that the reader's `field` names, by its name and by each distinct alias.
pub(crate) fn matches(field: &Field, writer: &Record) -> impl Iterator<Item = usize> {
    let mut aliased: Vec<usize> = field.aliases.iter().filter_map(|alias| writer.position(&alias.text)).collect();
    aliased.sort_unstable();
    aliased.dedup();
    writer.position(&field.name.text).into_iter().chain(aliased)
}

/// The positions of the writer's symbols that the reader lacks, if there are any.
pub(crate) fn missing_symbols(reader: &Type, writer: &Type) -> Option<Vec<usize>> {
    let Kind::Enum(ours) = &reader.kind else { return None };
    let lacking = writer
        .symbols()
        .iter()
        .enumerate()
        .filter(|(_, symbol)| ours.position(&symbol.text).is_none());
    Some(lacking.map(|(position, _)| position).collect::<Vec<_>>()).filter(|missing| !missing.is_empty())
}
