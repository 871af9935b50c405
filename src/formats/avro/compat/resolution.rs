//! Avro's rules for which reader type, field or branch is meant for which of the writer's.

use foldhash::HashMap;

use super::quirks;
use crate::base::Both;
use crate::formats::avro::model::cause::Fault;
use crate::formats::avro::model::trail::Step;
use crate::formats::avro::model::{Field, Kind, Primitive, Record, Slot, Type, Versions};

/// One part of the answer to whether a reader type reads a writer type.
pub(crate) enum Condition {
    Fault(Fault),
    /// These inner types must be readable too.
    Inside(Step),
}

/// Every fault and every inner pair of two types that are not unions, in the reader's order.
pub(crate) fn conditions(pair: Versions<'_>, slots: Both<Slot>) -> Vec<Condition> {
    let types = pair.types(slots);
    let mut conditions = Vec::new();
    if types.agree(Type::base) && !names_match(types) {
        conditions.push(Condition::Fault(Fault::Name));
    }
    match (&types.reader.kind, &types.writer.kind) {
        (Kind::Primitive(_), Kind::Primitive(_)) if is_counterpart(types) => {}
        (Kind::Array(_), Kind::Array(_)) | (Kind::Map(_), Kind::Map(_)) => {
            conditions.extend(Step::element(types).map(Condition::Inside));
        }
        (Kind::Fixed(_), Kind::Fixed(_)) => {
            if !types.agree(Type::fixed_size) {
                conditions.push(Condition::Fault(Fault::Size));
            }
        }
        (Kind::Enum(reader), Kind::Enum(_)) => {
            let missing = missing_symbols(types);
            if reader.default.is_none() && !missing.is_empty() {
                conditions.push(Condition::Fault(Fault::Symbols(missing)));
            }
        }
        (Kind::Record(reader), Kind::Record(writer)) => {
            for (position, field) in reader.fields.iter().enumerate() {
                let mut sources = matching_fields(field, writer);
                let first = sources.next();
                let counts_repeat = pair.profile.has(quirks::SEVERAL_MATCHES_ABORT);
                let is_ambiguous = sources.any(|source| counts_repeat || Some(source) != first);
                conditions.push(match first {
                    Some(_) if is_ambiguous => Condition::Fault(Fault::SeveralMatches(position)),
                    Some(source) => Condition::Inside(Step::field(types, Both { reader: position, writer: source })),
                    None if field.default.is_none() => Condition::Fault(Fault::Field(position)),
                    None => continue,
                });
            }
        }
        _ => conditions.push(Condition::Fault(Fault::Type)),
    }
    conditions
}

/// Whether the reader's type is meant for the writer's values, leaving aside what is inside them.
pub(crate) fn is_counterpart(types: Both<&Type>) -> bool {
    use Primitive::{Bytes, Double, Float, Int, Long, String};
    match types.map(Type::primitive) {
        Both { reader: Some(reader), writer: Some(writer) } => match writer {
            Int => matches!(reader, Int | Long | Float | Double),
            Long => matches!(reader, Long | Float | Double),
            Float => matches!(reader, Float | Double),
            String | Bytes => matches!(reader, String | Bytes),
            _ => reader == writer,
        },
        _ => types.agree(Type::base) && names_match(types),
    }
}

/// Namespaces do not count, and of aliases only the reader's.
fn names_match(types: Both<&Type>) -> bool {
    types.agree(Type::short_key) || has_alias(types.reader, types.writer.key())
}

/// Whether the reader knows the writer's type by its full name, as its name or as an alias.
pub(crate) fn full_names_match(types: Both<&Type>) -> bool {
    types.agree(Type::key) || has_alias(types.reader, types.writer.key())
}

pub(crate) fn has_alias(named: &Type, full_name: &str) -> bool {
    named.aliases().iter().any(|alias| *alias.text == *full_name)
}

/// The positions, in order, of the branches of the reader's union that are counterparts of the writer's type.
pub(crate) fn counterparts(pair: Versions<'_>, slots: Both<Slot>) -> Vec<usize> {
    const FEW: usize = 8;
    let Both { reader, writer } = pair.types(slots);
    let Kind::Union(union) = &reader.kind else { return Vec::new() };
    let called = |short_key| union.positions_called(&pair.reader.types, short_key).iter().copied();
    let mut positions: Vec<usize> = if union.branches.len() <= FEW {
        (0..union.branches.len()).collect()
    } else if writer.primitive().is_some() {
        Primitive::ALL
            .into_iter()
            .flat_map(|primitive| called(primitive.name()))
            .collect()
    } else {
        called(writer.short_key()).collect()
    };
    positions.retain(|&position| is_counterpart(Both { reader: &pair.reader[union.branches[position]], writer }));
    positions.sort_unstable();
    positions
}

/// The branch that a decoder takes: one with an alias for the type, else the same type, else the first counterpart.
pub(crate) fn chosen_branch(pair: Versions<'_>, slots: Both<Slot>) -> Option<usize> {
    let Both { reader, writer } = pair.types(slots);
    counterparts(pair, slots).into_iter().min_by_key(|&position| {
        let branch = &pair.reader[reader.branches()[position]];
        (!has_alias(branch, writer.key()), branch.key() != writer.key())
    })
}

/// The writer's fields that the reader's `field` names, by its name and by each distinct alias.
pub(crate) fn matching_fields(field: &Field, writer: &Record) -> impl Iterator<Item = usize> {
    let mut aliased: Vec<usize> = field.aliases.iter().filter_map(|alias| writer.position(&alias.text)).collect();
    aliased.sort_unstable();
    aliased.dedup();
    writer.position(&field.name.text).into_iter().chain(aliased)
}

/// The positions of the writer's symbols that the reader lacks.
pub(crate) fn missing_symbols(enums: Both<&Type>) -> Vec<usize> {
    let Kind::Enum(reader) = &enums.reader.kind else { return Vec::new() };
    let written = enums.writer.symbols();
    (0..written.len())
        .filter(|&position| reader.position(&written[position].text).is_none())
        .collect()
}

/// For each of the writer's fields, the reader's field that Java gives it to.
///
/// Java first renames the writer's fields by the reader's aliases, so each goes to one field only. It does so only in
/// a record that it knows by its full name.
pub(crate) fn java_targets(records: Both<&Type>) -> Vec<Option<usize>> {
    let Kind::Record(reader) = &records.reader.kind else { return Vec::new() };
    let mut by_alias = HashMap::default();
    if full_names_match(records) {
        for (position, field) in reader.fields.iter().enumerate() {
            by_alias.extend(field.aliases.iter().map(|alias| (&alias.text, position)));
        }
    }
    let target = |field: &Field| {
        by_alias
            .get(&field.name.text)
            .copied()
            .or_else(|| reader.position(&field.name.text))
    };
    records.writer.fields().iter().map(target).collect()
}
